"""The ways of pairing two clauses' occurrences: at one time, one after the other, or at any time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from pysentrack.arrays import Array
from pysentrack.grounding.landmarks import ClauseRows
from pysentrack.grounding.matching import CLEARANCE
from pysentrack.grounding.objects import duplicate_tracklets, identities, object_ids
from pysentrack.grounding.omissions import returns_in
from pysentrack.grounding.planner import kept_apart
from pysentrack.grounding.query import Query
from pysentrack.grounding.timing import AROUND_A_MOMENT, ROUNDING, gaps_between, is_within
from pysentrack.language import Bounds, Reading
from pysentrack.predicates.paths import action_shape
from pysentrack.tracklets import STEP, TrackletIndex
from pysentrack.tracklets.graph import Arrival
from pysentrack.tracklets.likeness import lookalikes

_BLOCK = 256
"""How many options are tested against a delay at once."""
_REACTION_STEPS = 20
"""With a delay, the later action may be over by this many steps as the earlier ends: one waits until a bus stops."""
_ANY = -1
"""A placeholder tracklet number, used when the two sides of a join share no participant."""


class Stay(NamedTuple):
    """The tracklets and the range of steps of one participant in one occurrence."""

    tracklets: tuple[int, ...]
    first: int
    last: int
    middle: int
    """The tracklet that it has in the middle of the action."""


class Joined(NamedTuple):
    """An occurrence of some clauses. Its steps are those of the first main clause's action."""

    rows: dict[int, int]
    """Maps each clause's index among the tables to a row of that table."""
    stays: dict[int, Stay]
    event: tuple[object, int, int]
    """Identifies the matcher's hit for the first main clause's action, and the part of it that is meant."""
    start: int
    end: int
    latest_start: int
    earliest_end: int
    """The limits to which the action could be trimmed at either end and still match."""
    confidence: float
    score: float
    hops: tuple[tuple[int, int], ...] = ()
    """Each participant that changes tracklet between two clauses, with the sample that it arrives at."""


Options = Iterator[tuple[Joined, Iterator[Joined]]]
"""Each occurrence of one side of a join, with those of the other side that it may be paired with."""


def occurrences_of(reading: Reading, table: ClauseRows, place: int) -> list[Joined]:
    hits, shape, clause = table.hits, action_shape(table.plan.search.automaton), reading.clauses[table.plan.number]
    starts, ends = table.steps
    least_steps = max(shape.least_steps, round(clause.duration.least / STEP) if clause.duration else 0)
    latest_starts = np.maximum(ends + 1 - least_steps, starts) if shape.may_start_later else starts
    earliest_ends = np.minimum(starts + least_steps - 1, ends) if shape.may_end_earlier else ends
    if clause.aspect:
        latest_starts = earliest_ends = np.minimum(starts + AROUND_A_MOMENT, ends)
    tracklets = {participant: table.tracklets(participant).tolist() for participant in table.samples}
    paths: dict[tuple[int, int], list[int]] = defaultdict(list)
    for row, member in zip(*(column.tolist() for column in hits.hop_rows), strict=True):
        path = paths[int(hits.hit_of_row[row]), table.plan.members[member]]
        path += hits.index.tracklet_ids[hits.samples[row + bool(path) : row + 2, member]].tolist()
    columns = table.hit, starts, ends, latest_starts, earliest_ends, table.confidence, table.score
    return [
        Joined(
            {place: row},
            {
                who: Stay(tuple(paths.get((hit, who), [own[row]])), start, end, own[row])
                for who, own in tracklets.items()
            },
            (hits, hit, start),
            start,
            end,
            *rest,
        )
        for row, (hit, start, end, *rest) in enumerate(zip(*(column.tolist() for column in columns), strict=True))
    ]


