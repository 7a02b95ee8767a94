"""Makes negative examples by replacing one word of a caption or swapping its participants.

Captions do not list everything that is true of a clip, so some of these sentences are in fact true. Training allows for
that as label noise.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import TypeVar

import numpy as np

from pysentrack.language import Clause, LinkedWord, Reading, Referent
from pysentrack.learning.examples import Example, TrainingSet
from pysentrack.vocabulary import Entry

Option = TypeVar("Option")
_LABEL_NOISE = 0.2


def bare(example: Example) -> Example:
    """Reduces a one-clause example to its verb and the verb's nouns. Any other example is returned unchanged."""
    reading = example.reading
    verb = reading.words[reading.clauses[0].head]
    if len(reading.clauses) > 1 or verb.entry.category != "verb":
        return example
    nouns = {word.arguments[0]: word.entry for word in reading.words if word.entry.category == "noun"}
    return example._replace(reading=_simple(verb.entry, *(nouns[one] for one in verb.arguments)))


def against_verbs(corpus: TrainingSet, changes: int, random: np.random.Generator) -> list[Example]:
    """Makes negatives for the verbs from each caption, once it is reduced to a verb and its nouns.

    They are the caption with its nouns swapped, up to `changes` with another verb, and up to `changes` with another
    noun from the same clip's captions.
    """
    true = list(dict.fromkeys(map(bare, corpus.true)))
    nouns: dict[object, dict[Entry, None]] = {}
    for clip, reading, *_ in corpus.true:
        nouns.setdefault(clip, {}).update(
            dict.fromkeys(word.entry for word in reading.words if word.entry.category == "noun")
        )
    made: list[Example] = []
    for clip, reading, *_ in true:
        verb, named = (
            reading.words[reading.clauses[0].head].entry,
            [word.entry for word in reading.words if word.entry.category == "noun"],
        )
        if len(reading.clauses) > 1 or verb.category != "verb":
            continue
        readings = [_simple(other, *named) for other in _some(_alike(verb, corpus), changes, random)]
        if verb in corpus.words:
            renamed = [
                [*named[:place], noun, *named[place + 1 :]]
                for place in range(len(named))
                for noun in nouns[clip]
                if noun not in named
            ]
            readings += [_simple(verb, *own) for own in (named[::-1], *_some(renamed, changes, random))]
        made += [Example(clip, one) for one in readings]
    said = set(true)
    return [
        example._replace(holds=False, label_noise=_LABEL_NOISE)
        for example in dict.fromkeys(made)
        if example not in said
    ]


def one_word_away(corpus: TrainingSet, count: int, random: np.random.Generator) -> list[Example]:
    """Makes up to `count` negatives for each caption, each with one word replaced by another of its category."""
    said, made = set(corpus.true), []
    said_words = {(clip, *(word.entry for word in reading.words)) for clip, reading, *_ in said}
    alike = cache(partial(_alike, corpus=corpus))
    for example in corpus.true:
        entries = [word.entry for word in example.reading.words]
        # Changing a reading is slow, so the words are compared first.
        changes = [
            (index, other)
            for index, entry in enumerate(entries)
            for other in alike(entry)
            if (example.clip, *entries[:index], other, *entries[index + 1 :]) not in said_words
            or _changed(example, index, other) not in said
        ]
        made += [_changed(example, *change)._replace(holds=False) for change in _some(changes, count, random)]
    return made


def _changed(example: Example, index: int, entry: Entry) -> Example:
    words = list(example.reading.words)
    words[index] = replace(words[index], entry=entry)
    return example._replace(reading=replace(example.reading, words=tuple(words)))


def _alike(entry: Entry, corpus: TrainingSet) -> list[Entry]:
    return [other for other in corpus.words if other != entry and other.sense[1:] == entry.sense[1:]]


def _some(options: Sequence[Option], count: int, random: np.random.Generator) -> list[Option]:
    return [options[index] for index in sorted(random.permutation(len(options))[:count])]


@lru_cache(maxsize=4096)
def _simple(verb: Entry, *nouns: Entry) -> Reading:
    participants = tuple(Referent(noun.word, roles[0]) for noun, roles in zip(nouns, verb.roles, strict=True))
    words = (
        LinkedWord(verb, tuple(range(len(nouns)))),
        *(LinkedWord(noun, (place,)) for place, noun in enumerate(nouns)),
    )
    return Reading(participants, words, (Clause(0),))
