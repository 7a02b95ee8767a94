"""Loads a model and validates its shapes and indices, so that a damaged file is rejected before it is used."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from pysentrack.arrays import Floats, Integers
from pysentrack.system.files import PathLike
from pysentrack.translation import archive
from pysentrack.translation.classifiers import Recogniser
from pysentrack.translation.corpus import MOST_SLOTS
from pysentrack.translation.decoder import WEIGHTS, Decoder
from pysentrack.translation.model import Translator
from pysentrack.translation.phrases import FEATURES
from pysentrack.translation.trajectories import SIZES

Checks = Iterator[tuple[str, object]]
"""Pairs of a model part's name and whether it is valid. Checks run lazily, so each may assume earlier ones passed."""


def load_model(path: PathLike) -> Translator:
    """Reads a translator that `Translator.save` or `pysentrack translate train` wrote.

    Args:
        path: The model file. It holds no pickle, so loading runs no code from it.

    Returns:
        The translator.

    Raises:
        InputError: If the file is damaged, is not a translation model, or has an unsupported version.

    >>> model = load_model("captions.model")
    """
    model = archive.read(Path(path), Translator)
    try:
        model = model if model.speaker.consensus else replace(model, speaker=_upgraded(model.speaker))
        fault = next((part for part, is_sound in _checks(model) if not is_sound), None)
    except (ValueError, TypeError, IndexError) as error:
        raise archive.damaged(Path(path), str(error)) from None
    if fault:
        raise archive.damaged(Path(path), f"its {fault} do not fit the rest")
    return model


def _upgraded(decoder: Decoder) -> Decoder:
    """Gives a decoder of version 1 the features that it lacks, with no weight: fragments, misses and repeats."""
    last = len(FEATURES) - 1
    table = replace(decoder.table, features=np.insert(decoder.table.features, last, 0, axis=1))
    return replace(decoder, table=table, weights=np.append(np.insert(decoder.weights, last, 0), (0, 0)))


def _checks(model: Translator) -> Checks:
    slots, memory = len(model.slots), model.memory
    yield "slots", 0 < slots <= MOST_SLOTS and set(map(len, memory.values)) == {slots}
    yield "sentences", len(memory.sentences) == len(memory.values) and _are_indices(memory.firsts, len(memory.values))
    yield from _decoder_checks(model.speaker, slots)
    if recogniser := model.recogniser:
        yield from _recogniser_checks(recogniser, slots)
        yield (
            "vectors",
            memory.vectors is not None
            and _is_finite_with_shape(memory.vectors, len(memory.firsts), len(recogniser.weights)),
        )


def _decoder_checks(decoder: Decoder, slots: int) -> Checks:
    vocabulary, table, count = decoder.vocabulary, decoder.table, len(decoder.table.features)
    yield (
        "tokens",
        len(vocabulary.is_name) == slots
        and all(0 <= token.slot < slots and token.words for token in vocabulary.tokens),
    )
    yield "placeholders", vocabulary.slots[:slots].tolist() == list(range(slots))
    yield (
        "weights",
        _is_finite_with_shape(decoder.weights, len(WEIGHTS))
        and _is_finite_with_shape(decoder.order, slots + 1, slots + 1),
    )
    yield "features", _is_finite_with_shape(table.features, count, len(FEATURES))
    yield (
        "phrases",
        _are_indices(table.tokens, len(vocabulary.tokens)) and _are_indices(table.words, len(vocabulary.words)),
    )
    for bounds, items, least in ((table.token_bounds, table.tokens, 1), (table.word_bounds, table.words, 0)):
        yield "phrases", bounds.shape == (count + 1,) and (bounds[0], bounds[-1]) == (0, len(items))
        yield "phrases", (np.diff(bounds) >= least).all()
    phrase_slots = np.repeat(np.arange(count), np.diff(table.token_bounds)) * slots + vocabulary.slots[table.tokens]
    yield "phrases", len(np.unique(phrase_slots)) == len(phrase_slots)
    yield "stand-ins", all(0 <= token < len(vocabulary.tokens) for token in table.stand_ins)
    yield (
        "stand-ins",
        vocabulary.slots[table.stand_ins].tolist() == list(range(slots)) and all(map(len, decoder.templates)),
    )
    for ngrams in (decoder.ngrams, decoder.clauses.ngrams):
        yield (
            "n-grams",
            _is_finite_with_shape(ngrams.score, len(ngrams.parent))
            and _is_finite_with_shape(ngrams.backoff, len(ngrams.parent)),
        )
        yield "n-grams", ngrams.model.words() == len(vocabulary.words)
    if consensus := decoder.consensus:
        inputs, bounds, nodes = len(consensus.sentences), consensus.bounds, consensus.nodes
        yield "neighbours", consensus.inputs.shape == (inputs, slots) and consensus.sentences.shape == (inputs,)
        yield "neighbours", bounds.shape == (inputs + 1,) and (bounds[0], bounds[-1]) == (0, len(nodes))
        yield "neighbours", (np.diff(bounds) > 0).all() and _are_indices(nodes, len(decoder.ngrams.parent))
        most = np.repeat(consensus.sentences, np.diff(bounds))
        yield (
            "neighbours",
            consensus.counts.shape == nodes.shape and ((consensus.counts > 0) & (consensus.counts <= most)).all(),
        )


def _recogniser_checks(recogniser: Recogniser, slots: int) -> Checks:
    yield "values", len(recogniser.values) == slots and all(recogniser.values)
    yield "states", recogniser.crf.bounds == np.cumsum([0, *map(len, recogniser.values)]).tolist()
    states = recogniser.crf.bounds[-1]
    yield (
        "classifiers",
        _is_finite_with_shape(recogniser.weights, len(recogniser.weights), states)
        and _is_finite_with_shape(recogniser.offsets, states),
    )
    yield (
        "potentials",
        _is_finite_with_shape(recogniser.crf.unary, states + 1, states)
        and _is_finite_with_shape(recogniser.crf.pairwise, states, states),
    )
    if recogniser.codebook:
        centres = zip(recogniser.codebook.centres, SIZES.values(), strict=True)
        yield (
            "visual words",
            all(len(words) and _is_finite_with_shape(words, len(words), size) for words, size in centres),
        )


def _is_finite_with_shape(array: Floats, *shape: int) -> bool:
    return array.shape == shape and bool((np.abs(array) < 1e100).all())


def _are_indices(indices: Integers, count: int) -> bool:
    return indices.ndim == 1 and len(indices) > 0 and bool(((indices >= 0) & (indices < count)).all())
