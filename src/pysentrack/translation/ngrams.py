"""An n-gram model with interpolated, modified Kneser-Ney smoothing (Chen and Goodman, 1998)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from pysentrack.arrays import Floats, Integers
from pysentrack.translation._decoder import LanguageModel
from pysentrack.translation.bitext import BEGIN, END, flat

_DEFAULT_DISCOUNTS = np.array([0, 0.5, 1, 1.5])


@dataclass(frozen=True)
class Ngrams:
    """A back-off n-gram model as a trie, with an entry for each node. See cpp/translation/language_model.hpp."""

    parent: Integers
    word: Integers
    suffix: Integers
    score: Floats
    backoff: Floats

    @cached_property
    def model(self) -> LanguageModel:
        return LanguageModel(self.parent, self.word, self.suffix, self.score, self.backoff)

    @cached_property
    def lengths(self) -> Integers:
        """The number of words in each n-gram."""
        lengths, nodes = np.zeros(len(self.suffix), np.int64), np.arange(len(self.suffix))
        while nodes.any():
            lengths, nodes = lengths + (nodes > 0), self.suffix[nodes]
        return lengths

    def with_suffixes(self, text: Sequence[int] | Integers) -> Integers:
        """(n, words) the known n-grams that end at each word, padded with 0. Each sentence must end with `END`."""
        levels = [self.model.longest_ngrams(text).astype(np.int64)]
        while (shorter := self.suffix[levels[-1]]).any():
            levels.append(shorter)
        return np.array(levels)


def estimate(sentences: Sequence[Sequence[int]], words: int, order: int) -> Ngrams:
    """Estimates a model from sentences of word ids below `words`. Unseen words also get some probability."""
    (parent, word, suffix, counts, is_opening), bounds = _trie(sentences, words, order)
    # Lower orders use continuation counts: the number of distinct words that precede the n-gram. One that opens a
    # sentence has none, so it keeps its raw count.
    is_raw = is_opening.astype(bool) | (np.arange(len(parent)) >= bounds[-2])
    counts = np.where(is_raw, counts, np.bincount(suffix, minlength=len(parent)))
    counts[1 + BEGIN] = 0
    probability, backoff = np.full(len(parent), 1 / (words - 1)), np.ones(len(parent))
    for level in (slice(*pair) for pair in pairwise(bounds)):
        level_counts, parents = counts[level], parent[level]
        discounts = _discounts(level_counts)[np.minimum(level_counts, 3)]
        totals = np.bincount(parents, level_counts)[parents]
        backoff[parents] = np.bincount(parents, discounts)[parents] / totals
        probability[level] = (level_counts - discounts) / totals + backoff[parents] * probability[suffix[level]]
    return Ngrams(parent, word, suffix, np.log(probability), np.log(backoff))


def _trie(sentences: Sequence[Sequence[int]], words: int, order: int) -> tuple[Integers, list[int]]:
    """Counts the n-grams into a trie.

    Returns a (5, nodes) array of parent, word, suffix, count and whether the n-gram opens a sentence, and the bounds of
    each order's nodes.
    """
    text = flat((BEGIN, *sentence, END) for sentence in sentences)
    word_ids, zeros = np.arange(words), np.zeros(words, np.int64)
    levels = [
        np.zeros((5, 1), np.int64),
        [zeros, word_ids, zeros, np.bincount(text, minlength=words), word_ids == BEGIN],
    ]
    # The node of the n-gram that ends at each position, or -1 if its sentence is not yet that long.
    bounds, nodes = [1, 1 + words], 1 + text
    for length in range(2, order + 1):
        positions = 1 + np.flatnonzero((nodes[:-1] >= 0) & (text[1:] != BEGIN))
        keys, inverse, counts = np.unique(
            nodes[positions - 1] * words + text[positions], return_inverse=True, return_counts=True
        )
        examples = np.empty(len(keys), np.int64)
        examples[inverse] = positions
        levels.append([*np.divmod(keys, words), nodes[examples], counts, text[examples - length + 1] == BEGIN])
        nodes = np.full(len(text), -1)
        nodes[positions] = bounds[-1] + inverse
        bounds.append(bounds[-1] + len(keys))
    return np.hstack([np.array(level, np.int64) for level in levels]), bounds


def _discounts(counts: Integers) -> Floats:
    """The discounts for counts of 0, 1, 2, and 3 or more, or defaults if the corpus is too small or repetitive."""
    counts_of_counts = np.bincount(np.minimum(counts, 5), minlength=6)[1:5]
    if not counts_of_counts.all():
        return _DEFAULT_DISCOUNTS
    times = np.arange(1, 4)
    discounts = (
        times
        - (times + 1)
        * counts_of_counts[0]
        / (counts_of_counts[0] + 2 * counts_of_counts[1])
        * counts_of_counts[1:]
        / counts_of_counts[:-1]
    )
    return np.append(0, discounts) if (discounts > 0).all() else _DEFAULT_DISCOUNTS
