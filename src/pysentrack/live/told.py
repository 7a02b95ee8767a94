"""Recognises a hit from one search to the next, though its tracklets are numbered anew and its times may shift."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pysentrack.arrays import Floats, Integers, ranges
from pysentrack.geometry import iou
from pysentrack.match import Match, Track

_TICK = 0.5
"""Seconds between the moments at which two hits' boxes are compared, and by which their times may be apart."""
_SAME_BOX = 0.3
"""The least IoU of two boxes of one object. A later search may follow a duplicate of the earlier one's box."""
_LANDMARK_WEIGHT = 0.1
"""What a goal, source or referent counts for. It ranks the pairs, but two people near one chair are not one hit."""
_LEAST_LIKENESS = 0.2
_ANYWHERE = (0.0, 0.0, 1.0, 1.0)


class Footprint(NamedTuple):
    """When a hit was, and where its participants were at each tick of that time. A row is one participant's box."""

    start: float
    end: float
    ticks: Integers
    boxes: Floats
    weights: Floats

    @classmethod
    def of(cls, match: Match, *, is_by_time: bool) -> "Footprint":
        start, end = match.start or 0, match.end or 0
        ticks = np.arange(math.floor(start / _TICK), math.ceil(end / _TICK) + 1)
        boxes, weights = [], []
        for number, one in enumerate(() if is_by_time else match.participants):
            if isinstance(one.track, Track) and one.track and not one.outline:
                boxes.append(one.track.boxes_at(ticks * _TICK))
                weights.append(1 if number == 0 or one.role in ("agent", "patient") else _LANDMARK_WEIGHT)
        if not boxes:
            boxes, weights = [np.tile(_ANYWHERE, (len(ticks), 1))], [1]
        return cls(start, end, np.tile(ticks, len(boxes)), np.concatenate(boxes), np.repeat(weights, len(ticks)))


def paired(new: Sequence[Footprint], old: Sequence[Footprint]) -> dict[int, int]:
    """Pairs hits of one search with hits of another that show the same events, one to one, by their indices."""
    if not new or not old:
        return {}
    likeness = _likeness(new, old)
    rows, columns = np.nonzero(likeness >= _LEAST_LIKENESS)
    apart = [
        abs(new[row].start - old[column].start) + abs(new[row].end - old[column].end)
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True)
    ]
    pairs: dict[int, int] = {}
    taken: set[int] = set()
    order = np.lexsort((np.array(apart), -likeness[rows, columns].round(1)))
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if row not in pairs and column not in taken:
            pairs[row] = column
            taken.add(column)
    return pairs


def _likeness(new: Sequence[Footprint], old: Sequence[Footprint]) -> Floats:
    """(new, old) the weight of the boxes that two hits share, as a fraction of the briefer one's."""
    (owners, ticks, boxes, weights), (old_owners, old_ticks, old_boxes, old_weights) = _stacked(new), _stacked(old)
    order = np.argsort(old_ticks)
    rows, places = ranges(*(np.searchsorted(old_ticks[order], ticks, side) for side in ("left", "right")))
    is_same = iou(boxes[rows], old_boxes[order[places]]) >= _SAME_BOX
    rows, others = np.divmod(np.unique((rows * len(old) + old_owners[order[places]])[is_same]), len(old))
    shared = np.bincount(owners[rows] * len(old) + others, weights[rows], len(new) * len(old))
    totals = np.minimum.outer(np.bincount(owners, weights), np.bincount(old_owners, old_weights))
    return np.asarray(np.minimum(shared.reshape(totals.shape) / totals, 1))


def _stacked(footprints: Sequence[Footprint]) -> tuple[Integers, Integers, Floats, Floats]:
    _, _, ticks, boxes, weights = zip(*footprints, strict=True)
    owners = np.repeat(np.arange(len(footprints)), list(map(len, ticks)))
    return owners, np.concatenate(ticks), np.concatenate(boxes), np.concatenate(weights)
