"""Caches a detector's raw output in 30-second chunks, so that a long video can be split among workers and resumed."""

from contextlib import suppress

import numpy as np

from pysentrack.system import cache_space
from pysentrack.validation import Detections, join
from pysentrack.vision import cache
from pysentrack.vision.key_frames import SizedDetector
from pysentrack.vision.video import Frame

SECONDS = 30
"""The length of a chunk."""


def chunk_of(frame: Frame) -> int:
    return int(frame.time // SECONDS)


class ResumableDetector:
    """Wraps a detector, and saves its output to the cache one chunk of video at a time.

    Call it on the chunks in ascending order. A chunk is saved when the next one starts, or by `keep`. The detector is
    called only for a frame and size that are not in a saved chunk.
    """

    def __init__(self, key: str, detector: SizedDetector) -> None:
        self._key, self._detector = key, detector
        self._chunk, self._by_frame, self._is_saved = -1, dict[tuple[int, int], Detections](), True

    def __call__(self, frame: Frame, side: int) -> Detections:
        if chunk_of(frame) != self._chunk:
            self.keep()
            self._chunk, self._by_frame = chunk_of(frame), self._read_chunk(chunk_of(frame))
        if (frame.number, side) not in self._by_frame:
            self._by_frame[frame.number, side], self._is_saved = self._detector(frame, side), False
        return self._by_frame[frame.number, side]

    def keep(self) -> None:
        """Saves the current chunk, if it has new detections."""
        if not self._is_saved:
            boxes, scores, labels = join(list(self._by_frame.values()))
            counts = [len(detections.scores) for detections in self._by_frame.values()]
            arrays = {
                "frames_and_sides": list(self._by_frame),
                "counts": counts,
                "boxes": boxes,
                "scores": scores,
                "labels": labels.astype(str),
            }
            cache.write("chunks", f"{self._key}-{self._chunk}", arrays)
        self._is_saved = True

    def forget(self) -> None:
        """Deletes the video's saved chunks, which are not needed once the whole clip is cached."""
        for path in (cache_space.root() / "chunks").glob(f"{self._key}-*.npz"):
            # The cache may be read-only, or another process may have deleted the chunk.
            with suppress(OSError):
                path.unlink()

    def _read_chunk(self, chunk: int) -> dict[tuple[int, int], Detections]:
        if not (arrays := cache.read("chunks", f"{self._key}-{chunk}")):
            return {}
        columns = (arrays["boxes"], arrays["scores"], arrays["labels"].astype(object))
        pieces = (np.split(column, np.cumsum(arrays["counts"])[:-1]) for column in columns)
        return dict(zip(map(tuple, arrays["frames_and_sides"].tolist()), map(Detections, *pieces), strict=True))
