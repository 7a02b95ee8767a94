"""Extracts phrase pairs and the reordering model from a word-aligned corpus."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pysentrack.arrays import Floats, Integers
from pysentrack.translation.alignment import Alignment
from pysentrack.translation.bitext import Bitext

Hashes = NDArray[np.uint64]
LONGEST = 12
"""The most words in a phrase."""


class Spans(NamedTuple):
    """The occurrences of phrases, as ranges of `Bitext.words`."""

    starts: Integers
    stops: Integers
    sources: Hashes
    """A hash of the set of tokens that each span expresses."""
    targets: Hashes
    """A hash of each span's sequence of words."""


@dataclass(frozen=True)
class Mentions:
    """Where each value is expressed. A mention runs from a sentence's first word aligned to a token to its last."""

    bitext: Bitext
    alignment: Alignment

    @cached_property
    def bounds(self) -> tuple[Integers, Integers]:
        """For each word, the first and last position of the words aligned to its token; len(words) and -1 if none."""
        tokens, count = self.alignment.tokens, len(self.bitext.words)
        aligned = np.flatnonzero(tokens >= 0)
        keys = self.bitext.rows[aligned] * len(self.bitext.vocabulary.tokens) + tokens[aligned]
        _, earliest, mention = np.unique(keys, return_index=True, return_inverse=True)
        latest = np.zeros(len(earliest), np.int64)
        np.maximum.at(latest, mention, aligned)
        firsts, lasts = np.full(count, count), np.full(count, -1)
        firsts[aligned], lasts[aligned] = aligned[earliest][mention], latest[mention]
        return firsts, lasts

    @cached_property
    def starts(self) -> Integers:
        """The position of each mention's first word."""
        return np.flatnonzero(self.bounds[0] == np.arange(len(self.bitext.words)))

    @cached_property
    def tokens(self) -> Integers:
        """The token of each mention."""
        return self.alignment.tokens[self.starts]

    def evidence(self) -> Floats:
        """For each mention, the highest log P(token | word) among its aligned words."""
        best, is_aligned = np.full(len(self.bitext.words), -np.inf), self.alignment.tokens >= 0
        np.maximum.at(best, self.bounds[0][is_aligned], self.alignment.evidence[is_aligned])
        return best[self.starts]

    def spans(self) -> Spans:
        """The spans that contain at least one whole mention and no partial one (Koehn et al., 2003).

        The source is a set, so a phrase's tokens need not be adjacent in it.
        """
        (firsts, lasts), words = self.bounds, self.bitext.words
        word_codes, mention_codes = self._word_codes, np.zeros(len(words), np.uint64)
        mention_codes[self.starts] = self._codes[self.tokens]
        ends = np.cumsum(self.bitext.lengths)[self.bitext.rows]
        starts, must_reach = np.arange(len(words)), np.full(len(words), -1)
        sources, targets = np.zeros((2, len(words)), np.uint64)
        by_length = []
        # Grow all spans one word at a time. Drop a span that leaves its sentence or meets a mention begun earlier.
        for length in range(1, LONGEST + 1):
            is_open = starts + length <= ends[starts]
            is_open[is_open] = firsts[starts[is_open] + length - 1] >= starts[is_open]
            starts, must_reach, sources, targets = (
                starts[is_open],
                must_reach[is_open],
                sources[is_open],
                targets[is_open],
            )
            last = starts + length - 1
            must_reach, sources = np.maximum(must_reach, lasts[last]), sources + mention_codes[last]
            targets = _extended(targets, word_codes[last])
            is_consistent = (must_reach >= 0) & (must_reach <= last)
            by_length.append(
                (starts[is_consistent], last[is_consistent] + 1, sources[is_consistent], targets[is_consistent])
            )
        return Spans(*map(np.concatenate, zip(*by_length, strict=True)))

    def occurrences(self, starts: Integers, stops: Integers) -> csr_array:
        """(spans, words) with 1 at the last word of every place where a span's words occur, however it is aligned."""
        codes, spans, places = self._word_codes, [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        hashes, distinct_of, count = np.zeros(len(codes) + 1, np.uint64), np.zeros(len(starts), np.int64), 0
        for length in range(1, int((stops - starts).max(initial=0)) + 1):
            hashes = _extended(hashes[:-1], codes[length - 1 :])
            if len(own := np.flatnonzero(stops - starts == length)):
                wanted, distinct = np.unique(hashes[starts[own]], return_inverse=True)
                found = np.searchsorted(wanted[:-1], hashes)
                firsts = np.flatnonzero(wanted[found] == hashes)
                spans.append(count + found[firsts])
                places.append(firsts + length - 1)
                distinct_of[own], count = count + distinct, count + len(wanted)
        rows, columns = np.concatenate(spans), np.concatenate(places)
        return csr_array((np.ones(len(rows), bool), (rows, columns)), (count, len(codes)))[distinct_of]

    @cached_property
    def _codes(self) -> Hashes:
        """A random number for each token and then each word, from which hashes are made."""
        vocabulary = self.bitext.vocabulary
        return np.random.default_rng(0).integers(2**64, size=len(vocabulary.tokens) + len(vocabulary.words), dtype="u8")

    @cached_property
    def _word_codes(self) -> Hashes:
        return self._codes[len(self.bitext.vocabulary.tokens) + self.bitext.words]

    def order(self) -> Floats:
        """The reordering model: [a, b] is log P(slot b is mentioned right after slot a, given that b is still to come).

        The last index stands for the start of the sentence as a row, and for its end as a column.
        """
        boundary, rows = len(self.bitext.vocabulary.is_name), self.bitext.rows[self.starts]
        slots, taken, opportunities = (
            self.bitext.vocabulary.slots[self.tokens],
            *np.zeros((2, boundary + 1, boundary + 1)),
        )
        before = np.where(np.diff(rows, prepend=-1) > 0, boundary, np.roll(slots, 1))
        np.add.at(taken, (before, slots), 1)
        for ahead in range(min(boundary, len(rows))):
            same_sentence = np.flatnonzero(rows[ahead:] == rows[: len(rows) - ahead])
            np.add.at(opportunities, (before[same_sentence], slots[same_sentence + ahead]), 1)
        np.add.at(taken, (slots[np.diff(rows, append=-1) != 0], boundary), 1)
        opportunities[:, boundary] = np.bincount(slots, minlength=boundary + 1)
        return np.asarray(np.log((taken + 0.25) / (opportunities + 1)))


def _extended(hashes: Hashes, codes: Hashes) -> Hashes:
    """The hashes of sequences of words, after one more word each."""
    return (hashes ^ (hashes >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15) + codes
