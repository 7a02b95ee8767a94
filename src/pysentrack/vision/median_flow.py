"""Follows boxes from view to view by the median motion of points inside them (after Kalal et al., 2010)."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from pysentrack.arrays import Flags, Floats
from pysentrack.vision.changes import View
from pysentrack.vision.motion import FEW_STEPS

_GRID = np.stack(np.meshgrid(*[np.linspace(0.25, 0.75, 4)] * 2), axis=-1).reshape(-1, 2)
"""(16, 2) the points that are tracked, as fractions of a box. They keep clear of the background near its sides."""
_WINDOW = (11, 11)
"""Pixels. The patch around each point that Lucas-Kanade matches."""
_PYRAMID_LEVELS = 3
_REACH = 64
"""Pixels. About the furthest that a point can be followed in one step, with that window and pyramid."""
_AT_EDGE = 0.01
"""The fraction of the picture within which a box's side is taken to be cut off by the picture's edge."""
_PATCH = np.stack(np.meshgrid(*[np.linspace(0.05, 0.95, 10)] * 2), axis=-1).reshape(-1, 2)
"""(100, 2) the points at which a box's look is sampled, as fractions of it."""
_ALIKE = 0.6
"""The least normalised cross-correlation at which a box still looks as it did when it was detected."""


class Tracks(NamedTuple):
    boxes: Floats
    """(views, N, 4)"""
    is_alike: Flags
    """(views, N) whether each box looks as it did in the first view. If not, its thing is hidden, lost or changed."""
    is_dragged: Flags
    """(views, N) whether the thing still shows where it began, and its box has followed something else that passed."""

    def backwards(self) -> "Tracks":
        return Tracks(self.boxes[::-1], self.is_alike[::-1], self.is_dragged[::-1])


def carried(boxes: Floats, moves: Flags, views: Sequence[View]) -> Tracks:
    """The boxes of the first view in each view. Only those that `moves` marks are followed; the others stay."""
    tracks, is_alike = np.repeat(boxes[None], len(views), axis=0), np.ones((len(views), len(boxes)), bool)
    is_dragged = ~is_alike
    if not moves.any():
        return Tracks(tracks, is_alike, is_dragged)
    size, scale = np.tile(views[0].size, 2), views[0].scale
    home = moving = boxes[moves]
    for step in range(1, len(views)):
        shifts = _shifts(moving.clip(0, size) * scale, views[step - 1], views[step]) / scale
        tracks[step, moves] = moving = moving + np.hstack([shifts, shifts])
    looks = np.array([_looks(view, np.stack([own[moves], home])) for view, own in zip(views, tracks, strict=True)])
    there, at_home = _correlations(looks[0, 0], looks[1:]).swapaxes(0, 1)
    is_alike[1:, moves], is_dragged[1:, moves] = np.maximum(there, at_home) >= _ALIKE, at_home > there
    # More of a thing may lie beyond the picture's edge, so a side that is cut off stays there.
    outermost = np.concatenate([np.minimum(tracks, boxes)[..., :2], np.maximum(tracks, boxes)[..., 2:]], axis=2)
    return Tracks(np.where(cut_sides(boxes, views[0]), outermost, tracks).clip(0, size), is_alike, is_dragged)


def cut_sides(boxes: Floats, view: View) -> Flags:
    """(N, 4) which sides of each box are at the picture's edge."""
    return np.asarray(np.abs(boxes / np.tile(view.size, 2) - (0, 0, 1, 1)) < _AT_EDGE)


def _looks(view: View, boxes: Floats) -> Floats:
    """(..., 100) the grey levels of each box in the thumbnail, with NaN beyond the picture's edge."""
    points = boxes[..., None, :2] + _PATCH * (boxes[..., 2:] - boxes[..., :2])[..., None, :]
    cells = (points * np.divide(view.thumbnail.shape[::-1], view.size) - 0.5).astype(np.float32)
    columns, rows = cells.reshape(-1, len(_PATCH), 2).transpose(2, 0, 1).copy()
    levels = cv2.remap(view.thumbnail, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.where(((points >= 0) & (points <= view.size)).all(axis=-1), levels.reshape(points.shape[:-1]), np.nan)


def _correlations(first: Floats, second: Floats) -> Floats:
    """The normalised cross-correlation along the last axis, over the points that both have."""
    is_known = ~np.isnan(first + second)
    pair = np.where(is_known, np.broadcast_arrays(first, second), 0)
    centred = (pair - pair.sum(axis=-1, keepdims=True) / is_known.sum(axis=-1, keepdims=True).clip(1)) * is_known
    return np.asarray(centred.prod(axis=0).sum(axis=-1) / (np.linalg.norm(centred, axis=-1).prod(axis=0) + 1e-9))


def _shifts(boxes: Floats, view: View, following: View) -> Floats:
    """(N, 2) the median motion of each box's points from one view to the next, or 0 if they are all lost.

    Both the boxes and the result are in pixels of the views' images.
    """
    points = boxes[:, None, :2] + _GRID * (boxes[:, 2:] - boxes[:, :2])[:, None]
    # Building the image pyramids is most of the cost, so only the part around the points is passed.
    left, top = (points.min(axis=(0, 1)) - _REACH).clip(0).astype(int)
    right, bottom = (points.max(axis=(0, 1)) + _REACH).astype(int)
    first, second = (one.image[top:bottom, left:right] for one in (view, following))
    starts = (points - (left, top)).astype(np.float32).reshape(-1, 2)
    moved, is_tracked, _ = cv2.calcOpticalFlowPyrLK(
        first, second, starts, np.empty(0), winSize=_WINDOW, maxLevel=_PYRAMID_LEVELS, criteria=FEW_STEPS
    )
    shifts = np.where(is_tracked.reshape(-1, 1), moved - starts, np.inf).reshape(points.shape)
    # Lost points sort last, which leaves the median of the others at half of their count.
    middles = np.isfinite(shifts).sum(axis=1, keepdims=True) // 2
    medians = np.take_along_axis(np.sort(shifts, axis=1), middles, axis=1)[:, 0]
    return np.where(np.isfinite(medians), medians, 0)
