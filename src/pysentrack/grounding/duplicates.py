"""Suppresses duplicate hits of one event."""

import numpy as np

from pysentrack.arrays import Array, Integers, ranges
from pysentrack.grounding._claims import Claims
from pysentrack.grounding.landmarks import ClauseRows
from pysentrack.grounding.matching import CLEARANCE
from pysentrack.grounding.objects import duplicate_pairs
from pysentrack.grounding.query import Query
from pysentrack.lexicon import Meaning
from pysentrack.predicates.formula import Formula
from pysentrack.tracklets import TrackletIndex

_ROUNDS = 3
"""How many times the lowest sample number is propagated between duplicates. A chain of duplicates is seldom longer."""


class EventFilter:
    """Non-maximum suppression over hits, so that each event is reported once.

    Hits show one event if their actions overlap and have the same objects, under any of their duplicate tracklets. A
    word's `once per` and `mutual` say which of its arguments count. A hit that an earlier call to `distinct` let
    through is never displaced, so the surest hits and the likeliest reading must come first.
    """

    def __init__(self, *, merges_mutual: bool = True) -> None:
        self._actions, self._pairs, self._merges_mutual = Claims(), Claims(), merges_mutual

    def distinct(self, query: Query, rows: ClauseRows, order: Integers) -> Integers:
        """Visits the rows in the given order, and returns the indices of the rows that show a new event."""
        plan, meaning = rows.plan, query.lexicon.meanings[query.reading.words[rows.plan.head].entry]
        once_per, is_mutual = (meaning.once_per, meaning.mutual) if isinstance(meaning, Meaning) else (None, False)
        members = list(range(plan.search.core)) if once_per is None else [once_per]
        order = _admitted(self._actions, rows, order, members, is_mutual=is_mutual and self._merges_mutual)
        # "A person next to another person" has only the first as its head's argument, and is as true of the second.
        for word in plan.throughout if plan.search.core == 1 and self._merges_mutual else ():
            members = list(map(plan.members.index, word.arguments))
            if members[0] == 0 and query.lexicon.meaning(query.reading.words[word.word].entry).mutual:
                return _admitted(self._pairs, rows, order, members, is_mutual=True)
        return order


def without_duplicates(rows: ClauseRows) -> ClauseRows:
    """The rows whose hits are not those of a better one over again, under duplicate tracklets.

    This must come before any filter, or a duplicate could stand in for a hit that the filter has removed.
    """
    if len(rows.plan.members) > 2:
        return rows
    order = np.lexsort((-rows.confidence, -rows.score))
    order = order[np.sort(np.unique(rows.hit[order], return_index=True)[1])]
    kept = _admitted(Claims(), rows, order, list(range(len(rows.plan.members))), is_mutual=False)
    return rows[np.isin(rows.hit, rows.hit[kept])]


def _admitted(claims: Claims, rows: ClauseRows, order: Integers, members: list[int], *, is_mutual: bool) -> Integers:
    hits, index = rows.hits, rows.hits.index
    firsts, lasts = rows.action_rows
    owners, wanted = ranges(firsts - CLEARANCE, lasts + CLEARANCE + 1)
    within = np.clip(wanted, firsts[owners], lasts[owners])
    objects, beyond = [], np.flatnonzero(within != wanted)
    for member in members:
        samples = hits.samples[within, member]
        samples[beyond] = np.where(samples[beyond] < 0, -1, index.along(samples[beyond], (wanted - within)[beyond]))
        objects.append(_objects(index, hits.search.lexicon.same)[samples])
    if is_mutual and len(objects) == 2:
        objects = [np.minimum(*objects), np.maximum(*objects)]
    keys: Array = objects[0] if len(objects) == 1 else objects[0] + (objects[1] + 2) * 2**32
    bounds = np.append(0, np.cumsum(lasts - firsts + 1 + 2 * CLEARANCE))
    return claims.admit(order, bounds, keys, CLEARANCE)


def _objects(index: TrackletIndex, same: Formula) -> Integers:
    """Maps each sample to the lowest-numbered sample of the same object and step. An extra entry serves sample -1."""
    if (key := (_objects, same)) not in index.memo:
        lowest, (first, second) = np.arange(index.bounds[-1] + 1), duplicate_pairs(index, same).T
        for _ in range(_ROUNDS):
            np.minimum.at(lowest, first, lowest[second])
            np.minimum.at(lowest, second, lowest[first])
        index.memo[key] = lowest
    objects: Integers = index.memo[key]
    return objects
