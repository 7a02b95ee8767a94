"""Every occurrence of a sentence, from the surest down to the near misses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pysentrack.arrays import Array, Floats
from pysentrack.grounding.duplicates import EventFilter
from pysentrack.grounding.joins import groups_of, joined
from pysentrack.grounding.landmarks import ClauseRows, clause_rows
from pysentrack.grounding.matching import JUST_SHORT, clause_hits
from pysentrack.grounding.planner import kept_apart, plan_clauses
from pysentrack.grounding.query import WHOLE, Query, Trial
from pysentrack.tracklets import TrackletIndex

LEVELS = (0.5, 0.35, 0.2, 0.05)
"""The confidences that every step of every word must exceed, in each round of a search. The first round finds what
holds, and each later one adds the near misses that touch nothing found before. The rounds are fixed, so asking for
less confidence can only add hits."""


@dataclass(frozen=True)
class Occurrences:
    """The occurrences of one reading in one round. Row n of every table is part of occurrence n."""

    query: Query
    level: float
    tables: list[ClauseRows]
    """There is one table for each clause."""
    weakest: Floats
    """The mean truth of the weakest word, or the confidence of the weakest edge."""
    score: Floats
    hops: Array
    """For each occurrence, the `hops` of its `Joined`."""

    def __getitem__(self, rows: Array) -> Self:
        tables = [table[rows] for table in self.tables]
        return replace(self, tables=tables, weakest=self.weakest[rows], score=self.score[rows], hops=self.hops[rows])

    @property
    def mains(self) -> list[ClauseRows]:
        """The clauses whose actions make up the event, in order of time."""
        return [self.tables[group[0]] for group in groups_of(self.query.reading, self.tables)]

    @property
    def confidence(self) -> Floats:
        """The confidence that is reported to the user and that ranks the hits."""
        return self.graded(self.weakest if self.level == LEVELS[0] else np.minimum(self.weakest, JUST_SHORT))

    def graded(self, truths: Floats) -> Floats:
        """Rescales a false word's mean truth to lie between this round's level and the previous round's."""
        if self.level == LEVELS[0]:
            return truths
        ceiling = min(level for level in LEVELS if level > self.level)
        squeezed = self.level + (ceiling - self.level) * (truths - self.level) / (0.5 - self.level)
        return np.where(truths > 0.5, truths, squeezed)


def rounds(queries: Sequence[Query], trial: Trial = WHOLE) -> Iterator[tuple[float, list[Occurrences]]]:
    """For each level, the new events of each reading. A less likely reading adds only what no likelier one has found.

    Where one word is relaxed there is a last round, in which it may be anything.
    """
    events = EventFilter()
    for level in LEVELS if trial.relaxed is None else (*LEVELS[1:], 0):
        found = []
        for query in queries:
            if every := all_occurrences(query, trial, level):
                order = np.lexsort((-every.weakest, -every.score))
                found.append(every[events.distinct(query, every.mains[0], order)])
        yield level, [occurrences for occurrences in found if len(occurrences.score)]


def all_occurrences(query: Query, trial: Trial = WHOLE, level: float = LEVELS[0]) -> Occurrences | None:
    """Returns all occurrences of one reading, including duplicates of one event, or None if there are none."""
    assert isinstance(query.index, TrackletIndex), "the paper's regime has a search of its own"
    plans, tables = plan_clauses(query.reading, query.lexicon, trial, level), []
    for plan in plans:
        elsewhere = {participant for other in plans if other is not plan for participant in other.participants}
        elsewhere |= {
            one for pair in kept_apart(query.reading, query.lexicon) if not elsewhere.isdisjoint(pair) for one in pair
        }
        hits = clause_hits(plan.search, query.index)
        if not hits or not len(table := clause_rows(query, plan, hits, elsewhere)):
            return None
        tables.append(table)
    if len(tables) == 1:
        return Occurrences(query, level, tables, tables[0].confidence, tables[0].score, np.full(len(tables[0]), None))
    if not (found := joined(query, tables)):
        return None
    tables = [table[np.array([one.rows[place] for one in found])] for place, table in enumerate(tables)]
    weakest, scores = np.array([(one.confidence, one.score) for one in found]).T
    return Occurrences(query, level, tables, weakest, scores, np.fromiter((one.hops for one in found), object))
