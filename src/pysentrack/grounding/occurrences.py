"""Every occurrence of a sentence, from the surest down to the near misses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pysentrack.arrays import Array, Floats, Indices, Integers
from pysentrack.grounding.duplicates import EventFilter, without_duplicates
from pysentrack.grounding.joins import groups_of, joined, main_before
from pysentrack.grounding.landmarks import ClauseRows, clause_rows
from pysentrack.grounding.matching import JUST_SHORT, clause_hits
from pysentrack.grounding.negation import Denial
from pysentrack.grounding.planner import ClausePlan, plan_clauses, with_rivals
from pysentrack.grounding.query import WHOLE, Query, Trial
from pysentrack.grounding.timing import timed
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
    """There is one table for each clause that is not negated."""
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
    def steps(self) -> tuple[Array, Array]:
        """The first and the last step of each event."""
        mains = self.mains
        return mains[0].steps[0], np.maximum(mains[-1].steps[1], mains[0].steps[0])

    @property
    def order(self) -> Integers:
        """The occurrences from the best path to the worst."""
        return np.lexsort((-self.weakest, -self.score))

    def tracklets(self, participant: int) -> Indices:
        """A participant's tracklet in each occurrence, in the first clause that has it."""
        return next(table for table in self.tables if participant in table.samples).tracklets(participant)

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


def levels_of(trial: Trial) -> tuple[float, ...]:
    """Where one word is relaxed there is a last round, in which it may be anything."""
    return LEVELS if trial.relaxed is None else (*LEVELS[1:], 0)


def rounds(queries: Sequence[Query], trial: Trial = WHOLE) -> Iterator[tuple[float, list[Occurrences]]]:
    """For each level, the new events of each reading. A less likely reading adds only what no likelier one found."""
    events = EventFilter()
    for level in levels_of(trial):
        found = []
        for query in queries:
            if every := all_occurrences(query, trial, level):
                found.append(every[events.distinct(query, every.mains[0], every.order)])
        yield level, [occurrences for occurrences in found if len(occurrences.score)]


def all_occurrences(query: Query, trial: Trial = WHOLE, level: float = LEVELS[0]) -> Occurrences | None:
    """Returns all occurrences of one reading, including duplicates of one event, or None if there are none."""
    reading, tables = query.reading, []
    plans, clauses = plan_clauses(reading, query.lexicon, trial, level), reading.clauses
    is_sifted = any(clause.negated or clause.joined_by == "ever" for clause in clauses)
    for plan in (plan for plan in plans if not clauses[plan.number].negated):
        if not (table := _rows_of(query, plan, plans)):
            return None
        is_timed = clauses[plan.number].duration or clauses[plan.number].aspect
        tables.append(without_duplicates(table) if is_sifted or is_timed else table)
    asserted, denials = {participant for table in tables for participant in table.samples}, []
    for plan in plan_clauses(reading, query.lexicon, Trial(trial.words), LEVELS[0]) if is_sifted else ():
        if clauses[plan.number].negated:
            denial, main = Denial(query, plan, _rows_of(query, plan, plans)), main_before(reading, tables, plan.number)
            if denial.cuts(tables[main], asserted):
                tables[main] = denial.cut(tables[main])
            else:
                denials.append(denial)
    tables = [timed(reading, table) for table in tables]
    if not all(tables):
        return None
    if len(tables) == 1 and not denials:
        return Occurrences(query, level, tables, tables[0].confidence, tables[0].score, np.full(len(tables[0]), None))
    if not (found := joined(query, tables, denials)):
        return None
    tables = [table[np.array([one.rows[place] for one in found])] for place, table in enumerate(tables)]
    weakest, scores = np.array([(one.confidence, one.score) for one in found]).T
    return Occurrences(query, level, tables, weakest, scores, np.fromiter((one.hops for one in found), object))


def _rows_of(query: Query, plan: ClausePlan, plans: Sequence[ClausePlan]) -> ClauseRows | None:
    assert isinstance(query.index, TrackletIndex), "the paper's regime has a search of its own"
    elsewhere = {participant for other in plans if other.number != plan.number for participant in other.participants}
    hits = clause_hits(plan.search, query.index)
    return clause_rows(query, plan, hits, with_rivals(query.reading, query.lexicon, elsewhere)) if hits else None
