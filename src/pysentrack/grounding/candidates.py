"""Candidates: the tuples of tracklets, and the steps, that any occurrence of a clause must touch.

They are the matcher's seeds. A seed is a row of the tuple's tracklets, a first step and a last one.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import inf

import numpy as np

from pysentrack.arrays import Array, Flags, Indices, Integers, ranges
from pysentrack.errors import InputError
from pysentrack.grounding.planner import TupleSearch
from pysentrack.grounding.scoring import factors
from pysentrack.lattice import memory_limit
from pysentrack.lexicon.distances import distances
from pysentrack.predicates.formula import Formula, Load, bound, folded
from pysentrack.predicates.paths import always_meets, unavoidable
from pysentrack.predicates.program import column_of
from pysentrack.predicates.reach import reach_of
from pysentrack.predicates.zones import for_nouns
from pysentrack.tracklets import Noun, TrackletIndex

_BYTES_OF_A_SEED = 800
"""The approximate memory for one seed, including its window and its share of the hits."""
_ALWAYS_ROOM = 10**5
"""This many seeds are allowed whatever the memory limit is."""
RADII = (3, 12)
"""Radii in box sizes.

If a word sets no distance limit, landmarks are tried within each radius, then at any distance.
"""


def core_seeds(search: TupleSearch, index: TrackletIndex) -> Indices:
    """Returns the seeds at which the head's arguments could meet a condition that all paths of its automaton need."""
    anchor = _anchor(search.prefix(search.core))
    marks = [_marked(search, index, member, [(anchor, search.floor)]) for member in range(search.core)]
    if search.core > 1:
        seeds, *thirds = (
            index.encounters(marks[0], marks[other], reach_between(anchor, search.floor, search.nouns, 0, other))
            for other in range(1, search.core)
        )
        _require_room(len(seeds), index)
        return _widened(seeds, 0, thirds[0], index) if thirds else seeds
    goes_on = marks[0][:-1] & marks[0][1:]
    goes_on[index.bounds[1:-1] - 1] = False
    firsts, lasts = (
        np.flatnonzero(marks[0] & ~np.insert(goes_on, end, False)[: len(marks[0])]) for end in (0, len(goes_on))
    )
    return np.column_stack([index.tracklet_ids[firsts], index.steps[firsts], index.steps[lasts]])


@lru_cache(maxsize=4096)
def reach_between(margin: Formula, floor: float, nouns: tuple[Noun, ...], first: int, second: int) -> float:
    """The gap between two of a condition's arguments, in sizes, beyond which its margin is at most `floor`."""
    places = tuple({first: 0, second: 1}.get(argument, 2) for argument in range(len(nouns)))
    return reach_of(bound(for_nouns(margin, nouns), places), floor, distances())


def landmark_host(search: TupleSearch) -> tuple[int, float]:
    """The earlier member that a search's last member must stay closest to, and how close, in sizes."""
    landmark = len(search.nouns) - 1
    return min(
        (
            (member, reach_between(margin, floor, search.nouns, member, landmark))
            for margin, floor in search.throughout
            for member in range(landmark)
            if margin.uses >> member & margin.uses >> landmark & 1
        ),
        key=lambda option: option[1],
        default=(0, inf),
    )


def with_landmark(search: TupleSearch, index: TrackletIndex, windows: Indices, radius: float = inf) -> Indices:
    """Seeds for a search's last member, within the windows of all those before it and within `radius` of its host."""
    landmark, (host, reach) = len(search.nouns) - 1, landmark_host(search)
    hosts = _marked(search, index, host, search.throughout if reach < inf else ())
    hosts &= index.each(np.bincount(windows[:, host], minlength=len(index.counts)) > 0)
    near = index.encounters(hosts, _marked(search, index, landmark, search.throughout), min(reach, radius))
    return _widened(windows, host, near, index)


def _widened(windows: Indices, host: int, near: Indices, index: TrackletIndex) -> Indices:
    """Adds one member to each window: every tracklet that its `host` encounters meanwhile, according to `near`."""
    own, theirs = overlapping(windows[:, [host, -2, -1]], near[:, [0, 2, 3]], index)
    windows, near = windows[own], near[theirs]
    steps = np.maximum(windows[:, -2], near[:, 2]), np.minimum(windows[:, -1], near[:, 3])
    return np.column_stack([windows[:, :-2], near[:, 1], *steps])


def overlapping(first: Array, second: Array, index: TrackletIndex) -> tuple[Integers, Integers]:
    """The pairs of rows, from two tables of tracklet, first step and last step, that share a tracklet and a step."""

    def keyed(table: Array) -> tuple[Integers, Integers]:
        origins = table[:, 0].astype(np.int64) * (len(index.times) + 1)
        return origins + table[:, 1], origins + table[:, 2]

    def beginning_within(starts: Integers, stops: Integers, others: Integers) -> tuple[Integers, Integers]:
        order = np.argsort(others, kind="stable")
        lows, highs = np.searchsorted(others[order], (starts, stops))
        _require_room(int((highs - lows).sum()), index)
        rows, places = ranges(lows, highs)
        return rows, order[places]

    (first_starts, first_ends), (second_starts, second_ends) = keyed(first), keyed(second)
    later = beginning_within(first_starts, first_ends + 1, second_starts)
    earlier = beginning_within(second_starts + 1, second_ends + 1, first_starts)
    return np.concatenate([later[0], earlier[1]]), np.concatenate([later[1], earlier[0]])


@lru_cache(maxsize=4096)
def _anchor(search: TupleSearch) -> Formula:
    """Returns the condition with the least reach, among those that every path meets with all arguments in view."""
    states, everyone = search.automaton.states, (1 << search.core) - 1
    complete = [state for state in states if state.timing == "during" and state.condition.formula.uses == everyone]
    acting = dict.fromkeys(state.condition.formula for state in complete)
    options = [condition.formula for condition in unavoidable(search.automaton) if condition.formula.uses == everyone]
    if always_meets(search.automaton, [state.condition for state in complete]):
        options.append(folded("max", acting))
    reaches = {
        option: reach_between(option, search.floor, search.nouns, 0, 1) if search.core > 1 else inf
        for option in options
    }
    # A condition of the action is rarer than one of its context, and so rules out more.
    return min(reaches, key=lambda option: (reaches[option], option not in acting), default=folded("min", ()))


def _marked(
    search: TupleSearch, index: TrackletIndex, member: int, conditions: Sequence[tuple[Formula, float]]
) -> Flags:
    """Marks the samples that match a member's noun and pass the parts of `conditions` that read only that member."""
    marked = index.column(search.nouns[member]) > 0
    for margin, floor in conditions:
        factor = factors(margin, search.nouns).get(member)
        if factor and isinstance(factor.leaf, Load) and not factor.leaf.shift:
            marked &= column_of(index, factor.leaf.field) > np.float32(floor)
    return marked


def _require_room(seeds: int, index: TrackletIndex) -> None:
    if seeds > _ALWAYS_ROOM and (needed := seeds * _BYTES_OF_A_SEED) > memory_limit():
        raise InputError(
            f"{index.clip.name} has {seeds:,} candidates for one clause, which would take {needed / 1e6:,.0f} MB; "
            "use narrower nouns, or words that keep participants near each other, or raise PYSENTRACK_MEMORY_MB"
        )
