"""Runs forward-backward or Viterbi on every example's lattice, and counts the bins that each word's states observe."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from pysentrack import _core
from pysentrack.arrays import Floats, Integers
from pysentrack.lattice import engine_options
from pysentrack.learning.crew import Crew
from pysentrack.learning.examples import Example
from pysentrack.learning.plans import CaptionPlanner
from pysentrack.learning.tables import CorpusTables
from pysentrack.lexicon import Lexicon
from pysentrack.system.workers import WorkerCached, Workers
from pysentrack.vocabulary import Entry

_NONE = np.zeros(0)
_BUILT_AT_ONCE = 32
"""The examples that a thread builds before it hands them to the engine, and lets another thread build."""


class WordScores(NamedTuple):
    """The scores of a word that is being learned. A state's score is the sum of its weights for the observed bins."""

    weights: Floats
    """Shape (states, bins)."""
    biases: Floats = _NONE
    """If there are any, a state's score is log(sigmoid(sum + bias)) - step_cost instead."""
    step_cost: float = 0
    initial: Floats = _NONE
    """If given, these and `transitions` replace the log scores of the word's own automaton."""
    transitions: Floats = _NONE


class WordCounts(NamedTuple):
    """The counts of each use of one word, in the order of the examples. They are 0 in an example with no path."""

    examples: Integers
    """(uses,) the index of each use's example."""
    steps: Floats
    """(uses, states) the steps spent in each state."""
    bins: Floats
    """(uses, states, bins) the steps in which each state observed each bin."""
    initial: Floats
    """(uses, states) the probability of starting in each state, if the word's scores have `initial`."""
    transitions: Floats
    """(uses, states, states) the expected number of each transition, on the same condition."""


class CorpusCounts(NamedTuple):
    scores: Floats
    """Each example's log score, or -inf if it has no path."""
    words: dict[Entry, WordCounts]


class ShardedLattices:
    """The examples' lattices, divided among the workers. Each worker builds its shard once and caches it.

    Results are for each example, so sums over them do not depend on the number of workers or threads.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        lexicon: Lexicon,
        tables: CorpusTables,
        learning: Collection[Entry],
        crew: Crew,
    ) -> None:
        self._crew, self._learning = crew, list(learning)
        size = max(math.ceil(len(examples) / crew.workers.count()), 1)
        self._shards = [
            WorkerCached(partial(_Shard, examples[first : first + size], first, lexicon, tables, self._learning))
            for first in range(0, max(len(examples), 1), size)
        ]

    def expected(self, scores: Mapping[Entry, WordScores]) -> CorpusCounts:
        """The expected counts over all paths, by forward-backward."""
        return self._counted(scores, is_best_only=False)

    def aligned(self, scores: Mapping[Entry, WordScores]) -> CorpusCounts:
        """The counts along each example's best path, by Viterbi."""
        return self._counted(scores, is_best_only=True)

    def tracks_alone(self) -> Floats:
        """The log of each example's Equation 15, or 0 if it has no lattice."""
        return np.concatenate(self._crew.workers.all(_tracks_alone, self._shards))

    def _counted(self, scores: Mapping[Entry, WordScores], *, is_best_only: bool) -> CorpusCounts:
        question, crew = _Pass([scores[entry] for entry in self._learning], is_best_only), self._crew
        if crew.workers.is_local:
            totals, words = self._shards[0].content.count(question, crew)
        else:
            totals, words = _joined(crew.workers.all(partial(_count, question), self._shards))
        return CorpusCounts(totals, dict(zip(self._learning, words, strict=True)))


class _Pass(NamedTuple):
    scores: list[WordScores]
    is_best_only: bool


_Counts = tuple[Floats, list[WordCounts]]


class _Shard:
    """The lattices of consecutive examples, of which the first has the index `first`. The first pass builds them."""

    def __init__(
        self, examples: Sequence[Example], first: int, lexicon: Lexicon, tables: CorpusTables, learning: Sequence[Entry]
    ) -> None:
        self._examples, self._first, self._planner = examples, first, CaptionPlanner(lexicon, tables.bins, learning)
        self._tables = {clip: tables.of(lexicon.index_of(clip)) for clip in dict.fromkeys(one.clip for one in examples)}
        self._lattices: dict[int, _core.Example | None] = {}

    def count(self, question: _Pass, crew: Crew) -> _Counts:
        places = range(len(self._examples))
        if self._lattices or crew.threads() == 1 or len(places) <= _BUILT_AT_ONCE:
            return self._count(question, places, crew)
        # Building holds the GIL, so the threads take turns to build while the others are in the engine.
        builders = Crew(Workers(crew.threads()), within=crew)
        parts = (places[start : start + _BUILT_AT_ONCE] for start in places[::_BUILT_AT_ONCE])
        with builders.running([partial(self._count, question, part, builders) for part in parts]) as results:
            return _joined([result() for result in results])

    @cached_property
    def tracks_alone(self) -> Floats:
        return np.array(
            [
                self._tables[clip].tracks_alone(self._planner.plan(reading)) if self._lattice(place) else 0.0
                for place, (clip, reading, *_) in enumerate(self._examples)
            ]
        )

    def _count(self, question: _Pass, part: range, crew: Crew) -> _Counts:
        found = {}
        for place in part:
            crew.require_running()
            if lattice := self._lattice(place):
                found[place] = lattice
        options = engine_options(crew.threads())
        scores, words = _core.count_bins(list(found.values()), *question, options, crew.require_running)
        places, totals = np.array(list(found), np.int64), np.full(len(part), -np.inf)
        totals[places - part.start] = scores
        return totals, [WordCounts(self._first + places[lattices], *counts) for lattices, *counts in words]

    def _lattice(self, place: int) -> _core.Example | None:
        """An example's lattice, or None if one of its nouns has no candidate in its clip."""
        if place not in self._lattices:
            clip, reading, *_ = self._examples[place]
            self._lattices[place] = self._tables[clip].example(self._planner.plan(reading))
        return self._lattices[place]


def _joined(parts: Sequence[_Counts]) -> _Counts:
    of_words = zip(*(words for _, words in parts), strict=True)
    words = [WordCounts(*map(np.concatenate, zip(*of_word, strict=True))) for of_word in of_words]
    return np.concatenate([totals for totals, _ in parts]), words


def _count(question: _Pass, shard: WorkerCached[_Shard], threads: int) -> _Counts:
    return shard.content.count(question, Crew(Workers(threads)))


def _tracks_alone(shard: WorkerCached[_Shard], threads: int) -> Floats:
    return shard.content.tracks_alone
