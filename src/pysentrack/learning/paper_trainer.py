"""Trains the models of Table 8 of Yu et al. (2015) by maximum likelihood, as in their section 4.2.

The paper does not say how the models are initialised. With a wholly random start the nouns converge on the wrong
labels, so here they start from co-occurrence.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np

from pysentrack.arrays import Floats
from pysentrack.grounding.dense.lattices import sentence_fit
from pysentrack.learning.bins import Bins, rounded
from pysentrack.learning.checkpoint import Stages
from pysentrack.learning.cooccurrence import label_chances
from pysentrack.learning.crew import Crew
from pysentrack.learning.examples import Example, TrainingSet
from pysentrack.learning.export import record
from pysentrack.learning.lattices import ShardedLattices, WordScores
from pysentrack.learning.negatives import one_word_away
from pysentrack.learning.plans import placeholder
from pysentrack.learning.tables import CorpusTables
from pysentrack.lexicon import Lexicon, Meaning
from pysentrack.lexicon.learned import extended
from pysentrack.lexicon.learned_schema import Calibration, Learned, LearnedState, Model
from pysentrack.predicates.automaton import fully_connected
from pysentrack.system.workers import Workers
from pysentrack.tracklets import Noun
from pysentrack.vocabulary import Entry

ANY_BOX = Noun(others=1, prior=0)
ITERATIONS = 12
_STATES = {"verb": 3, "adverb": 3, "motion preposition": 3}
_NEGATIVES_OF_A_CAPTION = 3


class Markov(msgspec.Struct):
    """One word's hidden Markov model, as probabilities."""

    initial: list[float]
    transitions: list[list[float]]
    outputs: list[list[float]]
    """The output probabilities, of shape (states, bins)."""


class Iteration(msgspec.Struct):
    models: list[Markov]
    """One model for each word, in the order of `TrainingSet.words`."""
    likelihood: float
    """The log likelihood of the training set under the previous iteration's models."""


