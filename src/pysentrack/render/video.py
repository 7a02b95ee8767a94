"""A match as a video: drawn with its caption, boxes and timeline, or as a plain cut of the footage."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from pysentrack.clip import Clip
from pysentrack.match import Match
from pysentrack.render import canvas
from pysentrack.render.backdrop import Backdrop
from pysentrack.render.canvas import Image
from pysentrack.render.caption import caption
from pysentrack.render.overlay import Overlay, fitted
from pysentrack.render.timeline import Timeline
from pysentrack.render.video_writer import CUT, DRAWING, filming
from pysentrack.vision.video import Frame

MIN_WIDTH = 800  # The minimum width of the whole video, in pixels.
MAX_WIDTH = 1280
MAX_HEIGHT = 800  # The maximum height of the footage in pixels, without the caption and the timeline.
MIN_FPS = 1
MAX_FPS = 60


class MatchVideo:
    """Lays out a match as a video of the seconds in `span`. `numbers` lists the frames that it needs."""

    def __init__(self, clip: Clip, match: Match, backdrop: Backdrop, span: tuple[float, float]) -> None:
        self.numbers, self._fps = _frame_numbers(clip, span), _playable_rate(clip)
        size = fitted(backdrop.size, (min(max(backdrop.size[0], MIN_WIDTH), MAX_WIDTH), MAX_HEIGHT))
        self._width = max(size[0] + size[0] % 2, MIN_WIDTH)
        self._overlay = Overlay(clip, match, backdrop, size)
        self._match, self._span = match, span

    @contextmanager
    def writing(self, path: Path) -> Iterator[Callable[[Frame], None]]:
        """Opens the video file, and yields a function to call with each frame in `numbers`."""
        top, timeline = caption(self._match, self._width), Timeline(self._match, self._width, self._span)
        # Pad to an even height, since encoders drop an odd last row.
        padding = canvas.blank(self._width, (len(top) + self._overlay.size[1] + len(timeline.at([]))) % 2)

        def image(frame: Frame) -> Image:
            middle = canvas.centred(self._overlay.draw(frame), self._width)
            return np.vstack([top, middle, timeline.at([frame.time]), padding])

        with filming(path, self._fps, DRAWING) as show:
            yield lambda frame: show(image(frame), frame.time)


class Cut:
    """The seconds in `span` of the footage, at its own size and with nothing drawn on it."""

    def __init__(self, clip: Clip, span: tuple[float, float]) -> None:
        self.numbers, self._fps = _frame_numbers(clip, span), _playable_rate(clip)

    @contextmanager
    def writing(self, path: Path) -> Iterator[Callable[[Frame], None]]:
        """Opens the video file, and yields a function to call with each frame in `numbers`."""
        with filming(path, self._fps, CUT) as show:
            yield lambda frame: show(frame.picture, frame.time)


def _frame_numbers(clip: Clip, span: tuple[float, float]) -> range:
    first, last = np.interp(span, clip.times, clip.frames).round() if len(clip.frames) else (0, 0)
    return range(int(first), int(last) + 1)


def _playable_rate(clip: Clip) -> float:
    return round(min(max(clip.fps, MIN_FPS), MAX_FPS), 3)
