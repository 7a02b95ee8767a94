"""A clip: detections by frame, with time, motion and colour."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Clip:
    """N detections in F frames, sorted by frame. Boxes are pixels of the picture as displayed, y downwards.

    A frame that is not listed was either not looked at or held nothing.
    """

    name: str
    fps: float
    """Of the footage, however few of its frames were looked at."""
    frames: NDArray[np.int64]
    """(F,) the input's own frame numbers, ascending."""
    times: NDArray[np.float64]
    """(F,) seconds, strictly ascending."""
    offsets: NDArray[np.int64]
    """(F + 1,) frame i holds the detections offsets[i]:offsets[i + 1]."""
    boxes: NDArray[np.float64]
    """(N, 4) x1, y1, x2, y2: finite, and with some area."""
    scores: NDArray[np.float64]
    """(N,) from 0 to 1."""
    classes: NDArray[np.int64]
    """(N,) indices into `labels`."""
    labels: tuple[str, ...]
    """The distinct labels, as the input spells them."""
    flow: NDArray[np.float64] | None = None
    """(N, 2) motion against the background, in pixels a frame. NaN where unknown."""
    hue: NDArray[np.float64] | None = None
    """(N,) degrees. NaN where unknown."""
    saturation: NDArray[np.float64] | None = None
    """(N,) from 0 to 1."""
    brightness: NDArray[np.float64] | None = None
    """(N,) from 0 to 1."""
    camera: NDArray[np.float64] | None = None
    """(F, 3) zoom, x, y: `zoom * point + (x, y)` is where the first frame would show a point of this one."""
    size: tuple[int, int] | None = None
    """The picture's width and height."""
    video: Path | None = None
    """The footage, where there is any to draw on."""
