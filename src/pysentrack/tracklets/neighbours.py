"""Which samples are close to one another at one step."""

from typing import TYPE_CHECKING

import numpy as np

from pysentrack.arrays import Array, Flags, Indices, ranges

if TYPE_CHECKING:
    from pysentrack.tracklets.index import TrackletIndex

_SURROUNDINGS = 2.0
"""The distance between middles, in sizes of the larger box, within which someone is a neighbour."""
_COUNT_EVERY = 10
"""The steps between counts of someone's neighbours. A crowd has too many pairs to list at every step."""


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
    counts, samples = np.bincount(own[is_near & (own != theirs)], minlength=len(x)), np.arange(len(x))
    return counts[samples - (samples - index.each(index.bounds[:-1])) % _COUNT_EVERY]
