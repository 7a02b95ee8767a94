"""Gives boxes to the frames between two key frames, by tracking each end's boxes towards the other end."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pysentrack.arrays import Flags, Floats, Integers
from pysentrack.geometry import pairwise_iou
from pysentrack.validation import Detections, join
from pysentrack.vision.changes import View
from pysentrack.vision.colour import colours
from pysentrack.vision.median_flow import Tracks, carried, cut_sides
from pysentrack.vision.onnx_detector import THRESHOLD

SURE = 0.8
"""The score from which a box is worth a further detection."""
CHANGED = 0.15
"""The fraction of a box's cells that must change for its thing to be taken as moving, or as being passed or touched."""

_SAME_THING = 0.3
"""The least IoU at which a box from each end, once carried, are taken for one thing."""
_AGREED = 0.6
"""The least IoU at which the two are close enough to need no detection between them."""
_AT_REST = 0.7
"""The least IoU at which two boxes are taken for one thing where they are, without being carried."""
_DRIFT = 0.1
"""The IoU that is lost in tracking even when the tracks are right."""
_OCCUPIED = 0.5
"""The fraction of a box's cells that must differ from a view without its thing, for the thing to be there."""
_UNCONFIRMED = 0.35
"""Seconds over which a moving box with no partner fades to nothing, so that one false detection makes no event."""
_DUPLICATE = 0.5
"""The least IoU at which two boxes of one frame show one thing."""
_OTHER_LABEL = 0.6
"""The factor by which a pair counts for less if its labels differ."""


class DetectedFrame(NamedTuple):
    """A finished frame. `view.frame` has its number, time and picture."""

    view: View
    detections: Detections
    colours: Floats
    """(N, 3) each box's hue, saturation and brightness."""
    sides: Floats
    """(N,) the short side of the detector's input when it found each box."""

    @classmethod
    def of(cls, view: View, detections: Detections, side: int) -> "DetectedFrame":
        sides = np.full(len(detections.scores), float(side))
        return cls(view, detections, colours(view.frame.picture, detections.boxes), sides)

    def keeping(self, chosen: Flags) -> "DetectedFrame":
        boxes, scores, labels = self.detections
        detections = Detections(boxes[chosen], scores[chosen], labels[chosen])
        return DetectedFrame(self.view, detections, self.colours[chosen], self.sides[chosen])

    def joined(self, other: "DetectedFrame") -> "DetectedFrame":
        """This frame with the boxes of another added. They replace any of its own that show the same things."""
        overlaps = pairwise_iou(self.detections.boxes, other.detections.boxes)
        own = self.keeping(overlaps.max(axis=1, initial=0) < _DUPLICATE)
        detections = join([own.detections, other.detections])
        return DetectedFrame(
            self.view, detections, np.vstack([own.colours, other.colours]), np.append(own.sides, other.sides)
        )


class _End(NamedTuple):
    """One of a bridge's two key frames."""

    found: DetectedFrame
    moves: Flags
    """(N,) the boxes in which pixels change."""
    tracks: Tracks
    paired: Integers
    """The boxes that have a partner, in the same order as their partners are at the other end."""


