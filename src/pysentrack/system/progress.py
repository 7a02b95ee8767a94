"""Progress bars on standard error, shown only in a terminal or a notebook."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress, ProgressColumn

Item = TypeVar("Item")
Listener = Callable[[str, int, int | None], None]
"""Takes what is being done, the number of items so far, and their total. It may raise an error to stop the work."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Tells `listener` of this thread's progress, in place of showing bars."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def tracked(items: Iterable[Item], description: str, total: int | None) -> Iterator[Item]:
    """Yields the items, with a bar that shows how many of `total` have been taken."""
    if listener := _listener.get():
        for done, item in enumerate(items):
            listener(description, done, total)
            yield item
        return
    if not _is_interactive():
        yield from items
        return
    from rich import progress

    with _display(*progress.Progress.get_default_columns()[1:]) as bar:
        yield from bar.track(items, total, description=description)


@contextmanager
def announcing(description: str) -> Iterator[Callable[[str], None]]:
    """Shows a spinner, for work of unknown length. Yields a function that takes the name of each stage."""
    if not _is_interactive():
        yield lambda _: None
        return
    from rich import progress

    with _display(progress.SpinnerColumn(), progress.TimeElapsedColumn()) as bar:
        task = bar.add_task(description, total=None)
        yield lambda stage: bar.update(task, description=f"{description}: {stage}")


def _is_interactive() -> bool:
    """Whether standard error is a terminal or a notebook."""
    return bool(sys.stderr and sys.stderr.isatty()) or "ipykernel" in sys.modules


def _display(*columns: "ProgressColumn") -> "Progress":
    from rich.console import Console
    from rich.progress import Progress, TextColumn

    text = TextColumn("{task.description}", markup=False)
    return Progress(text, *columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
