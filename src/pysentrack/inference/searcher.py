"""The one loop over clips and sentences, for `search` and `ask`, in Python and on the command line."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import NamedTuple, cast

import numpy as np

from pysentrack.clip import Clip
from pysentrack.errors import InputError, UncheckedWordsError, UnknownWordError
from pysentrack.grounding.query import Query, checked_clip, queries_of, readings_in
from pysentrack.grounding.regimes import search_rounds
from pysentrack.inference.each_clip import each_result
from pysentrack.inference.failure import undetected_noun
from pysentrack.inference.parse import warnings_about
from pysentrack.inference.time_range import TimeRange
from pysentrack.language import Reading
from pysentrack.lexicon import Lexicon, LexiconSource, load_lexicon
from pysentrack.lexicon.zones import for_workers
from pysentrack.match import Match, Track, release_clips
from pysentrack.system.workers import WorkerCached, workers_for

_MOST_LABELS = 20
"""How many of a clip's labels a warning lists."""

_log = logging.getLogger(__name__)


class SentenceHits(NamedTuple):
    """The hits of one sentence in one clip, in time order, with its likeliest reading."""

    reading: Reading
    matches: list[Match]


Finder = Callable[[Sequence[Query], float], list[Match]]
"""Takes the queries of a sentence's readings and the least confidence, and gives the matches."""


def every_hit(queries: Sequence[Query], min_confidence: float) -> list[Match]:
    matches = []
    for level, found in search_rounds(queries):
        matches += [match for match in found if match.confidence >= min_confidence]
        if level <= min_confidence:
            break
    return matches


class _Attempt(NamedTuple):
    """What came of putting one sentence to one clip."""

    hits: SentenceHits | None
    warnings: list[str]
    error: InputError | None = None
    lacking_label: str | None = None
    """If the error is only that the clip lacks a label, the warning to give in its place if another clip has it."""


_Examined = tuple[Clip, dict[str, _Attempt]]


@dataclass(frozen=True, kw_only=True)
class _Examiner:
    """The part of a `Searcher` that deals with one clip, and that may run on a worker."""

    lexicon: WorkerCached[Lexicon]
    sentences: Sequence[str]
    min_confidence: float
    partial: bool
    gives_possible: bool
    """Whether possible hits come beside the error that refuses them."""
    find: Finder
    times: TimeRange
    keeps_clips: bool
    keeps_tracks: bool

    def __call__(self, clip: Clip, threads: int) -> _Examined:
        if outside := self.times.misses(checked_clip(clip)):
            _log.warning("%s", outside)
            return _outline_of(clip), {}
        clip = self.times.part_of(clip)
        attempts = {sentence: self._attempt(clip, sentence, threads) for sentence in self.sentences}
        if self.keeps_clips:
            return clip, attempts
        release_clips(match for attempt in attempts.values() if attempt.hits for match in attempt.hits.matches)
        return _outline_of(clip), attempts

    def _attempt(self, clip: Clip, sentence: str, threads: int) -> _Attempt:
        try:
            try:
                return self._hits(clip, sentence, threads, partial=self.partial)
            except UncheckedWordsError as error:
                if not self.gives_possible:
                    raise
                return self._refused(self._hits(clip, sentence, threads, partial=True), error, clip, sentence, threads)
        except InputError as error:
            return self._refused(_Attempt(None, []), error, clip, sentence, threads)

    def _hits(self, clip: Clip, sentence: str, threads: int, *, partial: bool) -> _Attempt:
        queries = list(queries_of(clip, sentence, self.lexicon.content, threads, partial=partial))
        warnings, matches = warnings_about(queries[0].reading), self.find(queries, self.min_confidence)
        if not matches and (lack := undetected_noun(queries[0])):
            warnings.append(f"{clip.name}: {lack}; {_labels_of(clip)}{_advice_on_places(clip, queries[0])}")
        matches = clip.stamped(sorted(matches, key=lambda match: (match.start, match.end)))
        matches = matches if self.keeps_tracks else list(map(_abridged, matches))
        return _Attempt(SentenceHits(queries[0].reading, matches), warnings)

    def _refused(self, attempt: _Attempt, error: InputError, clip: Clip, sentence: str, threads: int) -> _Attempt:
        warning = None
        if self._depends_on_labels(error, clip, sentence, threads):
            warning = f"{clip.name}: a word of the sentence is not among its labels; {_labels_of(clip)}"
        # A copy has no traceback, which would keep the clip in memory.
        return attempt._replace(error=copy(error), lacking_label=warning)

    def _depends_on_labels(self, error: InputError, clip: Clip, sentence: str, threads: int) -> bool:
        """Whether the parser found a word to be neither in the lexicon nor among this clip's labels."""
        if isinstance(error, UncheckedWordsError):
            return bool(readings_in(clip, sentence, self.lexicon.content, threads)[0][0].unchecked)
        return isinstance(error, UnknownWordError)


