"""Matches held against a simulated scene's truth."""

import numpy as np

from pysentrack.language import Reading
from pysentrack.match import Match, Participant
from pysentrack.simulation.camera import areas
from pysentrack.simulation.scene import Event
from pysentrack.simulation.staging import Take
from pysentrack.simulation.truth import Verdict

_LEAST_OVERLAP = 0.5


def depicts(take: Take, match: Match, reading: Reading) -> bool:
    """Whether the sentence is true, of the very actors that the match tracks and at the time that it gives."""
    actors = actors_of(take, match)
    return any(
        one.verdict == Verdict.TRUE and one.actors == actors and _meets(match, one.event)
        for one in take.judge.witnesses(reading)
    )


def names(take: Take, match: Match, event: Event) -> bool:
    """Whether the match tells of the event with its own verb and actors."""
    actors = actors_of(take, match)
    said = {(word.word, *(actors[one] for one in word.arguments)) for word in match.words}
    return (event.verb, *event.actors) in said and _meets(match, event)


def actors_of(take: Take, match: Match) -> tuple[str | None, ...]:
    """For each participant, the actor that its track follows, or None for a ghost."""
    return tuple(_actor_of(take, participant) for participant in match.participants)


def _meets(match: Match, event: Event) -> bool:
    return bool(match) and (match.start or 0) <= event.end and event.start <= (match.end or 0)


def _actor_of(take: Take, participant: Participant) -> str | None:
    if not participant.track:
        return None
    frames, _, corners, *_ = zip(*participant.track, strict=True)
    boxes, overlaps = np.array(corners), {}
    for name, everywhere in take.footage.boxes.items():
        true = np.nan_to_num(everywhere[list(frames)])
        shared = areas(np.hstack([np.maximum(boxes, true)[:, :2], np.minimum(boxes, true)[:, 2:]]))
        overlaps[name] = float(np.mean(shared / (areas(boxes) + areas(true) - shared)))
    best = max(overlaps, key=overlaps.__getitem__)
    return best if overlaps[best] >= _LEAST_OVERLAP else None
