"""Negated clauses, which drop the occurrences that they would join, or cut a bare noun's time down."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf

import numpy as np

from pysentrack.grounding.duplicates import without_duplicates
from pysentrack.grounding.joiner import Joined, Joiner, occurrences_of
from pysentrack.grounding.landmarks import ClauseRows
from pysentrack.grounding.planner import STATE_STEPS, ClausePlan, with_rivals
from pysentrack.grounding.query import Query
from pysentrack.grounding.timing import ROUNDING, lasting, timed

_DENIED = -1
"""The place of a negated clause, which is among no occurrence's tables."""


class Denial:
    """A negated clause, with the occurrences that hold of it.

    Those are the same in every round of a search, so a near miss of what is denied never removes a hit.
    """

    def __init__(self, query: Query, plan: ClausePlan, table: ClauseRows | None) -> None:
        self._query, self._table, self._joiner = query, table, Joiner(query, 0.5)
        self._clause = query.reading.clauses[plan.number]
        self.number, self.participants = plan.number, plan.participants
        self.rivals = with_rivals(query.reading, query.lexicon, self.participants)
        """Its participants, and those that must be other objects than they are."""

    def cuts(self, main: ClauseRows, asserted: set[int]) -> bool:
        """Whether it says when a bare noun's hits hold, as in "the dog is not moving", and not which of them do."""
        return (
            self._clause.joined_by == "while"
            and not self._clause.aspect
            and self._query.reading.words[main.plan.head].entry.category == "noun"
            and self.rivals & asserted <= main.samples.keys()
        )

    def cut(self, main: ClauseRows) -> ClauseRows:
        """The stretches of each row in which the clause does not hold. Its duration is asked of those stretches."""
        reading = self._query.reading
        denied = occurrences_of(reading, self._table, _DENIED) if self._table else []
        stretches = [
            (row, *stretch)
            for row, (one, others) in enumerate(self._joiner.overlapping(occurrences_of(reading, main, 0), denied, 0))
            for stretch in _uncovered(one, sorted((other.start, other.end) for other in others))
        ]
        columns = np.array(stretches, np.int64).reshape(-1, 3)
        return lasting(replace(main[columns[:, 0]], cut=columns[:, 1:]), self._clause)

    def sparing(self, found: list[Joined], own: Sequence[list[Joined]], main: int, later: int | None) -> list[Joined]:
        """The occurrences that no occurrence of the clause could be joined to.

        Args:
            found: Occurrences of some of the other clauses together.
            own: The occurrences of each of those clauses alone.
            main: The place of the clause that this one is timed against.
            later: The place of the next main clause, if any. "Entered, did not stop and then left" looks no further.
        """
        reading, clause, joiner = self._query.reading, self._clause, self._joiner
        denied = (
            occurrences_of(reading, timed(reading, without_duplicates(self._table)), _DENIED) if self._table else []
        )
        anchors = [(anchor := own[main][one.rows[main]])._replace(stays=one.stays | anchor.stays) for one in found]
        if clause.joined_by != "then":
            pairs = (
                joiner.ever(anchors, denied) if clause.joined_by == "ever" else joiner.overlapping(anchors, denied, 0)
            )
            return [one for one, (_, others) in zip(found, pairs, strict=True) if not any(others)]
        spared, times = [], self._query.index.times
        limit = clause.delay.most if clause.delay and clause.delay.most < inf and later is None else 0
        for one, (anchor, merged) in zip(found, joiner.following(anchors, denied, (), clause.delay), strict=True):
            until = inf if later is None else own[later][one.rows[later]].start
            # Nothing is known not to happen within a time that the clip does not cover.
            is_covered = times[anchor.end] + limit <= times[-1] + ROUNDING
            if is_covered and all(denied[pair.rows[_DENIED]].start >= until for pair in merged):
                spared.append(one)
        return spared


def _uncovered(whole: Joined, covered: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The ranges of an occurrence's steps that lie outside some sorted ranges, and are long enough to be a state."""
    first = whole.start
    for start, end in [*covered, (whole.end + 1, whole.end)]:
        if start - first >= STATE_STEPS:
            yield first, start - 1
        first = max(first, end + 1)
