"""Follows one sentence from window to window, and picks the hits that have become certain."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np

from pysentrack.grounding.matches import negated_name
from pysentrack.grounding.matching import ClauseHits
from pysentrack.grounding.objects import object_ids
from pysentrack.grounding.query import Query, count_of, nouns_of
from pysentrack.grounding.regimes import search_rounds
from pysentrack.live.certainty import MEMORY, SETTLE, Certainty, certainty_of
from pysentrack.live.told import Footprint, paired
from pysentrack.match import Match, Participant
from pysentrack.predicates.formula import Derived
from pysentrack.predicates.program import Program
from pysentrack.tracklets import TrackletIndex

_UNDER_WAY = 1.0
"""Seconds. A hit that reaches this near to a gap may well go on through it."""
_LONGEST_CARRY = 60.0
"""Seconds. After a longer gap, what is under way is told anew."""
_LOST = 6.0
"""Seconds after which an object that was lost inside the picture has gone. Until then the graph may link it again."""
_AT_EDGE = 0.3
"""The sizes from the picture's edge within which an object that is lost has left."""


class Settled(NamedTuple):
    """The seconds of a window that are judged. Those before and after are only context for them."""

    start: float
    end: float
    now: float
    """The time of the window's last frame. It is infinite once the source has ended, when every hit is certain."""


class _Told(NamedTuple):
    latest: Footprint
    """The hit as the latest search that found it had it."""
    start: float
    end: float


class Lookout:
    """Tells each hit of one sentence once.

    The whole window is searched first. Usually it has no hit that has not been told. If it has, the settled part alone
    is searched, with the measures that the whole window gives it, and a hit that both searches find is certain. So an
    action that is still going on is told as soon as enough of it has settled, and none rests on where the window ends.
    """

    def __init__(self) -> None:
        self._told: list[_Told] = []
        self._under_way = 0
        """How many hits that were told were cut short by the last gap, and have not been seen since."""
        self._resumed = -inf

    def new_hits(self, queries: Sequence[Query], settled: Settled) -> list[Match]:
        rules = [certainty_of(choice.reading, choice.lexicon) for query in queries for choice in query.choices]
        counted_from = -inf
        if any(rule.is_batch for rule in rules):
            # The objects of a batch that is partly forgotten must not be counted again.
            ends = [told.end for told in self._told if told.start < settled.start]
            counted_from = max([settled.start, *ends])
            settled = settled._replace(start=counted_from)
        self._told = [told for told in self._told if told.latest.end >= queries[0].index.times[0]]
        hits, footprints = _searched(queries, counted_from, inf)
        known = paired(footprints, [told.latest for told in self._told])
        for number, place in known.items():
            self._told[place] = self._told[place]._replace(latest=footprints[number])

        ripe = [n for n, hit in enumerate(hits) if n not in known and _is_ripe(hit, _choice_of(hit, queries), settled)]
        # Confining a search would make the rest of the window a time in which nothing is so.
        doubted = [number for number in ripe if _rule_of(hits[number], queries).stretch is None]
        if doubted:
            confirmed = paired(footprints, _searched(queries, settled.start, settled.end)[1])
            ripe = [number for number in ripe if number in confirmed or number not in doubted]
        self._told += [_Told(footprints[n], footprints[n].start, footprints[n].end) for n in ripe]
        return [hits[number] for number in ripe if not self._was_told_before_the_gap(footprints[number])]

    def resume(self, dropped: float, resumed: float) -> None:
        """Starts afresh after a gap between two times."""
        under_way = sum(told.latest.end >= dropped - _UNDER_WAY for told in self._told)
        # A hit may need longer to show again than a connection that keeps dropping lasts.
        under_way += self._under_way * (dropped - self._resumed < _LONGEST_CARRY)
        self._under_way = under_way if 0 <= resumed - dropped <= _LONGEST_CARRY else 0
        self._told, self._resumed = [], resumed

    def _was_told_before_the_gap(self, footprint: Footprint) -> bool:
        """Nothing shows who is who across a gap, so the hits under way on its two sides are paired off by number."""
        is_carried = self._under_way > 0 and footprint.start <= self._resumed + _UNDER_WAY
        self._under_way -= is_carried
        return is_carried


