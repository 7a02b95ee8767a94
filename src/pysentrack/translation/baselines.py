"""The baselines of section 4: retrieval of the nearest training sentence, and generation by the n-gram model alone."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from pysentrack.arrays import Floats
from pysentrack.translation.bitext import END, Values, literal
from pysentrack.translation.decoder import Decoder
from pysentrack.translation.model import TrainingSet
from pysentrack.translation.text import as_sentence

_MAX_GAP_WORDS = 10
"""The most function words that the n-gram baseline inserts between two slot values."""
_BEAM = 4
"""The beam width: how many word sequences of each length are kept while filling a gap between two slot values."""
_FUNCTION_WORDS = 40
"""How many distinct words may fill a gap between slot values: the phrase table's commonest that are in no value."""


def nearest_by_vector(training: TrainingSet, training_vectors: Floats, queries: Floats) -> list[str]:
    """For each query, the training sentence whose input is nearest in Euclidean distance."""
    from sklearn.metrics import pairwise_distances_argmin

    return [
        training.sentences[training.firsts[index]] for index in pairwise_distances_argmin(queries, training_vectors)
    ]


def nearest_by_slots(training: TrainingSet, inputs: Sequence[Values]) -> list[str]:
    """For each input, the training sentence whose values differ from it in the fewest slots."""
    from sklearn.metrics import pairwise_distances_argmin

    numbers, rows = dict[object, int](), [*inputs, *(training.values[index] for index in training.firsts)]
    coded = np.array([[numbers.setdefault(literal(value), len(numbers)) for value in values] for values in rows])
    nearest = pairwise_distances_argmin(coded[: len(inputs)], coded[len(inputs) :], metric="hamming")
    return [training.sentences[training.firsts[index]] for index in nearest]


def by_ngrams(decoder: Decoder, inputs: Sequence[Values]) -> list[str]:
    """Writes each input's values verbatim, and fills the gaps with the function words that the n-gram model prefers.

    The paper fixed the order and the choice of slots manually. Here the order comes from the decoder's reordering
    model, and a value is left out if the phrase table allows that.
    """
    vocabulary, table, fluency = decoder.vocabulary, decoder.table, decoder.ngrams.model.fluency
    content = {word for words in vocabulary.literals for word in words}
    ranked = np.argsort(-np.bincount(table.words), kind="stable").tolist()
    common = [word for word in ranked if word not in content and word > END][:_FUNCTION_WORDS]
    omissible = set(table.tokens[table.token_bounds[:-1][np.diff(table.word_bounds) == 0]].tolist())

    @cache
    def fill_gap(left: tuple[int, ...], right: tuple[int, ...]) -> list[str]:
        beam, tried = [left], [left]
        for _ in range(_MAX_GAP_WORDS):
            beam = sorted(((*words, word) for words in beam for word in common), key=fluency)[-_BEAM:]
            tried += beam
        # Each word earns a bonus of 0.5. Without it, the n-gram model would always prefer the shortest filler.
        best = max(tried, key=lambda words: fluency((*words, *right)) + len(words) / 2)
        return [vocabulary.words[word] for word in best[len(left) :]]

    def known_words(slot: int, value: str) -> tuple[int, ...]:
        numbers = (2 + slot,) if vocabulary.is_name[slot] else map(vocabulary.word_numbers.get, literal(value))
        return tuple(number for number in numbers if number is not None)

    sentences = []
    for values in inputs:
        remaining = [
            slot for slot, value in enumerate(values) if value and vocabulary.token(slot, value) not in omissible
        ]
        slot_order = [-1]
        while remaining:
            slot_order.append(remaining.pop(int(decoder.order[slot_order[-1], remaining].argmax())))
        parts = [(), *(known_words(slot, values[slot]) for slot in slot_order[1:]), (END,)]
        texts = zip(pairwise(parts), [*(values[slot] for slot in slot_order[1:]), "."], strict=True)
        sentences.append(as_sentence(word for gap, text in texts for word in (*fill_gap(*gap), text)))
    return sentences
