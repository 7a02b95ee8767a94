"""The loop of a watch: takes in a feed, and searches its latest stretch for each sentence twice a second."""

from collections.abc import Iterable, Iterator, Sequence
from math import ceil, floor, inf

import numpy as np

from pysentrack.clip import Clip
from pysentrack.grounding.query import nouns_of
from pysentrack.language import Reading
from pysentrack.lexicon import Lexicon
from pysentrack.live.certainty import MEMORY, SETTLE, certainty_of
from pysentrack.live.feed import PERIOD, Break
from pysentrack.live.lookout import Lookout, Settled
from pysentrack.live.questions import StandingQuestion
from pysentrack.live.repeated_warnings import RepeatedWarnings
from pysentrack.live.window import Window
from pysentrack.match import Match
from pysentrack.tracklets import Noun
from pysentrack.vocabulary import normalise

_CATCHING_UP = 5.0
"""Seconds of footage between two searches, where more has already arrived."""
_SLIDE = 10.0
"""Seconds by which a window's start moves at a time."""
_SPAN_UNIT = 20.0
"""Seconds to which a window's length is rounded up, so that like sentences share one."""
_START_MARGIN = 5.0
"""Seconds at the start of a trimmed window that are not judged, since every track seems to begin there."""
_GAP_MARGIN = 1.0
"""The same on either side of a gap. It is shorter, as no other window has these seconds."""
_LINGER = 10.0
"""Seconds for which a sentence is still searched for after its participants were last seen."""
_LONGEST_AT_FULL_RATE = 2 * MEMORY
"""Seconds. A longer window is searched less often, in proportion, so that a second of footage costs no more."""


class _Watched:
    """One sentence, with what has been told of it and when it was last searched for."""

    def __init__(self, question: StandingQuestion) -> None:
        self.question, self.lookout, self.searched = question, Lookout(), -inf


class Watcher:
    """An online step from a feed to the hits of some sentences, each with the window that it was found in.

    >>> for clip, match in Watcher(questions, threads=1).run(feed):
    ...     print(match.start, "told at", clip.times[-1])
    """

    def __init__(self, questions: Sequence[StandingQuestion], threads: int) -> None:
        self._watched, self._threads = list(map(_Watched, questions)), threads
        self._window, self._warnings = Window(), RepeatedWarnings()
        self._now = -inf
        """The time of the last frame that has been searched."""
        self._trimmed = -inf
        self._dropped: float | None = None
        """The time of the last frame before the latest gap."""
        self._last_seen: dict[str, float] = {}
        """For each label, the time of its latest box."""

    def run(self, feed: Iterable[Clip | Break]) -> Iterator[tuple[Clip, Match]]:
        for item in feed:
            if isinstance(item, Clip):
                yield from self._advance(item)
            elif (latest := self._window.latest) > -inf:
                yield from self._search(latest, latest - _GAP_MARGIN * (item is Break.GAP), is_last=True)
                if item is Break.GAP:
                    self._window, self._dropped = Window(self._window.labels), latest
        if self._window.latest > -inf:
            yield from self._search(self._window.latest, inf, is_last=True)
        for watched in self._watched:
            watched.question.finish()

    def _advance(self, piece: Clip) -> Iterator[tuple[Clip, Match]]:
        window, is_first = self._window, self._window.latest == -inf
        window.add(piece)
        if is_first and len(piece.times):
            self._now = self._trimmed = window.origin
            self._last_seen = {}
            for watched in self._watched:
                watched.searched = window.origin
                if self._dropped is not None:
                    watched.lookout.resume(self._dropped, window.origin)
        while window.latest - self._now >= 0.8 * PERIOD:
            now = window.frame_time(self._now + _CATCHING_UP)
            if len(piece.scores):
                self._note_labels(piece, now)
            yield from self._search(now, now - SETTLE)
        if len(piece.scores):
            self._note_labels(piece, inf)
        if len(piece.times) and self._now - self._trimmed >= _SLIDE:
            self._trimmed = self._now
            window.forget(min(self._start_for(watched) for watched in self._watched))

    def _note_labels(self, piece: Clip, until: float) -> None:
        """Records when each label was last seen, from the frames of a piece that have not been searched."""
        first, stop = np.searchsorted(piece.times, self._now), np.searchsorted(piece.times, until, "right")
        for label in np.unique(piece.classes[piece.offsets[first] : piece.offsets[stop]]).tolist():
            self._last_seen[piece.labels[label]] = float(piece.times[stop - 1])

    def _search(self, now: float, settled_end: float, *, is_last: bool = False) -> Iterator[tuple[Clip, Match]]:
        """Searches the frames until `now`. `is_last` says that no more are at hand, or may ever be."""
        clips: dict[float, Clip] = {}
        hits: list[tuple[Clip, Match]] = []
        for watched in self._watched:
            start = self._start_for(watched)
            is_due = now - watched.searched >= 0.8 * PERIOD * (now - start) / _LONGEST_AT_FULL_RATE
            if not is_last and not self._is_awake(watched):
                watched.searched = now
            elif is_last or is_due:
                if start not in clips:
                    clips[start] = self._window.between(start, now)
                clip, watched.searched = clips[start], now
                if queries := watched.question.queries(clip, self._threads):
                    settled = Settled(self._first_settled(start), settled_end, inf if settled_end == inf else now)
                    with self._warnings.once():
                        hits += [(clip, hit) for hit in clip.stamped(watched.lookout.new_hits(queries, settled))]
        self._now = now
        yield from sorted(hits, key=lambda hit: (hit[1].start, hit[1].end))

    def _start_for(self, watched: _Watched) -> float:
        """Where a sentence's next window starts. It is counted back from its last search, which may be long ago."""
        spans = [certainty_of(*choice).span for choice in watched.question.choices(self._window.labels)]
        span, origin = _SPAN_UNIT * ceil(max(spans, default=_SPAN_UNIT) / _SPAN_UNIT), self._window.origin
        return origin + _SLIDE * max(floor((watched.searched - origin - span) / _SLIDE), 0)

    def _first_settled(self, start: float) -> float:
        if start > self._window.origin:
            return start + _START_MARGIN
        return -inf if self._dropped is None else start + _GAP_MARGIN

    def _is_awake(self, watched: _Watched) -> bool:
        """Whether a sentence could have a new hit. It is not searched for while its participants are out of view."""
        choices = watched.question.choices(self._window.labels)
        # A sentence that has not been put to any boxes may have a fault that the user must hear of.
        if self._last_seen and not watched.question.was_tried:
            return True
        return any(self._may_hold(*choice, watched.searched) for choice in choices)

    def _may_hold(self, reading: Reading, lexicon: Lexicon, since: float) -> bool:
        rule, nouns = certainty_of(reading, lexicon), nouns_of(reading, lexicon)
        since -= _LINGER + rule.look_ahead + rule.delay + (rule.after_end or 0)
        labels = [normalise(label) for label, time in self._last_seen.items() if time >= since]
        heads = (reading.words[clause.head] for clause in reading.clauses if not clause.negated)
        return (rule.stretch is not None and rule.is_by_time) or any(
            all(_is_among(nouns[one][1], labels) for one in head.arguments) for head in heads
        )


def _is_among(noun: Noun, labels: Sequence[str]) -> bool:
    weights = dict(noun.weights)
    return bool(noun.zone) or any(weights.get(label, noun.others) > 0 for label in labels)