class PaperTrainer:
    def __init__(self, corpus: TrainingSet, workers: Workers) -> None:
        self.corpus, self.crew, self.entries = corpus, Crew(workers), list(corpus.words)
        clips = dict.fromkeys(example.clip for example in corpus.examples)
        self.bins = Bins(
            "paper", [corpus.base.index_of(clip, workers.threads) for clip in clips], ANY_BOX, self.entries
        )
        meanings = {entry: ANY_BOX if entry.category == "noun" else self._unknown(entry) for entry in self.entries}
        self.tables = CorpusTables(self.bins)
        self.sharded = ShardedLattices(
            corpus.true, corpus.base.with_words(meanings), self.tables, corpus.words, self.crew
        )

    def learn(self, seed: int, stages: Stages) -> Learned:
        random, curve = np.random.default_rng(seed), []
        nouns = label_chances(self.corpus, self.bins.labels)
        start = (
            Markov([1.0], [[1.0]], [(0.9 * nouns[entry] + 0.1 / len(nouns[entry])).tolist()])
            if entry in nouns
            else self.random_model(entry, random)
            for entry in self.entries
        )
        step = Iteration(list(start), 0)
        for number in range(1, ITERATIONS + 1):
            step = stages.run(f"Baum-Welch, iteration {number}", Iteration, partial(self.iterate, step.models))
            curve.append(step.likelihood)
        learned = self.recorded(dict(zip(self.entries, step.models, strict=True)), curve)
        negatives = one_word_away(self.corpus, _NEGATIVES_OF_A_CAPTION, random)
        return stages.run("Calibrating", Learned, lambda: self.calibrated(learned, [*self.corpus.examples, *negatives]))

    def random_model(self, entry: Entry, random: np.random.Generator) -> Markov:
        states, layout = _STATES.get(entry.category, 1), self.bins.layout(entry)
        transitions = np.triu(random.uniform(0.5, 1, (states, states))) + states * np.identity(states)
        outputs = layout.normalised(random.uniform(0.5, 1, (states, sum(layout.sizes))))
        return Markov(
            [1.0, *[0.0] * (states - 1)],
            (transitions / transitions.sum(axis=1, keepdims=True)).tolist(),
            outputs.tolist(),
        )

    def iterate(self, models: Sequence[Markov]) -> Iteration:
        """Runs one Baum-Welch iteration (section 4.2). The parameters of a state that no path visits are unchanged."""
        now = {
            entry: tuple(map(np.array, msgspec.structs.astuple(own)))
            for entry, own in zip(self.entries, models, strict=True)
        }
        with np.errstate(divide="ignore"):
            logs = {
                entry: WordScores(np.log(outputs), initial=np.log(initial), transitions=np.log(transitions))
                for entry, (initial, transitions, outputs) in now.items()
            }
        scores, counts = self.sharded.expected(logs)
        estimates = [
            self._estimated(
                entry, [table.sum(axis=0) for table in (word.initial, word.transitions, word.bins)], now[entry]
            )
            for entry, word in counts.items()
        ]
        # An example's likelihood is Equation 13 over Equation 15.
        has_path = scores > -np.inf
        return Iteration(estimates, float((scores[has_path] - self.sharded.tracks_alone()[has_path]).sum()))

    def recorded(self, models: Mapping[Entry, Markov], curve: Sequence[float] = ()) -> Learned:
        def model(entry: Entry, own: Markov) -> Model:
            states = [LearnedState("during", self.bins.layout(entry).split(np.array(row))) for row in own.outputs]
            return Model(
                self.corpus.words[entry],
                0,
                rounded(np.array(own.initial)),
                [rounded(np.array(row)) for row in own.transitions],
                states,
            )

        learned = record(self.corpus, self.bins, [model(*pair) for pair in models.items()], {"Baum-Welch": list(curve)})
        return msgspec.structs.replace(learned, calibration=Calibration(0, 1))

    def calibrated(self, learned: Learned, examples: Sequence[Example]) -> Learned:
        """Adds a calibration whose threshold has the best F1 on the training set, as in the paper's section 5.5."""
        fits = self._fits(examples, extended(self.corpus.base, learned))
        truth, fits = np.array([example.holds for example in examples])[np.isfinite(fits)], fits[np.isfinite(fits)]
        if not truth.any():
            return learned
        thresholds, ranks = np.unique(fits, return_inverse=True)
        accepted, right = (np.bincount(ranks, weights)[::-1].cumsum()[::-1] for weights in (None, truth))
        best = np.argmax(right / (accepted + truth.sum()))
        threshold = (thresholds[best] + (thresholds[best - 1] if best else thresholds[0] - 1)) / 2
        return msgspec.structs.replace(
            learned, calibration=Calibration(float(threshold), max(float(fits[truth].std()) / 2, 0.01))
        )

    def _fits(self, examples: Sequence[Example], lexicon: Lexicon) -> Floats:
        """Returns the log of section 5.5's score for each example, or -inf if it has no path."""
        senses = {entry.sense: entry for entry in lexicon.entries}

        def reworded(example: Example) -> Example:
            words = tuple(replace(word, entry=senses[word.entry.sense]) for word in example.reading.words)
            return example._replace(reading=replace(example.reading, words=words))

        examples = list(map(reworded, examples))
        sharded = ShardedLattices(examples, lexicon, self.tables, (), self.crew)
        found = zip(examples, sharded.expected({}).scores.tolist(), sharded.tracks_alone().tolist(), strict=True)
        return np.array(
            [
                sentence_fit(joint - alone, reading, lexicon, lexicon.index_of(clip)) if joint > -np.inf else joint
                for (clip, reading, *_), joint, alone in found
            ]
        )

    def _unknown(self, entry: Entry) -> Meaning:
        return Meaning(fully_connected([placeholder(entry)] * _STATES.get(entry.category, 1)), is_known=False)

    def _estimated(self, entry: Entry, counts: Sequence[np.ndarray], before: Sequence[np.ndarray]) -> Markov:
        with np.errstate(invalid="ignore"):
            shares = [table / table.sum(axis=-1, keepdims=True) for table in counts[:2]]
            shares.append(self.bins.layout(entry).normalised(counts[2]))
        return Markov(*(np.where(np.isnan(new), old, new).tolist() for new, old in zip(shares, before, strict=True)))
