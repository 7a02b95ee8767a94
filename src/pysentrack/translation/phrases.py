"""The phrase table: the word sequences that can express each set of source tokens, with their features."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pysentrack.arrays import Floats, Integers
from pysentrack.translation.bitext import Bitext, flat
from pysentrack.translation.extraction import Mentions
from pysentrack.translation.screening import Candidates
from pysentrack.translation.text import find

FEATURES = ("direct", "inverse", "lexical", "inverse lexical", "rarity", "silence", "phrases", "words", "fragments")
"""The features of a phrase pair:

direct: log P(words | tokens), from phrase counts.
inverse: log P(tokens | words), from phrase counts.
lexical: The sum over words of log P(word | token), from the aligner.
inverse lexical: The sum over tokens of the best log P(token | word), from the aligner.
rarity: 1 / the pair's count.
silence: For a phrase with no words, the log probability that its value goes unmentioned.
phrases: 1, or 0 for a phrase with no words.
words: The number of words.
fragments: How many of the phrase's two ends cut a constituent, as both do in "cheap", and neither in "near the river".
"""
_PHRASES_PER_SOURCE = 24
"""The most phrases kept for each set of tokens. As many fragments are kept too."""
_LARGE_CORPUS = 5000
"""In a corpus of at least this many sentences, a phrase of several tokens that occurs once is dropped as noise."""
_MIN_VERBATIM_SHARE = 0.3
"""The words that spell a value count as naming it if they appear in more than this share of its sentences."""


class PhrasePair(NamedTuple):
    tokens: tuple[int, ...]
    """The ids of the source tokens that the phrase expresses, in the order in which it mentions them."""
    words: tuple[int, ...]
    features: tuple[float, ...]
    occurrences: int


@dataclass(frozen=True)
class PhraseTable:
    """All phrase pairs, as ragged arrays.

    Phrase p translates tokens[token_bounds[p]:token_bounds[p + 1]] into words[word_bounds[p]:word_bounds[p + 1]], such
    as {food: Thai} into "serves thai food". A phrase with no words leaves its value unmentioned.
    """

    token_bounds: Integers
    tokens: Integers
    word_bounds: Integers
    words: Integers
    features: Floats
    """The (phrases, len(FEATURES)) feature values of the phrase pairs."""
    stand_ins: list[int]
    """For each slot, the token whose phrases are borrowed for a value that has none of its own."""

    def tokens_of(self, phrase: int) -> list[int]:
        tokens: list[int] = self.tokens[self.token_bounds[phrase] : self.token_bounds[phrase + 1]].tolist()
        return tokens

    def words_of(self, phrase: int) -> tuple[int, ...]:
        return tuple(self.words[self.word_bounds[phrase] : self.word_bounds[phrase + 1]].tolist())

    def alone(self, token: int) -> Integers:
        """The phrases that express this token and no other."""
        return self._alone.get(token, np.empty(0, np.int64))

    def within(self, tokens: list[int], bits: list[int]) -> tuple[Integers, Integers]:
        """The phrases that use only these tokens, and for each phrase the sum of its tokens' `bits`."""
        sources, source_of = self._sources
        # Tokens that were not given are NaN, so any set of source tokens that includes one sums to NaN.
        given = np.full(sources.shape[1], np.nan)
        given[tokens] = bits
        sums = sources @ given
        phrases = np.flatnonzero(~np.isnan(sums)[source_of])
        return phrases, sums[source_of[phrases]].astype(np.int64)

    @cached_property
    def _sources(self) -> tuple[csr_array, Integers]:
        """A sparse (sources, tokens) matrix with a row for each run of phrases with the same tokens.

        Also returns each phrase's row.
        """
        matrix = csr_array((np.ones(len(self.tokens)), self.tokens, self.token_bounds), copy=True)
        is_new = np.append(True, np.diff((matrix[1:] - matrix[:-1]).indptr) > 0)
        return matrix[is_new], np.cumsum(is_new) - 1

    @cached_property
    def _alone(self) -> dict[int, Integers]:
        phrases, by_token = np.flatnonzero(np.diff(self.token_bounds) == 1), defaultdict(list)
        for phrase, token in zip(phrases.tolist(), self.tokens[self.token_bounds[phrases]].tolist(), strict=True):
            by_token[token].append(phrase)
        return {token: np.array(ids) for token, ids in by_token.items()}


def phrase_table(mentions: Mentions) -> PhraseTable:
    """Extracts and filters the phrase pairs.

    Each slot's stand-in, which lends its phrases to values that have none, is the token most often written verbatim.
    """
    vocabulary, is_faithful = mentions.bitext.vocabulary, _FaithfulnessFilter(mentions.bitext)
    phrases = list(filter(is_faithful, _extracted(mentions)))
    verbatim_counts = np.zeros(len(vocabulary.tokens))
    for phrase in phrases:
        if len(phrase.tokens) == 1 and find(phrase.words, vocabulary.literals[phrase.tokens[0]]) >= 0:
            verbatim_counts[phrase.tokens[0]] += phrase.occurrences
    stand_ins = [
        int(np.argmax((1 + verbatim_counts) * (vocabulary.slots == slot))) for slot in range(len(vocabulary.is_name))
    ]
    # If a slot's values are never written verbatim, add a phrase that is only its placeholder, to copy new values.
    phrases += [
        PhrasePair((slot,), (2 + slot,), (0, 0, 0, 0, 1, 0, 1, 1, 2), 0)
        for slot in stand_ins
        if not verbatim_counts[slot]
    ]
    phrases += _empty_phrases(mentions)
    tokens, words, features, _ = zip(*phrases, strict=True)
    token_bounds, word_bounds = (np.cumsum([0, *map(len, parts)]) for parts in (tokens, words))
    return PhraseTable(token_bounds, flat(tokens), word_bounds, flat(words), np.array(features, float), stand_ins)


