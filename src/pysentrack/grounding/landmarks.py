"""Checks the words that must hold as an action begins, and chooses their landmarks, for each of the matcher's hits."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import inf
from typing import Self

import numpy as np

from pysentrack.arrays import Array, Floats, Indices, Integers, run_starts
from pysentrack.grounding.candidates import RADII, overlapping, reach_between
from pysentrack.grounding.matching import JUST_SHORT, ClauseHits
from pysentrack.grounding.planner import ClausePlan, Modifier, kept_apart
from pysentrack.grounding.query import Query, nouns_of
from pysentrack.predicates.formula import Formula, short_circuited
from pysentrack.predicates.program import program_of, truth
from pysentrack.predicates.zones import for_nouns

_ROWS_AT_ONCE = 2000
"""How many hits are paired at a time with every landmark in view."""
_GROUP = -1000
"""A key of `ClauseRows.samples` that no participant has, for a column that says where each row came from."""


@dataclass(frozen=True)
class ClauseRows:
    """The occurrences of one clause: each row is one of the matcher's hits, with a choice of its landmarks."""

    plan: ClausePlan
    hits: ClauseHits
    hit: Integers
    confidence: Floats
    """The confidence of the weakest word or edge in each row."""
    nearness: Floats
    """The sum of the landmarks' affinities."""
    samples: dict[int, Indices]
    """For each participant, its sample as the action begins."""
    confidences: dict[int, Floats]
    """Maps each word that was checked at the action's onset to its confidence in each row."""
    cut: Integers | None = None
    """The (rows, 2) first and last steps that are meant, if those are not the whole of each action."""

    def __len__(self) -> int:
        return len(self.hit)

    def __getitem__(self, rows: Array) -> Self:
        return replace(
            self,
            hit=self.hit[rows],
            confidence=self.confidence[rows],
            nearness=self.nearness[rows],
            samples={participant: samples[rows] for participant, samples in self.samples.items()},
            confidences={word: confidences[rows] for word, confidences in self.confidences.items()},
            cut=None if self.cut is None else self.cut[rows],
        )

    @property
    def steps(self) -> tuple[Array, Array]:
        """The first and the last step of each row."""
        firsts, lasts = (steps[self.hit] for steps in self.hits.action_steps) if self.cut is None else self.cut.T
        return firsts, lasts

    @property
    def action_rows(self) -> tuple[Array, Array]:
        """For each row, the first and the last of the matcher's rows that are in both its action and its steps."""
        hits = self.hits
        firsts, lasts = (rows[self.hit] for rows in hits.action_rows)
        if self.cut is not None:
            firsts, lasts = (self.cut.T + hits.bounds[self.hit] - hits.first_steps[self.hit]).clip(firsts, lasts)
        return firsts, lasts

    @property
    def shown_rows(self) -> tuple[Array, Array]:
        """For each row, the first and the last of the matcher's rows that its match shows, in any phase."""
        bounds = self.hits.bounds
        return (bounds[self.hit], bounds[self.hit + 1] - 1) if self.cut is None else self.action_rows

    def tracklets(self, participant: int) -> Indices:
        """A participant's tracklet in the middle of each action, or at some other step if it is not in view then.

        That is the one whose action it is. A path may begin or end with a few steps of an object that hides it.
        """
        hits, samples = self.hits, self.samples[participant]
        if participant in self.plan.members:
            column = hits.samples[:, self.plan.members.index(participant)]
            samples = column[np.add(*self.action_rows) // 2]
            if (samples < 0).any():
                samples = np.where(samples < 0, np.maximum.reduceat(column, hits.bounds[:-1])[self.hit], samples)
        return hits.index.tracklet_ids[samples]

    @property
    def score(self) -> Floats:
        return self.hits.scores[self.hit] + self.nearness


def clause_rows(query: Query, plan: ClausePlan, hits: ClauseHits, shared: Collection[int]) -> ClauseRows:
    """The hits whose remaining words hold, each with its best landmarks.

    A landmark that is `shared` with another clause gets a row for every choice, since the join must choose.
    """
    rows = ClauseRows(
        plan,
        hits,
        hit=np.arange(len(hits.scores)),
        confidence=np.minimum(hits.word_confidences.min(axis=0), hits.edge_confidences),
        nearness=np.zeros(len(hits.scores)),
        samples=dict(zip(plan.members, hits.samples[hits.action_rows[0]].T, strict=True)),
        confidences={},
    )
    return _Lookup(query, plan, hits, shared).completed(rows) if plan.at_onset else rows


class _Lookup:
    """Chooses the landmarks for each hit.

    The words that relate landmarks form trees, rooted at the tuple's members. The best choice for one tree is made
    before the next tree is tried.
    """

    def __init__(self, query: Query, plan: ClausePlan, hits: ClauseHits, shared: Collection[int]) -> None:
        self._words, self._index, self._lexicon = plan.at_onset, hits.index, query.lexicon
        self._nouns, self._others = nouns_of(query.reading, query.lexicon), kept_apart(query.reading, query.lexicon)
        self._open = {*shared, *(one for pair in self._others if set(pair).isdisjoint(plan.members) for one in pair)}

    def completed(self, rows: ClauseRows) -> ClauseRows:
        rows = self._checked(rows)
        while len(rows) and (
            missing := [one for word in self._words for one in word.arguments if one not in rows.samples]
        ):
            rows = self._with(rows, min(missing, key=lambda landmark: self._link(rows, landmark) is None))
        return rows

    def _about(self, formula: Formula, participants: Sequence[int]) -> Formula:
        """The formula as it applies to these participants, which are known to be zones or not."""
        return for_nouns(formula, tuple(self._nouns[participant][1] for participant in participants))

    def _reach(self, word: Modifier, host: int, landmark: int) -> float:
        nouns = tuple(self._nouns[participant][1] for participant in word.arguments)
        return reach_between(word.condition.formula, word.floor, nouns, *map(word.arguments.index, (host, landmark)))

    def _link(self, rows: ClauseRows, landmark: int) -> Modifier | None:
        """A word that relates a landmark to a participant that has been chosen."""
        relating = (word for word in self._words if landmark in word.arguments)
        return next((word for word in relating if not rows.samples.keys().isdisjoint(word.arguments)), None)

    def _with(self, rows: ClauseRows, landmark: int) -> ClauseRows:
        word = self._link(rows, landmark)
        host = next(one for one in (word.arguments if word else rows.samples) if one in rows.samples)
        reach = self._reach(word, host, landmark) if word else inf
        rows = rows[rows.samples[host] >= 0]
        if not self._open.isdisjoint(self._subtree(landmark, rows.samples)):
            return _stacked([options for _, options in self._options(rows, landmark, host, reach)])
        settled = []
        for radius in (*RADII, inf) if reach == inf else (reach,):
            is_open = np.ones(len(rows), bool)
            for parents, options in self._options(rows, landmark, host, radius):
                order = np.lexsort((-options.nearness, -options.confidence, parents))
                best = order[run_starts(parents[order])]
                # No landmark further off can beat one that leaves the hit's confidence as it was.
                best = best[options.confidence[best] >= rows.confidence[parents[best]]] if radius < reach else best
                settled.append(options[best])
                is_open[parents[best]] = False
            if not len(rows := rows[is_open]):
                break
        return _stacked(settled)

    def _subtree(self, landmark: int, chosen: Collection[int]) -> list[int]:
        """Returns the landmark, then the landmarks that are related to the chosen participants only through it."""
        tree = [landmark]
        for member in tree:
            related = (one for word in self._words if member in word.arguments for one in word.arguments)
            tree += [one for one in dict.fromkeys(related) if one not in tree and one not in chosen]
        return tree

    def _options(
        self, rows: ClauseRows, landmark: int, host: int, reach: float
    ) -> Iterator[tuple[Integers, ClauseRows]]:
        """Yields batches of rows paired with each landmark that fits, and the indices of their source rows."""
        index, (word, noun) = self._index, self._nouns[landmark]
        margins, batch = index.column(noun), _ROWS_AT_ONCE if reach == inf else max(len(rows), 1)
        for first in range(0, max(len(rows), 1), batch):
            hosts, is_host = rows.samples[host][first : first + batch], np.zeros(len(margins), bool)
            is_host[hosts] = True
            near, steps = index.encounters(is_host, margins > 0, reach), index.steps[hosts]
            own, theirs = overlapping(
                np.column_stack([index.tracklet_ids[hosts], steps, steps]), near[:, [0, 2, 3]], index
            )
            samples = index.bounds[near[theirs, 1]] + steps[own] - index.first_steps[near[theirs, 1]]
            parents, samples = first + own[margins[samples] > 0], samples[margins[samples] > 0]
            options = rows[parents]
            options.samples[landmark] = samples
            # The index of each source row is stored as an extra column, so that it survives filtering.
            options.samples[-1 - landmark] = parents.astype(np.int32)
            options = self._checked(_judged(options, word, truth(margins[samples])), landmark)
            if children := self._subtree(landmark, rows.samples)[1:]:
                is_open = not self._open.isdisjoint(children)
                options = self._with_all(options, children) if is_open else self._with_best(options, children)
            yield options.samples.pop(-1 - landmark).astype(np.int64), options

    def _with_all(self, rows: ClauseRows, landmarks: list[int]) -> ClauseRows:
        for landmark in landmarks:
            rows = rows if landmark in rows.samples else self._with(rows, landmark)
        return rows

    def _with_best(self, rows: ClauseRows, landmarks: list[int]) -> ClauseRows:
        """Looks the landmarks up once for each distinct host, so the cost of a chain is linear in its length."""
        relations = (*(word.arguments for word in self._words), *self._others)
        related = {one for relation in relations if not set(landmarks).isdisjoint(relation) for one in relation}
        hosts = np.column_stack([samples for one, samples in rows.samples.items() if one in related])
        _, firsts, groups = np.unique(hosts, axis=0, return_index=True, return_inverse=True)
        distinct = replace(rows[firsts], confidence=np.ones(len(firsts)), nearness=np.zeros(len(firsts)))
        distinct.samples[_GROUP] = np.arange(len(firsts), dtype=np.int32)
        solved, places = self._with_all(distinct, landmarks), np.full(len(firsts), -1)
        places[solved.samples.pop(_GROUP)] = np.arange(len(solved))
        places = places[groups.ravel()]
        rows, solved = rows[places >= 0], solved[places[places >= 0]]
        return replace(
            rows,
            confidence=np.minimum(rows.confidence, solved.confidence),
            nearness=rows.nearness + solved.nearness,
            samples=solved.samples | rows.samples,
            confidences=solved.confidences | rows.confidences,
        )

    def _checked(self, rows: ClauseRows, newest: int | None = None) -> ClauseRows:
        """The rows that pass each word whose arguments have now all been chosen."""
        index, apart = self._index, {tuple(sorted(pair)) for pair in self._others if newest in pair}
        for word in self._words:
            if word.word not in rows.confidences and rows.samples.keys() >= set(word.arguments):
                samples = [rows.samples[participant] for participant in word.arguments]
                (margins,) = program_of(self._about(word.condition.formula, word.arguments)).at(index, *samples)
                passes = (margins > np.float32(word.floor)) & (np.minimum.reduce(samples) >= 0)
                rows = _judged(rows[passes], word.word, truth(margins[passes]))
                apart.update(combinations(sorted(set(word.arguments)), 2))
        for pair in sorted(apart):
            if len(pair) == 2 and rows.samples.keys() >= set(pair):
                program = program_of(short_circuited(self._lexicon.same), self._about(self._lexicon.affinity, pair))
                same, affinity = program.at(index, *(rows.samples[participant] for participant in pair))
                rows = replace(rows, nearness=rows.nearness + affinity.clip(-1e5))[same <= 0]
        return rows


def _judged(rows: ClauseRows, word: int, truths: Array) -> ClauseRows:
    confidences = np.where(truths > 0.5, truths, np.minimum(truths, JUST_SHORT)).astype(np.float64)
    return replace(
        rows, confidence=np.minimum(rows.confidence, confidences), confidences=rows.confidences | {word: confidences}
    )


def _stacked(parts: Sequence[ClauseRows]) -> ClauseRows:
    first = parts[0]
    return replace(
        first,
        hit=np.concatenate([part.hit for part in parts]),
        confidence=np.concatenate([part.confidence for part in parts]),
        nearness=np.concatenate([part.nearness for part in parts]),
        samples={key: np.concatenate([part.samples[key] for part in parts]) for key in first.samples},
        confidences={key: np.concatenate([part.confidences[key] for part in parts]) for key in first.confidences},
    )
