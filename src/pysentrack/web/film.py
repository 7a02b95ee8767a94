"""Footage as JPEG frames, which any browser can show, whatever the video's codec."""

import base64
import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.system.media import is_drawing
from pysentrack.vision.video import Frame, Picture, read_frames, read_frames_near, read_header

REEL_SECONDS = 2
"""The page fetches frames in reels of this length."""
_MOST_FPS = 15.5
"""Faster footage is shown with frames left out."""
_LONGEST_SIDE = 1280
"""In pixels."""
_QUALITY = 75
_RUN_UPS = (0.3, 20.0)
"""Seconds before a frame to seek to, in turn. In some containers a seek goes on to the next key frame."""
_SHAPE_TOLERANCE = 0.02
"""The share by which the aspect ratios of a clip and its footage may differ."""
_LEAST_SCORE = 0.3
"""A clip with no footage shows the boxes that score at least this share of the best in the reel."""
_LONGEST_HOLD = 1.0
"""The seconds for which a frame's boxes stay in view, if no other frame follows."""


class Film(NamedTuple):
    """A clip's footage, in which the clip's time t is at `scale * t - shift`."""

    path: Path
    scale: float
    shift: float

    def jpegs(self, times: Sequence[float]) -> Iterator[bytes]:
        for picture in pictures_at(self.path, [self.scale * time - self.shift for time in times]):
            zoom = _LONGEST_SIDE / max(picture.shape)
            # Averaging is several times slower, and is needed only below half the size.
            method = cv2.INTER_AREA if zoom < 0.5 else cv2.INTER_LINEAR
            small = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=method) if zoom < 1 else picture
            yield cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1].tobytes()


def film_of(clip: Clip, path: Path, *, is_retimed: bool) -> Film:
    """Lines up a clip with footage. `is_retimed` says that the user gave the clip its frame rate."""
    if not clip.video:
        height, width = next(pictures_at(path, [0])).shape[:2]
        shape = clip.size and clip.size[0] / clip.size[1]
        if not math.isclose(shape, width / height, rel_tol=_SHAPE_TOLERANCE) if shape else is_drawing(path):
            raise InputError(f"{path} is not of the shape of {clip.name}, so it is not shown behind its boxes")
    fps, is_counted = read_header(path).fps, np.allclose(clip.times, clip.frames / clip.fps)
    has_videos_times = not is_retimed and path.is_file() and (clip.video or not is_counted)
    return Film(path, 1 if has_videos_times else clip.fps / fps, clip.first_frame / fps if is_counted else 0)


def pictures_at(path: Path, times: Sequence[float]) -> Iterator[Picture]:
    """Yields the picture nearest to each of some ascending times. Going by time, it needs no pass to count frames."""
    with closing(_frames_from(path, times[0])) as frames:
        nearest, following = next(frames), next(frames, None)
        for time in times:
            while following and following.time - time < time - nearest.time:
                nearest, following = following, next(frames, None)
            yield nearest.picture


def _frames_from(path: Path, time: float) -> Generator[Frame, None, None]:
    """Yields the frames from one at or before `time`. A video without timestamps is read from its start."""
    for run_up in _RUN_UPS:
        with closing(read_frames_near(path, time - run_up, threads=1)) as frames:
            first, landed = next(frames), next(frames, None)
            if landed and landed.is_stamped and landed.time <= time:
                yield from chain([first, landed], frames)
                return
    yield from read_frames(path, threads=1)


def reel_times(fps: float, number: int) -> list[float]:
    """The times of the frames in one reel. The first is at or before its start, so that it covers all of its time."""
    step = math.ceil(fps / _MOST_FPS) / fps
    first, last = math.floor(number * REEL_SECONDS / step), math.ceil((number + 1) * REEL_SECONDS / step)
    return [step * count for count in range(first, last)]


def filmed_reel(film: Film, times: Sequence[float]) -> list[dict[str, object]]:
    urls = (f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}" for jpeg in film.jpegs(times))
    return [{"time": time, "picture": url} for time, url in zip(times, urls, strict=True)]


def boxed_reel(clip: Clip, times: Sequence[float]) -> list[dict[str, object]]:
    """For a clip with no footage, the detections of the latest frame at each time."""
    frames = (np.searchsorted(clip.times, np.add(times, 0.5 / clip.fps)) - 1).clip(0)
    least = _LEAST_SCORE * clip.scores[clip.offsets[frames[0]] : clip.offsets[frames[-1] + 1]].max(initial=0)
    reel: list[dict[str, object]] = []
    for time, frame in zip(times, frames, strict=True):
        rows = range(*clip.offsets[frame : frame + 2]) if abs(time - clip.times[frame]) <= _LONGEST_HOLD else ()
        shown = (row for row in rows if clip.scores[row] >= least)
        boxes = [(clip.labels[clip.classes[row]], clip.boxes[row].round(1).tolist()) for row in shown]
        reel.append({"time": time, "detections": boxes})
    return reel
