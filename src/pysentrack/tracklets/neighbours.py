"""Which samples are close to one another at one step."""

from typing import TYPE_CHECKING

import numpy as np

from pysentrack.arrays import Array, Flags, Indices, ranges
from pysentrack.tracklets.perspective import is_firm

if TYPE_CHECKING:
    from pysentrack.tracklets.index import TrackletIndex

_SURROUNDINGS = 2.0
"""The distance between middles, in sizes of the larger box, within which someone is a neighbour."""
_COUNT_EVERY = 10
"""The steps between counts of someone's neighbours. A crowd has too many pairs to list at every step."""
_SAME_EDGE = 0.1
"""Two boxes with one label are duplicates if all their edges are this close, as a share of their size."""


def close_samples(index: "TrackletIndex", firsts: Flags, seconds: Flags, reach: float, every: int = 1) -> Indices:
    """Returns (2, pairs) samples that share a step, among them all marked ones whose gap is at most `reach` sizes.

    The steps are those of the first sample's tracklet, taken `every` so many from its beginning.
    """
    meetings = index.encounters(firsts, seconds, reach)
    tracklets, origins = meetings[:, :2], index.first_steps[meetings[:, 0]]
    # An encounter may be a few steps longer than either tracklet.
    starts = np.maximum(meetings[:, 2], index.first_steps[tracklets].max(axis=1))
    stops = np.minimum(meetings[:, 3] + 1, (index.first_steps + index.counts)[tracklets].min(axis=1))
    rows, counts = ranges(*(-((origins - ends) // every) for ends in (starts, np.maximum(starts, stops))))
    steps = origins[rows] + every * counts
    return np.asarray((index.bounds[:-1] - index.first_steps)[tracklets[rows]] + steps[:, None], np.int32).T


def crowding(index: "TrackletIndex", people: Flags) -> Array:
    """For each sample of a person, the number of other people around it. It is 0 for any other sample."""
    own, theirs = close_samples(index, people, people, _SURROUNDINGS, _COUNT_EVERY)
    x, y, sizes = map(index.column, ("x", "y", "size"))
    is_near = np.hypot(x[own] - x[theirs], y[own] - y[theirs]) < _SURROUNDINGS * np.maximum(sizes[own], sizes[theirs])
    return _held(index, np.bincount(own[is_near & (own != theirs)], minlength=len(x)))


def nearest_gap(index: "TrackletIndex", others: Flags | None = None) -> Array:
    """For each sample, the gap to the nearest of `others`, or else to the nearest box with its own label.

    The gap is in sizes of the larger box, and at most `_SURROUNDINGS`. Weak tracklets and duplicates do not count.
    """
    everything = np.arange(index.bounds[-1]) < index.zones_start
    is_counted = everything & index.each(is_firm(index))
    own, theirs = close_samples(
        index, everything, is_counted if others is None else is_counted & others, _SURROUNDINGS, _COUNT_EVERY
    )
    boxes, near, sizes = index.sides[:, own], index.sides[:, theirs], index.column("size")
    apart = np.maximum(boxes[:2] - near[2:], near[:2] - boxes[2:])
    gaps = np.hypot(*np.maximum(apart, 0)) / np.maximum(sizes[own], sizes[theirs])
    is_alike = index.column("label")[own] == index.column("label")[theirs]
    is_duplicate = is_alike & (np.abs(boxes - near).max(axis=0) < _SAME_EDGE * sizes[own])
    is_kept = ~is_duplicate & (is_alike | (others is not None))
    nearest = np.full(len(sizes), _SURROUNDINGS)
    np.minimum.at(nearest, own[is_kept], gaps[is_kept])
    return _held(index, nearest)


def _held(index: "TrackletIndex", values: Array) -> Array:
    """Gives each sample the value from the last step at which its neighbours were looked for."""
    samples = np.arange(len(values))
    return np.asarray(values[samples - (samples - index.each(index.bounds[:-1])) % _COUNT_EVERY])
