"""Describes a spell, which is a run of like events, in one sentence, as in "Three people walked rightwards"."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from pysentrack.generation.events import DetectedEvent
from pysentrack.generation.word_choice import WordChoice
from pysentrack.grounding.counts import Census, combined
from pysentrack.grounding.objects import object_ids
from pysentrack.grounding.query import with_count
from pysentrack.language import Bounds, Count
from pysentrack.language.builder import Sketch
from pysentrack.language.dictionary import plural
from pysentrack.match import Match
from pysentrack.tracklets import STEP, TrackletIndex

_FEWEST = 3
"""Fewer objects than this each get a sentence, which can tell them apart."""
_LONGEST_PAUSE = round(2 / STEP)
"""The steps after which a like event begins a new spell."""
_LONGEST_SPELL = round(60 / STEP)
"""A spell's events all begin within this many steps, so that a busy hour still has a timeline."""
_LARGEST_GROUP = 12
"""More objects than this are a crowd, and are only counted."""
_NUMBERS = ("three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
"""The numbers that are written in words, from `_FEWEST` up."""


def spells_of(choice: WordChoice, sketches: Mapping[DetectedEvent, Sketch]) -> Iterator[list[DetectedEvent]]:
    """Yields each run of events that have one wording, follow closely, and have enough different subjects to count."""
    events_of = defaultdict(list)
    for event in sorted(sketches, key=lambda event: event.steps.start):
        events_of[sketches[event]].append(event)
    for events in events_of.values():
        spells: list[list[DetectedEvent]] = []
        deadline = -1
        for event in events:
            if event.steps.start > deadline or event.steps.start - spells[-1][0].steps.start > _LONGEST_SPELL:
                spells.append([])
                deadline = -1
            spells[-1].append(event)
            deadline = max(deadline, event.steps.stop + _LONGEST_PAUSE)
        for spell in spells:
            if len(spell) >= _FEWEST and len({_subject(choice, event) for event in spell}) >= _FEWEST:
                yield spell


class SpellTeller:
    """Words the spells of one sketch. It counts only the objects that a search for the counted sentence would."""

    def __init__(self, choice: WordChoice, sketch: Sketch) -> None:
        self._choice, self._sketch = choice, sketch
        self._censuses: dict[Count, Census] = {}
        self._countable = set(self._census(Count(Bounds(1))).tally.objects.tolist())

    def match(self, matches: Mapping[DetectedEvent, Match]) -> Match | None:
        """One match for a spell's events, given each one's own in time order. None if too few can be counted."""
        of_object: dict[int, Match] = {}
        for event, match in matches.items():
            if (subject := _subject(self._choice, event)) in self._countable:
                of_object.setdefault(subject, match)
        if (count := len(of_object)) < _FEWEST:
            return None
        number, noun = dict(enumerate(_NUMBERS, _FEWEST)).get(count, str(count)), self._sketch.phrases[0].noun.word
        steps = range(min(event.steps.start for event in matches), max(event.steps.stop for event in matches))
        quantity = f"A group of {number}" if self._is_group(set(of_object), steps) else number.capitalize()
        predicate = self._sketch.text().partition(f" {noun} ")[2]
        return replace(
            combined([(0, match) for match in of_object.values()], count),
            sentence=f"{quantity} {plural(noun)} {predicate}",
            start=min(match.start or 0 for match in matches.values()),
            end=max(match.end or 0 for match in matches.values()),
        )

    def _is_group(self, objects: set[int], steps: range) -> bool:
        """Whether just these objects do it close together, during the steps."""
        has_near = any(entry.word == "near" for entry in self._choice.lexicon.entries)
        if len(objects) > _LARGEST_GROUP or not has_near:
            return False
        census = self._census(Count(Bounds(len(objects)), 0, is_group=True))
        return any(
            group.start < steps.stop and group.end >= steps.start and {*census.tally.objects[group.rows]} == objects
            for group in census.occurrences()
        )

    def _census(self, count: Count) -> Census:
        if count not in self._censuses:
            self._censuses[count] = Census([with_count(self._choice.query(self._sketch), count)])
        return self._censuses[count]


def _subject(choice: WordChoice, event: DetectedEvent) -> int:
    """The number of the object that is the event's subject."""
    assert isinstance(choice.index, TrackletIndex)
    return int(object_ids(choice.index, choice.lexicon.same)[choice.index.tracklet_ids[event.samples[0].max()]])
