"""Baum-Welch (EM) training for events that fill only part of a clip.

A state is scored by its log odds against a background model, so it claims only the steps that it explains better.
"""

from collections.abc import Mapping, Sequence

import msgspec
import numpy as np
from scipy.special import expit

from pysentrack.arrays import Floats
from pysentrack.learning.bins import BinLayout, Bins
from pysentrack.learning.crew import Crew
from pysentrack.learning.examples import Example, TrainingSet
from pysentrack.learning.lattices import ShardedLattices, WordScores
from pysentrack.learning.plans import placeholder
from pysentrack.learning.tables import CorpusTables
from pysentrack.lexicon import Lexicon, Meaning
from pysentrack.lexicon.glosses import phase_names
from pysentrack.lexicon.learned import noun_of
from pysentrack.lexicon.learned_schema import LearnedState
from pysentrack.predicates.automaton import NamedPattern, Repeat, Series, Timing, automaton_of
from pysentrack.tracklets import Noun
from pysentrack.vocabulary import Entry

_LEAST_STEPS = 3
_INDEPENDENT_FEATURES = 6
"""A word's features are correlated, so their summed log odds are scaled down to count as at most this many."""
# The weight of a noun's log probability, and the log odds added to a word's fit before its caption is down-weighted.
_OF_A_NOUN, _BENEFIT_OF_THE_DOUBT = 0.2, 2
# Smoothing: the pseudo-examples of background added to each state, the share of a bin's count that moves to each
# neighbour, and the share of the uniform distribution in the background.
_PRIOR_EXAMPLES, _BLUR, _UNIFORM_SHARE = 0.3, 0.04, 0.2
_CANDIDATE = 0.03
"""During training, a noun accepts any label that is at least this fraction as probable as its likeliest one."""


class HmmParameters(msgspec.Struct):
    """The current estimate of one word's left-to-right hidden Markov model (HMM).

    Each state has a distribution over the bins of each feature. A verb such as "picked up" may have the timings
    ["before", "during", "after"]: an action between two rests. Other words have one state.
    """

    timings: list[Timing]
    outputs: list[list[float]]
    """The output probabilities, of shape (states, bins)."""
    durations: list[float]
    """The typical duration of each state, in steps."""
    needs_rests: bool = True
    """Whether the learned word keeps its `before` and `after` states. If not, they only align the training examples."""

    def tested(self) -> list[int]:
        """Returns the indices of the states that the learned word keeps."""
        return [index for index, timing in enumerate(self.timings) if self.needs_rests or timing == "during"]

    def trimmed(self) -> "HmmParameters":
        kept = self.tested()
        return HmmParameters(
            [self.timings[one] for one in kept],
            [self.outputs[one] for one in kept],
            [self.durations[one] for one in kept],
        )


ParametersByWord = Mapping[Entry, HmmParameters]


class BaumWelch:
    """Re-estimates the HMMs of all the words being learned from true captions.

    >>> lattices = trainer.sharded(corpus.true, hmms)
    >>> hmms, log_odds = trainer.iterate(lattices, hmms)
    """

    def __init__(self, corpus: TrainingSet, bins: Bins, crew: Crew) -> None:
        self.corpus, self.bins, self.crew, self.tables = corpus, bins, crew, CorpusTables(bins)
        self.layouts = {entry: bins.layout(entry) for entry in corpus.words}
        backgrounds = {layout: bins.background(layout) for layout in set(self.layouts.values())}
        # Mixing in a uniform distribution stops a bin that the clips never show from getting large log odds.
        self.backgrounds = {
            entry: (1 - _UNIFORM_SHARE) * backgrounds[own] + _UNIFORM_SHARE * own.normalised(np.ones(sum(own.sizes)))
            for entry, own in self.layouts.items()
        }

    def evidence(self, entry: Entry, hmm: HmmParameters) -> Floats:
        """Returns a word's log odds against the background, of shape (states, bins)."""
        outputs = np.array(hmm.outputs)
        if entry.category == "noun":
            return np.asarray(_OF_A_NOUN * np.log(np.maximum(outputs / outputs.max(), 1e-4)))
        return np.asarray(
            np.log(outputs / self.backgrounds[entry]) * min(_INDEPENDENT_FEATURES / len(self.layouts[entry].names), 1)
        )

    def lexicon(self, hmms: ParametersByWord) -> Lexicon:
        return self.corpus.base.with_words({entry: self._meaning(entry, hmm) for entry, hmm in hmms.items()})

    def sharded(self, examples: Sequence[Example], hmms: ParametersByWord) -> ShardedLattices:
        return ShardedLattices(examples, self.lexicon(hmms), self.tables, hmms, self.crew)

    def iterate(self, sharded: ShardedLattices, hmms: ParametersByWord) -> tuple[dict[Entry, HmmParameters], float]:
        """Runs one EM iteration. Returns the new models, and the mean log odds of a caption under the old ones.

        Each caption has weight 1 however long its event lasts, or less if one of its words clearly does not fit.
        """
        evidence = {entry: self.evidence(entry, hmm) for entry, hmm in hmms.items()}
        scores, counts = sharded.expected({entry: WordScores(weights) for entry, weights in evidence.items()})
        has_path, trust, found = scores > -np.inf, np.ones(len(scores)), {}
        for entry, word in counts.items():
            examples, bins = word.examples[has_path[word.examples]], word.bins[has_path[word.examples]]
            steps = np.maximum(bins.sum(axis=2) / len(self.layouts[entry].names), 1e-9)
            shares = bins / steps[:, :, None]
            fits = (shares * evidence[entry]).sum(axis=(1, 2)) / (_OF_A_NOUN if entry.category == "noun" else 1)
            np.minimum.at(trust, examples, expit(_BENEFIT_OF_THE_DOUBT + fits))
            found[entry] = examples, steps, shares
        updated = dict(hmms)
        for entry, (examples, steps, shares) in found.items():
            if len(examples):
                outputs = self._estimated(entry, (trust[examples, None, None] * shares).sum(axis=0))
                durations = np.median(steps, axis=0)
                updated[entry] = msgspec.structs.replace(
                    hmms[entry], outputs=outputs.tolist(), durations=durations.tolist()
                )
        return updated, float(scores[has_path].mean()) if has_path.any() else 0

    def _estimated(self, entry: Entry, counts: Floats) -> Floats:
        layout = self.layouts[entry]
        if entry.category == "noun":
            return layout.normalised(counts + 1e-6)
        return layout.normalised(_blurred(counts, layout) + _PRIOR_EXAMPLES * self.backgrounds[entry])

    def _meaning(self, entry: Entry, hmm: HmmParameters) -> Meaning | Noun:
        if entry.category == "noun":
            return noun_of(self.bins.labels, hmm.outputs[0], _CANDIDATE)
        condition = placeholder(entry, sees_two=entry.category == "adverb")
        if entry.category != "verb":
            return Meaning(condition, sees_verb=entry.category == "adverb", is_known=False)
        names = phase_names([LearnedState(timing, {}) for timing in hmm.timings])
        phases = (
            NamedPattern(name, timing, Repeat(condition, _LEAST_STEPS, None))
            for name, timing in zip(names, hmm.timings, strict=True)
        )
        return Meaning(automaton_of(Series(tuple(phases))), is_known=False)


def _blurred(counts: Floats, layout: BinLayout) -> Floats:
    """Smooths the counts between neighbouring bins of the same feature."""
    flow = _BLUR * np.diff(counts, axis=1)
    flow[:, [own.start - 1 for own in layout.slices.values() if own.start]] = 0
    return np.asarray(counts + np.diff(flow, axis=1, prepend=0, append=0))
