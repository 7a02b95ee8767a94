"""Tunes the decoder's weights to maximise expected BLEU on held-out inputs (Smith and Eisner, 2006)."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

import numpy as np

from pysentrack.arrays import Floats
from pysentrack.system.threads import on_threads
from pysentrack.translation.bitext import Bitext, Values, bitext_of
from pysentrack.translation.decoder import WEIGHTS, Decoder

_ROUNDS = 4
_FEWEST_INPUTS = 10
"""The decoder's weights are tuned only if there are at least this many held-out inputs."""
_MOST_INPUTS = 500
"""The most held-out inputs that are decoded in a round."""
_SHARPNESS = 5.0
"""The inverse temperature of the softmax over an input's hypotheses."""
_REGULARISATION = 2.0
"""The strength of the L2 penalty towards the starting weights, before it is divided by the number of inputs."""
_LOWER_BOUNDS = {"direct": 0.02, "inverse": 0.1, "lexical": 0, "inverse lexical": 0.1, "silence": 0, "order": 0.05}
_LOWER_BOUNDS |= {"clauses": 0.5, "misses": 0, "repeats": 0}
"""The minimum weight of each feature. Without it, tuning for BLEU favours common words over facts and grammar."""
_SPARSE_WEIGHTS = WEIGHTS | {"words": 0.5, "rarity": -0.5, "fragments": 0.0, "order": 0.5, "misses": 3.0}
"""The starting weights for a corpus that has few sentences for each value.

It has too few whole phrases to do without fragments and rare phrases.
"""
_FEW = 50
"""The sentences for each value up to which tuning starts from `_SPARSE_WEIGHTS`."""
_PLENTY = 500
"""The sentences for each value from which tuning starts from `WEIGHTS`. With fewer, it starts in between."""


class _HeldOutInput:
    """One held-out input, with the features and BLEU statistics of every hypothesis decoded for it so far."""

    def __init__(self, values: Values, references: Sequence[Sequence[int]]) -> None:
        from sacrebleu.metrics.bleu import BLEU

        self.values, self.features, self.counts = values, list[Floats](), list[list[int]]()
        self._bleu = BLEU(tokenize="none", references=[[_text(reference)] for reference in references])
        self._counts_by_text: dict[str, list[int]] = {}
        self._added: set[tuple[int, ...]] = set()

    def add(self, phrases: tuple[int, ...], features: Floats, decoder: Decoder) -> list[int]:
        """Records a hypothesis, and returns its BLEU statistics.

        They are the matches and then the totals for n-grams of 1 to 4 words, and the nearest reference length.
        """
        text = _text(decoder.words_of(phrases))
        if text not in self._counts_by_text:
            score = self._bleu.corpus_score([text], None)
            self._counts_by_text[text] = [*score.counts, *score.totals, score.ref_len]
        if phrases not in self._added:
            self._added.add(phrases)
            self.features.append(features)
            self.counts.append(self._counts_by_text[text])
        return self._counts_by_text[text]


def tuned_decoder(
    pairs: Sequence[tuple[Values, str]],
    groups: Sequence[Hashable],
    seed: int,
    threads: int,
    announce: Callable[[str], None],
) -> Decoder:
    """Tunes the weights on a held-out part of the pairs, and then trains a decoder on all of them.

    `groups` has a key for each pair. Pairs with equal keys are references for the same input.
    """
    announce("aligning")
    bitext = bitext_of(pairs)
    plenty = np.interp(len(pairs) / len(bitext.vocabulary.tokens), (_FEW, _PLENTY), (0, 1))
    weights = np.array([plenty * WEIGHTS[name] + (1 - plenty) * _SPARSE_WEIGHTS[name] for name in WEIGHTS])
    held_out = _held_out(bitext, groups, seed)
    if len(held_out) >= _FEWEST_INPUTS:
        rest = sorted(set(range(len(pairs))).difference(*held_out))
        inputs = [
            _HeldOutInput(pairs[rows[0]][0], [bitext.targets[row] for row in rows]) for rows in held_out[:_MOST_INPUTS]
        ]
        weights = _tuned(Decoder.learn(bitext.subset(rest), weights), inputs, threads, announce)
    announce("learning phrases")
    return Decoder.learn(bitext, weights)


