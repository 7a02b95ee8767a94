"""Durations, periods and aspects, as filters on the rows of one clause."""

from dataclasses import replace

import numpy as np

from pysentrack.arrays import Array, Flags, Floats
from pysentrack.grounding.landmarks import ClauseRows
from pysentrack.grounding.matching import ClauseHits, clause_hits
from pysentrack.language import Bounds, Clause, Period, Reading
from pysentrack.tracklets import STEP, SampleIndex

AROUND_A_MOMENT = 5
"""The steps that a match of a start or an end has on each side of that moment."""
_IN_VIEW_STEPS = 5
"""An action is seen to start only if its participants were in view for this many steps before. Likewise its end."""
_SAME_MOMENT_STEPS = 10
ROUNDING = 1e-6
"""The error, in seconds, that a comparison of times forgives."""


def seconds_of(index: SampleIndex, firsts: Array, lasts: Array) -> tuple[Floats, Floats]:
    """The start and end times of ranges of steps, in seconds. A step lasts until the next one."""
    times = index.times
    ends = np.minimum(times[np.minimum(lasts + 1, len(times) - 1)], times[lasts] + STEP)
    return times[firsts].round(6), ends.round(6)


def lengths_of(index: SampleIndex, firsts: Array, lasts: Array) -> Floats:
    starts, ends = seconds_of(index, firsts, lasts)
    return ends - starts


def gaps_between(index: SampleIndex, lasts: Array | int, firsts: Array) -> Floats:
    """The seconds from the ends of some steps to the starts of others, or 0 where those come first.

    Steps cannot be counted for this, since a long time with no frames has only a few.
    """
    return np.asarray(np.maximum(index.times[firsts] - index.times[lasts] - STEP, 0))


def is_within(seconds: Array, bounds: Bounds) -> Flags:
    return (seconds >= bounds.least - ROUNDING) & (seconds <= bounds.most + ROUNDING)


def times_of(index: SampleIndex, period: Period) -> tuple[float, float]:
    return period.times(float(index.clip.times[-1:].sum()))


def lasting(table: ClauseRows, clause: Clause) -> ClauseRows:
    """The rows whose action lasts as long as the clause says, cut down to its period if it has one."""
    index, duration = table.hits.index, clause.duration
    if duration:
        table = table[is_within(lengths_of(index, *table.steps), duration)]
    if not clause.period or clause.aspect:
        return table
    first, stop = np.searchsorted(index.times + ROUNDING, times_of(index, clause.period))
    cut = np.column_stack([np.maximum(table.steps[0], first), np.minimum(table.steps[1], stop - 1)])
    table = replace(table, cut=cut)[cut[:, 0] <= cut[:, 1]]
    # A cut can make an action too short, but does not make a long one brief.
    return table[is_within(lengths_of(index, *table.steps), Bounds(duration.least))] if duration else table


def timed(reading: Reading, table: ClauseRows) -> ClauseRows:
    """The rows that have their clause's duration and period, cut down to their start or end if it has an aspect."""
    clause, index = reading.clauses[table.plan.number], table.hits.index
    table = lasting(table, clause)
    if not clause.aspect:
        return table
    table = table[_is_seen(table, clause) & _is_of_the_verb(reading, table, clause)]
    times = index.times
    middles = times[table.steps[0]] if clause.aspect == "start" else times[table.steps[1]] + STEP
    steps = np.searchsorted(times, middles[:, None] + STEP * (np.array([-1, 1]) * AROUND_A_MOMENT - 0.5)) - (0, 1)
    table = replace(table, cut=steps)
    return table[is_within(middles, Bounds(*times_of(index, clause.period)))] if clause.period else table


def _is_seen(table: ClauseRows, clause: Clause) -> Flags:
    """Whether the participants were in view before each action's start, or after its end."""
    hits, is_start = table.hits, clause.aspect == "start"
    # A verb with a phase on that side of its action has already seen as much as it needs.
    if any(state.timing == ("before" if is_start else "after") for state in hits.search.automaton.states):
        return np.ones(len(table), bool)
    samples = hits.samples[table.action_rows[0 if is_start else 1], : hits.search.core]
    margin = -_IN_VIEW_STEPS if is_start else _IN_VIEW_STEPS
    return np.asarray(((samples < 0) | (hits.index.along(samples, margin) == samples + margin)).all(axis=1))


def _is_of_the_verb(reading: Reading, table: ClauseRows, clause: Clause) -> Flags:
    """Whether the verb itself starts or ends then. Someone who runs into the yard does not start running in it."""
    plan, index = table.plan, table.hits.index
    categories = {reading.words[word.word].entry.category for word in plan.throughout}
    if reading.words[clause.head].entry.category != "verb" or "preposition" not in categories:
        return np.ones(len(table), bool)
    if categories != {"preposition"} or not (anywhere := clause_hits(plan.search.prefix(plan.search.core), index)):
        return np.ones(len(table), bool)

    def moments(hits: ClauseHits) -> Array:
        side = int(clause.aspect == "end")
        tracklets = index.tracklet_ids[hits.samples[hits.action_rows[side], 0]].astype(np.int64)
        return np.asarray(tracklets * (len(index.times) + _SAME_MOMENT_STEPS) + hits.action_steps[side])

    known, own = np.sort(moments(anywhere)), moments(table.hits)[table.hit]
    return np.searchsorted(known, own - _SAME_MOMENT_STEPS) < np.searchsorted(known, own + _SAME_MOMENT_STEPS, "right")
