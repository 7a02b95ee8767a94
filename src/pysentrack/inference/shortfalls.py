"""Why a sentence fails whose words all hold: a limit on a time, a negation or a count is not met."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from pysentrack.arrays import Floats
from pysentrack.grounding.counts import Census, duration_of_count
from pysentrack.grounding.joins import groups_of, main_before
from pysentrack.grounding.matches import matches_of, negated_name, pathless
from pysentrack.grounding.occurrences import LEVELS, Occurrences, all_occurrences
from pysentrack.grounding.planner import STATE_STEPS
from pysentrack.grounding.query import Query, count_of
from pysentrack.grounding.timing import gaps_between, is_within, lengths_of
from pysentrack.language import Bounds, Clause, Reading
from pysentrack.language.dictionary import plural
from pysentrack.match import Match
from pysentrack.tracklets import STEP

_LIMITS = ("duration", "aspect", "delay", "period")


def plainly(query: Query) -> Query:
    """The query with only its words: no count, no negated clause and no limit on a time."""
    return _limited(query, set())


def shortfall(query: Query) -> Match | None:
    """The nearest miss, if the plain query has a hit. The limits are added one at a time until none is left."""
    limits: set[tuple[int, str]] = set()
    if not (found := all_occurrences(plainly(query))):
        return None
    for number, limit in _limits_of(query.reading):
        limits.add((number, limit))
        if not (narrower := all_occurrences(_limited(query, limits))):
            row, reason = _REASONS[limit](query, number, found)
            (miss,) = matches_of(found[np.array([row])])
            return _failed(miss, query.reading.clauses[number].head, reason)
        found = narrower
    return None


def miscount(queries: list[Query]) -> Match:
    """The failure of a count, with the number that there was."""
    census, query = Census(queries), queries[0]
    counted = count_of(query.reading)
    assert counted
    noun, bounds, within = query.reading.participants[counted[0]].noun, census.count.bounds, census.count.within
    wanted = _range(bounds, "")
    if not census.tally.steps:
        reason = "the clip does not cover that time"
    elif (duration := duration_of_count(query.reading)) and len(lengths := census.lengths(census.occurrences())):
        reason = f"it was so for {_nearest(lengths, duration)[1]}; it needs {_range(duration, ' s')}"
    elif census.count.is_group:
        reason = f"there was no group of {wanted} that stayed close together for a second"
    elif census.window == inf:
        reason = f"it is true of {_several(len(census.tally.firsts()), noun)}; it needs {wanted}"
    elif not len(counts := census.tally.counts(int(census.window))[1]):
        reason = "the clip is too short to tell"
    else:
        when = f"within {within:g} s" if within else "at once"
        if counts.max() < bounds.least:
            reason = f"it is true of at most {_several(counts.max(), noun)} {when}; it needs {wanted}"
        elif counts.min() > bounds.most:
            reason = f"it is always true of at least {_several(counts.min(), noun)} {when}; it needs {wanted}"
        else:
            reason = f"it is never true of {wanted} {when} for long enough"
    return pathless(query, 0, f"the count fails: {reason}")


def _limits_of(reading: Reading) -> Iterator[tuple[int, str]]:
    """Each limit on a time, and then each negation, with its clause's index."""
    for limit in (*_LIMITS, "negated"):
        for number, clause in enumerate(reading.clauses):
            is_of_the_count = (number, limit) == (0, "duration") and duration_of_count(reading)
            if getattr(clause, limit) and clause.negated == (limit == "negated") and not is_of_the_count:
                yield number, limit


def _limited(query: Query, limits: set[tuple[int, str]]) -> Query:
    """The query with no count, and only the given limits. The words of a clause that is dropped are in none."""
    reading, clauses = query.reading, dict[int, Clause]()
    for number, clause in enumerate(reading.clauses):
        if not clause.negated:
            dropped: dict[str, Any] = {limit: None for limit in _LIMITS if (number, limit) not in limits}
            clauses[number] = replace(clause, **dropped)
        elif (number, "negated") in limits:
            clauses[number] = clause
    places = {number: place for place, number in enumerate(clauses)}
    words = tuple(replace(word, clause=places.get(word.clause, -1)) for word in reading.words)
    participants = tuple(replace(one, count=None) for one in reading.participants)
    limited = replace(reading, participants=participants, words=words, clauses=tuple(clauses.values()))
    return replace(query, reading=limited)


def _failed(miss: Match, culprit: int, reason: str) -> Match:
    """An occurrence that was not even a near miss is less confident than any near miss."""
    confidence = LEVELS[-1] * miss.confidence / 2
    words = [replace(word, confidence=confidence) if n == culprit else word for n, word in enumerate(miss.words)]
    return replace(miss, confidence=confidence, words=tuple(words), reason=reason)


def _place_of(query: Query, number: int, found: Occurrences) -> int:
    """The place among the tables of a clause that is not negated."""
    return [table.plan.head for table in found.tables].index(query.reading.clauses[number].head)