@dataclass
class Searcher:
    """Puts some sentences to some clips. Each clip is loaded and linked once, and each warning is given once."""

    lexicon: LexiconSource
    min_confidence: float = 0.5
    threads: int | None = None
    partial: bool = False
    """Whether words that cannot be checked are accepted."""
    on_error: Callable[[InputError], None] | None = None
    """If given, it is told of each error and the rest go on. Possible hits then come even if they are not accepted."""
    is_cancelled: Callable[[], bool] = lambda: False
    """Asked after each clip. Once it returns True, no more are loaded."""
    find: Finder = every_hit
    times: TimeRange = field(default_factory=TimeRange)
    jobs: int = 1
    scheduler: object = None
    keeps_clips: bool = False
    """Whether each of many clips is given back whole. Otherwise only its outline is, and its memory is freed."""
    keeps_tracks: bool = True
    """If not, a hit has only the points that one line about it needs, so that many hits take little memory."""
    _warnings: set[str] = field(default_factory=set)

    def each_clip(
        self, clips: Clip | Iterable[Clip], sentences: Sequence[str]
    ) -> Iterator[tuple[Clip, list[SentenceHits]]]:
        """Yields each clip with the hits of each sentence that could be put to it, as soon as they are known.

        A word that is unknown in one clip may be a label of another, so it is an error only if no clip has it.
        """
        unknown: dict[str, list[tuple[InputError, str]]] = {sentence: [] for sentence in sentences}
        answered: set[str] = set()
        for clip, attempts in self._examined(clips, list(unknown)):
            for sentence, attempt in attempts.items():
                self._warn(*attempt.warnings)
                if attempt.error is None:
                    answered.add(sentence)
                elif attempt.lacking_label:
                    unknown[sentence].append((attempt.error, attempt.lacking_label))
                else:
                    self._fail(attempt.error)
            yield clip, [attempt.hits for attempt in attempts.values() if attempt.hits]
            if self.is_cancelled():
                return
        for sentence, refusals in unknown.items():
            if sentence in answered:
                self._warn(*(warning for _, warning in refusals))
            elif refusals:
                self._fail(refusals[-1][0])

    def _examined(self, clips: Clip | Iterable[Clip], sentences: list[str]) -> Iterator[_Examined]:
        is_one = isinstance(clips, str) or not isinstance(clips, Iterable)
        examiner = _Examiner(
            lexicon=for_workers(load_lexicon(self.lexicon)),
            sentences=sentences,
            min_confidence=self.min_confidence,
            partial=self.partial,
            gives_possible=bool(self.on_error),
            find=self.find,
            times=self.times,
            keeps_clips=self.keeps_clips or is_one,
            keeps_tracks=self.keeps_tracks,
        )
        with workers_for(self.jobs, self.scheduler, self.threads) as workers:
            if is_one and workers.is_local:
                yield examiner(cast(Clip, clips), workers.threads)
            else:
                yield from each_result(examiner, cast("Iterable[Clip]", [clips] if is_one else clips), workers)

    def _warn(self, *warnings: str) -> None:
        for warning in warnings:
            if warning not in self._warnings:
                self._warnings.add(warning)
                _log.warning("%s", warning)

    def _fail(self, error: InputError) -> None:
        if not self.on_error:
            raise error
        self.on_error(error)


def _abridged(match: Match) -> Match:
    participants = (
        replace(one, track=one.track.abridged(match.start or 0)) if isinstance(one.track, Track) else one
        for one in match.participants
    )
    return replace(match, participants=tuple(participants))


def _outline_of(clip: Clip) -> Clip:
    """A copy with the clip's name, labels, size and footage, its first and last frames, and no boxes."""
    ends, empty = sorted({0, len(clip.frames) - 1}) if len(clip.frames) else [], clip.keeping(np.zeros(0, np.int64))
    frames = {name: getattr(clip, name)[ends] for name in ("frames", "times")}
    return replace(empty, **frames, offsets=np.zeros(len(ends) + 1, np.int64), camera=None, size=clip.extent())


def _advice_on_places(clip: Clip, query: Query) -> str:
    """Where a noun such as "gate" was looked for in the footage in vain, the user may have meant to draw it."""
    seen = query.index.clip
    unfound = set(seen.detector_labels).difference(clip.detector_labels, seen.labels)
    places = [one.noun for one in query.reading.participants[1:] if one.noun in unfound]
    return f'. If "{places[0]}" is a place, give a zone of that name (--zone, or zones= in Python)' if places else ""


def _labels_of(clip: Clip) -> str:
    """Lists the clip's labels, as in "it has person, car", for a warning about a noun."""
    labels = clip.commonest_labels()
    more = f" and {len(labels) - _MOST_LABELS} more" * (len(labels) > _MOST_LABELS)
    return f"it has {', '.join(labels[:_MOST_LABELS]) or 'no boxes'}{more}"
