"""Reads a table a few lines at a time, and goes on past a bad row or a new start."""

import logging
import re
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from io import BytesIO
from itertools import takewhile
from math import inf
from pathlib import Path

import numpy as np

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.formats import sniffing
from pysentrack.formats.contents import Contents
from pysentrack.formats.document import Document
from pysentrack.formats.hints import Hints
from pysentrack.live.feed import Break, Feed
from pysentrack.live.repeated_warnings import RepeatedWarnings
from pysentrack.live.window import frames_of
from pysentrack.match_text import timestamp
from pysentrack.system.files import read_stream

_OPENING_LINES = 200
"""How many of the first lines are read again with each later batch."""
_SPARE_LINES = 20
"""How many more lines are read again than the last frame has boxes, for any that were dropped as invalid."""
_MOST_BAD = 50
_BAD_WITHIN = 200
"""If `_MOST_BAD` of this many lines are bad, the fault is in the table as a whole, and the watch ends."""
_STRAY = 100
"""Frames. One row that is this far ahead of the next is the wrong one, where otherwise the next would be late."""
ROW = re.compile(rb"\s*[\[{]|(?!#).*(?<![\w.])\d")
"""A line with JSON or a number in it, as opposed to a heading or a comment."""

_log = logging.getLogger(__name__)


class _OutOfOrderError(InputError):
    pass


