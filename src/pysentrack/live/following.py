"""Reads a file or a pipe as it grows, as `tail -F` does."""

import logging
import os
import select
import stat
import sys
import time
from collections.abc import Generator
from contextlib import ExitStack
from math import inf
from pathlib import Path

from pysentrack.formats.document import STANDARD_INPUT
from pysentrack.system.files import reading

STILL = 10.0
"""Seconds. A file that has not changed for this long, and has not been seen to grow, is taken to be finished."""
_POLL = 0.1
"""Seconds between two looks for more."""
_MOST_BYTES = 2**22
"""The most that is read at once."""
_TRICKLE = 2**14
"""After fewer bytes than this, the writer is given time to add more, since each read has a fixed cost to parse."""
_COMPARED = 2**14
"""The bytes at each end of what has been read by which a file is known to be the same."""

Blocks = Generator[bytes | None, None, None]
"""A source's bytes. None marks where a file was rotated, so that what follows is the start of another."""

_log = logging.getLogger(__name__)


def is_finished(path: Path, idle: float | None) -> bool:
    """Whether nothing more is to be expected of a file. One with no more than a heading is still to be written."""
    if path == STANDARD_INPUT or not path.is_file():
        return path.is_dir()
    with reading(path) as file:
        head = file.read(_TRICKLE)
    if len(head) < _TRICKLE and b"\n" not in head.strip() and not head.rstrip().endswith((b"]", b"}")):
        return False
    return time.time() - path.stat().st_mtime >= (STILL if idle is None else idle)


def followed(path: Path, idle: float | None) -> Blocks:
    """Yields a source's bytes as they come, and an empty block at each look that finds none.

    It ends when a pipe is closed, or when nothing has come for `idle` seconds. By default a file that has been seen to
    grow is followed for ever.
    """
    with ExitStack() as stack:
        descriptor = (sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(reading(path))).fileno()
        first = os.fstat(descriptor)
        file = _NamedFile(path, descriptor, stack) if path != STANDARD_INPUT and stat.S_ISREG(first.st_mode) else None
        changed, position, lines = time.monotonic() - max(time.time() - first.st_mtime, 0) * bool(file), 0, 0
        has_grown = not file
        while True:
            if file and file.starts_again():
                has_grown = True
                yield None
            block, is_closed = (file.read(), False) if file else _available(descriptor)
            position, lines = position + len(block), lines + block.count(b"\n")
            has_grown |= position > first.st_size
            changed = time.monotonic() if block and has_grown else changed
            yield block
            if is_closed:
                return
            may_be_finished = not has_grown and (lines > 1 or position >= _TRICKLE)
            patience = idle if idle is not None else STILL if may_be_finished else inf
            if not block and time.monotonic() - changed >= patience:
                if idle is None:
                    warn_of_finish(path)
                return
            if len(block) < _TRICKLE:
                time.sleep(_POLL)


class _NamedFile:
    """Whichever file has a path, as it is added to, cut short, or moved away for a new one.

    A file that is written anew with all that it had before has only grown, so nothing is read twice.
    """

    def __init__(self, path: Path, descriptor: int, closer: ExitStack) -> None:
        self._path, self._descriptor, self._closer = path, descriptor, closer
        self._position, self._head, self._tail = 0, b"", b""
        """How many bytes have been read, and the first and the last of them."""
        self._was_whole = time.monotonic()
        """When it was last seen to have all of those."""
        self._is_reopened = False

    def read(self) -> bytes:
        # The last bytes are read again with the new ones, in case the file has been cut since it was compared.
        block = os.pread(self._descriptor, min(self._unread(), _MOST_BYTES) + len(self._tail), self._tail_start())
        block = block[len(self._tail) :] if block.startswith(self._tail) else b""
        self._position += len(block)
        self._head += block[: _COMPARED - len(self._head)]
        self._tail = (self._tail + block[-_COMPARED:])[-_COMPARED:]
        return block

    def starts_again(self) -> bool:
        """Whether what has been read is gone, in which case reading goes back to the start."""
        # The old file is read to its end first, and its writer may keep to it for as long as the new one is empty.
        if self._is_replaced() and not self._unread():
            self._closer.close()
            self._descriptor, self._is_reopened = self._closer.enter_context(reading(self._path)).fileno(), True
        head = os.pread(self._descriptor, len(self._head), 0)
        tail = os.pread(self._descriptor, len(self._tail), self._tail_start())
        if (head, tail) == (self._head, self._tail):
            self._was_whole, self._is_reopened = time.monotonic(), False
            return False
        may_be_rewritten = self._head.startswith(head) and self._tail.startswith(tail)
        if may_be_rewritten and time.monotonic() - self._was_whole < STILL:
            return False
        if self._is_reopened:
            _log.warning("%s was replaced; the watch goes on with the new file", self._path)
        else:
            _log.warning("%s was cut short; the watch goes on, without anything that it had yet to read", self._path)
        self._position, self._head, self._tail = 0, b"", b""
        return True

    def _tail_start(self) -> int:
        return self._position - len(self._tail)

    def _unread(self) -> int:
        return max(os.fstat(self._descriptor).st_size - self._position, 0)

    def _is_replaced(self) -> bool:
        try:
            named = self._path.stat()
        except OSError:
            return False
        return named.st_size > 0 and not os.path.samestat(named, os.fstat(self._descriptor))


def warn_of_finish(path: Path) -> None:
    _log.warning("%s is not growing, so the watch ends with it; to wait for more, give --idle inf (idle=)", path)


def _available(descriptor: int) -> tuple[bytes, bool]:
    """What can be read without waiting, and whether that reached the end."""
    blocks, size = list[bytes](), 0
    while size < _MOST_BYTES and select.select([descriptor], [], [], 0)[0]:
        if not (block := os.read(descriptor, _MOST_BYTES - size)):
            return b"".join(blocks), True
        blocks.append(block)
        size += len(block)
    return b"".join(blocks), False
