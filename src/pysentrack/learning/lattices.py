"""Runs forward-backward or Viterbi on every example's lattice, and counts the bins that each word's states observe."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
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
from pysentrack.system.workers import WorkerCached
from pysentrack.vocabulary import Entry

_NONE = np.zeros(0)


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
        count, crew = partial(_count, [scores[entry] for entry in self._learning], is_best_only), self._crew
        if crew.workers.is_local:
            totals, words = count(self._shards[0], crew.threads(), crew.require_running)
        else:
            of_shards = crew.workers.all(count, self._shards)
            totals = np.concatenate([totals for totals, _ in of_shards])
            of_words = zip(*(words for _, words in of_shards), strict=True)
            words = [WordCounts(*map(np.concatenate, zip(*parts, strict=True))) for parts in of_words]
        return CorpusCounts(totals, dict(zip(self._learning, words, strict=True)))


class _Shard:
    """The lattices of consecutive examples, of which the first has the index `first`."""

    def __init__(
        self, examples: Sequence[Example], first: int, lexicon: Lexicon, tables: CorpusTables, learning: Sequence[Entry]
    ) -> None:
        planner, self.first = CaptionPlanner(lexicon, tables.bins, learning), first
        of_clip = {clip: tables.of(lexicon.index_of(clip)) for clip in dict.fromkeys(one.clip for one in examples)}
        self.plans = [(of_clip[example.clip], planner.plan(example.reading)) for example in examples]
        lattices = [clip.example(plan) for clip, plan in self.plans]
        self.lattices = [lattice for lattice in lattices if lattice]
        self.places = np.flatnonzero([lattice is not None for lattice in lattices])
        """For each lattice, the index of its example in the shard. An example whose noun has no candidate has none."""


def _count(
    scores: Sequence[WordScores],
    is_best_only: bool,
    cached: WorkerCached[_Shard],
    threads: int,
    poll: Callable[[], None] = lambda: None,
) -> tuple[Floats, list[WordCounts]]:
    poll()
    shard = cached.content
    totals = np.full(len(shard.plans), -np.inf)
    totals[shard.places], words = _core.count_bins(shard.lattices, scores, is_best_only, engine_options(threads), poll)
    return totals, [WordCounts(shard.first + shard.places[lattices], *counts) for lattices, *counts in words]


def _tracks_alone(cached: WorkerCached[_Shard], threads: int) -> Floats:
    shard = cached.content
    totals = np.zeros(len(shard.plans))
    totals[shard.places] = [clip.tracks_alone(plan) for clip, plan in (shard.plans[place] for place in shard.places)]
    return totals
