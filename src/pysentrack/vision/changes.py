"""Where a picture has changed, judged on thumbnails, and whether any box accounts for the change."""

from typing import NamedTuple

import cv2
import numpy as np

from pysentrack.arrays import Flags, Floats
from pysentrack.vision.motion import Grey, exposed_like
from pysentrack.vision.video import Frame

_IMAGE_SIDE = 640
"""Pixels. The longer side of the image in which boxes and the camera are tracked."""
_THUMBNAIL_SIDE = 160
"""Pixels. Shrinking this far averages out sensor noise, while a thing large enough to detect still changes a cell."""
_VISIBLE_CHANGE = 10
"""Grey levels out of 255. A cell has changed if it differs by this much."""
_LEAST_BLOB = 6
"""The fewest changed cells that could be a thing large enough to detect."""
_BLOB_REACH = 2
"""Cells by which a change is widened on each side, so that the pieces of one thing join up."""


class View(NamedTuple):
    """A frame with the small greyscale copies on which its motion is measured."""

    frame: Frame
    image: Grey
    scale: float
    """The size of `image` as a fraction of the frame's."""
    thumbnail: Grey
    """Its pixels are called cells."""

    @classmethod
    def of(cls, frame: Frame) -> "View":
        image = _shrunk(cv2.cvtColor(frame.picture, cv2.COLOR_BGR2GRAY), _IMAGE_SIDE)
        return cls(frame, image, max(image.shape) / max(frame.picture.shape[:2]), _shrunk(image, _THUMBNAIL_SIDE))

    @property
    def size(self) -> tuple[int, int]:
        return self.frame.picture.shape[1], self.frame.picture.shape[0]

    def changes_from(self, other: "View", least: int = _VISIBLE_CHANGE) -> Flags:
        """Which cells differ between two views by at least this many grey levels, apart from a change of exposure."""
        return np.asarray(cv2.absdiff(exposed_like(self.thumbnail, other.thumbnail), other.thumbnail) >= least)

    def changed_shares(self, changes: Flags, boxes: Floats) -> Floats:
        """(N,) the fraction of each box's cells that are among `changes`."""
        sums = cv2.integral(changes.view(np.uint8))
        x1, y1, x2, y2 = self._cells_of(boxes).T
        return np.asarray((sums[y2, x2] - sums[y1, x2] - sums[y2, x1] + sums[y1, x1]) / ((x2 - x1) * (y2 - y1)))

    def strays(self, changes: Flags, boxes: Floats) -> "Strays":
        """The blobs of change that touch none of the boxes. So a thing's shadow and reflection count as part of it."""
        if np.count_nonzero(changes) < _LEAST_BLOB:
            return Strays(np.zeros_like(changes), np.zeros(0))
        widened = cv2.dilate(changes.view(np.uint8), np.ones((2 * _BLOB_REACH + 1,) * 2, np.uint8))
        count, numbered, stats, _ = cv2.connectedComponentsWithStats(widened)
        blobs = np.asarray(numbered, np.int32)
        is_stray = np.bincount(blobs[changes], minlength=count) >= _LEAST_BLOB
        for x1, y1, x2, y2 in self._cells_of(boxes):
            is_stray[blobs[y1:y2, x1:x2]] = False
        corners, sides = stats[is_stray, :2], stats[is_stray, 2:4]
        extents = np.sqrt(np.maximum(sides - 2 * _BLOB_REACH, 1).prod(axis=1)) * max(self.size) / max(changes.shape)
        is_cut = ((corners == 0) | (corners + sides == changes.shape[::-1])).any(axis=1)
        return Strays(is_stray[blobs], np.where(is_cut, np.inf, extents))

    def _cells_of(self, boxes: Floats) -> Grey:
        """(N, 4) the boxes in cells. Each has at least one."""
        limits = np.array(self.thumbnail.shape[::-1])
        scaled = boxes * np.tile(limits / self.size, 2)
        starts = scaled[:, :2].astype(int).clip(0, limits - 1)
        return np.hstack([starts, np.ceil(scaled[:, 2:]).astype(int).clip(starts + 1, limits)])


class Strays(NamedTuple):
    cells: Flags
    extents: Floats
    """For each blob, the square root of its bounding box's area, in the frame's pixels.

    It is infinite for a blob at the picture's edge, which may be the tip of something of any size.
    """


def _shrunk(image: Grey, longest: int) -> Grey:
    """OpenCV averages quickly only over whole ratios, so this halves while it can, and then interpolates."""
    while max(image.shape) >= 2 * longest and min(image.shape) >= 4:
        height, width = image.shape[0] // 2, image.shape[1] // 2
        image = cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
    scale = longest / max(image.shape)
    return image if scale >= 1 else cv2.resize(image, [max(round(side * scale), 2) for side in image.shape[::-1]])
