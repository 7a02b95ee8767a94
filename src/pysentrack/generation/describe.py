"""The public `describe` function, which generates sentences that are true of a clip."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from numbers import Integral, Real

import numpy as np

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.generation.events import DetectedEvent, find_events
from pysentrack.generation.modifiers import outline_of, wordings_of
from pysentrack.generation.paper_beam import Beam, bare_sentences
from pysentrack.generation.spells import SpellTeller, spells_of
from pysentrack.generation.word_choice import WordChoice
from pysentrack.grounding.matches import matches_of
from pysentrack.grounding.occurrences import all_occurrences
from pysentrack.language.builder import Sketch
from pysentrack.lexicon import LexiconSource
from pysentrack.lexicon.regime import PAPER
from pysentrack.lexicon.zones import Zones, with_zones
from pysentrack.match import Match
from pysentrack.system.threads import thread_count
from pysentrack.tracklets import ANYTHING


def describe(
    clip: Clip,
    *,
    lexicon: LexiconSource = None,
    zones: Zones | None = None,
    words: Collection[str] | None = None,
    top: int | None = None,
    contraction: float | None = None,
    threads: int | None = None,
) -> list[Match]:
    """Says what happened in a clip.

    Args:
        clip: From `load` or `Clip.from_detections`.
        lexicon: "everyday" (the default), "paper", a file of your own words, or the result of `load_lexicon`.
        zones: Named places that become nouns, as in {"gate": [(900, 450), (900, 719)]}. Two points, in pixels, are a
            line, and more are a polygon.
        words: If given, only these are used.
        top: If given, only so many of the most informative sentences are kept.
        contraction: If given, the paper's beam search gives one long sentence, which grows for as long as each
            further word keeps this share of its score. Try 0.9.
        threads: By default, as many as this job is allowed.

    Returns:
        Each distinct event once, in time order. Like events of three or more objects share one match, as in "Three
        people entered". The list is empty where nothing happened.

    >>> [(match.start, match.sentence) for match in pst.describe(clip)]
    """
    check_contraction(contraction)
    if top is not None and (not isinstance(top, Integral) or top < 1):
        raise InputError(f"top is {top!r}; give a whole number from 1")
    lexicon = with_zones(lexicon, zones)
    choice = WordChoice(clip, lexicon, words.split(",") if isinstance(words, str) else words, thread_count(threads))
    if contraction is not None:
        best = Beam(choice).contracted(contraction)
        matches = [best.match()] if best else []
    else:
        matches = bare_sentences(choice) if choice.lexicon.regime is PAPER else _every_event(choice)
    return clip.stamped(sorted([match for match in matches if match][:top], key=lambda match: match.start or 0))


def check_contraction(threshold: float | None) -> None:
    if threshold is not None and (not isinstance(threshold, Real) or not 0 < threshold <= 1):
        raise InputError(f"the contraction threshold is {threshold!r}; give a number above 0 and up to 1, such as 0.9")


def _every_event(choice: WordChoice) -> list[Match]:
    """Finds the events, writes a sentence for each, and checks it with a real search so that `track` agrees.

    If a sentence with modifiers fails the check, the sentence without them is used. The most informative comes first.
    """
    events = find_events(choice)
    counted, told = _counted(choice, events)
    slots = choice.index.slots(ANYTHING)
    wordings = {
        event: wordings_of(choice, event, (row := slots[event.steps.start])[row >= 0])
        for event in events
        if event not in told
    }
    matches = _verified(choice, {event: wording.full for event, wording in wordings.items()})
    matches |= _verified(choice, {event: wording.plain for event, wording in wordings.items() if event not in matches})
    matches |= counted
    return [matches[event] for event in events if event in matches]


def _counted(choice: WordChoice, events: list[DetectedEvent]) -> tuple[dict[DetectedEvent, Match], set[DetectedEvent]]:
    """The match of each spell of like events, under its first event, and all the events that those matches tell."""
    sketches = {event: outline_of(choice, event) for event in events}
    spells = list(spells_of(choice, sketches))
    matches = _verified(choice, {event: sketches[event] for spell in spells for event in spell})
    tellers = {sketch: SpellTeller(choice, sketch) for sketch in {sketches[spell[0]] for spell in spells}}
    counted, told = {}, set()
    for spell in spells:
        if match := tellers[sketches[spell[0]]].match({event: matches[event] for event in spell if event in matches}):
            counted[spell[0]] = match
            told.update(spell)
    return counted, told


def _verified(choice: WordChoice, sketches: Mapping[DetectedEvent, Sketch]) -> dict[DetectedEvent, Match]:
    """Returns, for each event, the match of its sentence that has the same participants and overlaps it most."""
    events_of: dict[Sketch, list[DetectedEvent]] = defaultdict(list)
    for event, sketch in sketches.items():
        events_of[sketch].append(event)
    matches: dict[DetectedEvent, Match] = {}
    for sketch, events in events_of.items():
        if not (found := all_occurrences(choice.query(sketch))):
            continue
        table = found.tables[0]
        starts, ends = (steps[table.hit] for steps in table.hits.action_steps)
        first_rows, last_rows = table.hits.action_rows
        middles = table.hits.samples[(first_rows + last_rows)[table.hit] // 2, : table.plan.search.core]
        rows_of = defaultdict(list)
        for row, tracklets in enumerate(choice.index.tracklet_ids[middles].tolist()):
            rows_of[tracklets[0]].append((row, tracklets[-1]))
        chosen = {}
        for event in events:
            rows = [row for first in event.tracklets[0] for row, last in rows_of[first] if last in event.tracklets[-1]]
            overlaps = np.minimum(ends[rows] + 1, event.steps.stop) - np.maximum(starts[rows], event.steps.start)
            if overlaps.max(initial=0) > 0:
                chosen[event] = rows[np.lexsort((found.score[rows], overlaps))[-1]]
        if chosen:
            matches.update(zip(chosen, matches_of(found[np.array(list(chosen.values()))]), strict=True))
    return matches
