"""The answer to a sentence: whether it holds, of whom, when and why."""

from dataclasses import dataclass, fields, is_dataclass
from typing import Any, NamedTuple

from pysentrack.vocabulary import Role


class Sighting(NamedTuple):
    """A participant in one frame. A score of 0 marks a box that bridges a miss of the detector."""

    frame: int
    time: float
    box: tuple[float, float, float, float]
    label: str
    score: float


@dataclass(frozen=True)
class Participant:
    noun: str
    role: Role
    track: tuple[Sighting, ...]
    """In time order. Empty where no path exists."""


@dataclass(frozen=True)
class Phase:
    name: str
    start: float
    end: float


@dataclass(frozen=True)
class WordEvidence:
    word: str
    arguments: tuple[int, ...]
    """Indices of participants."""
    score: float | None
    """The word's share of the lattice's log score, or None where no path exists."""
    phases: tuple[Phase, ...]
    confidence: float | None = None
    """How well this word alone fits, from 0 to 1, or None where it was not tried."""


@dataclass(frozen=True)
class Match:
    """True if the sentence holds. If it does not, the participants and times are of the nearest miss."""

    clip: str
    sentence: str
    confidence: float
    """From 0 to 1, comparable across clips and sentences."""
    score: float | None
    """The lattice's log score, or None where no path exists."""
    start: float | None
    """Seconds: the event itself, not the stillness around it. None where no path exists."""
    end: float | None
    participants: tuple[Participant, ...]
    words: tuple[WordEvidence, ...]
    reason: str | None = None
    """The word that failed, and why."""

    @property
    def holds(self) -> bool:
        return self.confidence >= 0.5

    def __bool__(self) -> bool:
        return self.holds

    def to_dict(self) -> dict[str, Any]:
        """Plain lists, dicts and numbers, as one line of `--json` has them."""
        return {"clip": self.clip, "sentence": self.sentence, "holds": self.holds, **_plain(self)}


def _plain(value: Any) -> Any:  # noqa: ANN401
    if isinstance(value, Sighting):
        return value._asdict() | {"box": list(value.box)}
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    return list(map(_plain, value)) if isinstance(value, tuple) else value
