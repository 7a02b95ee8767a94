"""The result types: whether a sentence holds in a clip, of which objects, when and why."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from pysentrack.vocabulary import Role

if TYPE_CHECKING:
    from pysentrack.arrays import Array


class TrackPoint(NamedTuple):
    """A participant's box in one frame. A score of 0 marks a box that fills in for a missed detection."""

    frame: int
    time: float
    box: tuple[float, float, float, float]
    label: str
    score: float
    track_id: int | None = None
    """The track id from the input, if it had ids."""


class Track(Sequence[TrackPoint]):
    """A participant's points, in time order. They are computed on first access, since a search may find millions."""

    __slots__ = ("_source",)

    def __init__(self, source: "Callable[[], tuple[Array, ...]] | tuple[Array, ...]") -> None:
        """`source` is one array for each field of TrackPoint, or a function that returns those arrays."""
        self._source = source

    @property
    def _columns(self) -> "tuple[Array, ...]":
        if callable(source := self._source):
            self._source = source = source()
        return source

    def __reduce__(self) -> tuple[object, ...]:
        return Track, (self._columns,)

    def __len__(self) -> int:
        return len(self._columns[0])

    def __iter__(self) -> Iterator[TrackPoint]:
        frames, times, boxes, *rest = (column.tolist() for column in self._columns)
        return map(TrackPoint, frames, times, map(tuple, boxes), *rest)

    @overload
    def __getitem__(self, index: int) -> TrackPoint: ...
    @overload
    def __getitem__(self, index: slice) -> "Track": ...
    def __getitem__(self, index: int | slice) -> "TrackPoint | Track":
        if isinstance(index, slice):
            return Track(tuple(column[index] for column in self._columns))
        frames, times, boxes, *rest = self._columns
        box = tuple(boxes[index].tolist())
        return TrackPoint(frames.item(index), times.item(index), box, *[column.item(index) for column in rest])

    def boxes_at(self, times: "Array") -> "Array":
        """(times, 4) the box of the first point at or after each time, or else of the last."""
        _, own_times, boxes, *_ = self._columns
        return boxes.take(own_times.searchsorted(times), axis=0, mode="clip")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def nearest(self, time: float) -> TrackPoint:
        """The first of the points that are nearest to a time."""
        return self[int(abs(self._columns[1] - time).argmin())]

    def abridged(self, time: float) -> "Track":
        """Only the point that is nearest to a time, and the first point of each track id."""
        ids = self.ids()
        kept = sorted({int(abs(self._columns[1] - time).argmin()), *map(ids.index, set(ids))}) if ids else []
        return Track(tuple(column[kept] for column in self._columns))

    def ids(self) -> list[int | None]:
        return list(self._columns[-1].tolist())

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return f"<{len(self)} points>"


@dataclass(frozen=True)
class Participant:
    """An object that the sentence mentions, with its noun, its role (such as "agent") and its boxes."""

    noun: str
    role: Role
    track: Sequence[TrackPoint]
    """The boxes in time order. It is empty if the search found no path at all."""
    outline: tuple[tuple[float, float], ...] | None = None
    """A zone's points, in the pixels of the first frame. Its track has only the box around them."""


@dataclass(frozen=True)
class Phase:
    """A named part of a word's occurrence, such as "lifted", with its times in seconds."""

    name: str
    start: float
    end: float


@dataclass(frozen=True)
class WordEvidence:
    """How well one word of the sentence fits the clip, and when."""

    word: str
    arguments: tuple[int, ...]
    """The word's arguments, as indices into `Match.participants`."""
    score: float | None
    """The word's share of the path's log score, or None where no path exists."""
    phases: tuple[Phase, ...]
    confidence: float | None = None
    """How well this word alone fits, from 0 to 1, or None where it was not tried."""


class Origin(NamedTuple):
    """The little that a match must know of its clip to draw itself. The names are those of `Clip`."""

    size: tuple[int, int]
    fps: float
    video: Path | None
    first_frame: int
    frames: tuple[int, int]
    """The first and last frame numbers, which are at `times`."""
    times: tuple[float, float]


