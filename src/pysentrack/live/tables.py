"""Detections that arrive a line at a time, in any format that has a line for each box or each frame."""

import json
import time
from collections.abc import Iterable
from pathlib import Path

from pysentrack.errors import InputError
from pysentrack.formats.document import PARQUET_MAGIC
from pysentrack.formats.hints import Hints
from pysentrack.live.feed import SILENCE, Break, Feed
from pysentrack.live.growing_table import ROW, GrowingTable
from pysentrack.system.files import GZIP_MAGIC, LARGEST

_WHOLE_DOCUMENTS = (GZIP_MAGIC, PARQUET_MAGIC, b"<", b"\xff\xfe", b"\xfe\xff")


def table_feed(path: Path, blocks: Iterable[bytes | None], hints: Hints) -> Feed:
    """The frames of a table as its bytes come. A frame is complete once a line of a later one has come."""
    table, unread, heard = GrowingTable(path, hints), b"", None
    has_lines: bool | None = None
    for block in blocks:
        if block is None:
            if has_lines is False:
                raise InputError(f"{table.name} can be read only whole, and was replaced; give a line for each box")
            yield from table.update(unread if has_lines else b"")
            unread = b"" if has_lines or not ROW.match(unread.strip().rpartition(b"\n")[2]) else unread + b"\n"
            table.note_new_file()
            continue
        # A writer that does not append goes on at its old place in a file that was cut, after a run of zeros.
        unread = (unread + block).lstrip(b"\0" if has_lines else b"")
        if len(unread) > LARGEST:
            raise InputError(f"{table.name} has more than {LARGEST / 1e9:g} GB in one piece; give a line for each box")
        if has_lines is None and unread.count(b"\n") > 1:
            has_lines = _has_lines(unread)
        if has_lines and b"\n" in block:
            lines, _, unread = unread.rpartition(b"\n")
            heard = time.monotonic()
            yield from table.update(lines)
        elif heard and time.monotonic() - heard >= SILENCE:
            heard = None
            yield Break.PAUSE
    if not has_lines:
        yield table.whole(unread)
        return
    yield from table.update(unread)
    yield from table.flush()


def _has_lines(head: bytes) -> bool:
    """Whether a document's first lines can be read without the rest."""
    first = head.lstrip().partition(b"\n")[0]
    if not first.startswith((b"[", b"{")):
        return not first.startswith(_WHOLE_DOCUMENTS)
    try:
        json.loads(first)
    except (ValueError, RecursionError):
        return False
    return True
