"""A match as one picture: the caption, key frames and the timeline."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from pathlib import Path

import cv2
import numpy as np

from pysentrack.clip import Clip
from pysentrack.match import Match
from pysentrack.render import canvas
from pysentrack.render.backdrop import Backdrop
from pysentrack.render.canvas import Image
from pysentrack.render.caption import MARGIN, caption
from pysentrack.render.overlay import Overlay, fitted
from pysentrack.render.timeline import Timeline, excerpt
from pysentrack.render.tracks import InterpolatedTrack
from pysentrack.render.video_writer import DRAWING
from pysentrack.system.outputs import replacing
from pysentrack.vision.video import Frame

KEY_FRAMES = 3
GUTTER = 8  # Pixels between key frames.


class Picture:
    """Lays out a match as a still image. `numbers` lists the frames that it needs."""

    def __init__(self, clip: Clip, match: Match, backdrop: Backdrop, width: int = 1496) -> None:
        self.numbers = _key_frames(clip, match)
        self._clip, self._match, self._width = clip, match, width
        room = (width - 2 * MARGIN - GUTTER * (KEY_FRAMES - 1)) // KEY_FRAMES
        self._overlay = Overlay(clip, match, backdrop, fitted(backdrop.size, (room, 640)))

    def image(self, frames: Sequence[Frame], underlined: Collection[str] = ()) -> Image:
        panels = [self._overlay.draw(frame) for frame in frames]
        gutter = canvas.blank(GUTTER, len(panels[0]))
        strip = np.hstack([part for panel in panels for part in (gutter, panel)][1:])
        timeline = Timeline(self._match, self._width, excerpt(self._clip, self._match))
        return np.vstack(
            [
                caption(self._match, self._width, underlined),
                canvas.centred(strip, self._width),
                timeline.at([frame.time for frame in frames]),
            ]
        )

    @contextmanager
    def writing(self, path: Path) -> Iterator[Callable[[Frame], None]]:
        """Yields a function to call with each frame in `numbers`, and saves the picture on exit."""
        frames: list[Frame] = []
        yield frames.append
        save(self.image(frames), path)


def save(image: Image, path: Path) -> None:
    options = [cv2.IMWRITE_PNG_COMPRESSION, 9] if path.suffix.lower() == ".png" else []
    with replacing(path, DRAWING) as scratch:
        scratch.write_bytes(cv2.imencode(path.suffix.lower(), image, options)[1].tobytes())


def _key_frames(clip: Clip, match: Match) -> Sequence[int]:
    """The frame numbers of the event's start, middle and end, preferring frames where all participants are detected."""
    if not len(clip.frames):
        return [0]
    start, end = excerpt(clip, match) if match.start is None or match.end is None else (match.start, match.end)
    seen = [InterpolatedTrack(one.track).frames_between(start, end) for one in match.participants if one.track]
    together = reduce(np.intersect1d, seen, clip.frames)
    choices = together if len(together) >= KEY_FRAMES else clip.frames
    times = np.interp(choices, clip.frames, clip.times)
    inside = times[(times >= start) & (times <= end)]
    first, last = (inside[0], inside[-1]) if len(inside) else (start, end)
    moments = np.linspace(first, last, KEY_FRAMES)
    return sorted({int(choices[np.abs(times - moment).argmin()]) for moment in moments})
