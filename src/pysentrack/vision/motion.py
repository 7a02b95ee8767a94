"""Motion measured from pixels: the mean optical flow in each box, and the camera's pan and zoom."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from pysentrack.arrays import Floats
from pysentrack.vision.video import Picture

Grey = NDArray[Any]

FEW_STEPS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03)
"""When Lucas-Kanade stops: after 10 steps, or one of under 0.03 pixels. A point that takes longer is lost anyway."""
_FLOW_SIDES = (320, 400)
"""Pixels. Flow is computed at half size, with the longer side clamped to this range and never enlarged."""
_LARGEST_GAIN = 1.4
"""A greater change of brightness is one of lighting, in which the detector may see other things."""
_FOREGROUND_SCORE = 0.5
"""Boxes with at least this score are masked out when the camera's motion is estimated."""
_LEAST_CORNERS = 12
"""The fewest tracked corners from which the camera's motion is estimated."""
_LEAST_CELLS = 5
"""The fewest cells of a 4x4 grid that the inliers must cover, so that one object cannot pass for background."""
_STEADY = 0.75
"""Pixels of a view's image. A smaller estimated camera motion is treated as none."""
_QUICK_CORNERS = 40
"""About how many corners are tried first, to see whether the camera has plainly stayed where it was."""


def grey(picture: Picture, longest: float) -> tuple[Grey, float]:
    """A greyscale copy whose longer side is at most `longest` pixels, and the factor by which it was scaled."""
    scale = min(longest / max(picture.shape[:2]), 1)
    size = [max(round(side * scale), 2) for side in picture.shape[1::-1]]
    return cv2.resize(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), size, interpolation=cv2.INTER_AREA), scale


def exposed_like(image: Grey, other: Grey) -> Grey:
    """The image, scaled to the brightness of another of the same scene. A camera's exposure shifts as people pass."""
    step = max(image.shape) // 32 + 1
    ratios = np.sort((other[::step, ::step] + 1.0) / (image[::step, ::step] + 1.0), axis=None)
    return cv2.convertScaleAbs(image, alpha=min(max(ratios[len(ratios) // 2], 1 / _LARGEST_GAIN), _LARGEST_GAIN))


def mean_flow(picture: Picture, neighbour: Picture, boxes: Floats) -> Floats:
    """(N, 2) Farneback optical flow from `picture` to `neighbour`, in pixels, averaged over each box."""
    if not len(boxes):
        return np.empty((0, 2))
    longest = float(np.clip(max(picture.shape[:2]) / 2, *_FLOW_SIDES))
    (first, scale), (second, _) = grey(picture, longest), grey(neighbour, longest)
    flow = cv2.calcOpticalFlowFarneback(first, second, np.empty(0), 0.5, 4, 13, 3, 5, 1.1, 0)
    last = np.subtract(first.shape[::-1], 1)
    corners = (boxes * scale).clip(0, np.tile(last, 2)).astype(int)
    means: Floats = np.array([cv2.mean(flow[y1 : y2 + 1, x1 : x2 + 1])[:2] for x1, y1, x2, y2 in corners])
    return means / scale


class Camera:
    """Estimates the camera's pan and zoom by tracking background corners with Lucas-Kanade and RANSAC.

    Each frame is compared with a key frame, which is replaced only when the camera has moved or tracking fails. So a
    static camera gives exactly zero motion, and no drift.
    """

    def __init__(self) -> None:
        self._pose = np.array([1.0, 0.0, 0.0])
        self._key: Grey | None = None
        self._corners: Grey | None = None

    def state(self) -> dict[str, Grey]:
        """All that it remembers, from which `from_state` makes a camera that goes on in the same way."""
        arrays = {"pose": self._pose, "key": self._key, "corners": self._corners}
        return {name: array for name, array in arrays.items() if array is not None}

    @classmethod
    def from_state(cls, state: dict[str, Grey]) -> "Camera":
        camera = cls()
        camera._pose, camera._key, camera._corners = state["pose"], state.get("key"), state.get("corners")
        return camera

    def pose(self, image: Grey, scale: float, boxes: Floats, scores: Floats) -> Floats:
        """The next frame's zoom, x and y, as in `Clip.camera`, from a copy of it that is shrunk by `scale`."""
        background = np.full_like(image, 255)
        foreground = np.nan_to_num(boxes[scores >= _FOREGROUND_SCORE]) * scale
        for x1, y1, x2, y2 in np.add(foreground, (-4, -4, 4, 4)).clip(0, max(image.shape)).astype(int):
            background[y1:y2, x1:x2] = 0
        if (step := self._step(image, background)) is not None:
            zoom, shift = step
            edges = np.array([[0, 0], image.shape[::-1]])
            if np.abs((zoom - 1) * edges + shift).max() < _STEADY:
                return self._pose
            self._pose = np.append(self._pose[0] * zoom, self._pose[0] * shift / scale + self._pose[1:])
        self._key, self._corners = image, cv2.goodFeaturesToTrack(image, 400, 0.003, 12, mask=background)
        return self._pose

    def _step(self, image: Grey, background: Grey) -> tuple[float, Floats] | None:
        """The zoom and shift from this image to the key frame, if corners all over the picture agree on one."""
        if self._key is None or self._corners is None or len(self._corners) < _LEAST_CORNERS:
            return None
        image, corners = exposed_like(image, self._key), self._corners.reshape(-1, 2)
        clear = corners[background[corners[:, 1].astype(int), corners[:, 0].astype(int)] > 0]
        now, then = _tracked(self._key, image, clear[:: len(clear) // _QUICK_CORNERS + 1], levels=0)
        if len(now) >= _LEAST_CORNERS and np.median(np.abs(now - then).max(axis=1)) < _STEADY / 2:
            return 1.0, np.zeros(2)
        now, then = _tracked(self._key, image, corners, levels=4)
        if len(now) < _LEAST_CORNERS:
            return None
        is_inlier = cv2.estimateAffinePartial2D(now, then, ransacReprojThreshold=1)[1].ravel() > 0
        now, then = now[is_inlier].astype(float), then[is_inlier].astype(float)
        cells = np.unique((4 * then / image.shape[::-1]).astype(int), axis=0)
        if len(now) < max(_LEAST_CORNERS, 0.35 * len(is_inlier)) or len(cells) < _LEAST_CELLS:
            return None
        centred = now - now.mean(axis=0)
        zoom = float(np.sum(centred * (then - then.mean(axis=0))) / np.sum(centred**2))
        return (zoom, then.mean(axis=0) - zoom * now.mean(axis=0)) if 0.5 < zoom < 2 else None


def _tracked(key: Grey, image: Grey, corners: Grey, levels: int) -> tuple[Grey, Grey]:
    """Where the key frame's corners are in the image, and where they were. Those that are lost are left out."""
    if not len(corners):
        return corners, corners
    moved, is_tracked, _ = cv2.calcOpticalFlowPyrLK(
        key, image, corners.copy(), np.empty(0), winSize=(16, 16), maxLevel=levels, criteria=FEW_STEPS
    )
    return moved[is_tracked.ravel() > 0], corners[is_tracked.ravel() > 0]
