"""The images that boxes are drawn on: the clip's video, or a plain background if it has none."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.render import canvas
from pysentrack.vision.seeking import Seeker
from pysentrack.vision.video import Frame, read_frames

BACKGROUND = (236, 238, 242)


@dataclass(frozen=True)
class Backdrop:
    size: tuple[float, float]
    """The picture's width and height, in the units of the clip's boxes."""
    frames: Callable[[Sequence[int]], Iterator[Frame]]
    """A function that yields the frames with the given numbers, which must be ascending."""
    every_box: bool
    """Whether to draw all detections, as well as the participants' boxes."""


def backdrop_of(clip: Clip) -> Backdrop:
    if clip.video is None:
        return Backdrop(clip.extent(), partial(_blank_frames, clip), every_box=True)
    with closing(read_frames(clip.video)) as frames:
        height, width = next(frames).picture.shape[:2]
    return Backdrop(clip.size or (width, height), partial(_video_frames, clip, clip.video), every_box=False)


def _blank_frames(clip: Clip, numbers: Sequence[int]) -> Iterator[Frame]:
    background = canvas.blank(1, 1, BACKGROUND)
    times = np.interp(numbers, clip.frames, clip.times).tolist() if len(clip.frames) else [0] * len(numbers)
    return (Frame(number, time, background) for number, time in zip(numbers, times, strict=True))


def _video_frames(clip: Clip, video: Path, numbers: Sequence[int]) -> Iterator[Frame]:
    clip_times = dict(zip(clip.frames.tolist(), clip.times.tolist(), strict=True))
    wanted, time_scale = set(numbers), 1.0
    # The clip's last frame before each wanted one is read too, for its time.
    places = np.searchsorted(clip.frames, numbers)
    needed = (np.union1d(numbers, clip.frames[places[places > 0] - 1]) - clip.first_frame).tolist()
    with closing(Seeker.of(video).frames_at([number for number in needed if number >= 0])) as frames:
        for frame in (raw._replace(number=raw.number + clip.first_frame) for raw in frames):
            # If the user overrode the frame rate, the clip's times are the video file's times scaled by a constant.
            if frame.time and frame.number in clip_times:
                time_scale = clip_times[frame.number] / frame.time
            if frame.number in wanted:
                yield frame._replace(time=time_scale * frame.time)
            if frame.number == numbers[-1]:
                return
    raise InputError(f"{video} ends before frame {numbers[-1]}; if it has changed, load it again")
