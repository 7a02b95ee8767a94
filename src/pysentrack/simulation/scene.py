"""A scene seen from the side, in metres and seconds: who is where, and what the script says happened."""

from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Value = TypeVar("Value", float, Floats)

RAMP = 0.3
"""Seconds that a movement takes to reach its full speed."""


class Pose(NamedTuple, Generic[Value]):
    """An actor at one moment, or at many. The fields after `facing` matter only for a person."""

    time: Value
    x: Value
    """From the picture's left edge to the actor's middle."""
    depth: Value
    """Away from the camera, which draws the actor higher up and behind others."""
    lift: Value
    """Above the floor."""
    facing: Value
    """1 is rightwards and -1 leftwards."""
    bend: Value
    """The back's angle from upright, in radians."""
    squat: Value
    """From 0, standing, to 1, as low as the knees allow."""
    grip: Value
    """From 0, arms hanging, to 1, hands at `reach` and `hand_height`."""
    reach: Value
    hand_height: Value


@dataclass(frozen=True)
class Actor:
    name: str
    label: str
    colour: str
    size: tuple[float, float]
    """Width and height at rest."""
    keys: tuple[Pose[float], ...]
    """Key frames in time order, two at least. The first and the last also hold before and after."""

    def poses(self, times: Floats) -> Pose[Floats]:
        keys = self._keys
        step = (np.searchsorted(keys[0], times, side="right") - 1).clip(0, keys.shape[1] - 2)
        before, after = keys[:, step], keys[:, step + 1]
        duration = after[0] - before[0]
        share = _progress((times - before[0]).clip(0, duration), duration)
        return Pose(times, *(before + share * (after - before))[1:])

    def speeds(self, times: Floats) -> Floats:
        """Over the floor, in metres a second."""
        step = 0.02
        before, after = self.poses(times - step), self.poses(times + step)
        return np.hypot(after.x - before.x, after.depth - before.depth) / (2 * step)

    @cached_property
    def _keys(self) -> Floats:
        return np.array(self.keys, dtype=np.float64).T


@dataclass(frozen=True)
class Event:
    """Something that the script made happen. What merely happens along the way is not listed."""

    verb: str
    """In the past tense: "picked up"."""
    actors: tuple[str, ...]
    """Names, the agent's first."""
    start: float
    end: float
    pace: float = 1


@dataclass(frozen=True)
class Scene:
    width: float
    """Of the floor that the picture shows."""
    duration: float
    actors: tuple[Actor, ...]
    events: tuple[Event, ...]
    """In order of their starts."""


def _progress(elapsed: Floats, duration: Floats) -> Floats:
    """The share of a movement done, at a speed that ramps up, holds and ramps down."""
    ramp = np.minimum(RAMP, duration / 2)
    rising, falling = np.minimum(elapsed, ramp), np.maximum(elapsed - (duration - ramp), 0)
    covered: Floats = elapsed - rising + (rising**2 - falling**2) / (2 * ramp)
    return covered / (duration - ramp)
