"""The phrase-based decoder, which translates slot values into a sentence under a log-linear model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pysentrack.arrays import Floats, Integers
from pysentrack.translation._decoder import Search
from pysentrack.translation.alignment import align
from pysentrack.translation.bitext import END, Bitext, Values, Vocabulary, literal
from pysentrack.translation.clauses import ClauseModel
from pysentrack.translation.consensus import Consensus
from pysentrack.translation.extraction import Mentions
from pysentrack.translation.ngrams import Ngrams, estimate
from pysentrack.translation.phrases import FEATURES, PhraseTable, phrase_table
from pysentrack.translation.text import as_sentence, find, with_article

SENTENCE_WEIGHTS = {"order": 1.0, "fluency": 0.6, "clauses": 1.0, "joints": 1.2, "misses": 5.0, "repeats": 1.5}
"""The starting weights of the features of a whole sentence:

order: The reordering model's score.
fluency: The n-gram model's score.
clauses: The clause model's score.
joints: The number of words that the clause model sees.
misses: Minus the expected number of n-grams that no reference has, by the `Consensus`, averaged over their lengths.
repeats: Minus the number of pairs of words that the sentence has said already.
"""
WEIGHTS = dict(zip(FEATURES, (0.3, 0.3, 0.1, 0.3, -12.0, 1.0, -0.3, 1.5, -16.0), strict=True)) | SENTENCE_WEIGHTS
"""The weights that tuning starts from, in a large corpus."""
_NGRAM_ORDER = 5
_BEAM = 50
"""The minimum beam width: how many hypotheses are kept for each number of slots covered."""
_RESCORED = 20
"""The beam search is asked for at least this many sentences, which are then rescored for their repeats."""


class Hypothesis(NamedTuple):
    """A candidate translation: its phrase ids in sentence order, and its feature values."""

    phrases: list[int]
    features: Floats
    """The value of each feature of the log-linear model, in the order of `WEIGHTS`."""


class _Request(NamedTuple):
    """The translation options for one input: the phrases that can express some of its values."""

    phrases: Integers
    bits: Integers
    """For each phrase, a bit mask of the slots that it covers."""
    substitutions: dict[int, str]
    """The input value to write in place of a token's own words, for tokens that stand in for names or new values."""
    matches: NDArray[np.float32]
    """What each n-gram is expected to earn. See `Consensus.matches`."""


