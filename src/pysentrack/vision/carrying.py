"""Gives boxes to the frames between two key frames, by tracking each end's boxes towards the other end."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from pysentrack.arrays import Flags, Floats, Integers
from pysentrack.validation import Detections
from pysentrack.vision.changes import View
from pysentrack.vision.colour import colours
from pysentrack.vision.onnx_detector import THRESHOLD

SURE = 0.7
"""The score from which a box is worth a further detection."""
CHANGED = 0.15
"""The fraction of a box's cells that must change for its thing to be taken as moving, or as being passed or touched."""

_GRID = np.stack(np.meshgrid(*[np.linspace(0.25, 0.75, 4)] * 2), axis=-1).reshape(-1, 2)
"""(16, 2) the points that are tracked, as fractions of a box. They keep clear of the background near its sides."""
_WINDOW = (11, 11)
"""Pixels. The patch around each point that Lucas-Kanade matches."""
_PYRAMID_LEVELS = 3
_AT_EDGE = 0.01
"""The fraction of the picture within which a box's side is taken to be cut off by the picture's edge."""
_SAME_THING = 0.3
"""The least IoU at which a box from each end, once carried, are taken for one thing."""
_AGREED = 0.6
"""The least IoU at which the two are close enough to need no detection between them."""
_AT_REST = 0.7
"""The least IoU at which two boxes are taken for one thing where they are, without being carried."""
_OTHER_LABEL = 0.6
"""The factor by which a pair counts for less if its labels differ."""


class DetectedFrame(NamedTuple):
    """A finished frame. `view.frame` has its number, time and picture."""

    view: View
    detections: Detections
    colours: Floats
    """(N, 3) each box's hue, saturation and brightness."""

    @classmethod
    def of(cls, view: View, detections: Detections) -> "DetectedFrame":
        return cls(view, detections, colours(view.frame.picture, detections.boxes))


