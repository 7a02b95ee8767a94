"""What must be seen before a hit of some reading is certain, and how much of the past that takes."""

from dataclasses import dataclass
from functools import lru_cache
from math import inf

from pysentrack.errors import InputError
from pysentrack.grounding.counts import duration_of_count
from pysentrack.grounding.omissions import asserted_participants
from pysentrack.grounding.planner import STATE_STEPS, automaton_for
from pysentrack.grounding.query import count_of, nouns_of
from pysentrack.language import Bounds, Clause, Reading
from pysentrack.lexicon import Lexicon
from pysentrack.predicates.formula import conjuncts, fields_of, shifts_of
from pysentrack.predicates.paths import action_shape, unavoidable
from pysentrack.tracklets import STEP

SETTLE = 2.0
"""Seconds of footage that must follow a moment before it is judged. Words look a little way ahead, and take a track
that ends with the clip for one that may have left the picture."""
MEMORY = 600.0
"""Seconds for which a sentence is followed where it sets no limit of its own, as with "and then" or "without"."""
_CONTEXT = 30.0
"""Seconds of the past that every search has, besides those that its words and its times need."""
_BRIEF = 1.0
"""Seconds. An action that needs no longer than this shows within the usual wait."""


@dataclass(frozen=True)
class Certainty:
    """The rules for the hits of one reading, with no "or" in it.

    Most hits stay true whatever comes next, and are certain once they hold of the settled footage alone. A negation or
    an upper limit can be undone by what comes next, so its hit must wait for the end of something.
    """

    span: float
    """Seconds of the past that a search needs."""
    look_ahead: float
    """The most seconds by which a word looks past the moment that it judges."""
    delay: float
    """Seconds to wait besides `SETTLE`, in which an action that is denied would show."""
    stretch: float | None
    """If the hit is a time in which something is not so, as in "nobody is in the yard", the seconds that it needs."""
    after_end: float | None
    """If the action must be over, the seconds that must then pass."""
    needs_start: bool
    """Whether the action must have been seen from its start, as it may last only so long."""
    until_gone: tuple[frozenset[int], ...]
    """Sets of participants, one of each of which must have gone for good, as for a clause that is denied for ever."""
    is_batch: bool
    """Whether objects are counted off in batches, as in "three people entered"."""
    is_by_time: bool
    """Whether a hit stays the same while its participants change, as a count does."""


