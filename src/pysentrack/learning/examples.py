"""Validates and parses the captioned clips before training begins."""

import logging
import math
import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, cast

from pysentrack.clip import Clip
from pysentrack.errors import InputError, UnknownWordError
from pysentrack.formats.table import Column, read_table
from pysentrack.grounding.query import beyond_a_conjunction, checked
from pysentrack.language import Reading, read
from pysentrack.learning.tenses import tenses_of
from pysentrack.lexicon import Lexicon, load_lexicon
from pysentrack.lexicon.learned_schema import Listed
from pysentrack.system.files import PathLike
from pysentrack.vocabulary import ARITIES, Category, Entry, normalise

Words = Mapping[str, str] | PathLike | None
Sense = tuple[str, Category, int]
"""A word's spelling, category and arity."""

USUAL_LABEL_NOISE = 0.02
_CONTEXT = 1.0
"""Seconds that are kept to either side of a caption's times."""

_SPELLINGS: dict[str, tuple[Category, tuple[int, ...]]] = {
    **{category: (category, arities) for category, arities in ARITIES.items()},
    "transitive verb": ("verb", (2,)),
    "intransitive verb": ("verb", (1,)),
}
_SHORT = {"n": "noun", "a": "adjective", "adj": "adjective", "v": "verb", "adv": "adverb", "p": "preposition"}
_SHORT |= {"spatial preposition": "preposition", "pm": "motion preposition"}

_log = logging.getLogger(__name__)


class Pair(NamedTuple):
    """A clip and a caption as the user gave them. `holds` says whether the caption is true of the clip."""

    clip: Clip
    sentence: str
    holds: bool = True
    span: tuple[float, float] | None = None
    """The start and end, in seconds, of the part of the clip that the caption describes."""
    ids: tuple[frozenset[int], ...] = ()
    """For each of the caption's nouns, the track ids that it may have."""
    where: str = ""
    """The name of this pair in error messages, such as "pair 3"."""


class Example(NamedTuple):
    """A clip and a parsed caption, which is true of it or, if `holds` is false, false of it."""

    clip: Clip
    reading: Reading
    holds: bool = True
    label_noise: float = USUAL_LABEL_NOISE
    """The probability that `holds` is wrong. It bounds the loss that one example can cause."""


@dataclass(frozen=True)
class TrainingSet:
    """The parsed examples, with the vocabulary divided into fixed words and words to learn.

    With words={"pushed": "verb"} and keep="everyday", `base` is the everyday lexicon and `words` holds "pushed". A
    listed word that no true caption uses goes into `unlearned`.
    """

    examples: list[Example]
    base: Lexicon
    """The lexicon of words that training does not change."""
    words: dict[Entry, Listed]
    """The words to learn."""
    unlearned: list[Listed]

    @property
    def true(self) -> list[Example]:
        return [example for example in self.examples if example.holds]


@dataclass(frozen=True)
class Captions:
    """The parsed captions with their whole clips. The other fields are those of `TrainingSet`."""

    readings: list[tuple[Pair, Reading]]
    """The captions that use no unlearned word."""
    base: Lexicon
    words: dict[Entry, Listed]
    unlearned: list[Listed]

    def training_set(self) -> TrainingSet:
        """Crops the clip of each caption that has times."""
        parts = {
            (clip, span): clip.between(span[0] - _CONTEXT, span[1] + _CONTEXT) if span else clip
            for clip, span in dict.fromkeys((pair.clip, pair.span) for pair, _ in self.readings)
        }
        examples = [Example(parts[pair.clip, pair.span], reading, pair.holds) for pair, reading in self.readings]
        return TrainingSet(examples, self.base, self.words, self.unlearned)


class CaptionVocabulary:
    """The words that captions may use. Each sentence is parsed only once."""

    def __init__(self, learnable: dict[Entry, Listed], fixed: Iterable[Entry]) -> None:
        self.learnable, self._entries = learnable, (*learnable, *fixed)
        self._readings: dict[str, Reading] = {}

    def reading(self, sentence: str, where: str) -> Reading:
        try:
            if checked(sentence) not in self._readings:
                self._readings[sentence] = self._parsed(sentence)
            return self._readings[sentence]
        except InputError as error:
            raise type(error)(f"{where}: {error}") from None

    def _parsed(self, sentence: str) -> Reading:
        reading = read(sentence, self._entries)[0]
        if reading.unchecked:
            words = ", ".join(f'"{word}"' for word in reading.unchecked)
            raise UnknownWordError(f"unknown word {words}; remove it, or list it among the words to learn")
        if beyond := beyond_a_conjunction(reading):
            raise InputError(f"in a caption to learn from, {beyond}; say plainly what happens")
        return reading


