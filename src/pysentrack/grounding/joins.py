"""A sentence as a join of its clauses' occurrences, on their participants and their intervals of time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from pysentrack.grounding.duplicates import duplicate_pairs
from pysentrack.grounding.landmarks import ClauseRows
from pysentrack.grounding.matching import CLEARANCE
from pysentrack.grounding.planner import kept_apart
from pysentrack.grounding.query import Query
from pysentrack.language import Reading
from pysentrack.predicates.paths import action_shape
from pysentrack.tracklets.graph import Arrival

_ANY = -1
"""A placeholder tracklet number, used when the two sides of a join share no participant."""


class Stay(NamedTuple):
    """The tracklets and the range of steps of one participant in one occurrence."""

    tracklets: tuple[int, ...]
    first: int
    last: int


class Joined(NamedTuple):
    """An occurrence of some clauses. Its steps are those of the first main clause's action."""

    rows: dict[int, int]
    """Maps each clause's index among the tables to a row of that table."""
    stays: dict[int, Stay]
    event: tuple[object, int]
    """Identifies the matcher's hit for the first main clause's action."""
    start: int
    end: int
    latest_start: int
    earliest_end: int
    """The limits to which the action could be trimmed at either end and still match."""
    confidence: float
    score: float
    hops: tuple[tuple[int, int], ...] = ()
    """Each participant that changes tracklet between two clauses, with the sample that it arrives at."""


def groups_of(reading: Reading, tables: Sequence[ClauseRows]) -> list[list[int]]:
    """The clauses that overlap in time, by their places among the tables, with each group's main clause first.

    The groups follow one another. A main clause is the first of its group that does not merely describe a noun.
    """
    groups: list[list[int]] = []
    for place, table in enumerate(tables):
        if not groups or reading.clauses[table.plan.number].joined_by == "then":
            groups.append([])
        groups[-1].append(place)
    return [
        sorted(group, key=lambda place: reading.clauses[tables[place].plan.number].describes_noun) for group in groups
    ]


def joined(query: Query, tables: Sequence[ClauseRows]) -> list[Joined]:
    """The occurrences of all the clauses together. There is no limit on the time between two of them."""
    joiner, groups, following = _Joiner(query, tables), groups_of(query.reading, tables), list[Joined]()
    waiting = set(range(len(tables)))
    # Groups are joined last to first, so that in "A then B then C", A is paired only with a B that a C follows.
    for group in reversed(groups):
        waiting.remove(group[0])
        found = _occurrences(tables[group[0]], group[0])
        for place in group[1:]:
            waiting.remove(place)
            needed = joiner.needed_by(waiting | {later for occurrence in following[:1] for later in occurrence.rows})
            found = list(joiner.meanwhile(found, _occurrences(tables[place], place), needed))
        following = list(joiner.then(found, following, joiner.needed_by(waiting))) if following else found
        if not following:
            return []
    return following


def _occurrences(table: ClauseRows, place: int) -> list[Joined]:
    hits, shape = table.hits, action_shape(table.plan.search.automaton)
    starts, ends = (steps[table.hit] for steps in hits.action_steps)
    latest_starts = ends + 1 - shape.least_steps if shape.may_start_later else starts
    earliest_ends = starts + shape.least_steps - 1 if shape.may_end_earlier else ends
    # A member that is not yet in view as the action begins is so at some other step.
    anywhere = dict(
        zip(table.plan.members, np.maximum.reduceat(hits.samples, hits.bounds[:-1])[table.hit].T, strict=True)
    )
    tracklets = {
        participant: hits.index.tracklet_ids[np.where(samples < 0, anywhere.get(participant, 0), samples)].tolist()
        for participant, samples in table.samples.items()
    }
    paths: dict[tuple[int, int], list[int]] = defaultdict(list)
    for row, member in zip(*(column.tolist() for column in hits.hop_rows), strict=True):
        path = paths[int(hits.hit_of_row[row]), table.plan.members[member]]
        path += hits.index.tracklet_ids[hits.samples[row + bool(path) : row + 2, member]].tolist()
    columns = table.hit, starts, ends, latest_starts, earliest_ends, table.confidence, table.score
    return [
        Joined(
            {place: row},
            {who: Stay(tuple(paths.get((hit, who), [own[row]])), start, end) for who, own in tracklets.items()},
            (hits, hit),
            start,
            end,
            *rest,
        )
        for row, (hit, start, end, *rest) in enumerate(zip(*(column.tolist() for column in columns), strict=True))
    ]