@lru_cache(maxsize=256)
def certainty_of(reading: Reading, lexicon: Lexicon) -> Certainty:
    """Raises InputError if no hit of the reading could be certain before the source has ended."""
    clauses, count = reading.clauses, (counted := count_of(reading)) and counted[1]
    is_capped = bool(count and count.bounds.most < inf)
    if count and is_capped and count.within is None:
        raise InputError(
            "a count with an upper limit is of the whole footage, which a watch never has; say for how long, as in "
            '"nobody entered within 5 minutes" or "nobody is in the yard for a minute"'
        )
    if period := next((clause.period for clause in clauses if clause.period and clause.period.is_from_end), None):
        raise InputError(
            f'"{period}" counts from the end, which a watch never has; leave it out, or say for how long, as in '
            '"nobody entered within 5 minutes"'
        )
    asserted, denied = ([clause for clause in clauses if clause.negated == side] for side in (False, True))
    is_bare = len(asserted) == 1 and reading.words[asserted[0].head].entry.category == "noun"
    cutting = [clause for clause in denied if is_bare and clause.joined_by == "while" and not clause.aspect]
    # These durations are those of the hit, and not of an action that has to be seen whole before it can be denied.
    of_stretch = [*cutting, *clauses[:1] * bool((cutting and not is_capped) or duration_of_count(reading))]
    least = [_seconds(reading, lexicon, clause, with_duration=clause not in of_stretch) for clause in clauses]

    has_most = any(clause.duration and clause.duration.most < inf for clause in (*asserted, *cutting))
    must_end = has_most or any(clause.aspect == "end" for clause in asserted) or len(denied) > len(cutting)
    last_main = max(clauses.index(clause) for clause in asserted if clause is asserted[0] or clause.joined_by == "then")
    trailing = [clause for clause in clauses[last_main:] if clause.negated and clause.joined_by == "then"]
    for_ever = [clause for clause in denied if clause.joined_by == "ever"]
    for_ever += [clause for clause in trailing if _most(clause.delay) == inf]
    limits = [_most(clause.delay) for clause in trailing if clause not in for_ever]
    unseen = [clause for clause in (clauses if is_capped else denied) if clause not in for_ever]
    hidden = [seconds for seconds, clause in zip(least, clauses, strict=True) if clause in unseen]
    lost = [] if is_capped else [one for clause in asserted for one in _lost_in(reading, lexicon, clause)]

    within = (count and count.within) or 0
    stretch = max(STATE_STEPS * STEP, within, *((clause.duration or Bounds()).least for clause in of_stretch))
    is_batch = bool(count and not is_capped and not count.is_group and count.within != 0)
    is_unlimited = (
        any(
            clause.joined_by == "ever" or (clause.joined_by == "then" and _most(clause.delay) == inf)
            for clause in clauses
        )
        or any(clause.joined_by == "while" and clause not in cutting for clause in denied)
        or bool(is_batch and not within)
    )
    shifts = shifts_of([formula for word in reading.words for formula in lexicon.formulas(word.entry)])
    stated = sum(_longest(clause.duration) + _longest(clause.delay) for clause in clauses) + within
    return Certainty(
        span=_CONTEXT + MEMORY * is_unlimited + stated + sum(least) + STEP * (max(shifts) - min(shifts)),
        look_ahead=STEP * max(shifts),
        delay=max(max(hidden, default=0) - _BRIEF, 0),
        stretch=stretch if is_capped or cutting else None,
        after_end=max(limits, default=0) if must_end else None,
        needs_start=has_most,
        until_gone=(*(_followed(reading, lexicon, clause) for clause in for_ever), *lost),
        is_batch=is_batch,
        is_by_time=bool(count and not count.is_group and not is_batch),
    )


def _seconds(reading: Reading, lexicon: Lexicon, clause: Clause, *, with_duration: bool) -> float:
    """The least time that a clause's action takes."""
    own = STEP * action_shape(automaton_for(reading, lexicon, clause.head)).least_steps
    return max(own, clause.duration.least) if clause.duration and with_duration else own


def _most(bounds: Bounds | None) -> float:
    return bounds.most if bounds else inf


def _longest(bounds: Bounds | None) -> float:
    """The longest time that some bounds name."""
    return 0 if bounds is None else bounds.most if bounds.most < inf else bounds.least


def _lost_in(reading: Reading, lexicon: Lexicon, clause: Clause) -> list[frozenset[int]]:
    """The participants whose tracks the last clause needs to have no continuation, as "disappeared" does."""
    if any(
        later.joined_by == "then" and not later.negated
        for later in reading.clauses[reading.clauses.index(clause) + 1 :]
    ):
        return []
    conditions = unavoidable(automaton_for(reading, lexicon, clause.head))
    tests = (part for condition in conditions for part in conjuncts(condition.formula))
    arguments = reading.words[clause.head].arguments
    return [frozenset([arguments[test.uses.bit_length() - 1]]) for test in tests if fields_of([test]) == {"successor"}]


def _followed(reading: Reading, lexicon: Lexicon, clause: Clause) -> frozenset[int]:
    """The participants of a denied clause that a hit has, other than zones."""
    word, nouns = reading.words[clause.head], nouns_of(reading, lexicon)
    own = frozenset(one for one in asserted_participants(reading) & set(word.arguments) if not nouns[one][1].zone)
    if not own:
        raise InputError(
            f'"{word.typed or word.word}" is denied for all time to come, which a watch never sees; '
            'say for how long, as in "within 30 seconds"'
        )
    return own
