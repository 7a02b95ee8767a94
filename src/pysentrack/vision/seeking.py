"""Starts decoding in the middle of a video, with exactly the frames, numbers and times of a pass from its start.

A seek alone cannot be trusted for that, since it relies on the header and knows nothing of dropped frames. So each pass
leaves bookmarks in the cache, and a seek counts only once it has come to a bookmark's time and its very picture.
"""

from bisect import bisect_right
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import chain, dropwhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from xxhash import xxh32_intdigest

from pysentrack.arrays import Floats
from pysentrack.system.mapped import bytes_of
from pysentrack.vision import cache
from pysentrack.vision.video import Frame, read_frames, read_frames_near

_SPACING = 10.0
"""Seconds between bookmarks."""
_RUN_UPS = (1.0, 20.0)
"""Seconds before a bookmark to seek to, in turn. In some containers a seek goes on to the next key frame."""


class Bookmark(NamedTuple):
    number: int
    time: float
    lost: int
    checksum: int

    @classmethod
    def of(cls, frame: Frame) -> "Bookmark":
        return cls(frame.number, frame.time, frame.lost, xxh32_intdigest(bytes_of(frame.picture)))


class Seeker:
    """A video with its bookmarks, to which it adds as it decodes. `keep` stores them for the next process.

    >>> for frame in Seeker.of(Path("hall.mp4")).frames_at([90_000, 90_025]):
    ...     print(frame.time)
    """

    def __init__(self, video: Path, table: Floats | None = None) -> None:
        """`table` has a row for each bookmark that is known."""
        self.video, self._can_seek = video, True
        rows = [] if table is None else table.tolist()
        self._marks = [Bookmark(int(number), time, int(lost), int(checksum)) for number, time, lost, checksum in rows]

    @classmethod
    def of(cls, video: Path) -> "Seeker":
        """With the bookmarks that are in the cache."""
        stored = cache.read("bookmarks", cache.key([video])) if video.is_file() else None
        return cls(video, stored["table"] if stored else None)

    def table(self, last: float = np.inf) -> Floats:
        """The bookmarks up to the frame `last`, as rows."""
        return np.array([mark for mark in self._marks if mark.number <= last], float).reshape(-1, len(Bookmark._fields))

    def keep(self) -> None:
        if self._marks and self.video.is_file():
            cache.write("bookmarks", cache.key([self.video]), {"table": self.table()})

    def frames_from(self, first: int, threads: int | None = None, rate: float = np.inf) -> Generator[Frame, None, None]:
        """Yields every frame from the number `first` on. From the very start, `rate` is as in `read_frames`."""
        is_file = self.video.is_file()
        with closing(self._from_bookmark(self._mark_before(first), threads, np.inf if first else rate)) as frames:
            for frame in frames:
                if (
                    is_file
                    and frame.is_stamped
                    and frame.time >= (self._marks[-1].time if self._marks else 0) + _SPACING
                ):
                    self._marks.append(Bookmark.of(frame))
                if frame.number >= first:
                    yield frame

    def frames_at(self, numbers: Sequence[int]) -> Generator[Frame, None, None]:
        """Yields the frames with these ascending numbers, as far as the video goes. It seeks across long gaps."""
        with ExitStack() as decoders:
            frames, last = None, -1
            for number in numbers:
                mark = self._mark_before(number)
                if frames is None or (mark and mark.number > last + 1 and self._can_seek):
                    decoders.close()
                    frames = decoders.enter_context(closing(self.frames_from(number)))
                if not (frame := next((frame for frame in frames if frame.number == number), None)):
                    return
                last = number
                yield frame

    def _mark_before(self, number: int) -> Bookmark | None:
        place = bisect_right(self._marks, number, key=lambda mark: mark.number)
        return self._marks[place - 1] if place else None

    def _from_bookmark(self, mark: Bookmark | None, threads: int | None, rate: float) -> Generator[Frame, None, None]:
        """Every frame from a bookmark on or, if it cannot be found, from the start."""
        if mark:
            for run_up in _RUN_UPS:
                with closing(read_frames_near(self.video, mark.time - run_up, threads=threads)) as frames:
                    if found := _marked_frame(frames, mark):
                        skipped, lost = mark.number - found.number, mark.lost - found.lost
                        for frame in chain([found], frames):
                            yield frame._replace(number=frame.number + skipped, lost=frame.lost + lost)
                        return
            self._can_seek = False
        yield from read_frames(self.video, threads=threads, rate=rate)


def _marked_frame(frames: Iterator[Frame], mark: Bookmark) -> Frame | None:
    """Reads on to a bookmark's time, and returns that frame if it is the one that was marked."""
    frame = next(dropwhile(lambda frame: frame.is_stamped and frame.time < mark.time, frames), None)
    is_marked = frame and frame.is_stamped and (frame.time, Bookmark.of(frame).checksum) == (mark.time, mark.checksum)
    return frame if is_marked else None
