"""Fills the detection cache in parallel: one video for each worker, or a long video split into ranges of chunks."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pysentrack.errors import InputError
from pysentrack.loading import Loader
from pysentrack.system.progress import tracked
from pysentrack.system.workers import Workers

if TYPE_CHECKING:
    from pysentrack.vision.cached_clip import CachedVideo


Key = TypeVar("Key")


def detect_all(clips: Mapping[Key, tuple[Path, Loader]], workers: Workers) -> dict[Key, Exception]:
    """Detects objects in each clip that is footage and caches the result. Returns the failures' errors, by key."""
    cached_videos, failed = dict[Key, "CachedVideo"](), dict[Key, Exception]()
    for key, (path, loader) in clips.items():
        try:
            if loader.is_footage(path):
                cached_videos[key] = loader.cached_video(path)
        except InputError as refusal:
            failed[key] = refusal
    videos = list(dict.fromkeys(cached_videos.values()))
    if not videos:
        return failed
    workers_per_video = workers.count() // len(videos)
    ranges = [(cached, chunks) for cached in videos for chunks in _chunk_ranges(cached, workers_per_video)]
    # Errors are ignored in this pass, since the next pass meets them again and reports them.
    list(tracked(workers.each(_detect_range, ranges), "Detecting", len(ranges)))
    outcomes = dict(tracked(workers.each(_detect_video, videos), "Detecting", len(videos)))
    return failed | {
        key: error for key, cached in cached_videos.items() if isinstance(error := outcomes[cached], Exception)
    }


def _chunk_ranges(cached: "CachedVideo", count: int) -> Iterator[range]:
    """Splits a video's chunks into at most `count` ranges. Yields none for one worker or one chunk.

    If the header understates the video's length, `_detect_video` does the remainder.
    """
    from pysentrack.vision.chunks import SECONDS
    from pysentrack.vision.video import read_header

    if count > 1:
        try:
            header = read_header(cached.video)
        except ValueError:
            return
        chunks = math.ceil((header.frames or 0) / (cached.fps or header.fps) / SECONDS)
        step = math.ceil(chunks / count)
        yield from (range(first, first + step) for first in range(0, chunks if chunks > 1 else 0, step or 1))


def _detect_range(task: tuple["CachedVideo", range], threads: int) -> None:
    replace(task[0], threads=threads).detect_ahead(task[1])


def _detect_video(cached_video: "CachedVideo", threads: int) -> None:
    replace(cached_video, threads=threads).clip()
