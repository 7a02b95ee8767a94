"""The words that a description of one clip may use, and the noun for each of its tracklets."""

from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from typing import get_args

import numpy as np

from pysentrack.arrays import Flags
from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.grounding.needs import obstacle
from pysentrack.grounding.query import Query, lexicon_and_index
from pysentrack.language.builder import UNNAMED, Sketch
from pysentrack.lexicon import Lexicon, LexiconSource
from pysentrack.tracklets import ANYTHING, Noun, TrackletIndex
from pysentrack.vocabulary import Category, Entry, normalise

_ENOUGH = 0.5
"""A noun fits a tracklet if its labels have more than this share of the tracklet's total detection score."""


class WordChoice:
    """A clip and the vocabulary for describing it, without words that the user excluded or the clip cannot test."""

    def __init__(self, clip: Clip, lexicon: LexiconSource, words: Collection[str] | None, threads: int = 1) -> None:
        labelled, self.index = lexicon_and_index(clip, lexicon, threads)
        self.lexicon = _with_unnamed(labelled)
        allowed = _allowed(labelled, None if words is None else frozenset(map(normalise, words)))
        self.vocabulary: dict[Category, list[Entry]] = {
            category: [entry for entry in entries if not obstacle(clip, labelled, entry)]
            for category, entries in allowed.items()
            if category != "noun"
        }
        self.vocabulary["noun"], self._covers = _nouns(labelled, allowed["noun"], clip.labels)

    def query(self, sketch: Sketch) -> Query:
        return Query(sketch.text(), sketch.reading(), self.lexicon, self.index)

    @cached_property
    def nouns(self) -> list[Entry | None]:
        """Returns the noun for each tracklet and then for each zone, or None where no noun fits.

        A tracklet gets the most specific noun whose labels have over half of the tracklet's total detection score.
        A zone gets the noun with its name.
        """
        assert isinstance(self.index, TrackletIndex)
        clip, tracklets, nouns = self.index.clip, self.index.tracklets, self.vocabulary["noun"]
        counts, labels = np.diff(tracklets.bounds), len(clip.labels)
        cells = np.repeat(np.arange(len(counts)) * labels, counts) + clip.classes[tracklets.rows]
        evidence = np.bincount(cells, clip.scores[tracklets.rows], len(counts) * labels).reshape(len(counts), labels)
        fits = evidence @ self._covers.T > _ENOUGH * evidence.sum(axis=1, keepdims=True)
        by_word = {noun.word: noun for noun in nouns}
        return [
            *(nouns[row.argmax()] if row.any() else None for row in fits),
            *(by_word.get(zone.name) for zone in self.index.zones),
        ]


@lru_cache(maxsize=16)
def _with_unnamed(lexicon: Lexicon) -> Lexicon:
    return lexicon.with_words({UNNAMED: ANYTHING})


@lru_cache(maxsize=16)
def _allowed(lexicon: Lexicon, words: frozenset[str] | None) -> dict[Category, tuple[Entry, ...]]:
    if unknown := sorted((words or frozenset()) - {entry.word for entry in lexicon.entries}):
        raise InputError(f'"{unknown[0]}" is not a word of {lexicon.name}; `pysentrack words` lists them')
    entries = [
        entry
        for entry in lexicon.interesting_words()
        if len(entry.roles) < 3 and (words is None or entry.word in words)
    ]
    return {
        category: tuple(entry for entry in entries if entry.category == category) for category in get_args(Category)
    }


@lru_cache(maxsize=256)
def _nouns(lexicon: Lexicon, entries: tuple[Entry, ...], labels: Sequence[str]) -> tuple[list[Entry], Flags]:
    """Returns the nouns that could apply to the clip, and a (nouns, labels) mask of the labels that each covers.

    The most specific nouns come first, and synonyms are dropped.
    """
    spellings = list(map(normalise, labels))
    found: dict[Noun, tuple[Entry, list[bool]]] = {}
    for entry in entries:
        noun = lexicon.meanings[entry]
        assert isinstance(noun, Noun)
        covers = [dict(noun.weights).get(label, noun.others) >= _ENOUGH for label in spellings]
        if any(covers) or noun.zone:
            found.setdefault(noun, (entry, covers))
    order = sorted(found, key=lambda noun: (noun.others, sum(weight >= _ENOUGH for _, weight in noun.weights)))
    covered = np.array([found[noun][1] for noun in order], bool).reshape(len(order), len(labels))
    return [found[noun][0] for noun in order], covered
