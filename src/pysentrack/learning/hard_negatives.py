"""Turns Baum-Welch's generative models into a linear classifier for each state, by hard-negative mining."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pysentrack.arrays import Flags, Floats
from pysentrack.learning.baum_welch import BaumWelch, HmmParameters, ParametersByWord
from pysentrack.learning.bins import BinLayout
from pysentrack.learning.examples import Example
from pysentrack.learning.lattices import CorpusCounts, ShardedLattices, WordScores
from pysentrack.learning.logistic import Cases, LinearClassifier, Unit, Visits, fitted
from pysentrack.learning.plans import placeholder
from pysentrack.lexicon import Meaning
from pysentrack.lexicon.learned import noun_of, verb_pattern
from pysentrack.lexicon.learned_schema import LearnedState
from pysentrack.tracklets import Noun
from pysentrack.vocabulary import Entry

# The factor by which Baum-Welch's log odds are scaled to give the initial weights.
_TEMPER = 0.7
# The weight of a verb's `before` or `after` state when it serves as a negative example of the action.
_OF_A_REST = 0.5
# The penalty for a bin that is 0, 1, 2 or more bins away from any that the true examples use.
_STRANGENESS = (0, 0.7, 2.5, 4)
_MARGIN, _WIDEST_MARGIN = 3.0, 4.0
"""The score of a weak true example (see `_weakest`): its initial value, and its upper limit after training."""
# The most background samples used as a modifier's negatives, and their total weight relative to its positives.
_BACKGROUND_CASES, _OF_THE_BACKGROUND = 300, 0.3
# An action state's minimum duration is this share of its typical duration, within these limits in steps.
_SHARE_OF_ITS_USUAL_STEPS, _FEWEST_STEPS, _MOST_STEPS = 0.4, 2, 8
_STEP_COST = 0.05
"""A small log cost for each step keeps a path as short as its pattern allows."""


class MiningResult(NamedTuple):
    classifiers: dict[Entry, LinearClassifier]
    curve: list[float]
    lattices: ShardedLattices
    """Those of the sentences."""


def least_steps(hmm: HmmParameters) -> list[int]:
    """Returns the minimum duration of each state, in steps."""
    return [
        int(
            np.clip(
                round(_SHARE_OF_ITS_USUAL_STEPS * usual),
                _FEWEST_STEPS,
                _MOST_STEPS if timing == "during" else _FEWEST_STEPS,
            )
        )
        for timing, usual in zip(hmm.timings, hmm.durations, strict=True)
    ]


class HardNegativeMiner:
    """Trains the classifiers by alternating between finding each sentence's best path and refitting.

    The best path of a false sentence is a hard negative. Negatives accumulate over the rounds, while the paths of true
    sentences are replaced in each round.

    >>> aligned = alignments(trainer, hmms, lattices)
    >>> classifiers, curve, _ = HardNegativeMiner(trainer, hmms, aligned).run(examples, rounds=3)
    """

    def __init__(self, trainer: BaumWelch, hmms: ParametersByWord, aligned: Mapping[Unit, Visits]) -> None:
        """`aligned` has the best paths of the true examples on which Baum-Welch was trained."""
        self.trainer, self.hmms = trainer, {entry: hmm.trimmed() for entry, hmm in hmms.items()}
        self.examples: dict[Unit, Floats] = {}
        self.rests: dict[Entry, list[Floats]] = {}
        for entry, hmm in hmms.items():
            if entry.category != "noun":
                rows = [aligned[entry, state].rows for state in range(len(hmm.timings))]
                self.examples |= {(entry, place): rows[state] for place, state in enumerate(hmm.tested())}
                self.rests[entry] = [own for own, timing in zip(rows, hmm.timings, strict=True) if timing != "during"]
        self.priors = {entry: self._prior(entry) for entry in self.rests}

    def run(self, sentences: Sequence[Example], rounds: int) -> MiningResult:
        """In each round, finds the best path of every sentence, true or false, and refits the classifiers."""
        sharded, classifiers, curve = self._sharded(sentences), self.priors, []
        holds = np.array([sentence.holds for sentence in sentences], bool)
        labels = holds, np.ones(len(holds)), np.array([sentence.label_noise for sentence in sentences])
        cases = list(self._standing_cases())
        for _ in range(rounds):
            mined = Cases(_visits(_best_paths(sharded, classifiers)), *labels)
            cases.append(mined.only(~holds))
            classifiers, quality = fitted(self.priors, [*cases, mined.only(holds)])
            curve.append(quality)
        return MiningResult({entry: self._tightened(entry, one) for entry, one in classifiers.items()}, curve, sharded)

    def _prior(self, entry: Entry) -> LinearClassifier:
        weights = _TEMPER * self.trainer.evidence(entry, self.hmms[entry])
        for state, least in enumerate(self._weakest(entry, weights)):
            rows = self.examples[entry, state]
            if len(sound := rows[rows @ weights[state] > least - _MARGIN]):
                weights[state] -= _strangeness(sound, self.trainer.layouts[entry])
        return LinearClassifier(weights, _MARGIN - self._weakest(entry, weights))

    def _weakest(self, entry: Entry, weights: Floats) -> Floats:
        """Estimates, for each state, the score that about nine in ten true examples reach.

        It extrapolates from the median and the lower quartile, so that a few wrong captions do not affect it.
        """
        evidence = (self.examples[entry, state] @ own for state, own in enumerate(weights))
        return np.array([np.quantile(own, (0.25, 0.5)) @ (2, -1) if len(own) else _MARGIN for own in evidence])

    def _tightened(self, entry: Entry, classifier: LinearClassifier) -> LinearClassifier:
        """Caps the biases, so that a word with no close negatives still accepts only what resembles its examples."""
        return classifier._replace(
            biases=np.minimum(classifier.biases, _WIDEST_MARGIN - self._weakest(entry, classifier.weights))
        )

    def _standing_cases(self) -> Iterator[Cases]:
        """Yields the training cases that are the same in every round.

        The positives are each word's aligned examples. The negatives of a verb's action are the rests before and after
        it. Those of a modifier are background samples and the examples of other words of its category.
        """
        for unit, rows in self.examples.items():
            entry, state = unit
            yield Cases.of_state(unit, rows, holds=True)
            if entry.category == "verb":
                for rests in self.rests[entry] if self.hmms[entry].timings[state] == "during" else ():
                    yield Cases.of_state(unit, rests, holds=False, weight=_OF_A_REST)
                continue
            rivals = [
                own
                for (other, _), own in self.examples.items()
                if other != entry and other.sense[1:] == entry.sense[1:]
            ]
            weight = min(len(rows) / max(sum(map(len, rivals)), 1), 1)
            yield from (Cases.of_state(unit, own, holds=False, weight=weight) for own in rivals)
            background = self.trainer.bins.background_rows(self.trainer.layouts[entry], _BACKGROUND_CASES)
            yield Cases.of_state(unit, background, holds=False, weight=_OF_THE_BACKGROUND * len(rows) / len(background))

    def _sharded(self, sentences: Sequence[Example]) -> ShardedLattices:
        lexicon, final = self.trainer.lexicon(self.hmms), dict[Entry, Meaning | Noun]()
        for entry, hmm in self.hmms.items():
            if entry.category == "noun":
                final[entry] = noun_of(self.trainer.bins.labels, hmm.outputs[0])
            if entry.category == "verb":
                states = [
                    LearnedState(timing, {}, steps) for timing, steps in zip(hmm.timings, least_steps(hmm), strict=True)
                ]
                final[entry] = replace(
                    lexicon.meaning(entry), pattern=verb_pattern([placeholder(entry)] * len(states), states)
                )
        return ShardedLattices(
            sentences, lexicon.with_words(final), self.trainer.tables, self.priors, self.trainer.crew
        )


def alignments(trainer: BaumWelch, hmms: ParametersByWord, lattices: ShardedLattices) -> dict[Unit, Visits]:
    """Finds the best path of each example under Baum-Welch's models."""
    return _visits(lattices.aligned({entry: WordScores(trainer.evidence(entry, hmm)) for entry, hmm in hmms.items()}))


