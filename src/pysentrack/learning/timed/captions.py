"""Learns new verbs from captions that have times. The words of the existing lexicon are not changed."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec

from pysentrack.errors import InputError
from pysentrack.grounding.query import nouns_of
from pysentrack.learning.examples import Captions, Pair
from pysentrack.learning.timed.steps import Candidates, TimedExample
from pysentrack.learning.timed.verb import fit_verb
from pysentrack.lexicon.learned_schema import Learned, Model
from pysentrack.tracklets import Noun

_REACH = 3.0
"""A verb's participants must be closer than this, in box sizes."""
_LEAST_RECALL = 0.5

_log = logging.getLogger(__name__)


def suits(captions: Captions, pairs: Sequence[Pair]) -> bool:
    """Whether every caption has times, and says only that known nouns do a new verb."""
    return all(pair.span for pair in pairs) and all(
        [word.entry for word in reading.words if word.entry.category != "noun" or word.entry in captions.words]
        in ([entry] for entry in captions.words if entry.category == "verb")
        for _, reading in captions.readings
    )


def learn_verbs(captions: Captions, pairs: Sequence[Pair], seed: int, threads: int) -> Iterator[Learned]:
    """Fits each verb separately. In every clip, the footage outside a verb's examples supplies its negatives."""
    clips = list(dict.fromkeys(pair.clip for pair in pairs))
    for entry, listed in captions.words.items():
        examples, nouns = [], []
        for pair, reading in captions.readings:
            for verb in (word for word in reading.words if word.entry == entry):
                own = nouns_of(
                    replace(reading, words=tuple(word for word in reading.words if word != verb)), captions.base
                )
                nouns.append([own[argument][1] for argument in verb.arguments])
                examples.append(example_of(pair, verb.arguments))
        candidates = Candidates(tuple(map(any_of, zip(*nouns, strict=True))), _REACH)
        learned = fit_verb(listed, examples, clips, candidates, captions.base, seed, threads=threads).learned
        if fault := failure(learned.words[0]):
            _log.warning("%s", fault)
        yield msgspec.structs.replace(learned, unlearned=captions.unlearned)


def failure(model: Model) -> str | None:
    """A message if a fitted verb misses most of the examples that it was fitted to."""
    if model.own_scores is None or model.own_scores.recall >= _LEAST_RECALL:
        return None
    return (
        f'"{model.listed.word}" holds on only {model.own_scores.recall:.0%} of its own examples; '
        "check their times, nouns and ids, and that the boxes can show the difference"
    )


def example_of(pair: Pair, arguments: Sequence[int]) -> TimedExample:
    """Converts a caption to an example. `arguments` index the verb's participants among the caption's nouns."""
    assert pair.span
    if pair.ids and len(pair.ids) != len(arguments):
        raise InputError(f"{pair.where}: {len(pair.ids)} ids for {len(arguments)} participants; give one for each noun")
    if pair.ids and pair.clip.ids is None:
        raise InputError(f"{pair.where} gives ids, but {pair.clip.name} has no track ids; leave them out")
    ids = tuple(pair.ids[argument] for argument in arguments) if pair.ids else ()
    return TimedExample(pair.clip, *pair.span, ids, pair.holds)


def any_of(nouns: Sequence[Noun]) -> Noun:
    """The union of some nouns: a noun that matches whatever any of them matches."""
    if len(set(nouns)) == 1:
        return nouns[0]
    tables = [(dict(noun.weights), noun.others) for noun in dict.fromkeys(nouns)]
    labels = dict.fromkeys(label for weights, _ in tables for label in weights)
    weights = ((label, max(own.get(label, others) for own, others in tables)) for label in labels)
    return Noun(tuple(weights), max(others for _, others in tables))
