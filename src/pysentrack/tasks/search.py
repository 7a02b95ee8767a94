"""Every occurrence of a sentence in some clips."""

import heapq
from collections.abc import Iterable, Iterator
from numbers import Integral, Real

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.lexicon import LexiconSource
from pysentrack.match import Match
from pysentrack.tasks.evidence import match_of
from pysentrack.tasks.occurrences import every_occurrence
from pysentrack.tasks.query import query_of
from pysentrack.threads import thread_count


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

    def matches() -> Iterator[tuple[int, Match]]:
        for number, clip in enumerate(several):
            query = query_of(clip, sentence, lexicon)
            plan = query.plan()
            for found in every_occurrence(plan, query.scene, threads):
                if (match := match_of(query, plan, found)).confidence >= min_confidence:
                    yield number, match

    kept = matches() if top is None else heapq.nlargest(top, matches(), key=lambda pair: pair[1].confidence)
    return [match for _, match in sorted(kept, key=lambda pair: (pair[0], pair[1].start, pair[1].end))]


def check_limits(min_confidence: float, top: int | None) -> None:
    if not isinstance(min_confidence, Real) or not 0 <= min_confidence <= 1:
        raise InputError(f"the least confidence is {min_confidence!r}; give a number from 0 to 1")
    if top is not None and (not isinstance(top, Integral) or top < 1):
        raise InputError(f"top is {top!r}; give a whole number from 1")
