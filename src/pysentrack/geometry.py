"""Areas and overlaps of boxes. The last axis of each array is x1, y1, x2, y2."""

import numpy as np

from pysentrack.arrays import Floats

_TINY_AREA = 1e-9
"""The least divisor, so that two boxes with no area have an overlap of 0."""


def areas(boxes: Floats) -> Floats:
    return np.asarray((boxes[..., 2:] - boxes[..., :2]).prod(axis=-1))


def iou(first: Floats, second: Floats) -> Floats:
    """The intersection over union of corresponding boxes. The two arrays are broadcast together."""
    sides = np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(first[..., :2], second[..., :2])
    shared = sides.clip(0).prod(axis=-1)
    return np.asarray(shared / np.maximum(areas(first) + areas(second) - shared, _TINY_AREA))


def pairwise_iou(first: Floats, second: Floats) -> Floats:
    """(N, M) the intersection over union of each of N boxes with each of M."""
    return iou(first[:, None], second)
