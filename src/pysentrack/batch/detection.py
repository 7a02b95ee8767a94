"""Videos detected on the workers, into the cache: many at once, or a long one in stretches."""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pysentrack.progress import tracked
from pysentrack.vision.chunks import SECONDS
from pysentrack.vision.loading import Viewing
from pysentrack.vision.video import read_header
from pysentrack.workers import Workers


class Video(NamedTuple):
    path: Path
    fps: float | None


def detect_all(videos: Iterable[Video], detector: str | None, rate: float, workers: Workers) -> dict[Video, Exception]:
    """Those that failed, and why."""
    videos = list(dict.fromkeys(videos))
    shares = workers.count() // max(len(videos), 1)
    stretches = [(video, chunks) for video in videos for chunks in _stretches(video, shares)]
    # What fails here fails again below, where the rest of the work is done.
    list(tracked(workers.each(partial(_stretch, detector, rate), stretches), "Detecting", len(stretches)))
    outcomes = tracked(workers.each(partial(_whole, detector, rate), videos), "Detecting", len(videos))
    return {video: outcome for video, outcome in outcomes if isinstance(outcome, Exception)}


def _stretches(video: Video, count: int) -> Iterator[range]:
    """Nothing if the video is not worth sharing out. Its header may be wrong, and then the last pass does the rest."""
    if count > 1 and video.path.is_file():
        try:
            header = read_header(video.path)
        except ValueError:
            return
        chunks = math.ceil((header.frames or 0) / header.fps / SECONDS)
        step = math.ceil(chunks / count)
        yield from (range(first, first + step) for first in range(0, chunks if chunks > 1 else 0, step or 1))


def _stretch(detector: str | None, rate: float, task: tuple[Video, range], threads: int) -> None:
    video, chunks = task
    Viewing(video.path, detector, rate, video.fps, threads).detect_ahead(chunks)


def _whole(detector: str | None, rate: float, video: Video, threads: int) -> None:
    Viewing(video.path, detector, rate, video.fps, threads).clip()