class Bridge:
    """The boxes of two key frames, carried across the views between them and paired up.

    A pair gives a box in every view, which follows the first end's track early on and the last end's later. A box with
    no partner fades, and goes at most half of the way, unless it is crossing the picture's edge. `disputed` has the
    boxes of the sure things in motion about which the ends disagree: they came, went, or could not be followed.
    `renamed` has those to which the ends give different labels. A detection between the ends should settle both.

    >>> bridge = Bridge(first, views, last)
    >>> frames = None if len(bridge.disputed) or len(bridge.renamed) else bridge.frames()
    """

    def __init__(self, first: DetectedFrame, views: Sequence[View], last: DetectedFrame) -> None:
        self._span = span = [first.view, *views, last.view]
        changes = np.logical_or.reduce([view.changes_from(first.view) for view in span[1:]])
        starts, stops = first.detections, last.detections
        moves = [first.view.changed_shares(changes, end.boxes) >= CHANGED for end in (starts, stops)]
        tracks = carried(starts.boxes, moves[0], span), carried(stops.boxes, moves[1], span[::-1]).backwards()

        steps = 0, len(span) // 2, -1
        tracked = np.mean([pairwise_iou(tracks[0].boxes[step], tracks[1].boxes[step]) for step in steps], axis=0)
        # A thing may end where it began. If its tracks agree, it went there and back, as in a jump. If not, it was at
        # rest, and they were dragged along by something that passed in front of it.
        direct = pairwise_iou(starts.boxes, stops.boxes)
        is_resting = (direct >= _AT_REST) & (tracked < direct - _DRIFT)
        agreement = np.where(is_resting, direct, tracked)
        likeness = np.where(starts.labels[:, None] == stops.labels, 1, _OTHER_LABEL)
        strength = np.sqrt(np.minimum.outer(starts.scores, stops.scores))
        pairs = _best_pairs(np.where(agreement >= _SAME_THING, agreement * likeness * strength, 0))

        self._ends, disputed = list(map(_End, (first, last), moves, tracks, pairs)), []
        for found, moving, track, paired in self._ends:
            boxes, scores, _ = found.detections
            track.is_dragged[:, paired] &= direct[pairs] >= _AT_REST
            track.is_dragged[:, paired] |= is_resting[pairs]
            np.copyto(track.boxes, boxes, where=track.is_dragged[..., None])
            is_disputed = moving & (scores >= SURE)
            is_disputed[paired[agreement[pairs] >= _AGREED]] = False
            disputed.append(boxes[is_disputed])
        self.disputed = np.vstack(disputed)
        is_sure = np.maximum(starts.scores[pairs[0]], stops.scores[pairs[1]]) >= SURE
        self.renamed = starts.boxes[pairs[0][moves[0][pairs[0]] & is_sure & (likeness[pairs] < 1)]]

    def frames(self) -> list[DetectedFrame]:
        """A frame for each of the views between the ends."""
        return [self._frame(step) for step in range(1, len(self._span) - 1)]

    def _frame(self, step: int) -> DetectedFrame:
        """The boxes of the nearer end, each drawn towards its partner, and any of the other's that are crossing."""
        view = self._span[step]
        waits = [abs(end.found.view.frame.time - view.frame.time) for end in self._ends]
        near, far = self._ends if waits[0] <= waits[1] else self._ends[::-1]
        weight, own_scores = min(waits) / sum(waits), near.found.detections.scores

        fading = np.where(near.moves, 1 - max(weight, min(waits) / _UNCONFIRMED), 1 - weight)
        scores = own_scores * np.where(self._is_crossing(near, far, step), 1, fading * near.tracks.is_alike[step])
        scores[near.paired] = (1 - weight) * own_scores[near.paired] + weight * far.found.detections.scores[far.paired]
        boxes = near.tracks.boxes[step].copy()
        boxes[near.paired] += weight * (far.tracks.boxes[step, far.paired] - boxes[near.paired])
        frame = _placed(near.found, view, boxes, scores)
        if not (is_crossing := self._is_crossing(far, near, step)).any():
            return frame
        return _placed(far.found, view, far.tracks.boxes[step], is_crossing * far.found.detections.scores).joined(frame)

    def _is_crossing(self, end: _End, other: _End, step: int) -> Flags:
        """Which of an end's sure things have no partner because they leave or enter, and are still in this view."""
        view, boxes = self._span[step], end.tracks.boxes[step]
        is_lone: Flags = end.moves & (end.found.detections.scores >= SURE) & end.tracks.is_alike[step]
        is_lone[end.paired] = False
        if not is_lone.any():
            return is_lone
        is_occupied = view.changed_shares(view.changes_from(other.found.view), boxes) >= _OCCUPIED
        return np.asarray(is_lone & is_occupied & cut_sides(boxes, view).any(axis=1))


def _placed(found: DetectedFrame, view: View, boxes: Floats, scores: Floats) -> DetectedFrame:
    """A key frame's things in another view, less those that have faded away or left the picture."""
    moved = found._replace(view=view, detections=Detections(boxes, scores.clip(max=1), found.detections.labels))
    return moved.keeping((scores >= THRESHOLD) & (boxes[:, 2:] - boxes[:, :2] >= 1).all(axis=1))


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