class _Joiner:
    def __init__(self, query: Query, tables: Sequence[ClauseRows]) -> None:
        self._tables, self._others = tables, kept_apart(query.reading, query.lexicon)
        self._index, self._search = tables[0].hits.index, tables[0].plan.search

    def needed_by(self, places: Iterable[int]) -> set[int]:
        """Returns the participants whose choice affects the clauses at the given table indices."""
        spoken_of = {participant for place in places for participant in self._tables[place].samples}
        return spoken_of | {one for pair in self._others if not spoken_of.isdisjoint(pair) for one in pair}

    def meanwhile(self, mains: list[Joined], others: list[Joined], needed: Collection[int]) -> Iterator[Joined]:
        """Pairs each main occurrence with the most confident of `others` that overlaps it in time."""
        if not mains or not others:
            return
        shared = sorted(mains[0].stays.keys() & others[0].stays.keys())
        by_tracklet = _by_tracklet(sorted(others, key=lambda other: -other.confidence), shared)
        times = {key: np.array([(one.start, one.end) for one in group]).T for key, group in by_tracklet.items()}
        deciding = sorted(others[0].stays.keys() - mains[0].stays.keys() & set(needed))
        for main in mains:
            best: dict[object, Joined] = {}
            for key in (key for key in (main.stays[shared[0]].tracklets if shared else [_ANY]) if key in times):
                for number in np.flatnonzero((times[key][0] <= main.end + 1) & (times[key][1] >= main.start - 1)):
                    other = by_tracklet[key][number]
                    if all(_meet(main.stays[who], other.stays[who]) for who in shared) and self._are_apart(main, other):
                        best.setdefault(tuple(other.stays[who].tracklets for who in deciding), other)
                        if not deciding:
                            break
            yield from (_merged(main, other, {}) for other in best.values())

    def then(self, earlier: list[Joined], later: list[Joined], needed: Collection[int]) -> Iterator[Joined]:
        """Pairs each earlier occurrence with the next later one that has the same participants."""
        if not earlier:
            return
        shared = sorted(earlier[0].stays.keys() & later[0].stays.keys())
        by_tracklet = _by_tracklet(sorted(later, key=lambda one: one.latest_start), shared)
        deciding = sorted(later[0].stays.keys() - earlier[0].stays.keys() & set(needed))
        for first in earlier:
            # One participant's second action may begin as its first ends, as on going from a zone into the next.
            soonest = max(first.earliest_end + 1 - CLEARANCE, first.start - 1) if shared else first.earliest_end + 1
            stay = first.stays[shared[0]] if shared else Stay((_ANY,), 0, 0)
            for tracklet in self._onward(stay):
                options = by_tracklet.get(tracklet, [])
                after = islice(options, bisect_left(options, soonest, key=lambda one: one.latest_start), None)
                if found := self._next(first, after, shared, deciding):
                    yield from found
                    break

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
        arrivals = self._index.graph.arrivals(stay.tracklets[-1], stay.first, self._search.least_edge)
        yield from (arrival.tracklet for arrival in islice(arrivals, 1, None))

    def _link(self, before: Stay, after: Stay, *, exchanges: bool = True) -> Arrival | None:
        """Returns the most confident link by which two stays can belong to one participant, or None."""
        if _meet(before, after):
            return Arrival(after.tracklets[0], after.first, 1)
        least = self._search.least_edge if exchanges else 0.5
        arrivals = self._index.graph.arrivals(
            before.tracklets[-1], before.first, least, after.last, exchanges=exchanges
        )
        return next((arrival for arrival in arrivals if arrival.tracklet in after.tracklets), None)

    def _are_apart(self, left: Joined, right: Joined) -> bool:
        """Whether the participants that must differ between the two sides are different objects."""
        for pair in self._others:
            for one, other in (pair, pair[::-1]):
                if one in left.stays and other in right.stays and other not in left.stays:
                    stays = left.stays[one], right.stays[other]
                    if any((a, b) in self._duplicates for a in stays[0].tracklets for b in stays[1].tracklets) or (
                        self._link(*stays, exchanges=False)
                    ):
                        return False
        return True

    @cached_property
    def _duplicates(self) -> set[tuple[int, int]]:
        """The pairs of tracklets that show one object for most of the time that they share, in both orders."""
        index = self._index
        pairs, counts = np.unique(
            index.tracklet_ids[duplicate_pairs(index, self._search.lexicon.same)], axis=0, return_counts=True
        )
        together = (index.first_steps + index.counts)[pairs].min(axis=1) - index.first_steps[pairs].max(axis=1)
        return {pair for a, b in pairs[2 * counts > together].tolist() for pair in ((a, b), (b, a))}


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
