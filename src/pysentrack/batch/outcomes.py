"""Compact summaries of matches, as stored in the journal: enough for the tables and report, without full tracks."""

from typing import Any

from msgspec import Struct

from pysentrack.batch.manifest import ManifestRow
from pysentrack.match import Match, Verdict
from pysentrack.match_text import informative_words, nearest_point, tags


class Span(Struct, array_like=True):
    """One phase of a word, with its start and end in seconds."""

    name: str
    start: float
    end: float


class Evidence(Struct, array_like=True):
    """One word's confidence and phases."""

    word: str
    confidence: float | None
    phases: list[Span]


class Marked(Struct, array_like=True):
    """A participant's box in a key frame, as x1, y1, x2, y2 in pixels."""

    name: str
    role: str
    box: list[int]


class KeyFrame(Struct, array_like=True):
    frame: int
    time: float
    boxes: list[Marked]


class Finding(Struct, Verdict, omit_defaults=True):
    """The summary of one Match."""

    confidence: float
    score: float | None
    start: float | None
    end: float | None
    reason: str | None
    evidence: list[Evidence]
    key_frames: list[KeyFrame]
    unchecked: tuple[str, ...] = ()


class Outcome(Struct, omit_defaults=True):
    """The result of one sentence on one clip. Either `error` or `best` is set."""

    error: str | None = None
    best: Finding | None = None
    hits: list[Finding] = []
    words: list[str] = []
    size: tuple[int, int] = (0, 0)
    """The picture's width and height, from `Clip.extent`."""
    is_provisional: bool = False
    """Whether a model that would have checked more in the footage was missing, so that a later run should try again."""

    @property
    def checked(self) -> Finding | None:
        """The best finding, if every word was checked. Only such rows count in the metrics."""
        return self.best if self.best and not self.best.unchecked else None


Answer = tuple[ManifestRow, Outcome]
Figures = dict[str, Any]


def finding_of(match: Match) -> Finding:
    evidence = [
        Evidence(word.word, word.confidence, [Span(phase.name, phase.start, phase.end) for phase in word.phases])
        for word in informative_words(match)
    ]
    figures = match.confidence, match.score, match.start, match.end
    return Finding(*figures, match.reason, evidence, _key_frames(match), match.unchecked)


def _key_frames(match: Match) -> list[KeyFrame]:
    """The participants' boxes at the event's start, middle and end."""
    tracks = [
        (name, participant.role, participant.track)
        for name, participant in zip(tags(match), match.participants, strict=True)
        if participant.track
    ]
    if not tracks or match.start is None or match.end is None:
        return []
    frames = {}
    for moment in (match.start, (match.start + match.end) / 2, match.end):
        nearest = nearest_point([nearest_point(track, moment) for *_, track in tracks], moment)
        boxes = [
            Marked(name, role, [round(edge) for edge in point.box])
            for name, role, track in tracks
            if (point := nearest_point(track, nearest.time)).frame == nearest.frame
        ]
        frames[nearest.frame] = KeyFrame(nearest.frame, round(nearest.time, 2), boxes)
    return list(frames.values())