class Bridge:
    """The boxes of two key frames, carried across the views between them and paired up.

    A pair gives a box in every view, which follows the first end's track early on and the last end's later. A box with
    no partner fades, and goes only half of the way. `is_disputed` says that the ends disagree about a sure thing that
    moves: it came, went, or could not be followed. A detection between them should then settle it.

    >>> bridge = Bridge(first, views, last)
    >>> frames = None if bridge.is_disputed else bridge.frames()
    """

    def __init__(self, first: DetectedFrame, views: Sequence[View], last: DetectedFrame) -> None:
        self._ends, self._views = (first, last), views
        span = [first.view, *views, last.view]
        changes = np.logical_or.reduce([view.changes_from(first.view) for view in span[1:]])
        starts, stops = first.detections, last.detections
        moves = [first.view.changed_shares(changes, end.boxes) >= CHANGED for end in (starts, stops)]
        forwards = carried(starts.boxes, moves[0], span)
        backwards = carried(stops.boxes, moves[1], span[::-1])[::-1]

        tracked = np.mean([overlaps(forwards[step], backwards[step]) for step in (0, len(span) // 2, -1)], axis=0)
        # The track of a thing at rest is dragged along by whatever passes in front of it, so it is not always believed.
        direct = overlaps(starts.boxes, stops.boxes)
        is_resting = direct >= np.maximum(tracked, _AT_REST)
        agreement = np.where(is_resting, direct, tracked)
        likeness = np.where(starts.labels[:, None] == stops.labels, 1, _OTHER_LABEL)
        strength = np.sqrt(np.minimum.outer(starts.scores, stops.scores))
        self._pairs = pairs = _best_pairs(np.where(agreement >= _SAME_THING, agreement * likeness * strength, 0))
        resting = is_resting[pairs]
        forwards[:, pairs[0][resting]] = starts.boxes[pairs[0][resting]]
        backwards[:, pairs[1][resting]] = stops.boxes[pairs[1][resting]]
        self._tracks = forwards[1:-1], backwards[1:-1]

        is_agreed = agreement[pairs] >= _AGREED
        self.is_disputed = any(
            np.delete(moving & (end.scores >= SURE), paired[is_agreed]).any()
            for end, moving, paired in zip((starts, stops), moves, pairs, strict=True)
        )

    def frames(self) -> list[DetectedFrame]:
        """A frame for each of the views between the ends."""
        start, stop = (end.view.frame.time for end in self._ends)
        return [self._frame(step, (view.frame.time - start) / (stop - start)) for step, view in enumerate(self._views)]

    def _frame(self, step: int, progress: float) -> DetectedFrame:
        """The boxes of the nearer end, each drawn towards its partner at the farther end, if it has one."""
        near, far, weight = (0, 1, progress) if progress <= 0.5 else (1, 0, 1 - progress)
        view, end, paired = self._views[step], self._ends[near], self._pairs[near]
        boxes, scores = self._tracks[near][step].copy(), (1 - weight) * end.detections.scores
        boxes[paired] += weight * (self._tracks[far][step, self._pairs[far]] - boxes[paired])
        scores[paired] += weight * self._ends[far].detections.scores[self._pairs[far]]
        boxes = boxes.clip(0, np.tile(view.size, 2))
        kept = (scores >= THRESHOLD) & (boxes[:, 2:] - boxes[:, :2] >= 1).all(axis=1)
        detections = Detections(boxes[kept], scores[kept].clip(max=1), end.detections.labels[kept])
        return DetectedFrame(view, detections, end.colours[kept])


def carried(boxes: Floats, moves: Flags, views: Sequence[View]) -> Floats:
    """(views, N, 4) the boxes of the first view in each view. Those that `moves` follow the median of their points."""
    tracks = np.repeat(boxes[None], len(views), axis=0)
    if not moves.any():
        return tracks
    size, scale = np.tile(views[0].size, 2), views[0].scale
    moving = boxes[moves]
    is_cut = np.abs(moving / size - (0, 0, 1, 1)) < _AT_EDGE
    for step in range(1, len(views)):
        visible = moving.clip(0, size) * scale
        points = (visible[:, None, :2] + _GRID * (visible[:, 2:] - visible[:, :2])[:, None]).astype(np.float32)
        moved, is_tracked, _ = cv2.calcOpticalFlowPyrLK(
            views[step - 1].image,
            views[step].image,
            points.reshape(-1, 2),
            np.empty(0),
            winSize=_WINDOW,
            maxLevel=_PYRAMID_LEVELS,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
        )
        shifts = np.where(is_tracked.reshape(len(points), -1, 1), moved.reshape(points.shape) - points, np.inf)
        # Lost points sort last, which leaves the median of the others at half of their count.
        middles = np.isfinite(shifts).sum(axis=1, keepdims=True) // 2
        medians = np.take_along_axis(np.sort(shifts, axis=1), middles, axis=1)[:, 0]
        moving = moving + np.tile(np.where(np.isfinite(medians), medians, 0), 2) / scale
        # More of a thing may lie beyond the picture's edge, so a side that is cut off stays there.
        outermost = np.hstack([np.minimum(moving, boxes[moves])[:, :2], np.maximum(moving, boxes[moves])[:, 2:]])
        tracks[step, moves] = np.where(is_cut, outermost, moving)
    return tracks.clip(0, size)


def overlaps(first: Floats, second: Floats) -> Floats:
    """(N, M) the intersection over union of each pair of boxes."""
    sides = np.minimum(first[:, None, 2:], second[:, 2:]) - np.maximum(first[:, None, :2], second[:, :2])
    shared = sides.clip(0).prod(axis=2)
    return np.asarray(shared / np.maximum(areas(first)[:, None] + areas(second) - shared, 1e-9))


def areas(boxes: Floats) -> Floats:
    return np.asarray((boxes[:, 2:] - boxes[:, :2]).prod(axis=1))


def _best_pairs(affinity: Floats) -> tuple[Integers, Integers]:
    """Pairs rows with columns, best first, so that a sure pair is never broken up for the sake of two weak ones."""
    rows, columns = np.nonzero(affinity)
    order = np.argsort(-affinity[rows, columns], kind="stable")
    row_of: dict[int, int] = {}
    taken = set[int]()
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if row not in taken and column not in row_of:
            row_of[column] = row
            taken.add(row)
    return np.array(list(row_of.values()), np.int64), np.array(list(row_of), np.int64)
