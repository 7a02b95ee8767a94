"""Records the package's warnings, so that they can be given later or in another process."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

Warned = list[tuple[str, str]]
"""The logger's name and the text of each warning."""

_recorders: ContextVar[tuple[tuple[Warned, bool], ...]] = ContextVar("recorders", default=())
"""This thread's open recordings from the innermost out, each with whether it holds warnings back."""


@contextmanager
def recording(*, hold: bool) -> Iterator[Warned]:
    """Yields a list that gathers the warnings of this thread. With `hold`, they go nowhere else."""
    _filter_every_logger()
    warned: Warned = []
    token = _recorders.set(((warned, hold), *_recorders.get()))
    try:
        yield warned
    finally:
        _recorders.reset(token)


def repeat(warned: Iterable[Sequence[str]]) -> None:
    for name, text in warned:
        logging.getLogger(name).warning("%s", text)


def are_silenced() -> bool:
    """Whether the program has turned off any of the package's warnings, which then cannot be recorded."""
    return not all(logger.isEnabledFor(logging.WARNING) for logger in _filter_every_logger())


@cache
def _filter_every_logger() -> list[logging.Logger]:
    """Returns each module's logger, with the filter added. A filter on the package's logger would not see theirs."""
    package = Path(__file__).parents[1]
    names = (".".join(file.relative_to(package.parent).with_suffix("").parts) for file in package.rglob("*.py"))
    loggers = list(map(logging.getLogger, names))
    for logger in loggers:
        logger.addFilter(_passes)
    return loggers


def _passes(record: logging.LogRecord) -> bool:
    for warned, hold in _recorders.get() if record.levelno >= logging.WARNING else ():
        warned.append((record.name, record.getMessage()))
        if hold:
            return False
    return True
