"""Every occurrence of some sentences in some clips."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from numbers import Integral, Real
from typing import TypeVar

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.grounding.query import checked_sentences, count_of
from pysentrack.inference.intervals import Length
from pysentrack.inference.searcher import Searcher
from pysentrack.inference.time_range import time_range
from pysentrack.language import read
from pysentrack.lexicon import Lexicon, LexiconSource
from pysentrack.lexicon.zones import Zones, with_zones
from pysentrack.match import Match

Tag = TypeVar("Tag")


def search(
    clips: Clip | Iterable[Clip],
    sentence: str | list[str] | tuple[str, ...],
    *,
    lexicon: LexiconSource = None,
    zones: Zones | None = None,
    partial: bool = False,
    min_confidence: float = 0.5,
    top: int | None = None,
    start: Length | None = None,
    end: Length | None = None,
    jobs: int = 1,
    scheduler: object = None,
    threads: int | None = None,
) -> list[Match]:
    """Finds every occurrence of a sentence, or of several in one pass.

    Args:
        clips: One clip, or any iterable of them, such as `load_all` gives.
        sentence: In plain English, or a list of such sentences. Each hit has its own in `sentence`.
        lexicon: "everyday" (the default), "paper", a file of your own words, or the result of `load_lexicon`.
        zones: Named places that become nouns, as in {"gate": [(900, 450), (900, 719)]}. Two points, in pixels, are a
            line, and more are a polygon.
        partial: Whether to leave out words that cannot be checked. The hits are then only possible: they are false,
            and name those words in `unchecked`.
        min_confidence: Below 0.5 it adds near misses, down to 0.05. They are false, and each has a `reason`.
        top: If given, only so many of each sentence's most confident hits are kept.
        start: Only this time of each clip and later is searched: seconds, a timedelta, or text such as "1:30" or "15m".
        end: Only this time and earlier is searched. The hits keep the clip's own times.
        jobs: The number of local processes that share out the clips. Each loads its own, if they are from `load_all`.
        scheduler: A Dask address, cluster or client, in place of `jobs`.
        threads: For each job. By default local jobs divide the allowed threads, and a Dask task has one.

    Returns:
        The hits, clip by clip and in time order.

    Raises:
        InputError: If a sentence is not understood or, without `partial`, has a word that cannot be checked.

    >>> [(hit.clip, hit.start, hit.end) for hit in pst.search(pst.load_all("archive/"), "A car stopped")]
    """
    check_limits(min_confidence, top)
    sentences = checked_sentences(sentence)
    searcher = Searcher(
        with_zones(lexicon, zones),
        min_confidence,
        threads,
        partial,
        times=time_range(start, end),
        jobs=jobs,
        scheduler=scheduler,
    )
    hits = ((None, match) for _, match in each_hit(searcher, clips, sentences))
    return [match for _, match in most_confident(hits, top)]


def each_hit(
    searcher: Searcher, clips: Clip | Iterable[Clip], sentences: Sequence[str]
) -> Iterator[tuple[Clip, Match]]:
    """Each hit with its clip, as it is found. The sentences' hits in one clip are merged in time order."""
    for clip, found in searcher.each_clip(clips, sentences):
        for match in heapq.merge(*(hits.matches for hits in found), key=lambda match: (match.start, match.end)):
            yield clip, match


def most_confident(hits: Iterable[tuple[Tag, Match]], top: int | None) -> Iterable[tuple[Tag, Match]]:
    """The best `top` of each sentence, or all of them, in the order in which they came.

    A hit that holds ranks above any possible one, which may be more confident only because fewer words were checked.
    """
    if top is None:
        return hits
    heaps: dict[str, list[tuple[tuple[bool, float], int, tuple[Tag, Match]]]] = defaultdict(list)
    for number, (tag, match) in enumerate(hits):
        heap, rank = heaps[match.sentence], (match.holds, match.confidence)
        (heapq.heappush if len(heap) < top else heapq.heappushpop)(heap, (rank, -number, (tag, match)))
    return [hit for *_, hit in sorted((kept for heap in heaps.values() for kept in heap), key=lambda kept: -kept[1])]


@lru_cache(maxsize=16)
def most_participants(sentences: tuple[str, ...], lexicon: Lexicon, labels: tuple[str, ...]) -> int | None:
    """The most participants that a hit may have, or None if a sentence counts them or cannot be read with these labels.

    Each unchecked word may be a label of another clip, and so one more participant there.
    """
    try:
        readings = [one for text in sentences for one in read(text, lexicon.with_labels(labels).entries)]
    except InputError:
        return None
    choices = [choice for reading in readings for choice in (reading, *reading.alternatives)]
    if any(map(count_of, choices)):
        return None
    return max(len(choice.participants) + len(choice.unchecked) for choice in choices)


def check_limits(min_confidence: float, top: int | None) -> None:
    if not isinstance(min_confidence, Real) or not 0 <= min_confidence <= 1:
        raise InputError(f"the least confidence is {min_confidence!r}; give a number from 0 to 1")
    if top is not None and (not isinstance(top, Integral) or top < 1):
        raise InputError(f"top is {top!r}; give a whole number from 1")
