"""Detections that arrive a line at a time, in any format that has a line for each box or each frame."""

import json
import re
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import numpy as np

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.formats import sniffing
from pysentrack.formats.contents import Contents
from pysentrack.formats.document import PARQUET_MAGIC, Document
from pysentrack.formats.hints import Hints
from pysentrack.live.feed import SILENCE, Break, Feed
from pysentrack.live.repeated_warnings import RepeatedWarnings
from pysentrack.live.window import frames_of
from pysentrack.system.files import GZIP_MAGIC, LARGEST, read_stream

_OPENING_LINES = 200
"""How many of the first lines are read again with each later batch."""
_SPARE_LINES = 20
"""How many more lines are read again than the last frame has boxes, for any that were dropped as invalid."""
_WHOLE_DOCUMENTS = (GZIP_MAGIC, PARQUET_MAGIC, b"<", b"\xff\xfe", b"\xfe\xff")


def table_feed(path: Path, blocks: Iterable[bytes], hints: Hints) -> Feed:
    """The frames of a table as its bytes come. A frame is complete once a line of a later one has come."""
    table, unread, heard = GrowingTable(path, hints), b"", None
    has_lines: bool | None = None
    for block in blocks:
        unread += block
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


class GrowingTable:
    """An online step from a table's lines to its frames, by the readers that `load` uses.

    Those readers take a whole file, and infer much from it: the format, the headings, whether boxes are in pixels. So
    each batch of lines is read after the table's opening lines, which keep those inferences the same, and after the
    lines of the frame that was last begun.
    """

    def __init__(self, path: Path, hints: Hints) -> None:
        self._path, self._hints, self.name = path, hints, Document(path).name
        self._opening: list[bytes] = []
        self._recent: list[bytes] = []
        self._skipped = 0
        """The number of lines between those two lists."""
        self._unfinished: Clip | None = None
        self._warnings = RepeatedWarnings()

    def update(self, text: bytes) -> Iterator[Clip]:
        """Takes some whole lines, and yields the frames that they complete."""
        if not text.strip():
            return
        lines = [*self._opening, *self._recent, *text.split(b"\n")]
        with self._as_in_the_table():
            contents = self._contents(b"\n".join(lines))
            self._require_order(contents)
            clip = self._clip(self._renumbered(contents))
        if len(clip.frames):
            first = int(np.searchsorted(clip.frames, self._unfinished.frames[0])) if self._unfinished else 0
            last = len(clip.frames) - 1
            self._unfinished = frames_of(clip, last, last + 1)
            yield frames_of(clip, first, last)
        kept = _SPARE_LINES + (len(self._unfinished.scores) if self._unfinished else 0)
        self._opening, rest = lines[:_OPENING_LINES], lines[_OPENING_LINES:]
        self._recent, self._skipped = rest[-kept:], self._skipped + max(len(rest) - kept, 0)

    def flush(self) -> Iterator[Clip]:
        if self._unfinished:
            yield self._unfinished

    def whole(self, content: bytes) -> Clip:
        """Reads a document that means nothing until it has ended, such as one JSON array."""
        return self._clip(self._contents(read_stream(BytesIO(content), self.name)))

    def _contents(self, content: bytes) -> Contents:
        document = Document(self._path)
        document.content = content
        parts = sniffing.read(document, self._hints)
        if len(parts) > 1:
            raise InputError(f"{self.name} has the boxes of {len(parts)} videos; watch each in a table of its own")
        return next(iter(parts.values()))()

    def _clip(self, contents: Contents) -> Clip:
        clip = contents.clip(self.name, self._hints).with_camera(self._hints.camera)
        return clip.held_to_ids() if self._hints.keep_ids else clip

    def _require_order(self, contents: Contents) -> None:
        if self._unfinished and (is_back := np.diff(contents.frame) < 0).any():
            row = int(is_back.argmax()) + 1
            raise InputError(
                f"{contents.where(row)}: frame {contents.frame[row]:.15g} comes after frame "
                f"{contents.frame[row - 1]:.15g}; a table that is watched must be in order of its frames"
            )

    def _renumbered(self, contents: Contents) -> Contents:
        """Makes the numbers that a reader counts from the top of its text the same in every batch."""
        if contents.id_names and contents.ids is not None:
            numbers = np.array([zlib.crc32(name.encode()) for name in contents.id_names], float)
            ids = np.where(contents.ids > 0, numbers[np.nan_to_num(contents.ids).astype(int) - 1], np.nan)
            contents = replace(contents, ids=ids)
        # In a list for each frame, a frame's number is that of its line.
        if contents.ends_stride and self._skipped:
            frame, frames = (
                own + self._skipped * (own >= _OPENING_LINES) for own in (contents.frame, np.asarray(contents.frames))
            )
            contents = replace(contents, frame=frame, frames=frames)
        return contents

    @contextmanager
    def _as_in_the_table(self) -> Iterator[None]:
        """Corrects the line numbers in errors, and stops the readers from repeating their warnings for each batch."""

        def corrected(text: str) -> str:
            def line(found: re.Match[str]) -> str:
                return f"line {int(found[1]) + self._skipped * (int(found[1]) > _OPENING_LINES)}"

            return re.sub(r"\bline (\d+)", line, text)

        try:
            with self._warnings.once() as warnings:
                yield
                warnings[:] = [(name, corrected(text)) for name, text in warnings]
        except InputError as error:
            raise InputError(corrected(str(error))) from None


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
