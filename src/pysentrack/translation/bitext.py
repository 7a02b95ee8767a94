"""The parallel corpus, encoded as integers.

The source side of a pair is a set of tokens, one for each slot that has a value. The target side is a sentence's words.
A value's literal is the words that spell it: ("sports", "ball") for "Sports ball".
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from pysentrack.arrays import Integers
from pysentrack.translation.text import Words, find, lowered, sentence_words, usual_spellings

Values = tuple[str, ...]
"""A value for each slot, with "" for an empty slot (the paper's NULL)."""

BEGIN, END = 0, 1
"""The word ids that mark the start and the end of a sentence."""
_MIN_NAMES = 10
"""A slot needs at least this many distinct values to be treated as holding names, such as those of restaurants."""
_MIN_VERBATIM_SHARE = 0.9
"""A slot is treated as holding names only if at least this share of its values appear verbatim in their sentences."""

literal = lru_cache(maxsize=100_000)(lowered)


class SlotToken(NamedTuple):
    """A word of the source language: one value of one slot."""

    slot: int
    words: Words
    """The lower-case words that spell the value, such as ("sports", "ball"). They are called its literal."""


@dataclass(frozen=True)
class Vocabulary:
    """The source tokens and the target words, whose ids are their indices in `tokens` and `words`.

    Token s and word 2 + s are placeholders for any value of slot s. With names in slot 0, "Old Oak is a pub" is learned
    as "(0) is a pub", and the decoder copies the name back in.
    """

    is_name: list[bool]
    """For each slot, whether it holds names: many values that are copied verbatim, and always get a placeholder."""
    tokens: list[SlotToken]
    words: list[str]
    spellings: dict[str, str]
    """The usual spelling of each word that is normally capitalised, such as "Thai" for "thai"."""

    @cached_property
    def token_numbers(self) -> dict[SlotToken, int]:
        return {token: number for number, token in enumerate(self.tokens)}

    @cached_property
    def word_numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def slots(self) -> Integers:
        """The slot of each token."""
        return np.array([token.slot for token in self.tokens], np.int64)

    @cached_property
    def literals(self) -> list[tuple[int, ...]]:
        """For each token, the ids of the words that spell its value, with -1 for a word in no training sentence."""
        return [tuple(self.word_numbers.get(word, -1) for word in token.words) for token in self.tokens]

    def token(self, slot: int, value: str) -> int | None:
        """The token id of a value, or None if training never saw it. Any name gets its slot's placeholder."""
        return slot if self.is_name[slot] else self.token_numbers.get(SlotToken(slot, literal(value)))


@dataclass(frozen=True)
class Bitext:
    """Sentence pairs: `sources[i]` holds the token ids of pair i, and `targets[i]` its word ids."""

    vocabulary: Vocabulary
    sources: list[tuple[int, ...]]
    targets: list[tuple[int, ...]]

    def subset(self, rows: Sequence[int]) -> "Bitext":
        return Bitext(self.vocabulary, [self.sources[row] for row in rows], [self.targets[row] for row in rows])

    @cached_property
    def sizes(self) -> Integers:
        """The number of source tokens in each pair."""
        return np.fromiter(map(len, self.sources), np.int64)

    @cached_property
    def lengths(self) -> Integers:
        """The number of target words in each pair."""
        return np.fromiter(map(len, self.targets), np.int64)

    @cached_property
    def tokens(self) -> Integers:
        return flat(self.sources)

    @cached_property
    def words(self) -> Integers:
        return flat(self.targets)

    @cached_property
    def given(self) -> csr_array:
        """(pairs, tokens) with 1 for each token of each pair's source."""
        bounds, shape = np.append(0, np.cumsum(self.sizes)), (len(self.sources), len(self.vocabulary.tokens))
        return csr_array((np.ones(len(self.tokens)), self.tokens, bounds), shape, copy=True)

    @cached_property
    def rows(self) -> Integers:
        """For each entry of `words`, the index of its sentence pair."""
        return np.repeat(np.arange(len(self.targets)), self.lengths)


def flat(parts: Iterable[Iterable[int]]) -> Integers:
    return np.fromiter(chain.from_iterable(parts), np.int64)


def bitext_of(pairs: Sequence[tuple[Values, str]]) -> Bitext:
    """Tokenises (values, sentence) pairs, replaces names by placeholders, and builds the vocabulary."""
    values = [tuple(map(literal, row)) for row, _ in pairs]
    sentences = [sentence_words(sentence) for _, sentence in pairs]
    is_name = [_are_names(column, sentences) for column in zip(*values, strict=True)]
    sentences = [_with_placeholders(sentence, row, is_name) for sentence, row in zip(sentences, values, strict=True)]
    placeholders = list(map(_placeholder, range(len(is_name))))
    value_tokens = {
        SlotToken(slot, words) for row in set(values) for slot, words in enumerate(row) if words and not is_name[slot]
    }
    vocabulary = Vocabulary(
        is_name,
        [*(SlotToken(slot, (placeholder,)) for slot, placeholder in enumerate(placeholders)), *sorted(value_tokens)],
        ["(begin)", "(end)", *placeholders, *sorted(set(chain.from_iterable(sentences)) - set(placeholders))],
        usual_spellings(sentence for _, sentence in pairs),
    )
    tokens, word = vocabulary.token_numbers, vocabulary.word_numbers.__getitem__
    sources = {
        row: tuple(tokens.get(SlotToken(slot, words), slot) for slot, words in enumerate(row) if words)
        for row in set(values)
    }
    return Bitext(vocabulary, [sources[row] for row in values], [tuple(map(word, sentence)) for sentence in sentences])


def _placeholder(slot: int) -> str:
    """The spelling of a slot's placeholder. No real word collides with it, since tokenising drops brackets."""
    return f"({slot})"


def _are_names(column: Sequence[Words], sentences: Sequence[Words]) -> bool:
    if len(set(column) - {()}) < _MIN_NAMES:
        return False
    copied = Counter(find(sentence, value) >= 0 for value, sentence in zip(column, sentences, strict=True) if value)
    return copied[True] >= _MIN_VERBATIM_SHARE * copied.total()


def _with_placeholders(sentence: Words, values: Sequence[Words], is_name: Sequence[bool]) -> Words:
    # Replace the longest name first, since it may contain a shorter one.
    for slot in sorted((slot for slot, name in enumerate(is_name) if name), key=lambda slot: -len(values[slot])):
        value = values[slot]
        while (start := find(sentence, value)) >= 0:
            sentence = (*sentence[:start], _placeholder(slot), *sentence[start + len(value) :])
            # Leave the other occurrences for a later slot that has the same value.
            if value in values[slot + 1 :]:
                break
    return sentence