def _word(query: Query, number: int) -> str:
    return query.reading.words[query.reading.clauses[number].head].word


def _duration(query: Query, number: int, found: Occurrences) -> tuple[int, str]:
    duration = query.reading.clauses[number].duration or Bounds()
    row, text = _nearest(lengths_of(query.index, *found.tables[_place_of(query, number, found)].steps), duration)
    return row, f'"{_word(query, number)}" fails: it lasted {text}; it needs {_range(duration, " s")}'


def _aspect(query: Query, number: int, found: Occurrences) -> tuple[int, str]:
    aspect = query.reading.clauses[number].aspect
    return int(found.weakest.argmax()), f'"{_word(query, number)}" fails: it happens, but is never seen to {aspect}'


def _period(query: Query, number: int, found: Occurrences) -> tuple[int, str]:
    clause = query.reading.clauses[number]
    when = f"for so long {clause.period}" if clause.duration else clause.period
    what = "is seen" if query.reading.words[clause.head].entry.category == "noun" else "happens"
    return int(found.weakest.argmax()), f'"{_word(query, number)}" fails: it {what}, but not {when}'


def _delay(query: Query, number: int, found: Occurrences) -> tuple[int, str]:
    delay, place = query.reading.clauses[number].delay or Bounds(), _place_of(query, number, found)
    groups = [place in group for group in groups_of(found.query.reading, found.tables)]
    before, after = found.mains[groups.index(True) - 1], found.mains[groups.index(True)]
    gaps = gaps_between(query.index, before.steps[1], after.steps[0])
    first, second = (query.reading.words[table.plan.head].word for table in (before, after))
    if is_within(gaps, delay).any():
        return int(gaps.argmin()), f'"{second}" fails: it was over long before "{first}" ended'
    row, text = _nearest(gaps, delay)
    return row, f'"{second}" fails: the time from "{first}" to it was {text}; it needs {_range(delay, " s")}'


def _negation(query: Query, number: int, found: Occurrences) -> tuple[int, str]:
    reading, clause = query.reading, query.reading.clauses[number]
    # Every earlier clause is in the query that `found` is of, so they have the same numbers there.
    denied = reading.words[clause.head]
    main = reading.words[found.tables[main_before(found.query.reading, found.tables, number)].plan.head]
    subject, *others = (reading.participants[argument].noun for argument in denied.arguments)
    did = "had" if denied.word == "with" else denied.word if denied.entry.category == "verb" else f"was {denied.word}"
    fact = did + "".join(f" {'an' if noun[0] in 'aeiou' else 'a'} {noun}" for noun in others[:1])
    is_bare = main.entry.category == "noun"
    if is_bare and clause.joined_by == "while":
        pause = _range(clause.duration or reading.clauses[0].duration or Bounds(STATE_STEPS * STEP), " s")
        reason = f"every {subject} {fact}, with no break of {pause}"
        return int(found.weakest.argmax()), f'"{negated_name(denied.word)}" fails: {reason}'
    fact += f" for {_range(clause.duration, ' s')}" if clause.duration else ""
    fact += f", and was seen to {clause.aspect}" if clause.aspect else ""
    fact += f" {clause.period}" if clause.period else ""
    if clause.joined_by == "ever":
        reason = f"every {subject} {fact}" + ("" if is_bare else f', of those that "{main.word}" is true of')
    elif clause.joined_by == "then":
        limit = ", or the clip ended too soon to tell" if clause.delay and clause.delay.most < inf else ""
        reason = f'after every "{main.word}", the {subject} {fact}{limit}'
    else:
        reason = f'during every "{main.word}", the {subject} {fact}'
    return int(found.weakest.argmax()), f'"{negated_name(denied.word)}" fails: {reason}'


_REASONS = {"duration": _duration, "aspect": _aspect, "delay": _delay, "period": _period, "negated": _negation}


def _nearest(seconds: Floats, bounds: Bounds) -> tuple[int, str]:
    """The index of the time that is nearest to being within bounds, and a phrase such as "7.2 s at the longest"."""
    row = int(np.maximum(bounds.least - seconds, seconds - bounds.most).argmin())
    which = "longest" if seconds.max() < bounds.least else "shortest" if seconds.min() > bounds.most else "nearest"
    return row, f"{seconds[row]:.1f} s at the {which}"


def _range(bounds: Bounds, unit: str) -> str:
    least, most = (f"{round(end, 2):g}" for end in bounds)
    if bounds.most == inf:
        return f"at least {least}{unit}"
    if least == most:
        return f"exactly {most}{unit}" if bounds.most else "none"
    return f"{least} to {most}{unit}" if bounds.least else f"at most {most}{unit}"


def _several(count: int, noun: str) -> str:
    noun = {"someone": "person", "something": "thing"}.get(noun, noun)
    return f"{count} {noun if count == 1 else plural(noun)}"
