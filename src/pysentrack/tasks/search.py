"""Every occurrence of a sentence in some clips."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral, Real
from typing import TypeVar

from pysentrack.clip import Clip
from pysentrack.errors import InputError, UnknownWordError
from pysentrack.lexicon import LexiconSource
from pysentrack.match import Match
from pysentrack.tasks.evidence import match_of
from pysentrack.tasks.occurrences import every_occurrence
from pysentrack.tasks.query import Query, queries_of
from pysentrack.threads import thread_count

Tag = TypeVar("Tag")


def search(
    clips: Clip | Iterable[Clip],
    sentence: str,
    *,
    lexicon: LexiconSource = None,
    min_confidence: float = 0.5,
    top: int | None = None,
    threads: int | None = None,
) -> list[Match]:
    """Every occurrence that holds, clip by clip and in time order. `top` keeps only the most confident."""
    check_limits(min_confidence, top)
    threads = thread_count(threads)
    several = clips if isinstance(clips, Iterable) and not isinstance(clips, str) else [clips]

    def matches() -> Iterator[tuple[None, Match]]:
        unknown, searched = None, False
        for clip in several:
            try:
                queries = list(queries_of(clip, sentence, lexicon))
            except UnknownWordError as error:
                # It may be a label of another clip, and is then merely never detected in this one.
                unknown = error
                continue
            searched = True
            kept = (match for match in _hits(queries, threads) if match.confidence >= min_confidence)
            yield from ((None, match) for match in sorted(kept, key=lambda match: (match.start, match.end)))
        if unknown and not searched:
            raise unknown

    return [match for _, match in most_confident(matches(), top)]


def _hits(queries: Sequence[Query], threads: int) -> Iterator[Match]:
    """A less likely reading adds only the events that no likelier one has found."""
    told: set[tuple[int, ...]] = set()
    for query in queries:
        plan, earlier = query.plan(), frozenset(told)
        for found in every_occurrence(plan, query.scene, threads):
            if earlier.isdisjoint(deeds := found.deeds(plan) if len(queries) > 1 else ()):
                told.update(deeds)
                yield match_of(query, plan, found)


def most_confident(hits: Iterable[tuple[Tag, Match]], top: int | None) -> Iterable[tuple[Tag, Match]]:
    """The best `top`, or all of them, in the order in which they came."""
    if top is None:
        return hits
    best = heapq.nlargest(top, enumerate(hits), key=lambda numbered: numbered[1][1].confidence)
    return [hit for _, hit in sorted(best, key=lambda numbered: numbered[0])]


def check_limits(min_confidence: float, top: int | None) -> None:
    if not isinstance(min_confidence, Real) or not 0 <= min_confidence <= 1:
        raise InputError(f"the least confidence is {min_confidence!r}; give a number from 0 to 1")
    if top is not None and (not isinstance(top, Integral) or top < 1):
        raise InputError(f"top is {top!r}; give a whole number from 1")
