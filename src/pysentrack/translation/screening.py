"""Judges extracted phrases by every place where their words occur, however those places are aligned.

Phrase counts alone mislead. They take "low" for a sure sign of a low rating, since the "low" of "low price" is part of
a longer mention and is never extracted.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from pysentrack.arrays import Floats, Integers
from pysentrack.translation.bitext import Bitext
from pysentrack.translation.clauses import opens_constituent
from pysentrack.translation.extraction import Mentions
from pysentrack.translation.text import lemmas

_MIN_CLOSED_SHARE = 0.7
"""A phrase ends cleanly if a constituent ends with it in at least this share of its occurrences."""
_ENDING = 3
"""How many of a phrase's last words are also judged by themselves, wherever they occur."""
_MIN_CLOSED_ENDING_SHARE = 0.4
"""A constituent must end with those last words in at least this share of their occurrences."""
_MIN_SINGULAR_SHARE = 0.5
"""A plural before another word is a slip if the singular can be found in its place for this share of its uses."""
_MIN_CERTAINTY = 0.9
"""A phrase must imply each of its values with at least this share of the certainty that is usual for the value."""
_DOUBT = 2
"""When a value's usual certainty is measured, each phrase is taken to have this many more occurrences without it."""
_MIN_CUE_SHARE = 0.02
"""A cue is extracted at least this often, as a share of the count of its value's commonest cue."""
_MIN_COMPANION_CORRELATION = 0.9
"""Two values always come together if the correlation of their presence in a sentence pair is above this."""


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
        an opening, or by nothing. So "is a cheap" is a fragment, though a few people have ended a sentence with it. So
        is a long phrase that ends with "in the city", if those words are usually followed by "centre".
        """
        bitext, opens = self.mentions.bitext, self._opens
        open_share = np.bincount(bitext.words, opens) / np.bincount(bitext.words).clip(1)
        closes = np.append(opens[1:], True).astype(float)
        # Many phrases share an ending, and a common one occurs very often, so each is looked up only once.
        places = self.stops[:, None] - np.arange(_ENDING, 0, -1)
        last_words = np.where(places >= self.starts[:, None], bitext.words[places.clip(0)], -1)
        _, firsts, ending_of = np.unique(last_words, axis=0, return_index=True, return_inverse=True)
        endings = self.mentions.occurrences(np.maximum(self.starts, places[:, 0])[firsts], self.stops[firsts])
        whole, ending = (found @ closes / np.diff(found.indptr) for found in (self._occurrences, endings))
        is_unfinished = (whole < _MIN_CLOSED_SHARE) | (ending[ending_of.ravel()] < _MIN_CLOSED_ENDING_SHARE)
        is_cut = open_share[bitext.words[self.starts]] < 0.5, is_unfinished
        return np.asarray(np.sum(is_cut, axis=0))

    def have_stray_plurals(self) -> NDArray[np.bool_]:
        """Whether each phrase has a plural noun that modifies the next word, as in "children friendly".

        English wants the singular there, with exceptions such as "sports ball". The corpus tells them apart: a slip
        has a twin in the singular, between the same words and for the same value.
        """
        bitext = self.mentions.bitext
        words, numbers = bitext.vocabulary.words, bitext.vocabulary.word_numbers
        singular = np.array([numbers.get(min(lemmas(word, "noun") - {word}, default=word), -1) for word in words])
        is_plural = (singular >= 0) & (singular != np.arange(len(words)))
        has_twin = is_plural | np.isin(np.arange(len(words)), singular[is_plural])
        before, noun, after = np.roll(bitext.words, 1), bitext.words, np.roll(bitext.words, -1)
        places = np.flatnonzero(has_twin[noun] & ~np.roll(self._opens, -1))
        uses = Counter(map(tuple, np.transpose([self.mentions.alignment.tokens, before, noun, after])[places].tolist()))
        surplus: defaultdict[int, float] = defaultdict(float)
        for (token, left, word, right), count in uses.items():
            if is_plural[word]:
                twins = min(count, uses[token, left, int(singular[word]), right])
                surplus[word * len(words) + right] += twins - _MIN_SINGULAR_SHARE * count
        is_slip = np.isin(noun * len(words) + after, [pair for pair, excess in surplus.items() if excess >= 0])
        slips_before = np.append(0, np.cumsum(is_slip))
        return np.asarray(slips_before[self.stops - 1] > slips_before[self.starts])

    def are_telling(self) -> NDArray[np.bool_]:
        """Whether a reader could tell each of a phrase's values from its words.

        The words must imply the value about as surely as its phrases usually do. A rare phrase may do so by its
        writers' mistakes, so it must also contain a cue: a common phrase that tells that value alone. Values that
        always come together share their cues, since the aligner cannot separate them: "rides a bike" tells both the
        activity and the object, whichever it is aligned to.
        """
        firsts, lasts = np.searchsorted(self.mentions.starts, (self.starts, self.stops))
        sizes = lasts - firsts
        # From here on, an array has an entry for each token of each phrase.
        phrases = np.repeat(np.arange(len(sizes)), sizes)
        tokens = self.mentions.tokens[np.arange(len(phrases)) + (lasts - np.cumsum(sizes))[phrases]]
        certainties, counts_alone = self._certainties(phrases, tokens), (self.counts * (sizes == 1))[phrases]
        # Words that occur once always seem certain, and would set a bar that no common phrase could reach.
        trust = (self._frequencies / (self._frequencies + _DOUBT))[phrases]
        usual = np.bincount(tokens, counts_alone * certainties * trust) / np.bincount(tokens, counts_alone).clip(1)
        is_certain = certainties >= _MIN_CERTAINTY * usual[tokens]
        commonest = np.zeros(len(usual), np.int64)
        np.maximum.at(commonest, tokens, counts_alone * is_certain)
        is_cue = counts_alone * is_certain > _MIN_CUE_SHARE * commonest[tokens]
        is_told = is_certain & self._have_cues(phrases, _first_companions(self.mentions.bitext)[tokens], is_cue)
        return np.asarray(np.bincount(phrases, ~is_told, len(sizes)) == 0)

    def _certainties(self, phrases: Integers, tokens: Integers) -> Floats:
        """For each phrase and token, the share of the words' occurrences whose input has the token."""
        bitext = self.mentions.bitext
        return np.asarray((self._occurrences @ bitext.given[bitext.rows])[phrases, tokens] / self._frequencies[phrases])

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
    def _opens(self) -> NDArray[np.bool_]:
        """Whether each word of the corpus opens a constituent or a sentence."""
        bitext = self.mentions.bitext
        opens = np.array([opens_constituent(word) for word in bitext.vocabulary.words])[bitext.words]
        opens |= np.diff(bitext.rows, prepend=-1) > 0
        return np.asarray(opens)

    @cached_property
    def _occurrences(self) -> csr_array:
        return self.mentions.occurrences(self.starts, self.stops)

    @cached_property
    def _frequencies(self) -> Integers:
        return np.asarray(np.diff(self._occurrences.indptr), np.int64)


def _first_companions(bitext: Bitext) -> Integers:
    """For each token, the lowest id among itself and the tokens that are given in nearly the same sentence pairs."""
    together = (bitext.given.T @ bitext.given).tocoo()
    shares = together.diagonal() / len(bitext.sources)
    first, second = shares[together.row], shares[together.col]
    covariance = together.data / len(bitext.sources) - first * second
    is_correlated = covariance > _MIN_COMPANION_CORRELATION * np.sqrt(first * (1 - first) * second * (1 - second))
    lowest = np.arange(len(shares))
    np.minimum.at(lowest, together.row[is_correlated], together.col[is_correlated])
    return lowest
