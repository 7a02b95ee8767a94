"""Answers a question from the hits of its sentence: whether, how many, how long, when or who."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.grounding.counts import Census
from pysentrack.grounding.query import Query, checked, count_of, with_count
from pysentrack.inference.intervals import IntervalCount, Length, counts_per, seconds_in
from pysentrack.inference.search import check_limits, most_confident
from pysentrack.inference.searcher import Searcher, every_hit
from pysentrack.inference.time_range import time_range
from pysentrack.language.questions import counts_occasions
from pysentrack.language.reading import Bounds, Count, Question
from pysentrack.lexicon import LexiconSource
from pysentrack.lexicon.regime import PAPER
from pysentrack.lexicon.zones import Zones, with_zones
from pysentrack.match import Match


@dataclass(frozen=True)
class Answer:
    """The answer to a question, with the matches that it rests on. It is truthy if one of them holds.

    >>> answer = pst.ask(clip, "How many people entered?")
    >>> answer.value, [match.start for match in answer.matches]
    """

    question: str
    kind: Question
    """A plain statement asks "whether"."""
    matches: list[Match] = field(repr=False)
    """Clip by clip and in time order. For "who", and for "how many" of a thing, there is one for each object."""
    unchecked: tuple[str, ...] = ()
    """The words, as typed, that could not be checked."""
    per: float | None = None
    """The seconds in each of `intervals`."""
    intervals: list[IntervalCount] = field(default_factory=list, repr=False)
    is_peak: bool = False
    """Whether it counts the most at one moment, so that several clips give the greatest count and not the sum."""

    def pooled_with(self, *others: Self) -> Self:
        """The answer over its own clips and those of some other answers to the same question."""
        answers = self, *others
        counted = [max(answers, key=lambda answer: len(answer.matches))] if self.is_peak else answers
        return replace(
            self,
            matches=[match for answer in counted for match in answer.matches],
            unchecked=tuple(dict.fromkeys(word for answer in answers for word in answer.unchecked)),
            intervals=[interval for answer in answers for interval in answer.intervals],
        )

    @property
    def value(self) -> bool | int | float | None:
        """True or False, the number of matches, the sum of their seconds, or when the first starts (None if never)."""
        if self.kind == "whether":
            return bool(self.matches)
        if self.kind == "how long":
            return round(float(sum((match.end or 0) - (match.start or 0) for match in self.matches)), 6)
        if self.kind == "when":
            return self.matches[0].start if self.matches else None
        return len(self.matches)

    @property
    def is_sure(self) -> bool:
        """False if `value` rests on possible hits or near misses. It is then an upper bound, and True is "possibly"."""
        return all(self.matches) or (self.kind == "whether" and any(self.matches))

    def __bool__(self) -> bool:
        return any(self.matches)

    def __repr__(self) -> str:
        doubt = "" if self.is_sure else f", is_sure=False, unchecked={self.unchecked}"
        return f"Answer({self.question!r}, value={self.value}{doubt}, {len(self.matches):,} matches)"

    def to_dict(self) -> dict[str, Any]:
        """Returns the answer as plain lists, dicts and numbers, as `--json` prints it."""
        return {
            **{name: getattr(self, name) for name in ("question", "kind", "value", "is_sure", "per")},
            "unchecked": list(self.unchecked),
            "intervals": [interval._asdict() for interval in self.intervals],
            "matches": [match.to_dict() for match in self.matches],
        }


def ask(
    clips: Clip | Iterable[Clip],
    question: str,
    *,
    per: Length | None = None,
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
) -> Answer:
    """Answers whether, how many, how long, when or who, over one clip or many.

    "How many people stopped?" counts each person once, and "How many times did a person stop?" counts each stop.

    Args:
        clips: One clip, or any iterable of them, such as `load_all` gives.
        question: In plain English. A statement asks whether it holds in any of the clips.
        per: Also counts the matches in each interval of this length: seconds, a timedelta, or text such as "1m".
            A question may say it instead, as in "cars per minute".
        lexicon: "everyday" (the default), "paper", a file of your own words, or the result of `load_lexicon`.
        zones: Named places that become nouns, as for `search`.
        partial: Whether to leave out words that cannot be checked. The answer is then an upper bound: "no" and 0 are
            sure, and anything else has `is_sure` false.
        min_confidence: Only hits this confident count. Below 0.5 near misses count too, but not as objects.
        top: If given, only so many of the most confident matches count.
        start: Only this time of each clip and later is searched: seconds, a timedelta, or text such as "1:30" or "15m".
        end: Only this time and earlier is searched. The hits keep the clip's own times.
        jobs: The number of local processes that share out the clips. Each loads its own, if they are from `load_all`.
        scheduler: A Dask address, cluster or client, in place of `jobs`.
        threads: For each job. By default local jobs divide the allowed threads, and a Dask task has one.

    Returns:
        An `Answer`, with `.value`, `.matches` and `.intervals`.

    Raises:
        InputError: If the question is not understood or, without `partial`, has a word that cannot be checked.

    >>> pst.ask(pst.load_all("archive/"), "How many cars stopped?", per="1m").intervals
    """
    check_limits(min_confidence, top)
    searcher = Searcher(
        with_zones(lexicon, zones),
        min_confidence,
        threads,
        partial,
        times=time_range(start, end),
        jobs=jobs,
        scheduler=scheduler,
    )
    if (
        answer := answer_with(searcher, clips, checked(question), None if per is None else seconds_in(per), top)
    ) is None:
        raise InputError("there is no clip to ask; give at least one that covers the time asked for")
    return answer


def answer_with(
    searcher: Searcher, clips: Clip | Iterable[Clip], question: str, per: float | None, top: int | None
) -> Answer | None:
    """The same as `ask`, with its options gathered. None if the question could be put to no clip."""
    answers: list[Answer] = []
    spans: list[tuple[str, tuple[float, float] | None]] = []
    for clip, found in replace(searcher, find=_matches).each_clip(clips, [question]):
        for reading, matches in found:
            per, is_peak = per or reading.interval, reading.asks_for_peak
            if per and is_peak:
                raise InputError('"at once" has one answer for all the time searched; leave out the interval')
            kind = reading.question or ("how many" if per else "whether")
            unchecked = (*reading.unchecked, *(word for match in matches for word in match.unchecked))
            answers.append(Answer(question, kind, matches, unchecked, per, is_peak=is_peak))
            spans.append((clip.name, (float(clip.times[0]), float(clip.times[-1])) if len(clip.times) else None))
    if not answers:
        return None
    whole = Answer.pooled_with(*answers)
    kept = {id(match): match for _, match in most_confident(enumerate(whole.matches), top)}
    intervals = [
        interval
        for answer, (name, span) in zip(answers, spans, strict=True)
        if per and span
        for interval in counts_per(per, name, span, [match for match in answer.matches if id(match) in kept])
    ]
    return replace(whole, matches=list(kept.values()), intervals=intervals)


def _matches(queries: Sequence[Query], min_confidence: float) -> list[Match]:
    """Every hit or, where the question is about objects, the first hit of each object that its first noun names."""
    first, choices = queries[0], [choice for query in queries for choice in query.choices]
    is_of_objects = first.reading.question in ("who", "how many") and not counts_occasions(first.sentence)
    if first.reading.asks_for_peak and first.lexicon.regime is not PAPER:
        return Census(choices, min_confidence).fullest()
    # "How many groups" has its own count, and the paper's regime has only one hit to a clip.
    if not is_of_objects or first.lexicon.regime is PAPER or any(count_of(choice.reading) for choice in choices):
        return every_hit(queries, min_confidence)
    return Census([with_count(choice, Count(Bounds(1))) for choice in choices], min_confidence).matches()
