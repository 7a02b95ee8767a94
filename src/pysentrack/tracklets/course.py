"""Fields that follow a tracklet's course through the picture: its velocity, how far it has turned, and reversing.

Each keeps its nearest measured value at the ends of a tracklet. So a steady mover looks steady up to its last step,
and a word that reads these fields cannot mistake the end of a track for a stop.
"""

import numpy as np

from pysentrack.arrays import Array, Floats, Integers
from pysentrack.tracklets.resampling import STEP
from pysentrack.tracklets.samples import SampleIndex

_BASELINE = 8
"""The steps over which a velocity is measured."""
_SLOWEST = 0.08
"""The speed in box sizes a second below which an object's direction is unreliable."""
_FORESHORTENING = 2
"""A vertical pixel is taken to cover this many times the ground of a horizontal one, as cameras look down aslant."""
_CUSP = np.radians(110)
"""A larger change of direction between two moving steps counts as a switch between forward and reverse, not a turn."""


def slope(index: SampleIndex, *sides: str) -> Array:
    """Returns the velocity of the midpoint of two box sides, in pixels a second, without the camera's motion."""
    return rate(index, (index.column(sides[0]) + index.column(sides[1])) / 2)


def rate(index: SampleIndex, values: Array) -> Array:
    """Returns the change in a second of a value that each sample has."""
    firsts, lasts = index.each(index.bounds[:-1]), index.each(index.bounds[1:] - 1)
    starts = np.maximum(np.minimum(np.arange(len(firsts)) - _BASELINE // 2, lasts - _BASELINE), firsts)
    ends = np.minimum(starts + _BASELINE, lasts)
    return np.asarray((values[ends] - values[starts]) / (STEP * np.maximum(ends - starts, 1)))


def turned(index: SampleIndex) -> Array:
    """The degrees that a thing has turned to its own left since its tracklet began."""
    moving, _, turns, _ = _legs(index)
    totals = np.bincount(moving, np.degrees(turns), index.bounds[-1]).cumsum()
    return np.asarray(totals - index.each(totals[index.bounds[:-1]]))


def backing(index: SampleIndex) -> Array:
    """Positive where an object moves against its main direction of travel, and negative where it moves with it.

    It is from -1 to 1, and is 0 at rest. Boxes do not show a front, so a tracklet that only ever reverses gets -1.
    """
    moving, speeds, _, is_cusp = _legs(index)
    senses, tracklets = 1 - 2 * (np.cumsum(is_cusp) % 2), index.tracklet_ids[moving]
    efforts = speeds**2
    lead = np.bincount(tracklets, senses * efforts)[tracklets] / np.bincount(tracklets, efforts)[tracklets]
    return np.bincount(moving, -senses * lead, index.bounds[-1])


def _legs(index: SampleIndex) -> tuple[Integers, Floats, Floats, Array]:
    """Returns the moving samples, and each one's speed, turn in radians since the last, and whether it reverses."""
    velocities = (index.column("slope_x") - 1j * _FORESHORTENING * index.column("slope_y")) / index.column("size")
    moving = np.flatnonzero(np.abs(velocities) > _SLOWEST)
    velocities = velocities[moving]
    turns = np.angle(velocities * np.roll(velocities, 1).conj())
    turns[np.diff(index.tracklet_ids[moving], prepend=-1) != 0] = 0
    is_cusp = np.abs(turns) > _CUSP
    return moving, np.abs(velocities), turns - np.pi * np.sign(turns) * is_cusp, is_cusp
