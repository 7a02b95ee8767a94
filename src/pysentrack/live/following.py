"""Reads a file or a pipe as it grows, as `tail -f` does."""

import logging
import os
import select
import stat
import sys
import time
from collections.abc import Generator
from contextlib import nullcontext
from pathlib import Path

from pysentrack.errors import InputError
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

Blocks = Generator[bytes, None, None]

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
    with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else reading(path) as file:
        descriptor = file.fileno()
        first = os.fstat(descriptor)
        is_file = path != STANDARD_INPUT and stat.S_ISREG(first.st_mode)
        changed, position, lines = time.monotonic() - max(time.time() - first.st_mtime, 0) * is_file, 0, 0
        while True:
            block, is_closed = _available(descriptor)
            position, lines = position + len(block), lines + block.count(b"\n")
            has_grown = position > first.st_size or not is_file
            changed = time.monotonic() if block and has_grown else changed
            yield block
            if is_closed and not is_file:
                return
            if not block:
                if is_file:
                    _require_same(path, first, position)
                may_be_finished = not has_grown and (lines > 1 or position >= _TRICKLE)
                if time.monotonic() - changed >= (idle if idle is not None else STILL if may_be_finished else 1e18):
                    if idle is None:
                        warn_of_finish(path)
                    return
            if len(block) < _TRICKLE:
                time.sleep(_POLL)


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


def _require_same(path: Path, opened: os.stat_result, position: int) -> None:
    """A file that is written anew would otherwise look like one in which nothing happens."""
    try:
        now = path.stat()
    except OSError:
        return
    if not os.path.samestat(now, opened) or now.st_size < position:
        raise InputError(f"{path} was replaced or cut short while it was watched; only add to it, or watch it again")
