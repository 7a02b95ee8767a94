"""Sentences with a count, such as "three people entered", "nobody is in the yard" and "a group of people"."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import inf

import numpy as np

from pysentrack.arrays import Array, Integers, ranges
from pysentrack.grounding.duplicates import EventFilter
from pysentrack.grounding.groups import STRIDE, groups_among, nearness
from pysentrack.grounding.matches import matches_of, pathless
from pysentrack.grounding.objects import object_ids
from pysentrack.grounding.occurrences import Occurrences, all_occurrences
from pysentrack.grounding.planner import STATE_STEPS, automaton_for
from pysentrack.grounding.query import Query, count_of
from pysentrack.grounding.tally import FLICKER_STEPS, Counted, Tally
from pysentrack.grounding.timing import is_within, times_of
from pysentrack.language import Bounds, Period, Reading
from pysentrack.match import Match
from pysentrack.predicates.paths import action_shape
from pysentrack.tracklets import STEP, TrackletIndex

_TOGETHER_STEPS = 10
"""Events of a moment, such as entering, happen at once if they are within this many steps of one another."""
_HIDDEN_STEPS = 60
"""An object that is lost inside the picture, and found again within this many steps, was there all the time."""


class Census:
    """The objects that a counted sentence is true of, under any of some readings that have the same count.

    A count has no near misses: it is made of hits that hold, and is as confident as the weakest that it needs.
    """

    def __init__(self, queries: Sequence[Query], min_confidence: float = 0) -> None:
        self._query, reading = queries[0], queries[0].reading
        index, counted = self._query.index, count_of(reading)
        assert isinstance(index, TrackletIndex)
        assert counted
        self._index, (self._subject, self.count) = index, counted
        every = (found for query in queries if (found := _hits_of(query)))
        kept = (found[np.flatnonzero(found.confidence >= min_confidence)] for found in every)
        self._found = [found for found in kept if len(found.score)]

        clock = np.rint(index.step_times / STEP).astype(np.int64)
        self._origin, steps = float(index.times[:1].sum()), int(clock.max(initial=-1)) + 1
        """The time of the tally's first step."""
        if period := _period_of(queries):
            start, end = np.rint((np.array(times_of(index, period)) - self._origin) / STEP)
            first, stop = (int(np.clip(step, 0, steps)) for step in (start, end + 1))
            self._origin, steps = self._origin + STEP * first, stop - first
            clock = (clock - first).clip(0, max(steps - 1, 0))
        self._clock = clock
        """For each step of the index, the tally's step. They differ after a long time with no frames."""
        columns = [np.zeros((5, 0), np.int64)]
        for number, found in enumerate(self._found):
            tracklets = found.tracklets(_subject_of(found))
            objects, rows = object_ids(index, found.query.lexicon.same)[tracklets], np.arange(len(tracklets))
            columns.append(np.array([objects, *self._clock[np.array(found.steps)], np.full(len(rows), number), rows]))
        table = np.hstack(columns)
        objects, starts, ends, self._sources, self._rows = table[:, np.lexsort(table[:2])]
        is_only_seen = all(word.entry.category == "noun" for word in reading.words) and not index.clip.keeps_ids
        self.tally = Tally(objects, starts, ends, steps, _HIDDEN_STEPS if is_only_seen else FLICKER_STEPS)

        last = [clause for clause in reading.clauses if not clause.negated and not clause.describes_noun][-1:]
        automata = [automaton_for(reading, self._query.lexicon, clause.head) for clause in last]
        self._is_brief = any(clause.aspect for clause in last) or any(
            action_shape(automaton).least_steps < STATE_STEPS for automaton in automata
        )

    @property
    def window(self) -> float:
        """The steps within which the objects must all do it."""
        if self.count.within is None:
            return inf
        steps = round(self.count.within / STEP)
        return max(steps, _TOGETHER_STEPS) if self._is_brief and self.count.bounds.least else steps

    def occurrences(self) -> list[Counted]:
        """Each occurrence of the count, whatever it lasts."""
        tally, bounds, window = self.tally, self.count.bounds, self.window
        if not tally.steps:
            return []
        if self.count.is_group:
            groups = groups_among(self._index, nearness(self._query.lexicon), tally, *self._places(), bounds)
            return [Counted(rows, self._clock[start], self._clock[end]) for rows, start, end in groups]
        if bounds.most == inf and window:
            return tally.batches(max(int(bounds.least), 1), window)
        if window == inf:
            return [tally.spanning(rows)] if bounds.least <= len(rows := tally.firsts()) <= bounds.most else []
        return list(tally.stretches(bounds, int(window), 1 if window else STATE_STEPS))

    def lengths(self, counted: Sequence[Counted]) -> Array:
        """The seconds that each occurrence lasts."""
        return np.diff(self._seconds(counted))[:, 0]

    def _seconds(self, counted: Sequence[Counted]) -> Array:
        """The (occurrences, 2) start and end times."""
        steps = np.array([(one.start, one.end + 1) for one in counted], np.int64).reshape(-1, 2)
        return np.asarray(self._origin + STEP * steps.clip(max=self.tally.steps - 1)).round(6)

    def matches(self) -> list[Match]:
        counted = self.occurrences()
        if duration := duration_of_count(self._query.reading):
            counted = [counted[number] for number in np.flatnonzero(is_within(self.lengths(counted), duration))]
        hits = self._matches_of({row for one in counted for row in one.rows})
        return [
            replace(self._combined([hits[row] for row in one.rows]), start=start, end=end)
            for one, (start, end) in zip(counted, self._seconds(counted).tolist(), strict=True)
        ]

    def fullest(self) -> list[Match]:
        """A hit of each object that is counted when the most are at once, for long enough not to be a flicker."""
        window = _TOGETHER_STEPS * self._is_brief
        for least in range(int(self.tally.counts(window)[1].max(initial=0)), 0, -1):
            for counted in self.tally.stretches(Bounds(least), window, 1 if window else FLICKER_STEPS):
                hits = self._matches_of(set(counted.rows[:least]))
                return [hits[row][1] for row in counted.rows[:least]]
        return []

    def _matches_of(self, rows: set[int]) -> dict[int, tuple[int, Match]]:
        """For some rows of the tally, the counted participant's index and the row's own match."""
        by_source, matches = defaultdict(list), dict[int, tuple[int, Match]]()
        for row in rows:
            by_source[self._sources[row]].append(row)
        for source, own in by_source.items():
            found, subject = self._found[source], _subject_of(self._found[source])
            matches.update(zip(own, ((subject, match) for match in matches_of(found[self._rows[own]])), strict=True))
        return matches

    def _combined(self, hits: list[tuple[int, Match]]) -> Match:
        if not hits:
            return replace(pathless(self._query, 1), score=0)
        return combined(hits, max(int(self.count.bounds.least), 1))

    def _places(self) -> tuple[Integers, Integers]:
        """Rows of the tally, with their objects' samples at every STRIDE steps of their actions."""
        index, margin, parts = self._index, _TOGETHER_STEPS * self._is_brief, [np.zeros((2, 0), np.int64)]
        for source, found in enumerate(self._found):
            rows, subject = np.flatnonzero(self._sources == source), _subject_of(found)
            table = next(table for table in found.tables if subject in table.samples)[self._rows[rows]]
            (starts, ends), (first_rows, last_rows) = table.steps, table.action_rows
            owners, moments = ranges(-((margin - starts) // STRIDE), (ends + margin) // STRIDE + 1)
            steps, samples = STRIDE * moments, table.samples[subject][owners]
            if subject in table.plan.members:
                nearest = (steps + (table.hits.bounds[:-1] - table.hits.first_steps)[table.hit[owners]]).clip(
                    first_rows[owners], last_rows[owners]
                )
                samples = table.hits.samples[nearest, table.plan.members.index(subject)]
            moved = index.along(samples, steps - index.steps[samples])
            parts.append(np.array([rows[owners], moved])[:, (samples >= 0) & (index.steps[moved] == steps)])
        rows, samples = np.hstack(parts)
        return rows, samples


def combined(hits: Sequence[tuple[int, Match]], least: int) -> Match:
    """One match, whose participants are the counted objects and then the others of the first hit.

    Each hit comes with the index of its counted participant, and the count needs `least` of them.
    """
    subject, first = hits[0]
    others = [number for number in range(len(first.participants)) if number != subject]
    places = {subject: 0} | {number: place for place, number in enumerate(others, len(hits))}
    # A sure hit is counted before a possible one, so the match is only as doubtful as those that it needs.
    ranked = sorted((match for _, match in hits), key=lambda match: (bool(match.unchecked), -match.confidence))
    needed = ranked[:least]
    return replace(
        first,
        confidence=min(match.confidence for match in needed),
        score=sum(match.score or 0 for match in ranked),
        participants=(*(match.participants[own] for own, match in hits), *(first.participants[n] for n in others)),
        words=tuple(replace(word, arguments=tuple(map(places.__getitem__, word.arguments))) for word in first.words),
        unchecked=tuple(dict.fromkeys(word for match in ranked for word in match.unchecked)),
    )


def duration_of_count(reading: Reading) -> Bounds | None:
    """How long a count at one time must last, as in "no one is in the yard for a minute".

    With a verb and an upper bound it is each object's own, as in "nobody is waiting for more than a minute".
    """
    counted, clause = count_of(reading), reading.clauses[0]
    if not counted or counted[1].within != 0 or clause.aspect:
        return None
    is_verb = reading.words[clause.head].entry.category == "verb"
    return None if is_verb and counted[1].bounds.most < inf else clause.duration


def _period_of(queries: Sequence[Query]) -> Period | None:
    """The period that every hit of some readings lies in. Nothing is counted, or found missing, outside it."""
    periods = set[Period | None]()
    for query in queries:
        asserted = [clause for clause in query.reading.clauses if not clause.negated]
        is_sequence = any(clause.joined_by == "then" for clause in asserted)
        periods.add(None if is_sequence else min(asserted, key=lambda clause: clause.describes_noun).period)
    return periods.pop() if len(periods) == 1 else None


def _hits_of(query: Query) -> Occurrences | None:
    """A reading's hits, each event once. Both sides of a mutual word count."""
    reading = query.reading
    first, *rest = reading.clauses
    if duration_of_count(reading) and reading.words[first.head].entry.category != "verb":
        query = replace(query, reading=replace(reading, clauses=(replace(first, duration=None), *rest)))
    if not (every := all_occurrences(query)):
        return None
    return every[EventFilter(merges_mutual=False).distinct(query, every.mains[0], every.order)]


def _subject_of(found: Occurrences) -> int:
    counted = count_of(found.query.reading)
    assert counted
    return counted[0]
