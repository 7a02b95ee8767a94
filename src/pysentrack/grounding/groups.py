"""Groups: sets of objects in which each is near another, followed through time."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pysentrack.arrays import Array, Integers, ranges, run_starts
from pysentrack.errors import InputError
from pysentrack.grounding.candidates import reach_between
from pysentrack.grounding.tally import FLICKER_STEPS, Counted, Tally
from pysentrack.language import Bounds
from pysentrack.lexicon import Lexicon
from pysentrack.predicates.formula import Formula
from pysentrack.predicates.program import program_of
from pysentrack.predicates.zones import for_nouns
from pysentrack.tracklets import Noun, TrackletIndex

STRIDE = 5
"""Groups are looked for at every step whose number is a multiple of this."""
_LEAST_STEPS = 10
"""Objects that are close together for fewer steps than this are only passing one another."""


@dataclass
class _Group:
    start: int
    end: int
    rows: list[int]
    """Its rows of the tally, when it was largest."""


def nearness(lexicon: Lexicon) -> Formula:
    """The margin by which two members of a group are close enough, which is the lexicon's "near"."""
    for entry in lexicon.entries:
        if entry.sense == ("near", "preposition", 2):
            return for_nouns(lexicon.formulas(entry)[0], (Noun(), Noun()))
    raise InputError(f'a group is things that are "near" one another, and {lexicon.name} has no such word; define it')


def groups_among(
    index: TrackletIndex, near: Formula, tally: Tally, rows: Integers, samples: Array, bounds: Bounds
) -> list[Counted]:
    """Each group whose size is within bounds. `samples` are where the tally's `rows` are, at every STRIDE steps."""
    samples, kept = np.unique(samples, return_index=True)
    rows, steps = rows[kept], index.steps[samples]
    labels = _clusters(index, near, samples)
    # An object with duplicate tracklets is one member.
    _, order = np.unique(labels.astype(np.int64) * len(index.counts) + tally.objects[rows], return_index=True)
    sizes = np.bincount(labels[order])[labels[order]]
    order = order[(sizes >= bounds.least) & (sizes <= bounds.most)]
    order = order[np.argsort(steps[order], kind="stable")]
    cuts = [*run_starts(labels[order]).tolist(), len(order)]
    member_rows, objects, times = rows[order].tolist(), tally.objects[rows[order]].tolist(), steps[order].tolist()

    groups: list[_Group] = []
    latest: dict[int, int] = {}
    for first, stop in pairwise(cuts):
        step, members = times[first], objects[first:stop]
        earlier = [latest[member] for member in members if member in latest]
        earlier = [number for number in earlier if 0 < step - groups[number].end <= STRIDE + FLICKER_STEPS]
        # A cluster continues the group that most of its members were last in.
        number = max(sorted(set(earlier)), key=earlier.count, default=len(groups))
        if number == len(groups) or 2 * earlier.count(number) < min(len(members), len(groups[number].rows)):
            number = len(groups)
            groups.append(_Group(step, step, []))
        groups[number].end, groups[number].rows = step, max(groups[number].rows, member_rows[first:stop], key=len)
        latest |= dict.fromkeys(members, number)
    lasting = [group for group in groups if group.end - group.start >= _LEAST_STEPS]
    return [Counted(sorted(group.rows), group.start, group.end) for group in lasting]


def _clusters(index: TrackletIndex, near: Formula, samples: Array) -> Array:
    """For each of some ascending samples, a number that it shares with those that it is near, directly or not."""
    # SciPy is slow to import, and only groups need it here.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    places = np.full(index.bounds[-1], -1, np.int32)
    places[samples] = np.arange(len(samples))
    marks = index.each(np.bincount(index.tracklet_ids[samples], minlength=len(index.counts)) > 0)
    met = index.encounters(marks, marks, reach_between(near, 0, (Noun(), Noun()), 0, 1))
    met = met[met[:, 0] < met[:, 1]]
    owners, moments = ranges(-(-met[:, 2] // STRIDE), met[:, 3] // STRIDE + 1)
    pairs = places[(index.bounds[:-1] - index.first_steps)[met[owners, :2]] + STRIDE * moments[:, None]]
    pairs = pairs[pairs.min(axis=1) >= 0]
    first, second = pairs[program_of(near).at(index, *samples[pairs].T)[0] > 0].T
    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(len(samples), len(samples)))
    return np.asarray(connected_components(links, directed=False)[1])