@dataclass(frozen=True)
class Decoder:
    """The language half of a translator, which turns slot values into sentences.

    Beam search (cpp/translation/decoder.cpp) chooses and orders phrases so that each value is covered exactly once.

    >>> pairs = [(("Thai",), "It serves Thai food.")]
    >>> decoder = Decoder.learn(bitext_of(pairs), np.array(list(WEIGHTS.values())))
    >>> decoder.say(("Greek",), count=3)
    """

    vocabulary: Vocabulary
    table: PhraseTable
    order: Floats
    """The reordering model: [a, b] is the log probability that slot b follows slot a. See `Mentions.order`."""
    ngrams: Ngrams
    clauses: ClauseModel
    weights: Floats
    consensus: Consensus | None = None
    """None in a model of version 1."""

    @staticmethod
    def learn(bitext: Bitext, weights: Floats) -> "Decoder":
        mentions = Mentions(bitext, align(bitext))
        ngrams = estimate(bitext.targets, len(bitext.vocabulary.words), _NGRAM_ORDER)
        table, clauses, consensus = phrase_table(mentions), ClauseModel.learn(bitext), Consensus.learn(bitext, ngrams)
        return Decoder(bitext.vocabulary, table, mentions.order(), ngrams, clauses, weights, consensus)

    def say(self, values: Values, count: int = 1) -> list[str]:
        """Up to `count` sentences for the values, best first."""
        request = self._request(values)
        n_best = self._n_best(request, max(count, _RESCORED))
        return [self._spell(phrases, request.substitutions) for phrases in n_best[:count]]

    def hypotheses(self, values: Values) -> list[Hypothesis]:
        """The n-best list with its feature values, best first, for tuning."""
        request = self._request(values)
        return [Hypothesis(phrases, self._features(phrases, request)) for phrases in self._n_best(request, _RESCORED)]

    def _request(self, values: Values) -> _Request:
        """Collects the phrases that can express the values. A value with none borrows them from its slot's stand-in."""
        table, tokens, bits, substitutions, borrowed = self.table, [], [], {}, []
        by_slot, size = [-1] * len(values), len(self.ngrams.parent)
        for slot, value in ((slot, value) for slot, value in enumerate(values) if literal(value)):
            token = self.vocabulary.token(slot, value)
            is_known = token is not None and len(table.alone(token))
            if token is not None and is_known:
                tokens.append(token)
                bits.append(1 << slot)
            else:
                token = table.stand_ins[slot]
                borrowed.append((self.templates[slot], np.full(len(self.templates[slot]), 1 << slot)))
            by_slot[slot] = token
            if not is_known or self.vocabulary.is_name[slot]:
                substitutions[token] = " ".join(value.split())
        phrases, masks = map(np.concatenate, zip(table.within(tokens, bits), *borrowed, strict=True))
        matches = self.consensus.matches(by_slot, size) if self.consensus else np.zeros(size, np.float32)
        return _Request(phrases, masks, substitutions, matches)

    def _n_best(self, request: _Request, count: int) -> list[list[int]]:
        """The phrases of the best sentences, best first."""
        phrases, slots, weights = request.phrases, int(np.bitwise_or.reduce(request.bits)), self._weights
        order, beam = (weights["order"] * self.order).tolist(), max(_BEAM, count // 2)
        search = Search(slots, order, weights["fluency"], weights["clauses"], weights["misses"], beam, count)
        options = np.column_stack([request.bits, self._options[phrases]])
        found = self.ngrams.model.translate(
            self.clauses.ngrams.model,
            request.matches,
            self._words,
            self._joints,
            options,
            self._scores[phrases],
            search,
        )
        n_best = [(translation.score, phrases[translation.options].tolist()) for translation in found]
        n_best.sort(key=lambda entry: weights["repeats"] * _repeats(self.words_of(entry[1])) - entry[0])
        return [chosen for _, chosen in n_best]

    def words_of(self, phrases: Sequence[int]) -> list[int]:
        return list(chain.from_iterable(map(self.table.words_of, phrases)))

    def _features(self, phrases: list[int], request: _Request) -> Floats:
        words = self.words_of(phrases)
        text, joints = [*words, END], self.clauses.joints_of(words)
        of_sentence = (
            self._order_score(phrases),
            self.ngrams.model.fluency(text),
            self.clauses.score(joints),
            len(joints),
            request.matches[self.ngrams.with_suffixes(text)].sum() - len(text),
            -_repeats(words),
        )
        return np.append(self.table.features[phrases].sum(axis=0), of_sentence)

    def _order_score(self, phrases: list[int]) -> float:
        """The reordering model's score for a sequence of phrases, both between and within them."""
        end_slots = ((first, last) for first, last, start, stop, *_ in self._options[phrases].tolist() if stop > start)
        between = sum(self.order[before[1], after[0]] for before, after in pairwise([(-1, -1), *end_slots, (-1, -1)]))
        return float(between + self._inner_order[phrases].sum())

    def _spell(self, phrases: Sequence[int], substitutions: dict[int, str]) -> str:
        """Joins phrases into cased, punctuated text, with names and new values substituted in."""
        vocabulary, output = self.vocabulary, list[str]()
        for phrase in phrases:
            words = self.table.words_of(phrase)
            token_at = {
                find(words, vocabulary.literals[token]): token
                for token in self.table.tokens_of(phrase)
                if token in substitutions
            }
            position = 0
            while position < len(words):
                if (token := token_at.get(position)) is not None:
                    output, position = (
                        with_article(output, substitutions[token]),
                        position + len(vocabulary.literals[token]),
                    )
                else:
                    word, position = vocabulary.words[words[position]], position + 1
                    output.append(vocabulary.spellings.get(word, word))
        return as_sentence(output)

    @cached_property
    def templates(self) -> list[Integers]:
        """For each slot, the phrases that spell out its stand-in value, so that a new value can be substituted."""
        table, literals = self.table, self.vocabulary.literals
        return [
            np.array(
                [phrase for phrase in table.alone(token) if find(table.words_of(phrase), literals[token]) >= 0],
                np.int64,
            )
            for token in table.stand_ins
        ]

    @cached_property
    def _words(self) -> NDArray[np.int32]:
        return self.table.words.astype(np.int32)

    @cached_property
    def _weights(self) -> dict[str, float]:
        return dict(zip(WEIGHTS, self.weights.tolist(), strict=True))

    @cached_property
    def _is_joint(self) -> NDArray[np.bool_]:
        return np.isin(self._words, list(self.clauses.joints))

    @cached_property
    def _joints(self) -> NDArray[np.int32]:
        return self._words[self._is_joint]

    @cached_property
    def _options(self) -> Integers:
        """(phrases, 6) each phrase's first and last slot, and its start and stop in `_words` and then in `_joints`."""
        slots, tokens, words = self.vocabulary.slots[self.table.tokens], self.table.token_bounds, self.table.word_bounds
        joints = np.append(0, np.cumsum(self._is_joint))[words]
        return np.column_stack(
            [slots[tokens[:-1]], slots[tokens[1:] - 1], words[:-1], words[1:], joints[:-1], joints[1:]]
        )

    @cached_property
    def _inner_order(self) -> Floats:
        """For each phrase, the reordering score of the slots within it."""
        slots, bounds = self.vocabulary.slots[self.table.tokens], self.table.token_bounds
        running = np.append(0, np.cumsum(self.order[slots[:-1], slots[1:]]))
        return np.asarray(running[bounds[1:] - 1] - running[bounds[:-1]])

    @cached_property
    def _scores(self) -> Floats:
        """For each phrase, the weighted sum of the features that do not depend on its context."""
        return np.asarray(
            (self.table.features * self.weights[: len(FEATURES)]).sum(axis=1)
            + self._inner_order * self._weights["order"]
            + (self._options[:, 5] - self._options[:, 4]) * self._weights["joints"]
        )


def _repeats(words: Sequence[int]) -> int:
    pairs = list(pairwise(words))
    return len(pairs) - len(set(pairs))
