"""Chooses the words for one event. Modifiers are tested on the tracks that its verb found, with no new search."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pysentrack.arrays import Array, Floats, Indices
from pysentrack.generation.events import DetectedEvent
from pysentrack.generation.word_choice import WordChoice
from pysentrack.language.builder import MOST_PARTICIPANTS, UNNAMED, Phrase, Sketch
from pysentrack.predicates.automaton import Condition
from pysentrack.predicates.formula import hoisted
from pysentrack.predicates.program import program_of, truth
from pysentrack.tracklets import ANYTHING
from pysentrack.vocabulary import Category, Entry

_PLAINLY_TRUE = 0.75
_PLAINLY_FALSE = 0.4
_THROUGHOUT = 0.8
"""The share of an action's steps in which a modifier must be true."""
_OF_A_NAMESAKE = 0.85
"""The discount for a landmark with the participant's own noun, as in "the bottle to the left of another bottle"."""


class Wordings(NamedTuple):
    """Two sentences for one event."""

    full: Sketch
    """The sentence with its useful modifiers. `plain` has only the verb and its nouns."""
    plain: Sketch


def wordings_of(choice: WordChoice, event: DetectedEvent, in_view: Indices) -> Wordings:
    """Writes an event's sentences. `in_view` holds the samples of all objects clearly detected when it begins."""
    return _ModifierChoice(choice, event, in_view).wordings()


def outline_of(choice: WordChoice, event: DetectedEvent) -> Sketch:
    """An event's sentence with nothing that tells its participants from others, so that like events share it."""
    words = _ModifierChoice(choice, event, np.empty(0, np.int32))
    phrases = tuple(
        Phrase(noun, definite=bool(place and _is_zone(choice, noun))) for place, noun in enumerate(words.nouns)
    )
    return Sketch(event.verb, phrases, words.adverb() if len(phrases) == 1 else None)


def _is_zone(choice: WordChoice, noun: Entry) -> bool:
    return any(zone.name == noun.word for zone in choice.index.zones)


