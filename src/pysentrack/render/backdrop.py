"""What the boxes are drawn on: the clip's own video, or a plain ground."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.render import canvas
from pysentrack.vision.video import Frame, read_frames

GROUND = (236, 238, 242)


@dataclass(frozen=True)
class Backdrop:
    size: tuple[float, float]
    """The picture's width and height, in the units of the clip's boxes."""
    frames: Callable[[Sequence[int]], Iterator[Frame]]
    """Gives the frames with these ascending numbers."""
    every_box: bool
    """Whether to show the boxes that the sentence did not choose."""


def backdrop_of(clip: Clip) -> Backdrop:
    if clip.video is None:
        return Backdrop(clip.extent(), partial(_plain, clip), every_box=True)
    with closing(read_frames(clip.video)) as frames:
        height, width = next(frames).picture.shape[:2]
    return Backdrop(clip.size or (width, height), partial(_filmed, clip, clip.video), every_box=False)


def _plain(clip: Clip, numbers: Sequence[int]) -> Iterator[Frame]:
    ground = canvas.blank(1, 1, GROUND)
    times = np.interp(numbers, clip.frames, clip.times).tolist() if len(clip.frames) else [0] * len(numbers)
    return (Frame(number, time, ground) for number, time in zip(numbers, times, strict=True))


def _filmed(clip: Clip, video: Path, numbers: Sequence[int]) -> Iterator[Frame]:
    looked_at = dict(zip(clip.frames.tolist(), clip.times.tolist(), strict=True))
    wanted, pace = set(numbers), 1.0
    with closing(read_frames(video)) as frames:
        for frame in (one._replace(number=one.number + clip.first_frame) for one in frames):
            # The clip's clock runs at another pace than the file's where the user gave a frame rate.
            if frame.time and frame.number in looked_at:
                pace = looked_at[frame.number] / frame.time
            if frame.number in wanted:
                yield frame._replace(time=pace * frame.time)
            if frame.number == numbers[-1]:
                return
    raise InputError(f"{video} ends before frame {numbers[-1]}; if it has changed, load it again")
