"""A match as a picture for a notebook, drawn without its clip."""

import cv2
import numpy as np

from pysentrack.clip import Clip
from pysentrack.match import Match, Origin
from pysentrack.render.backdrop import backdrop_of
from pysentrack.render.picture import Picture

_WIDTH = 1000
"""The picture's width in pixels, which fits a notebook's cell."""
_OTHER_FRAMES = 200
"""How many evenly spaced frames stand for the rest of the clip, so that a match with no track has some to show."""


def as_png(match: Match, origin: Origin) -> bytes:
    """The picture that `render` draws. Where the footage is gone or unknown, the boxes are on a plain background."""
    clip = _empty_clip(match, origin)
    backdrop = backdrop_of(clip)
    picture = Picture(clip, match, backdrop, _WIDTH)
    return cv2.imencode(".png", picture.image(list(backdrop.frames(picture.numbers))))[1].tobytes()


def _empty_clip(match: Match, origin: Origin) -> Clip:
    """A clip with no detections, whose frames are the participants' and a few others."""
    spaced = np.unique(np.linspace(*origin.frames, _OTHER_FRAMES).round().astype(np.int64))
    time_of = dict(zip(spaced.tolist(), np.interp(spaced, origin.frames, origin.times).tolist(), strict=True))
    if tracked := {point.frame: point.time for one in match.participants for point in one.track}:
        first, last = min(tracked), max(tracked)
        time_of = {frame: time for frame, time in time_of.items() if not first <= frame <= last} | tracked
    frames = sorted(time_of)
    return Clip(
        name=match.clip,
        fps=origin.fps,
        frames=np.array(frames),
        times=np.maximum.accumulate([time_of[frame] for frame in frames]),
        offsets=np.zeros(len(frames) + 1, np.int64),
        boxes=np.empty((0, 4)),
        scores=np.empty(0),
        classes=np.empty(0, np.int64),
        labels=(),
        first_frame=origin.first_frame,
        size=origin.size,
        video=origin.video if origin.video and origin.video.exists() else None,
    )
