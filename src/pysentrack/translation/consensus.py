"""Predicts which n-grams people would write for an input, from the training sentences of similar inputs.

The n-gram model is the same for every input. This one is not, so it knows that "a low price" is how a price is given,
and that a long input is said in several sentences. Preferring its n-grams is minimum Bayes risk decoding under a linear
approximation of BLEU (Tromble et al., 2008), with the neighbours' sentences as the evidence.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pysentrack.arrays import Integers
from pysentrack.translation.bitext import END, Bitext, flat
from pysentrack.translation.ngrams import Ngrams

_ORDER = 4
"""The most words in an n-gram, as in BLEU."""
_NEIGHBOURS = 100
"""The number of training inputs that are consulted."""
_DECAY = 1.0
"""A neighbour's log weight falls by this much for each slot in which it differs from the input."""
_REFERENCES = 8
"""An n-gram matches if any of this many people would write it."""


@dataclass(frozen=True)
class Consensus:
    """The n-grams of each distinct training input. An n-gram is known by its node in the n-gram model."""

    inputs: Integers
    """(inputs, slots) the token in each slot, or -1."""
    sentences: Integers
    """The number of sentences for each input."""
    bounds: Integers
    """The n-grams of input i are nodes[bounds[i]:bounds[i + 1]]."""
    nodes: Integers
    counts: Integers
    """For each entry of `nodes`, how many of the input's sentences have it."""

    @staticmethod
    def learn(bitext: Bitext, ngrams: Ngrams) -> "Consensus":
        tokens = np.full((len(bitext.sources), len(bitext.vocabulary.is_name)), -1)
        tokens[np.repeat(np.arange(len(tokens)), bitext.sizes), bitext.vocabulary.slots[bitext.tokens]] = bitext.tokens
        inputs, input_of, sentences = np.unique(tokens, axis=0, return_inverse=True, return_counts=True)
        nodes = ngrams.with_suffixes(flat((*target, END) for target in bitext.targets))
        rows = np.broadcast_to(np.repeat(np.arange(len(tokens)), bitext.lengths + 1), nodes.shape)
        is_counted = (nodes > 0) & (ngrams.lengths[nodes] <= _ORDER)
        has = csr_array((np.ones(is_counted.sum(), bool), (rows[is_counted], nodes[is_counted])))
        belongs = csr_array((np.ones(len(tokens), np.int64), (input_of.ravel(), np.arange(len(tokens)))))
        counts = belongs @ has
        return Consensus(
            inputs, sentences, counts.indptr.astype(np.int64), counts.indices.astype(np.int64), counts.data
        )

    def matches(self, tokens: Sequence[int], size: int) -> NDArray[np.float32]:
        """For each of `size` n-grams, the chance that a reference has it, divided by the number of n-gram lengths.

        `tokens` has the input's token for each slot, or -1.
        """
        distances = (self.inputs != np.array(tokens)).sum(axis=1)
        nearest = np.argsort(distances, kind="stable")[:_NEIGHBOURS]
        weights = np.exp(-_DECAY * distances[nearest])
        shares = csr_array(weights[None] / (weights * self.sentences[nearest]).sum()) @ self._matrix[nearest]
        matches = np.zeros(size, np.float32)
        matches[shares.indices] = (1 - (1 - shares.data) ** _REFERENCES) / _ORDER
        return matches

    @cached_property
    def _matrix(self) -> csr_array:
        return csr_array((self.counts.astype(float), self.nodes, self.bounds))