class CaptionReader:
    """Parses captions, using both the words to be learned and the fixed words of the lexicon `keep`."""

    def __init__(self, words: Words, keep: Lexicon | None) -> None:
        self.keep, built_in = keep, load_lexicon().entries
        forms = {entry.sense: entry.forms for entry in built_in}
        senses = _senses(words)
        self.listed = [Listed(*sense, forms.get(sense) or _new_forms(sense, senses, keep)) for sense in senses]
        spelt = {text for one in self.listed for text in (one.word, *one.forms)}
        self._known = [entry for entry in (keep.meanings if keep else built_in) if entry.word not in spelt]
        self._vocabularies: dict[tuple[Entry, ...], CaptionVocabulary] = {}

    def captions(self, pairs: Sequence[Pair], bottom: Lexicon) -> Captions:
        base = (self.keep or bottom.without_words()).with_labels(labels_of(pairs))
        vocabulary = self.vocabulary(base.entries)
        words = vocabulary.learnable
        readings = [(pair, vocabulary.reading(pair.sentence, pair.where)) for pair in pairs]
        met = {word.entry for pair, reading in readings if pair.holds for word in reading.words}
        if not (learnable := {entry: listed for entry, listed in words.items() if entry in met}):
            raise InputError("no true caption has a word to learn; give some, and list each new word with its category")
        spelt = {entry.word for entry in learnable}
        unlearned = [one for one in self.listed if one.word not in spelt]
        if unlearned:
            names = ", ".join(f'"{word}"' for word in dict.fromkeys(one.word for one in unlearned))
            _log.warning("no true caption uses %s, which will stay unlearned", names)
        usable = [
            (pair, reading)
            for pair, reading in readings
            if all(word.entry in met or word.entry not in words for word in reading.words)
        ]
        return Captions(usable, base if self.keep else base.without_words(), learnable, unlearned)

    def vocabulary(self, labels: Iterable[Entry] = ()) -> CaptionVocabulary:
        """The words that captions may use, which include any nouns among `labels` that are not already known."""
        spelt = {entry.word for entry in self._known if entry.category == "noun"} | {one.word for one in self.listed}
        fresh = tuple(entry for entry in labels if entry.category == "noun" and entry.word not in spelt)
        if fresh not in self._vocabularies:
            known = [*self._known, *fresh]
            unlisted = [] if self.keep else [Listed(*entry.sense, entry.forms) for entry in known]
            learnable = {one.entry(): one for one in (*self.listed, *unlisted)}
            self._vocabularies[fresh] = CaptionVocabulary(learnable, known if self.keep else ())
        return self._vocabularies[fresh]


def labels_of(pairs: Iterable[Pair]) -> list[str]:
    return list(dict.fromkeys(label for pair in pairs for label in pair.clip.labels))


def checked_pairs(pairs: Iterable[Sequence[object]]) -> list[Pair]:
    if not isinstance(pairs, Iterable) or isinstance(pairs, str):
        raise InputError(f"the pairs are a {type(pairs).__name__}; give a list of (clip, sentence)")
    found = []
    for index, pair in enumerate(pairs):
        where = pair.where if isinstance(pair, Pair) and pair.where else f"pair {index}"
        if not isinstance(pair, Sequence) or not 2 <= len(pair) <= len(Pair._fields) or not isinstance(pair[0], Clip):
            raise InputError(f"{where} is not (clip, sentence[, holds, (start, end), ids]), with a clip from `load`")
        if len(pair) > 2 and pair[2] not in (True, False):
            raise InputError(f"{where}: holds is {pair[2]!r}; give True or False")
        given = Pair(*pair)  # type: ignore[arg-type]
        found.append(Pair(*given[:2], bool(given.holds), _span(given.span, where), _ids(given.ids, where), where))
    return found


def _span(span: object, where: str) -> tuple[float, float] | None:
    if span is None:
        return None
    try:
        start, end = map(float, cast(Iterable[float], span))
    except (TypeError, ValueError):
        start = end = math.nan
    if not -math.inf < start <= end < math.inf:
        raise InputError(f"{where}: the times are {span!r}; give (start, end) in seconds")
    return start, end


def _ids(ids: Iterable[int | Iterable[int]], where: str) -> tuple[frozenset[int], ...]:
    try:
        return tuple(frozenset(map(operator.index, own if isinstance(own, Iterable) else [own])) for own in ids)
    except TypeError:
        raise InputError(f"{where}: the ids are {ids!r}; give a whole number for each noun, as in [7, 12]") from None


def _new_forms(sense: Sense, senses: Sequence[Sense], keep: Lexicon | None) -> tuple[str, ...]:
    """Returns a new verb's other tenses, unless one of them is also a spelling of another verb."""
    if sense[1] != "verb":
        return ()
    taken = {word for word, category, _ in senses if category == "verb"}
    taken |= {entry.word for entry in (keep.meanings if keep else ()) if entry.category == "verb"}
    forms = tenses_of(sense[0])
    return forms if taken.isdisjoint(set(forms) - {sense[0]}) else ()


def _senses(words: Words) -> list[Sense]:
    if isinstance(words, str | os.PathLike):
        table = read_table(Path(words), (Column("word"), Column("category", ("part of speech", "pos"))))
        rows = [
            (table.where(row), *pair)
            for row, pair in enumerate(zip(table.texts["word"], table.texts["category"], strict=True))
        ]
    elif isinstance(words, Mapping | None):
        rows = [("words", word, category) for word, category in (words or {}).items()]
    else:
        raise InputError(f"words is a {type(words).__name__}; give {{word: category}} or the path of a CSV file")
    senses = []
    for where, word, category in rows:
        spelling = normalise(str(category))
        if (known := _SPELLINGS.get(_SHORT.get(spelling, spelling))) is None:
            raise InputError(f"{where}: the category of {word!r} is {category!r}; use one of {', '.join(_SPELLINGS)}")
        if not normalise(str(word)):
            raise InputError(f"{where}: {word!r} has no letters; give a word")
        senses += [(normalise(str(word)), known[0], arity) for arity in known[1]]
    return list(dict.fromkeys(senses))
