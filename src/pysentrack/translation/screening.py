"""Judges extracted phrases by every place where their words occur, however those places are aligned.

Phrase counts alone mislead. They take "low" for a sure sign of a low rating, since the "low" of "low price" is part of
a longer mention and is never extracted.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pysentrack.arrays import Floats, Integers
from pysentrack.translation.clauses import opens_constituent
from pysentrack.translation.extraction import Mentions

_MIN_CLOSED_SHARE = 0.7
"""A phrase ends cleanly if a constituent ends with it in at least this share of its occurrences."""
_MIN_CERTAINTY = 0.9
"""A phrase must imply each of its values with at least this share of the certainty that is usual for the value."""
_MIN_CUE_SHARE = 0.02
"""A cue is extracted at least this often, as a share of the count of its value's commonest cue."""


@dataclass(frozen=True)
class Candidates:
    """Phrase pairs, each given by the range of `Bitext.words` of one example, and how often it was extracted."""

    mentions: Mentions
    starts: Integers
    stops: Integers
    counts: Integers

    def cuts(self) -> Integers:
        """How many of each phrase's two ends cut a constituent.

        A clean start is a word that usually opens a sentence or a constituent. A clean end is usually followed by such
        an opening, or by nothing. So "is a cheap" is a fragment, though a few people have ended a sentence with it.
        """
        bitext = self.mentions.bitext
        opens = np.array([opens_constituent(word) for word in bitext.vocabulary.words])[bitext.words]
        opens |= np.diff(bitext.rows, prepend=-1) > 0
        open_share = np.bincount(bitext.words, opens) / np.bincount(bitext.words).clip(1)
        closed_share = (self._occurrences @ np.append(opens[1:], True).astype(float)) / self._frequencies
        is_cut = open_share[bitext.words[self.starts]] < 0.5, closed_share < _MIN_CLOSED_SHARE
        return np.asarray(np.sum(is_cut, axis=0))

    def are_telling(self) -> NDArray[np.bool_]:
        """Whether a reader could tell each of a phrase's values from its words.

        The words must imply the value about as surely as its phrases usually do. A rare phrase may do so by its
        writers' mistakes, so it must also contain a cue: a common phrase that tells that value alone.
        """
        firsts, lasts = np.searchsorted(self.mentions.starts, (self.starts, self.stops))
        sizes = lasts - firsts
        # From here on, an array has an entry for each token of each phrase.
        phrases = np.repeat(np.arange(len(sizes)), sizes)
        tokens = self.mentions.tokens[np.arange(len(phrases)) + (lasts - np.cumsum(sizes))[phrases]]
        certainties, counts_alone = self._certainties(phrases, tokens), (self.counts * (sizes == 1))[phrases]
        usual = np.bincount(tokens, counts_alone * certainties) / np.bincount(tokens, counts_alone).clip(1)
        is_certain = certainties >= _MIN_CERTAINTY * usual[tokens]
        commonest = np.zeros(len(usual), np.int64)
        np.maximum.at(commonest, tokens, counts_alone * is_certain)
        is_cue = counts_alone * is_certain > _MIN_CUE_SHARE * commonest[tokens]
        is_told = is_certain & self._have_cues(phrases, tokens, is_cue)
        return np.asarray(np.bincount(phrases, ~is_told, len(sizes)) == 0)

    def _certainties(self, phrases: Integers, tokens: Integers) -> Floats:
        """For each phrase and token, the share of the words' occurrences whose input has the token."""
        bitext = self.mentions.bitext
        given = csr_array((np.ones(len(bitext.tokens)), bitext.tokens, np.append(0, np.cumsum(bitext.sizes))))
        return np.asarray((self._occurrences @ given[bitext.rows])[phrases, tokens] / self._frequencies[phrases])

    def _have_cues(self, phrases: Integers, tokens: Integers, is_cue: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """For each phrase and token, whether one of the token's cues occurs inside the phrase."""
        # Each token gets its own copy of the text's positions, so that one sorted array serves them all.
        offsets, places = tokens * len(self.mentions.bitext.words), self._occurrences[phrases[is_cue]].tocoo()
        stops = offsets[is_cue][places.row] + places.col + 1
        starts = stops - (self.stops - self.starts)[phrases[is_cue]][places.row]
        order = np.argsort(stops)
        latest_start = np.maximum.accumulate(np.append(-1, starts[order]))
        ended = np.searchsorted(stops[order], offsets + self.stops[phrases], side="right")
        return np.asarray(latest_start[ended] >= offsets + self.starts[phrases])

    @cached_property
    def _occurrences(self) -> csr_array:
        return self.mentions.occurrences(self.starts, self.stops)

    @cached_property
    def _frequencies(self) -> Integers:
        return np.asarray(np.diff(self._occurrences.indptr), np.int64)