class GrowingTable:
    """An online step from a table's lines to its frames, by the readers that `load` uses.

    Those readers take a whole file, and infer much from it: the format, the headings, whether boxes are in pixels. So
    each batch of lines is read after the table's opening lines, which keep those inferences the same, and after the
    lines of the frame that was last begun. A batch that cannot be read is halved until its bad line is found.
    """

    def __init__(self, path: Path, hints: Hints) -> None:
        self._path, self._hints, self.name = path, hints, Document(path).name
        self._warnings = RepeatedWarnings()
        self._shift, self._latest = 0.0, (-inf, -inf)
        """The seconds that are added to the table's own times, and the number and time of the last frame given."""
        self._begin([], 0)

    def _begin(self, heading: list[bytes], lines_before: int) -> None:
        """Starts a table, of whose file `lines_before` lines have been read."""
        self._kept = heading
        """The opening lines, and then the latest."""
        self._left_out = 0
        """The number of lines between those two."""
        self._origin = len(heading) - lines_before
        """The number of the table's lines that come before those of the present file."""
        self._unfinished: Clip | None = None
        self._given = -inf
        """The last of this table's frames that has been given."""
        self._empty_line = b""
        self._bad = deque[int](maxlen=_MOST_BAD)

    def note_new_file(self) -> None:
        self._origin = len(self._kept) + self._left_out

    def update(self, text: bytes) -> Feed:
        """Takes some whole lines, and yields the frames that they complete."""
        lines = text.split(b"\n") if text.strip() else []
        done, count, first_error = 0, len(lines), None
        while batch := lines[done : done + count]:
            try:
                yield from self._read([*self._kept, *batch])
            except InputError as error:
                first_error = first_error or error
                if len(batch) > 1:
                    count = len(batch) // 2
                    continue
                if not self._unfinished:
                    raise first_error from None
                if self._starts_a_table(batch[0], error):
                    yield from self.flush()
                    self._begin(self._heading() if ROW.match(batch[0]) else [], self._line_number() - 1)
                    count, first_error = len(lines), None
                    continue
                yield from self._pass_over(batch[0], error)
                done, count = done + 1, 1
            else:
                done, count = done + len(batch), 4 * len(batch)

    def flush(self) -> Feed:
        if self._unfinished:
            yield from self._in_turn(self._unfinished)

    def _read(self, lines: list[bytes]) -> Feed:
        """Reads the kept lines and some new ones. If that fails, nothing has changed."""
        self._keep(lines, clip := self._clip_of(lines))
        first, last = int(np.searchsorted(clip.frames, self._given, "right")), len(clip.frames) - 1
        if first < last:
            yield from self._in_turn(frames_of(clip, first, last))

    def _clip_of(self, lines: list[bytes]) -> Clip:
        with self._as_in_the_file():
            contents = self._contents(b"\n".join(lines))
            _require_order(contents)
            # Where each line is a frame, one that is skipped must still be counted.
            self._empty_line = b"[]" if contents.ends_stride else b""
            return self._clip(self._renumbered(contents))

    def _keep(self, lines: list[bytes], clip: Clip | None) -> None:
        if clip and len(clip.frames):
            self._unfinished = frames_of(clip, len(clip.frames) - 1, len(clip.frames))
        wanted = _SPARE_LINES + (len(self._unfinished.scores) if self._unfinished else 0)
        start = len(lines)
        while start > _OPENING_LINES and wanted:
            start -= 1
            wanted -= bool(lines[start].strip())
        start = max(start, _OPENING_LINES)
        self._kept, self._left_out = lines[:_OPENING_LINES] + lines[start:], self._left_out + start - _OPENING_LINES

    def _in_turn(self, piece: Clip) -> Feed:
        """Gives some frames. Those of a table that starts again follow a gap, and its times are made to go on."""
        frame, latest = self._latest
        if self._given == -inf and (piece.frames[0] <= frame or piece.times[0] + self._shift <= latest):
            # A table may leave out its empty frames. Without one, its first row would be too near the gap to judge.
            empty = min(round(piece.times[0] * piece.fps), int(piece.frames[0]))
            start = latest + 1 / piece.fps
            self._shift = start + empty / piece.fps - float(piece.times[0])
            _log.warning("%s starts again, so its times now count from %s", self.name, timestamp(start))
            yield Break.GAP
            if empty > 0:
                frames, offsets = piece.frames[:1] - empty, np.zeros(2, np.int64)
                yield replace(
                    frames_of(piece, 0, 0), frames=frames, times=np.array([start]), offsets=offsets, camera=None
                )
        piece = replace(piece, times=piece.times + self._shift)
        self._given, self._latest = float(piece.frames[-1]), (float(piece.frames[-1]), float(piece.times[-1]))
        yield piece

    def _heading(self) -> list[bytes]:
        return list(takewhile(lambda line: not ROW.match(line), self._kept))

    def _line_number(self) -> int:
        """That of the next line, in the present file."""
        return len(self._kept) + self._left_out - self._origin + 1

    def _starts_a_table(self, line: bytes, error: InputError) -> bool:
        """Whether a line that does not fit is a new heading or an earlier frame, first in a file or after a heading."""
        is_first = self._line_number() == 1 or (bool(self._kept[-1].strip()) and self._kept[-1] in self._heading())
        is_heading = not ROW.match(line) and not line.startswith(b"#") and len(re.split(rb"[,;\t ]", line)) > 3
        return is_first and (is_heading or isinstance(error, _OutOfOrderError))

    def _pass_over(self, line: bytes, error: InputError) -> Feed:
        """Skips a bad line, or the one before it if that has a stray frame number, and says so."""
        number, mended = self._line_number(), [*self._kept[:-1], self._empty_line, line]
        self._bad.append(number + self._origin)
        if len(self._bad) == _MOST_BAD and self._bad[-1] - self._bad[0] < _BAD_WITHIN:
            raise InputError(f"{error}. So many rows are bad that the watch cannot go on")
        if isinstance(error, _OutOfOrderError) and (stray := self._stray_frame(mended)):
            _log.warning("skipped %s, line %d: frame %d is far ahead of those around it", self.name, number - 1, stray)
            yield from self._read(mended)
            return
        if line not in self._heading():
            cause = re.sub(rf"^{re.escape(self.name)}, \w+ \d+: ", "", str(error))
            _log.warning("skipped %s, line %d: %s", self.name, number, cause)
        self._keep([*self._kept, self._empty_line], None)

    def _stray_frame(self, without_it: list[bytes]) -> int | None:
        """The frame of the last line, if the table goes on from far before it once that line is taken out."""
        with suppress(InputError):
            if (
                self._unfinished
                and (stray := self._unfinished.frames[0]) > self._clip_of(without_it).frames[-1] + _STRAY
            ):
                return int(stray)
        return None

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

    def _renumbered(self, contents: Contents) -> Contents:
        """Makes the numbers that a reader counts from the top of its text the same in every batch."""
        if contents.id_names and contents.ids is not None:
            numbers = np.array([zlib.crc32(name.encode()) for name in contents.id_names], float)
            ids = np.where(contents.ids > 0, numbers[np.nan_to_num(contents.ids).astype(int) - 1], np.nan)
            contents = replace(contents, ids=ids)
        # In a list for each frame, a frame's number is that of its line.
        if contents.ends_stride and self._left_out:
            frame, frames = (
                own + self._left_out * (own >= _OPENING_LINES) for own in (contents.frame, np.asarray(contents.frames))
            )
            contents = replace(contents, frame=frame, frames=frames)
        return contents

    @contextmanager
    def _as_in_the_file(self) -> Iterator[None]:
        """Corrects the line numbers in errors, and stops the readers from repeating their warnings for each batch."""

        def corrected(text: str) -> str:
            def place(found: re.Match[str]) -> str:
                number = int(found[2]) + self._left_out * (int(found[2]) > _OPENING_LINES)
                return f"{found[1]} {number - self._origin if number > self._origin else number}"

            return re.sub(r"\b(line|record) (\d+)", place, text)

        try:
            with self._warnings.once() as warnings:
                yield
                warnings[:] = [(name, corrected(text)) for name, text in warnings]
        except InputError as error:
            kind = _OutOfOrderError if isinstance(error, _OutOfOrderError) else InputError
            raise kind(corrected(str(error))) from None


def _require_order(contents: Contents) -> None:
    if (is_back := np.diff(contents.frame) < 0).any():
        row = int(is_back.argmax()) + 1
        raise _OutOfOrderError(
            f"{contents.where(row)}: frame {contents.frame[row]:.15g} comes after frame "
            f"{contents.frame[row - 1]:.15g}; a table that is watched must be in order of its frames"
        )
