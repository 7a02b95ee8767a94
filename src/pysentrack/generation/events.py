"""Finds a clip's events, by searching for each verb with any objects as participants and removing redundant hits."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import product

import numpy as np

from pysentrack.arrays import Indices
from pysentrack.generation.word_choice import WordChoice
from pysentrack.grounding.occurrences import rounds
from pysentrack.grounding.query import Query
from pysentrack.language.builder import UNNAMED, Sketch
from pysentrack.lexicon import Lexicon, Meaning
from pysentrack.lexicon.lexicon import EVENTFUL
from pysentrack.predicates.automaton import LAPSE, Automaton, Condition
from pysentrack.predicates.formula import FALSE, TRUE, Formula, apply, conjuncts, constant, folded, hoisted
from pysentrack.predicates.program import program_of
from pysentrack.predicates.zones import zone_tested
from pysentrack.tracklets import ANYTHING, STEP
from pysentrack.vocabulary import Entry

_SURE = 0.55
"""The lowest confidence at which an event is described."""
_BUCKET = round(4 / STEP)
"""The length in steps of a time bucket. Events are hashed by tracklet and bucket, to find overlaps quickly."""
_AT_ONE_TIME = 0.5
"""Two events are simultaneous if they overlap for at least this share of their steps."""


@dataclass(frozen=True, eq=False)
class DetectedEvent:
    """One occurrence of a verb, before any nouns or modifiers are chosen for its participants."""

    verb: Entry
    meaning: Meaning
    steps: range
    """The steps of the action."""
    samples: Indices
    """The participants' sample indices, of shape (arguments, steps of the action)."""
    tracklets: tuple[frozenset[int], ...]
    """The tracklets that each argument passes through."""
    interest: float
    confidence: float
    subsumed: list["DetectedEvent"] = field(default_factory=list)
    """The less interesting events that were dropped because this one makes them redundant."""


def find_events(choice: WordChoice) -> list[DetectedEvent]:
    """Returns the events, most interesting first, without those that a better event makes redundant."""
    found = (event for verb in choice.vocabulary["verb"] for event in _events_of(choice, verb))
    kept: list[DetectedEvent] = []
    filed: dict[tuple[int, int], list[DetectedEvent]] = defaultdict(list)
    for event in sorted(found, key=lambda event: (-event.interest, -event.confidence)):
        overlapping = (other for bucket in _buckets(event) for other in filed[bucket])
        if better := next((other for other in overlapping if _stands_for(other, event)), None):
            better.subsumed.append(event)
            continue
        kept.append(event)
        for bucket in _buckets(event):
            filed[bucket].append(event)
    return kept