class Joiner:
    """Pairs occurrences that have the same participants, following the edges that are surer than `least_edge`."""

    def __init__(self, query: Query, least_edge: float) -> None:
        assert isinstance(query.index, TrackletIndex)
        self._index, self._same, self._least_edge = query.index, query.lexicon.same, least_edge
        self._others = kept_apart(query.reading, query.lexicon)
        # Things that only look alike are taken for one where the sentence says that something came back.
        self._follows_looks = any(returns_in(query.reading)) and not query.index.clip.keeps_ids

    def overlapping(self, mains: list[Joined], others: list[Joined], slack: int = 1) -> Options:
        """The options that overlap each main occurrence in time, surest first. With a `slack` of 1 they may abut."""
        shared = _shared(mains, others)
        by_tracklet = _by_tracklet(sorted(others, key=lambda other: -other.confidence), shared)
        times = _times(by_tracklet)

        def options(main: Joined) -> Iterator[Joined]:
            for key in (key for key in (main.stays[shared[0]].tracklets if shared else [_ANY]) if key in times):
                starts, ends = times[key]
                for number in np.flatnonzero((starts <= main.end + slack) & (ends >= main.start - slack)):
                    other = by_tracklet[key][number]
                    if all(_meet(main.stays[who], other.stays[who]) for who in shared) and self._are_apart(main, other):
                        yield other

        return ((main, options(main)) for main in mains)

    def ever(self, mains: list[Joined], others: list[Joined]) -> Options:
        """The options that have each main occurrence's objects, at any time and under any of their tracklets."""
        shared, objects = _shared(mains, others), object_ids(self._index, self._same).tolist()

        def key(one: Joined) -> tuple[int, ...]:
            return tuple(objects[one.stays[who].middle] for who in shared)

        by_objects = defaultdict(list)
        for other in sorted(others, key=lambda other: -other.confidence):
            by_objects[key(other)].append(other)

        def options(main: Joined) -> Iterator[Joined]:
            return (other for other in by_objects.get(key(main), ()) if self._are_apart(main, other))

        return ((main, options(main)) for main in mains)

    def following(
        self, earlier: list[Joined], later: list[Joined], needed: Collection[int], delay: Bounds | None
    ) -> Iterator[tuple[Joined, list[Joined]]]:
        """Each earlier occurrence, and that one joined to the next later one that has the same participants."""
        shared, deciding = _shared(earlier, later), _deciding(earlier[0], later, needed) if earlier else []
        by_tracklet = _by_tracklet(sorted(later, key=lambda one: one.latest_start), shared)
        times = {
            key: np.vstack([own, np.minimum.accumulate(own[0, ::-1])[::-1]])
            for key, own in (_times(by_tracklet) if delay else {}).items()
        }
        for first in earlier:
            # One participant's second action may begin as its first ends, as on going from a zone into the next.
            soonest = max(first.earliest_end + 1 - CLEARANCE, first.start - 1) if shared else first.earliest_end + 1
            found = []
            for tracklet in self._onward(first.stays[shared[0]]) if shared else [_ANY]:
                options = by_tracklet.get(tracklet, [])
                skipped = bisect_left(options, soonest, key=lambda one: one.latest_start)
                numbers: Iterable[int] = range(skipped, len(options))
                if delay and options:
                    numbers = self._timely(first, times[tracklet], skipped, delay)
                if found := self._next(first, map(options.__getitem__, numbers), shared, deciding):
                    break
            yield first, found

    def _timely(self, first: Joined, times: Array, skipped: int, delay: Bounds) -> Iterator[int]:
        """The options from `skipped` on that follow `first` after the delay, found a block at a time.

        `times` has each option's start, its end, and the earliest start of it and all the options after it.
        """
        for begin in range(skipped, times.shape[1], _BLOCK):
            starts, ends, earliest = times[:, begin : begin + _BLOCK]
            if (earliest[0] - first.end - 1) * STEP > delay.most + ROUNDING:
                return
            is_timely = is_within(gaps_between(self._index, first.end, starts), delay)
            yield from (begin + np.flatnonzero(is_timely & (ends >= first.end - _REACTION_STEPS))).tolist()

    def _next(self, first: Joined, options: Iterable[Joined], shared: list[int], deciding: list[int]) -> list[Joined]:
        """Joins `first` to the earliest compatible option, for each choice of the `deciding` participants.

        If several options occur at that time, the most confident is taken.
        """
        best: dict[object, tuple[int, Joined]] = {}
        for option in options:
            key = tuple(option.stays[who].tracklets for who in deciding)
            if key in best and option.latest_start > best[key][0]:
                if deciding:
                    continue
                break
            links = {who: link for who in shared if (link := self._link(first.stays[who], option.stays[who]))}
            if len(links) == len(shared) and option.event != first.event and self._are_apart(first, option):
                merged = _merged(first, option, links)
                until, rival = best.get(key, (option.end, merged))
                best[key] = until, max(rival, merged, key=lambda one: one.confidence)
        return [merged for _, merged in best.values()]

    def _onward(self, stay: Stay) -> Iterator[int]:
        """A participant's own tracklets, and then those that it may have passed to, the surest first."""
        yield from reversed(stay.tracklets)
        arrivals = self._index.graph.arrivals(stay.tracklets[-1], stay.first, self._least_edge)
        yield from (arrival.tracklet for arrival in islice(arrivals, 1, None))
        yield from self._same_id.get(stay.tracklets[-1], ())
        yield from self._lookalikes(stay.tracklets[-1], self._least_edge)

    def _link(self, before: Stay, after: Stay, *, exchanges: bool = True) -> Arrival | None:
        """Returns the most confident link by which two stays can belong to one participant, or None."""
        if _meet(before, after) or after.tracklets[0] in self._same_id.get(before.tracklets[-1], ()):
            return Arrival(after.tracklets[0], after.first, 1)
        least = self._least_edge if exchanges else 0.5
        arrivals = self._index.graph.arrivals(
            before.tracklets[-1], before.first, least, after.last, exchanges=exchanges
        )
        links = list(islice((arrival for arrival in arrivals if arrival.tracklet in after.tracklets), 1))
        if likeness := self._lookalikes(before.tracklets[-1], least).get(after.tracklets[0]):
            links.append(Arrival(after.tracklets[0], after.first, likeness))
        return max(links, key=lambda link: link.confidence, default=None)

    def _lookalikes(self, tracklet: int, least: float) -> dict[int, float]:
        return lookalikes(self._index, tracklet, least) if self._follows_looks else {}

    def _are_apart(self, left: Joined, right: Joined) -> bool:
        """Whether the participants that must differ between the two sides are different objects."""
        for pair in self._others:
            for one, other in (pair, pair[::-1]):
                if one in left.stays and other in right.stays and other not in left.stays:
                    stays = left.stays[one], right.stays[other]
                    pairs = product(stays[0].tracklets, stays[1].tracklets)
                    duplicates = duplicate_tracklets(self._index, self._same)
                    if not duplicates.isdisjoint(pairs) or self._link(*stays, exchanges=False):
                        return False
        return True

    @cached_property
    def _same_id(self) -> dict[int, list[int]]:
        """For each tracklet with a kept id, all that have it. An id tells that what left the picture came back."""
        tracks, of_track = identities(self._index), defaultdict(list)
        for tracklet in np.argsort(self._index.first_steps, kind="stable").tolist() if any(tracks) else ():
            of_track[tracks[tracklet]].append(tracklet)
        return {tracklet: of_track[track] for tracklet, track in enumerate(tracks) if track}