def _searched(queries: Sequence[Query], start: float, end: float) -> tuple[list[Match], list[Footprint]]:
    """The hits that need nothing outside two times."""
    index = queries[0].index
    is_whole = start <= index.times[0] and end >= index.times[-1]
    searched = queries if is_whole else _confined(queries, start, end)
    hits = [match for match in next(search_rounds(searched))[1] if match.confidence >= 0.5]
    if not is_whole:
        searched[0].index.release()
    return hits, [Footprint.of(hit, is_by_time=_rule_of(hit, queries).is_by_time) for hit in hits]


def _confined(queries: Sequence[Query], start: float, end: float) -> list[Query]:
    """The queries on a view of their index in which no noun is true outside two times, so that no path goes there."""
    index = queries[0].index
    choices = [choice for query in queries for choice in query.choices]
    nouns = {noun for choice in choices for _, noun in nouns_of(choice.reading, choice.lexicon).values()}
    is_inside = ((index.times >= start) & (index.times <= end))[index.steps]
    view = index.with_columns({noun: np.where(is_inside, index.column(noun), np.float32(-1)) for noun in nouns})
    view.memo = {key: copy(value) if key is Derived else value for key, value in index.memo.items()}
    for key in (ClauseHits, Program):
        view.memo.pop(key, None)
    return [replace(query, index=view) for query in queries]


def _choice_of(match: Match, queries: Sequence[Query]) -> Query:
    """The choice of an "or" that a match is of, which shows in its words."""
    choices = next(query for query in queries if query.number == match.reading).choices

    def fits(choice: Query) -> bool:
        denied = {clause.head for clause in choice.reading.clauses if clause.negated}
        names = [negated_name(word.word) if n in denied else word.word for n, word in enumerate(choice.reading.words)]
        return names == [word.word for word in match.words]

    return next(filter(fits, choices), choices[0])


def _rule_of(match: Match, queries: Sequence[Query]) -> Certainty:
    choice = _choice_of(match, queries)
    return certainty_of(choice.reading, choice.lexicon)


def _is_ripe(match: Match, query: Query, settled: Settled) -> bool:
    """Whether the footage has gone far enough for a hit's negations and upper limits to stand."""
    rule, start, end = certainty_of(query.reading, query.lexicon), match.start or 0, match.end or 0
    if end < settled.start or start > settled.end or (rule.needs_start and start < settled.start):
        return False
    if settled.now == inf and start >= settled.start:
        return True
    # Wherever the footage breaks off, what is denied may have been about to show.
    horizon = settled.end if settled.now == inf else min(settled.end, settled.now - SETTLE) - rule.delay
    if rule.stretch is not None and min(end, horizon) - max(start, settled.start) < rule.stretch - 1e-6:
        return False
    if settled.now == inf or (rule.until_gone and settled.now - start >= MEMORY):
        return True
    if rule.after_end is not None and end + rule.after_end > horizon:
        return False
    if count_of(query.reading) and rule.until_gone:
        counted = [one for one in match.participants if one.noun == match.participants[0].noun]
        return all(_has_gone(one, query, settled.now) for one in counted)
    return all(any(_has_gone(match.participants[n], query, settled.now) for n in own) for own in rule.until_gone)


def _has_gone(participant: Participant, query: Query, now: float) -> bool:
    """Whether the object of a track, under any of its tracklets, has been out of view for long enough."""
    index = query.index
    assert isinstance(index, TrackletIndex)
    point = next((point for point in reversed(participant.track) if point.score > 0), None)
    if point is None:
        return True
    tracklets = index.tracklets
    places = np.flatnonzero(tracklets.frames == np.searchsorted(index.clip.frames, point.frame, "right") - 1)
    place = places[np.abs(tracklets.boxes[places] - point.box).sum(axis=1).argmin()]
    objects = object_ids(index, query.lexicon.same)
    lasts = index.bounds[1:][objects == objects[np.searchsorted(tracklets.bounds, place, "right") - 1]] - 1
    last = lasts[index.steps[lasts].argmax()]
    room = min(index.column(f"room_{side}")[last] for side in ("left", "top", "right", "bottom"))
    return bool(
        now - index.times[index.steps[last]] >= (SETTLE if room < _AT_EDGE * index.column("size")[last] else _LOST)
    )
