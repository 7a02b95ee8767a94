"""Prints results to standard output and messages to standard error, escaping any control characters in them."""

import logging
import os
import sys
from typing import TextIO

from pysentrack.errors import InputError

NO_MATCH = 1
ERROR = 2
BROKEN_PIPE = 141
"""The exit status that a shell reports for a program killed by SIGPIPE."""

closed_streams: set[TextIO] = set()
"""Streams whose reader has exited, as `head` does. The command carries on, since it may have files to write."""


def say(text: str) -> None:
    """Prints a result to standard output."""
    try:
        _write(text, sys.stdout)
    except OSError as error:
        raise InputError(f"cannot write the results: {error.strerror}") from None


def complain(text: str) -> None:
    """Prints an error, warning or status message to standard error, on one line."""
    _write("pysentrack: " + " ".join(text.splitlines()), sys.stderr)


def is_unread() -> bool:
    """Whether the reader of standard output has closed the pipe."""
    return sys.stdout in closed_streams


class Failures:
    """Prints each distinct error of a command that goes on after one, and remembers them for its exit status."""

    def __init__(self) -> None:
        self.messages: set[str] = set()

    def report(self, error: InputError) -> None:
        if str(error) not in self.messages:
            self.messages.add(str(error))
            complain(str(error))

    def exit_status(self, *, has_hit: bool, has_possible_hit: bool, partial: bool) -> int:
        """The status of a command that answers a sentence. A possible hit is never reported as "no match"."""
        if self.messages:
            return ERROR
        if has_hit or (has_possible_hit and partial):
            return 0
        return ERROR if has_possible_hit else NO_MATCH


class Complaints(logging.Handler):
    """Prints the package's warnings, which may quote a file's text, as `complain` does."""

    def emit(self, record: logging.LogRecord) -> None:
        complain(record.getMessage())


def _write(text: str, stream: TextIO) -> None:
    safe = "".join(
        character if character.isprintable() or character == "\n" else ascii(character)[1:-1] for character in text
    )
    encoding = stream.encoding or "utf-8"
    try:
        print(safe.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except BrokenPipeError:
        closed_streams.add(stream)
        # Python flushes the stream again at exit, which would raise the same error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