def _buckets(event: DetectedEvent) -> Iterator[tuple[int, int]]:
    stretches = range(event.steps.start // _BUCKET, event.steps.stop // _BUCKET + 1)
    return ((tracklet, stretch) for own in event.tracklets for tracklet in sorted(own) for stretch in stretches)


def _events_of(choice: WordChoice, verb: Entry) -> Iterator[DetectedEvent]:
    index, meaning = choice.index, choice.lexicon.meaning(verb)
    lexicon = _where_interesting(choice.lexicon)
    queries = (Query("", Sketch.of(verb, *nouns).reading(), lexicon, index) for nouns in _nouns_to_try(choice, verb))
    for occurrences in (found for query in queries for found in next(rounds([query]))[1]):
        hits, chosen = occurrences.tables[0].hits, occurrences.tables[0].hit
        (interests,) = program_of(hoisted(meaning.interest, hits.search.nouns)).at(index, *hits.samples.T)
        tracklets = np.where(hits.samples < 0, -1, index.tracklet_ids[hits.samples]).T
        for hit in chosen[hits.word_confidences[0, chosen] >= _SURE].tolist():
            acting, whole = (
                slice(hits.action_rows[0][hit], hits.action_rows[1][hit] + 1),
                slice(*hits.bounds[hit : hit + 2]),
            )
            taking_part = tuple(frozenset(own[whole].tolist()) - {-1} for own in tracklets)
            is_seen = hits.samples[acting].max(axis=0).min() >= 0
            if is_seen and interests[acting].max() > 0 and all(choice.nouns[max(own)] for own in taking_part):
                steps = range(hits.action_steps[0][hit], hits.action_steps[1][hit] + 1)
                figures = float(interests[acting].max()), float(hits.word_confidences[0, hit])
                yield DetectedEvent(verb, meaning, steps, hits.samples[acting].T, taking_part, *figures)


def _nouns_to_try(choice: WordChoice, verb: Entry) -> Iterator[tuple[Entry, ...]]:
    """The nouns to search for a verb with. There are none if nothing in the clip could make it interesting.

    They are left unnamed, except that an argument which must be a zone is each zone in turn. A zone may be at any
    distance, so an unnamed one would make every pair in a crowd a candidate.
    """
    index, arity = choice.index, len(verb.roles)
    tests = _tests_of_interest(choice.lexicon.meaning(verb).interest)
    samples = [np.arange(index.bounds[-1], dtype=np.int32)] * arity
    of_one_box = (hoisted(test, (ANYTHING,) * arity) for test in tests if test.uses.bit_count() == 1)
    if all((program_of(test).at(index, *samples) > 0).any() for test in of_one_box):
        zones = [noun for noun in choice.nouns[len(choice.nouns) - len(index.zones) :] if noun]
        of_zones = set(map(zone_tested, tests))
        yield from product(*(zones if argument in of_zones else [UNNAMED] for argument in range(arity)))


@lru_cache(maxsize=16)
def _where_interesting(lexicon: Lexicon) -> Lexicon:
    """Returns a lexicon whose verbs hold only where their interest is above 0.

    Otherwise a hit on uninteresting boxes could suppress a hit that is worth describing.
    """
    verbs = {}
    for entry, meaning in lexicon.interesting_words().items():
        if isinstance(meaning, Meaning) and isinstance(meaning.pattern, Automaton) and meaning.interest.uses:
            tests = _tests_of_interest(meaning.interest)
            states = tuple(
                state._replace(condition=_narrowed(state.condition.formula, tests))
                if state.timing == "during" and state.condition != LAPSE
                else state
                for state in meaning.pattern.states
            )
            verbs[entry] = replace(meaning, pattern=replace(meaning.pattern, states=states))
    return lexicon.with_words(verbs)


def _narrowed(condition: Formula, tests: list[Formula]) -> Condition:
    """Adds to a state's condition the tests that read no argument but its own.

    A state about one box, such as "the bag rises", must stay so. As a condition on a pair it would set no limit on
    their distance, and every pair in a crowd would be a candidate.
    """
    gates = (apply("if", test, TRUE, FALSE) for test in tests if not test.uses & ~condition.uses)
    return Condition(folded("min", (*gates, condition)))


def _tests_of_interest(interest: Formula) -> list[Formula]:
    """Splits "the interest is above 0" into separate conditions, so that one-box tests can prune pairs cheaply."""
    if interest.operation == "if" and interest.operands[2].leaf == 0:
        return [*conjuncts(interest.operands[0]), *_tests_of_interest(interest.operands[1])]
    return [apply("less", constant(0), interest)]


def _stands_for(better: DetectedEvent, other: DetectedEvent) -> bool:
    """Whether describing `better` makes the less interesting event `other` redundant."""
    shared = min(better.steps.stop, other.steps.stop) - max(better.steps.start, other.steps.start)
    # For each argument of `other`, this is the argument of `better` that is the same object, or None.
    places = [
        next((place for place, own in enumerate(better.tracklets) if own & theirs), None) for theirs in other.tracklets
    ]
    taken = better.meaning.takes
    if taken is not None and places[0] == taken:
        return shared > 0
    if shared < _AT_ONE_TIME * min(len(other.steps), len(better.steps) if other.interest < EVENTFUL else math.inf):
        return False
    if taken is not None and taken in places:
        # An object may be picked up and carried off in one movement, and both events are kept.
        return other.meaning.takes is None or other.verb == better.verb
    if places[0] is None:
        return False
    is_same_action = places[0] == 0 and other.meaning.takes is None and (other.verb == better.verb or taken is not None)
    return other.interest < EVENTFUL or (len(places) > 1 and (None not in places or is_same_action))