class _ModifierChoice:
    """Chooses the determiners and modifiers for one event.

    A "place" is an index into `samples`, which lists the participants and then the other objects in view. A "namesake"
    is another object with the same noun.
    """

    def __init__(self, choice: WordChoice, event: DetectedEvent, in_view: Indices) -> None:
        self.choice, self.event, self.index, self.arity = choice, event, choice.index, len(event.samples)
        taking_part = frozenset().union(*event.tracklets)
        others = zip(in_view.tolist(), self.index.tracklet_ids[in_view].tolist(), strict=True)
        bystanders = [sample for sample, tracklet in others if tracklet not in taking_part and choice.nouns[tracklet]]
        self.samples = np.array([*(own[own >= 0][0] for own in event.samples), *bystanders], np.int32)
        self.tracklets = self.index.tracklet_ids[self.samples].tolist()
        self.nouns = [choice.nouns[tracklet] or UNNAMED for tracklet in self.tracklets]
        self.counts = Counter(noun.word for noun in self.nouns)

    def wordings(self) -> Wordings:
        plain = Sketch(self.event.verb, tuple(map(self._bare, range(self.arity))))
        sketch = plain._replace(adverb=self.adverb())
        if motion := self._motion():
            sketch = sketch.with_motion(motion[0], self._bare(motion[1]))
        for place in range(self.arity):
            sketch = sketch.with_phrase(place, self._singled_out(place, [phrase.noun for phrase in sketch.everyone()]))
        return Wordings(sketch, plain)

    def _bare(self, place: int) -> Phrase:
        """Returns a phrase with no modifier. It has "the" if the object is the only one of its kind and is not new."""
        if self.counts[self.nouns[place].word] > 1:
            return Phrase(self.nouns[place], definite=False)
        is_new = self.event.steps.start > 0 and self.index.bounds[self.tracklets[place]] == self.samples[place]
        return Phrase(self.nouns[place], definite=not is_new)

    def _fits(self, category: Category, *samples: Array) -> Iterator[tuple[Entry, Floats, Floats]]:
        """Yields each word of a category, with its confidence and its interest on the given samples."""
        entries = self.choice.vocabulary[category]
        meanings = list(map(self.choice.lexicon.meaning, entries))
        conditions = [meaning.pattern.formula for meaning in meanings if isinstance(meaning.pattern, Condition)]
        if entries and all(array.size for array in samples):
            formulas = (*conditions, *(meaning.interest for meaning in meanings))
            values = program_of(*(hoisted(formula, (ANYTHING,) * 2) for formula in formulas)).at(self.index, *samples)
            yield from zip(entries, truth(values[: len(entries)]), values[len(entries) :].astype(float), strict=True)

    def _singled_out(self, place: int, said: Sequence[Entry]) -> Phrase:
        """Returns a participant's phrase, with the most interesting modifier that tells it from its namesakes."""
        bare, bystanders = self._bare(place), range(self.arity, len(self.samples))
        namesakes = [other for other in bystanders if self.nouns[other] is bare.noun]
        if not namesakes:
            return bare
        alike, definite = self.samples[[place, *namesakes]], self.nouns[: self.arity].count(bare.noun) == 1
        options: list[tuple[float, Phrase]] = [(0, bare)]
        for entry, truths, interest in self._fits("adjective", alike):
            if _singles_out(truths):
                options.append((interest[0], Phrase(bare.noun, entry, definite=definite)))
        # A landmark must be the only object of its kind and not yet mentioned, or else the only namesake.
        landmarks = [
            other
            for other in (bystanders if len(said) < MOST_PARTICIPANTS else ())
            if (
                self.counts[self.nouns[other].word] == 1
                and self.nouns[other] not in said
                and self._bare(other).definite
            )
            or (namesakes == [other] and definite)
        ]
        for entry, truths, interest in self._fits("preposition", alike[:, None], self.samples[landmarks]):
            for column, other in enumerate(landmarks):
                if _singles_out(truths[: 1 if other in namesakes else None, column]):
                    worth = interest[0, column] * (_OF_A_NAMESAKE if other in namesakes else 1)
                    options.append((worth, Phrase(bare.noun, None, entry, self._bare(other), definite)))
        return max(options, key=lambda option: option[0])[1]

    def adverb(self) -> Entry | None:
        """Returns the best adverb that holds throughout the action and is at least as interesting as the verb."""
        samples, mover = self.event.samples, self.event.verb.mover
        options = [
            (interest.max(), entry)
            for entry, truths, interest in self._fits("adverb", samples[mover], samples[-1 - mover])
            if interest.max() >= self.event.interest and _lasts(truths) and np.median(interest) >= self.event.interest
        ]
        return max(options, key=lambda option: option[0])[1] if options else None

    def _motion(self) -> tuple[Entry, int] | None:
        """Returns a motion preposition and its object's place, for a verb such as "carried" that moves an object.

        The goal or source comes from an event that this one made redundant, such as "approached the door".
        """
        event = self.event
        if event.meaning.takes in (None, event.verb.mover):
            return None
        for hidden in (hidden for hidden in event.subsumed if hidden.tracklets[0] & event.tracklets[0]):
            for place in range(self.arity, len(self.samples)):
                if self.tracklets[place] in hidden.tracklets[-1] and self._bare(place).definite:
                    goal = self.index.along(self.samples[[place]], np.arange(len(event.steps)))
                    for entry, truths, _ in self._fits("motion preposition", event.samples[event.verb.mover], goal):
                        if _lasts(truths):
                            return entry, place
        return None


def _singles_out(truths: Floats) -> bool:
    """Whether a word is plainly true of the first box, and plainly false of all the others."""
    return bool(truths[0] >= _PLAINLY_TRUE and (truths[1:] <= _PLAINLY_FALSE).all())


def _lasts(truths: Floats) -> bool:
    return bool((truths > 0.5).mean() >= _THROUGHOUT and np.median(truths) >= _PLAINLY_TRUE)
