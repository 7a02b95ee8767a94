"""Decides whether a sentence is true of a scene, from its script and geometry, without word models or detections.

Borderline cases on which people would disagree, such as a walk towards a chair that stops far short, are UNCLEAR. The
thresholds on distances are in metres.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from pysentrack.errors import InputError
from pysentrack.language import LinkedWord, Reading
from pysentrack.simulation.scene import Event, Floats, Scene

BAGS = ("backpack", "suitcase")
_SAMPLES_PER_EVENT = 9
_ADVERBS = ("quickly", "slowly", "leftwards", "rightwards")
_MODIFIERS = (*_ADVERBS, "to the left of", "to the right of", "next to", "near", "far from", "towards", "away from")


class Verdict(IntEnum):
    FALSE, UNCLEAR, TRUE = range(3)


class Witness(NamedTuple):
    """An assignment of actors and events under which a sentence is true or unclear."""

    verdict: Verdict
    actors: tuple[str, ...]
    """The name of the actor assigned to each participant."""
    event: Event
    """The event of the sentence's first clause."""


class Judge:
    """The ground truth for sentences about one scene.

    It tries every assignment of actors to the sentence's participants against the script's events.

    >>> Judge(scene).verdict(*pst.parse("The person picked up the backpack.")) == Verdict.TRUE
    """

    def __init__(self, scene: Scene) -> None:
        self.scene, self._actors = scene, {actor.name: actor for actor in scene.actors}

    def verdict(self, *readings: Reading) -> Verdict:
        """TRUE if the first reading is true, FALSE if every reading is false, and otherwise UNCLEAR."""
        first, *others = (
            max((witness.verdict for witness in self.witnesses(reading)), default=Verdict.FALSE) for reading in readings
        )
        return max([first, *(min(other, Verdict.UNCLEAR) for other in others)])

    def witnesses(self, reading: Reading) -> Iterator[Witness]:
        """Yields each assignment of actors and events under which the reading is not false."""
        assignments = product(
            *(
                [name for name in self._actors if self._fits_noun(name, participant.noun)]
                for participant in reading.participants
            )
        )
        must_differ = _distinct_pairs(reading)
        for names in (
            names for names in assignments if all(names[index] != names[other] for index, other in must_differ)
        ):
            heads = [reading.words[clause.head] for clause in reading.clauses]
            options = [self._facts.get((head.word, *(names[index] for index in head.arguments)), []) for head in heads]
            for facts in product(*options):
                events = [event for event, _ in facts]
                modifiers = (word for word in reading.words if word.entry.category not in ("noun", "verb"))
                verdicts = [self._modifier(word, names, events[word.clause]) for word in modifiers]
                verdict = min(*verdicts, *(verdict for _, verdict in facts), _timing(reading, events))
                if verdict:
                    yield Witness(verdict, names, events[0])

    def _fits_noun(self, name: str, noun: str) -> bool:
        label = self._actors[name].label
        return noun == label or (noun == "object" and label != "person") or (noun == "bag" and label in BAGS)

    @cached_property
    def _facts(self) -> dict[tuple[str, ...], list[tuple[Event, Verdict]]]:
        """The scripted events and those that movements imply, with their verdicts, keyed by (verb, *actor names)."""
        judged = [(event, Verdict.TRUE) for event in self.scene.events]
        for event in self.scene.events:
            if event.verb in ("moved", "carried", "rode"):
                judged += self._implied_events(event, event.actors[-1])
        facts: dict[tuple[str, ...], list[tuple[Event, Verdict]]] = {}
        for event, verdict in judged:
            facts.setdefault((event.verb, *event.actors), []).append((event, verdict))
        return facts

    def _implied_events(self, movement: Event, mover: str) -> Iterator[tuple[Event, Verdict]]:
        """Yields "moved" for a movement, and a verdict on approaching, leaving or passing each other actor."""
        yield Event("moved", (mover,), movement.start, movement.end, movement.pace), Verdict.TRUE
        for other in (other for other in self._actors if other not in movement.actors):
            offsets, gaps = self._offsets(mover, other, movement), self._gaps(mover, other, movement)
            closed, opened = np.max(np.maximum.accumulate(gaps) - gaps), np.max(gaps - np.minimum.accumulate(gaps))
            heading = np.sign(np.diff(self._positions(mover, movement).real)) * np.sign(offsets[:-1])
            moves_towards, moves_away = (heading >= 0).any(), (heading <= 0).any()
            verdicts = {
                "approached": _graded(gaps[0] - gaps[-1] > 0.7 and gaps[-1] < 1.2 and moves_towards, closed > 0.3),
                "moved away from": _graded(gaps[-1] - gaps[0] > 0.7 and gaps[0] < 1.5 and moves_away, opened > 0.3),
                "left": _graded(gaps[-1] - gaps[0] > 1 and gaps[0] < 0.7 and moves_away, opened > 0.3),
                "passed": _graded(offsets.min() < -0.5 and offsets.max() > 0.5, offsets.min() < 0 < offsets.max()),
            }
            for verb, verdict in verdicts.items():
                yield Event(verb, (mover, other), movement.start, movement.end, movement.pace), verdict

    def _modifier(self, word: LinkedWord, names: Sequence[str], event: Event) -> Verdict:
        """Whether an adjective, adverb or preposition holds of its actors during the event."""
        first, *second = (names[index] for index in word.arguments)
        if word.entry.category == "adjective":
            return _graded(self._actors[first].colour == word.word, word.word in ("big", "small"))
        shift = np.diff(self._positions(first, event).real).sum()
        if word.word not in _MODIFIERS:
            raise InputError(f'the script cannot judge "{word.word}"; it knows {", ".join(_MODIFIERS)}')
        if not second:
            return {
                "quickly": _graded(event.pace >= 1.7, event.pace > 1.3),
                "slowly": _graded(event.pace <= 0.6, event.pace < 0.8),
                "leftwards": _graded(shift < -0.5, shift < 0),
                "rightwards": _graded(shift > 0.5, shift > 0),
            }[word.word]
        offsets, gaps = self._offsets(first, second[0], event), self._gaps(first, second[0], event)
        heading = np.sign(shift) * np.sign(offsets) * (abs(shift) > 0.3)
        return {
            "to the left of": _graded(offsets[0] > 0.2, offsets.max() > 0),
            "to the right of": _graded(offsets[0] < -0.2, offsets.min() < 0),
            "next to": _graded(gaps[0] < 0.7, gaps.min() < 1.2),
            "near": _graded(gaps[0] < 1.8, gaps.min() < 2.5),
            "far from": _graded(gaps[0] > 3, gaps.max() > 1),
            "towards": _graded(heading.min() > 0, heading.max() > 0),
            "away from": _graded(heading.max() < 0, heading.min() < 0),
        }[word.word]

    def _positions(self, name: str, event: Event) -> Floats:
        """The actor's floor positions at evenly spaced times in the event, as x + depth * 1j."""
        pose = self._actors[name].poses(np.linspace(event.start, event.end, _SAMPLES_PER_EVENT))
        return np.asarray(pose.x + 1j * pose.depth)

    def _offsets(self, name: str, other: str, event: Event) -> Floats:
        """How far the other actor is to the right of this one, through the event."""
        return (self._positions(other, event) - self._positions(name, event)).real

    def _gaps(self, name: str, other: str, event: Event) -> Floats:
        """The distance between two actors, less their half widths, through the event."""
        distances: Floats = np.abs(self._positions(other, event) - self._positions(name, event))
        return distances - (self._actors[name].size[0] + self._actors[other].size[0]) / 2


def _distinct_pairs(reading: Reading) -> list[tuple[int, ...]]:
    """The pairs of participants that cannot be one actor.

    A word relates them, or the later one is "another", or it has a new noun without "the", as "an object" has after
    "the chair".
    """
    related = [word.arguments for word in reading.words if len(word.arguments) == 2]
    unlike = [
        (first, second)
        for (first, earlier), (second, later) in combinations(enumerate(reading.participants), 2)
        if first in later.distinct_from or (later.noun != earlier.noun and not later.is_definite)
    ]
    return [*related, *unlike]


def _graded(surely: object, perhaps: object) -> Verdict:
    return Verdict.TRUE if surely else Verdict.UNCLEAR if perhaps else Verdict.FALSE


def _timing(reading: Reading, events: Sequence[Event]) -> Verdict:
    """Whether each clause's event overlaps the previous clause's ("while"), or starts after it ends ("then")."""
    for clause, earlier, later in zip(reading.clauses[1:], events, events[1:], strict=False):
        overlap = min(earlier.end, later.end) - max(earlier.start, later.start)
        if not (overlap > 0 if clause.joined_by == "while" else later.start > earlier.end - 1e-6):
            return Verdict.FALSE
    return Verdict.TRUE