def surest(pairs: Options, others: list[Joined], needed: Collection[int]) -> Iterator[Joined]:
    """Joins each main occurrence to its first option, for each choice of the new participants that are `needed`."""
    for main, options in pairs:
        best, deciding = dict[object, Joined](), _deciding(main, others, needed)
        for other in options if deciding else islice(options, 1):
            best.setdefault(tuple(other.stays[who].tracklets for who in deciding), other)
        yield from (_merged(main, other, {}) for other in best.values())


def _shared(left: list[Joined], right: list[Joined]) -> list[int]:
    return sorted(left[0].stays.keys() & right[0].stays.keys()) if left and right else []


def _deciding(main: Joined, others: list[Joined], needed: Collection[int]) -> list[int]:
    return [who for other in others[:1] for who in other.stays if who in needed and who not in main.stays]


def _times(grouped: dict[int, list[Joined]]) -> dict[int, Array]:
    """For each group, a (2, occurrences) array of starts and ends."""
    return {key: np.array([(one.start, one.end) for one in group]).T for key, group in grouped.items()}


def _by_tracklet(occurrences: Iterable[Joined], shared: Sequence[int]) -> dict[int, list[Joined]]:
    """Groups the occurrences by each tracklet of the first shared participant, keeping their order."""
    grouped = defaultdict(list)
    for occurrence in occurrences:
        for tracklet in set(occurrence.stays[shared[0]].tracklets) if shared else [_ANY]:
            grouped[tracklet].append(occurrence)
    return grouped


def _meet(first: Stay, second: Stay) -> bool:
    return not set(first.tracklets).isdisjoint(second.tracklets)


def _merged(main: Joined, other: Joined, links: dict[int, Arrival]) -> Joined:
    return main._replace(
        rows=main.rows | other.rows,
        stays=other.stays | main.stays,
        confidence=min(main.confidence, other.confidence, *(link.confidence for link in links.values())),
        score=main.score + other.score,
        hops=(*main.hops, *other.hops, *((who, sample) for who, link in links.items() for sample in link.route)),
    )