def _held_out(bitext: Bitext, groups: Sequence[Hashable], seed: int) -> list[list[int]]:
    """Chooses the held-out inputs, and returns the rows of each.

    Inputs that differ only in their names stay on the same side of the split, if there are enough distinct sources.
    """
    rows, by_source = defaultdict(list), defaultdict(list)
    for row, group in enumerate(groups):
        rows[group].append(row)
    for group_rows in rows.values():
        by_source[bitext.sources[group_rows[0]]].append(group_rows)
    units = (
        list(by_source.values())
        if len(by_source) >= 30 * _FEWEST_INPUTS
        else [[group_rows] for group_rows in rows.values()]
    )
    # Hold out a tenth, or up to a third of a small corpus to reach the fewest inputs that tuning needs.
    count = max(len(units) // 10, min(len(units) // 3, _FEWEST_INPUTS))
    return [
        group_rows
        for index in np.random.default_rng(seed).permutation(len(units))[:count]
        for group_rows in units[index]
    ]


def _tuned(decoder: Decoder, inputs: Sequence[_HeldOutInput], threads: int, announce: Callable[[str], None]) -> Floats:
    """Alternates decoding and optimising, and returns the weights of the round with the best BLEU."""
    tried, prior = [], decoder.weights
    for number in range(_ROUNDS):
        announce(f"tuning, round {number + 1} of {_ROUNDS}")
        decoder = replace(decoder, weights=_optimum(inputs, decoder.weights, prior) if number else prior)
        n_bests = on_threads(decoder.hypotheses, (example.values for example in inputs), threads)
        counts = [
            [example.add(tuple(hypothesis.phrases), hypothesis.features, decoder) for hypothesis in n_best]
            for example, n_best in zip(inputs, n_bests, strict=True)
        ]
        tried.append((_log_bleu(np.sum([input_counts[0] for input_counts in counts], axis=0))[0], decoder.weights))
    return max(tried, key=lambda pair: pair[0])[1]


def _optimum(inputs: Sequence[_HeldOutInput], start: Floats, prior: Floats) -> Floats:
    """The weights that maximise the log BLEU of the expected statistics, with a penalty for leaving `prior`."""
    from scipy.optimize import minimize

    features, counts = (
        np.vstack([example.features for example in inputs]),
        np.vstack([example.counts for example in inputs]),
    )
    sizes = [len(example.features) for example in inputs]
    firsts, input_of_hypothesis = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = _SHARPNESS * (features * weights).sum(axis=1)
        probabilities = np.exp(scores - np.maximum.reduceat(scores, firsts)[input_of_hypothesis])
        probabilities /= np.add.reduceat(probabilities, firsts)[input_of_hypothesis]
        value, slopes = _log_bleu((counts * probabilities[:, None]).sum(axis=0))
        gains = (counts * slopes).sum(axis=1)
        score_slopes = probabilities * (gains - np.add.reduceat(probabilities * gains, firsts)[input_of_hypothesis])
        drift, strength = weights - prior, _REGULARISATION / len(inputs)
        return strength * (drift**2).sum() - value, 2 * strength * drift - _SHARPNESS * (features.T * score_slopes).sum(
            axis=1
        )

    # Only the ratios of the weights matter, so the n-gram model's weight ("fluency") is held fixed. So are the
    # prices of a fragment and of a rare phrase, since BLEU hardly notices a broken joint or one writer's slip.
    bounds = [
        (initial, initial) if name in ("fluency", "fragments", "rarity") else (_LOWER_BOUNDS.get(name), None)
        for name, initial in zip(WEIGHTS, prior, strict=True)
    ]
    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x)


def _log_bleu(counts: Floats) -> tuple[float, Floats]:
    """Smoothed log BLEU@4 from summed statistics, and its gradient with respect to them."""
    smooth = counts + 0.1
    length, reference_length = smooth[4], smooth[8]
    slopes = np.concatenate([0.25 / smooth[:4], -0.25 / smooth[4:8], [0]])
    if length < reference_length:
        slopes[[4, 8]] += reference_length / length**2, -1 / length
    return float(np.log(smooth[:4] / smooth[4:8]).mean() + min(1 - reference_length / length, 0)), slopes


def _text(words: Sequence[int]) -> str:
    return " ".join(map(str, words))