def _extracted(mentions: Mentions) -> list[PhrasePair]:
    """The most frequent phrases for each set of source tokens, without ambiguous ones such as "food" for "Thai".

    A phrase is ambiguous if its P(tokens | words) is under half of the mean for that set of tokens.
    """
    spans = mentions.spans()
    _, examples, counts = np.unique(spans.sources * np.uint64(3) + spans.targets, return_index=True, return_counts=True)
    starts, stops = spans.starts[examples], spans.stops[examples]
    source, target = (np.unique(hashes[examples], return_inverse=True)[1] for hashes in (spans.sources, spans.targets))
    direct, inverse = (counts / np.bincount(side, counts)[side] for side in (source, target))
    firsts, lasts = np.searchsorted(mentions.starts, (starts, stops))
    is_kept = inverse >= np.bincount(source, direct * inverse)[source] / 2
    is_kept &= (counts > 1) | (lasts - firsts == 1) | (len(mentions.bitext.targets) < _LARGE_CORPUS)
    kept = np.flatnonzero(is_kept)
    candidates, cuts = Candidates(mentions, starts[kept], stops[kept], counts[kept]), np.zeros(len(starts))
    cuts[kept] = candidates.cuts()
    kept = kept[candidates.are_telling() & ~candidates.have_stray_plurals()]
    kinds = 2 * source + (cuts > 0)
    kept = kept[np.lexsort((starts[kept], (stops - starts)[kept], -counts[kept], kinds[kept]))]
    kept = kept[np.arange(len(kept)) - np.searchsorted(kinds[kept], kinds[kept]) < _PHRASES_PER_SOURCE]
    likelihood, evidence = (
        np.append(0, np.cumsum(logs)) for logs in (mentions.alignment.likelihood, mentions.evidence())
    )
    starts, stops, firsts, lasts, counts = (column[kept] for column in (starts, stops, firsts, lasts, counts))
    features = np.transpose(
        [
            *np.log([direct[kept], inverse[kept]]),
            *(likelihood[stops] - likelihood[starts], evidence[lasts] - evidence[firsts], 1 / counts),
            *(np.zeros(len(kept)), np.ones(len(kept)), stops - starts, cuts[kept]),
        ]
    )
    tokens, words = tuple(mentions.tokens.tolist()), tuple(mentions.bitext.words.tolist())
    return [
        PhrasePair(tokens[first:last], words[start:stop], tuple(row), count)
        for first, last, start, stop, count, row in zip(
            firsts, lasts, starts, stops, counts, features.tolist(), strict=True
        )
    ]


def _empty_phrases(mentions: Mentions) -> list[PhrasePair]:
    """A phrase with no words for each value that captions usually omit, such as the knife that cuts a carrot."""
    slots = mentions.bitext.vocabulary.slots
    given, mentioned = (
        np.bincount(tokens, minlength=len(slots)) for tokens in (mentions.bitext.tokens, mentions.tokens)
    )
    slot_rate = (np.bincount(slots, given - mentioned) / (np.bincount(slots, given) + 1))[slots]
    # Smooth the rate at which each value is omitted towards the rate of its whole slot, with three pseudo-counts.
    omission_rate = (given - mentioned + 3 * slot_rate) / (given + 3)
    return [
        PhrasePair((int(token),), (), (0, 0, 0, 0, 0, np.log(omission_rate[token]), 0, 0, 0), 0)
        for token in np.flatnonzero(omission_rate > 0.5)
    ]


class _FaithfulnessFilter:
    """Rejects phrases that would state facts that are not in the input, which captions often add.

    A phrase must name no value outside its source, and must have each of its source's placeholders exactly once.
    """

    def __init__(self, bitext: Bitext) -> None:
        self._literals, self._slot_count = bitext.vocabulary.literals, len(bitext.vocabulary.is_name)
        given, verbatim = np.zeros((2, len(self._literals)))
        step = 1 + len(bitext.sources) // _LARGE_CORPUS
        for source, target in zip(bitext.sources[::step], bitext.targets[::step], strict=True):
            for token in source:
                given[token] += 1
                verbatim[token] += find(target, self._literals[token]) >= 0
        self._by_first_word = defaultdict(set)
        for token in np.flatnonzero(verbatim > _MIN_VERBATIM_SHARE * given).tolist():
            self._by_first_word[self._literals[token][0]].add(self._literals[token])

    def __call__(self, phrase: PhrasePair) -> bool:
        words = phrase.words
        placeholders = sorted(word - 2 for word in words if word < 2 + self._slot_count)
        if placeholders != sorted(token for token in phrase.tokens if token < self._slot_count):
            return False
        # Mask the words of the phrase's own values with an unused id, then look for the words of any other value.
        for literal in (self._literals[token] for token in phrase.tokens):
            if (start := find(words, literal)) >= 0:
                words = (*words[:start], -2, *words[start + len(literal) :])
        named = (value for word in words for value in self._by_first_word.get(word, ()))
        return all(find(words, value) < 0 for value in named)