def error_rates(mined: MiningResult, sentences: Sequence[Example]) -> dict[Entry, float]:
    """For each word, the mean of its false-negative and false-positive rates on the sentences that it heads."""
    paths = _best_paths(mined.lattices, mined.classifiers)
    weakest = np.full(len(sentences), np.inf)
    for (entry, state), (cases, rows) in _visits(paths).items():
        weights, biases = mined.classifiers[entry]
        np.minimum.at(weakest, cases, rows @ weights[state] + biases[state])
    is_accepted = (weakest > 0) & (weakest < np.inf)
    numbers = {entry: number for number, entry in enumerate(mined.classifiers)}
    heads = np.array([numbers.get(reading.words[reading.clauses[0].head].entry, -1) for _, reading, *_ in sentences])
    holds = np.array([sentence.holds for sentence in sentences], bool)

    def rate(is_headed: Flags, *, truth: bool) -> float:
        verdicts = is_accepted[is_headed & (holds == truth) & (paths.scores > -np.inf)]
        return float(np.mean(verdicts != truth) if len(verdicts) else truth)

    return {entry: (rate(heads == n, truth=True) + rate(heads == n, truth=False)) / 2 for entry, n in numbers.items()}


def _best_paths(lattices: ShardedLattices, classifiers: Mapping[Entry, LinearClassifier]) -> CorpusCounts:
    return lattices.aligned({entry: WordScores(*classifier, _STEP_COST) for entry, classifier in classifiers.items()})


def _visits(paths: CorpusCounts) -> dict[Unit, Visits]:
    visits = {}
    for entry, word in paths.words.items():
        for state, steps in enumerate(word.steps.T if entry.category != "noun" else ()):
            uses = np.flatnonzero(steps)
            rows = word.bins[uses, state]
            rows /= steps[uses, None]
            visits[entry, state] = Visits(word.examples[uses], rows)
    return visits


def _strangeness(examples: Floats, layout: BinLayout) -> Floats:
    """Returns a penalty for each bin, which grows with its distance from the bins that the examples use.

    Without the penalty, twenty features that fit would outvote the two which show that an object fell instead of rose.
    """
    used = examples.mean(axis=0) >= max(0.01, 0.3 / len(examples))
    places = (np.arange(len(used))[own] for own in layout.slices.values())
    distances = [
        np.abs(own[:, None] - own[used[own]]).min(axis=1, initial=len(own)) * used[own].any() for own in places
    ]
    return np.asarray(np.take(_STRANGENESS, np.concatenate(distances), mode="clip"), float)