class Verdict:
    """What follows from a confidence and some unchecked words, for a match and for its summary in a batch."""

    __slots__ = ()
    confidence: float
    unchecked: tuple[str, ...]

    @property
    def holds(self) -> bool:
        return self.confidence >= 0.5 and not self.unchecked

    @property
    def is_possible(self) -> bool:
        """Whether everything that could be checked holds, but some words are `unchecked`."""
        return self.confidence >= 0.5 and bool(self.unchecked)


@dataclass(frozen=True)
class Match(Verdict):
    """One occurrence of a sentence in a clip, as `track`, `search` and `describe` return it.

    A Match is truthy if the sentence holds, which means that its confidence is at least 0.5 and that every word was
    checked. Otherwise it is a possible hit, with `unchecked` words, or the nearest miss, whose `reason` names the word
    that failed. `participants` has the boxes of each object that the sentence mentions, and `words` has the evidence
    for each word. Its "path" is the sequence of boxes and word states that the search chose; a failed match may have
    none. A notebook shows it as a picture.

    >>> match = pst.track(clip, "A person picked up a bag")
    >>> person, bag = match.participants
    >>> match.start, match.confidence, bag.track[0].box, [(word.word, word.confidence) for word in match.words]
    """

    clip: str
    sentence: str
    confidence: float
    """The confidence, from 0 to 1. It is comparable across clips and sentences."""
    score: float | None
    """The path's log score, or None where no path exists."""
    start: float | None
    """When the action begins, in seconds. `start` and `end` omit any stillness around it, and are None with no path."""
    end: float | None
    participants: tuple[Participant, ...]
    words: tuple[WordEvidence, ...]
    reason: str | None = None
    """The word that failed, and why."""
    reading: int = 0
    """The index of this match's reading in the list that `parse` returns."""
    unchecked: tuple[str, ...] = ()
    """The words, as typed, that could not be checked. A match that has any never holds."""
    origin: Origin | None = field(default=None, compare=False, repr=False)

    def __bool__(self) -> bool:
        return self.holds

    def to_dict(self) -> dict[str, Any]:
        """Returns the match as plain lists, dicts and numbers, in the form of one line of `--json` output."""
        return {"clip": self.clip, "sentence": self.sentence, "holds": self.holds, **_plain(self)}

    def _repr_png_(self) -> bytes | None:
        """The picture that IPython shows. This is the one call up the layers, as IPython asks the match itself."""
        return import_module("pysentrack.render.notebook").as_png(self, self.origin) if self.origin else None


def release_clips(matches: Iterable[Match]) -> None:
    """Computes the matches' tracks now, since a track that has not been read keeps its whole clip in memory."""
    for match in matches:
        for participant in match.participants:
            len(participant.track)


def identified(matches: Match | Iterable[Match]) -> list[TrackPoint]:
    """Returns the participants' boxes in frame order, each once, with new track ids where the input had none."""
    tracks = [
        list(one.track)
        for match in ([matches] if isinstance(matches, Match) else matches)
        for one in match.participants
    ]
    fresh = count(1 + max((one.track_id or 0 for track in tracks for one in track), default=0))
    found: dict[object, TrackPoint] = {}
    for track in tracks:
        met = next((found[key].track_id for one in track if (key := (one.frame, one.box)) in found), None)
        own = next(fresh) if met is None else met
        for one in track:
            found.setdefault((one.frame, one.box), one._replace(track_id=own if one.track_id is None else one.track_id))
    return [one for _, one in sorted({(one.frame, one.track_id): one for one in reversed(found.values())}.items())]


def _plain(value: Any) -> Any:  # noqa: ANN401
    if isinstance(value, TrackPoint):
        return {name: own for name, own in value._asdict().items() if own is not None} | {"box": list(value.box)}
    if is_dataclass(value):
        plain = {part.name: _plain(getattr(value, part.name)) for part in fields(value) if part.compare}
        return {name: own for name, own in plain.items() if own is not None or name != "outline"}
    return list(map(_plain, value)) if isinstance(value, tuple | Track) else value
