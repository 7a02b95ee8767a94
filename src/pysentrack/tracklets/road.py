"""Estimates the speed of a camera that drives along a road, and each vehicle's and person's own velocity on that road.

A box's height gives its distance, and so the speed at which the camera closes on it. Everything at rest closes at the
camera's own speed, so that is the speed which most boxes share, on both sides of the road and steadily in time.
Oncoming traffic closes faster, and what goes the camera's way closes more slowly. docs/camera.md has the limits.
"""

from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pysentrack.arrays import Array, Flags, Floats, Singles
from pysentrack.tracklets.camera_motion import shared_rate
from pysentrack.tracklets.perspective import focal_length, from_centre, is_cut, real_heights
from pysentrack.tracklets.resampling import STEP
from pysentrack.tracklets.windows import nearest_marked, window_sums
from pysentrack.tracklets.witnesses import witness_weights

if TYPE_CHECKING:
    from pysentrack.tracklets.index import TrackletIndex

_BRIEF = 5
"""The steps to either side over which the camera's motion is measured. Its speed is chosen once in this many steps."""
_STEADY = np.arange(-16, 17, 4)
"""The steps from now at which an object's own velocity is taken, to find its median."""
_DIP = 0.85
"""A box that is lower than this share of its heights both before and after is partly hidden."""
_DIP_STEPS = range(5, 61, 5)
"""The steps before and after at which those heights are taken."""
_FEWEST = 4
"""The fewest whole boxes from which a velocity is taken."""
_CRAWL = 3.0
"""Metres a second. Speeds are compared by their difference below about this, and by their ratio above it."""
_SPEEDS = np.geomspace(_CRAWL, 45 + _CRAWL, 48) - _CRAWL
"""The speeds that the camera may have, in metres a second."""
_HEIGHT_ERROR = 0.12
"""The standard deviation of real heights about their label's usual one, as a share. Speeds are out by as much."""
_JITTER = 0.025
"""The error that a detector's jitter makes in a speed, in metres a second for each metre of distance."""
_HALF_LANE = 1.6
"""Metres."""
_OF_OUR_LANE = 0.15
"""The weight of a box in the camera's own lane, which is seldom at rest while the camera moves."""
_COST_OF_CHANGE = 0.35
"""What a change of 1 m/s in the camera's speed costs, against the log votes of the boxes."""
_HARD_BRAKING = 3.0
"""The change of speed between two choices, in metres a second, that costs double."""
_LEAST_ERROR = 0.8
"""The least own speed that shows, in metres a second."""
_SPEED_ERROR = 0.3
"""The share of the camera's speed by which something at rest may seem to move."""
_UNSEEN_TURN = 0.05
"""The radians a second by which a camera that drives may be turning, when too few boxes show it."""
_DRIVING = 2.0
"""The speed in metres a second above which the camera is driving."""
_HORIZON_DRIFT = 0.15
"""The share of the picture's height by which bumps and slopes may move the horizon."""
_SIDE_STEPS = 600
"""The steps to either side within which oncoming traffic shows which side of the road it keeps to."""


class Road(NamedTuple):
    """A value for each sample, in metres a second. All are NaN for a box that is not seen from a road."""

    along: Singles
    """Its own speed, the way that the camera looks."""
    across: Singles
    """Its own speed to the right."""
    error: Singles
    """The speed along the road that it might seem to have if it were at rest."""
    camera_speed: Singles
    oncoming_side: Singles
    """-1 if oncoming traffic keeps to the left of the camera, 1 if to the right, and 0 if none is seen."""


def road_of(index: "TrackletIndex") -> Road:
    if "road" not in index.memo:
        travels = index.column("camera_travels") > 0
        unknown = np.full(len(travels), np.nan, np.float32)
        index.memo["road"] = _measured(index, travels) if travels.any() else Road(*[unknown] * len(Road._fields))
    road: Road = index.memo["road"]
    return road


def _measured(index: "TrackletIndex", travels: Flags) -> Road:
    samples, steps = np.arange(len(travels)), index.steps
    metres_per_pixel = index.each(real_heights(index)) / np.maximum(index.column("height"), 1)
    is_known = travels & np.isfinite(metres_per_pixel) & index.each(_is_level(index))
    metres_per_pixel[~is_known] = 1
    x, z = from_centre(index, index.column("x"), 0, samples) * metres_per_pixel, focal_length(index) * metres_per_pixel
    is_whole = is_known & ~is_cut(index, samples) & ~(_dips(index) & (np.abs(x) > _HALF_LANE))

    closing, drift = -_slopes(index, z, is_whole), _slopes(index, x, is_whole)
    weights = index.each(witness_weights(index)) * (is_whole & np.isfinite(closing))
    speeds = _camera_speeds(index, np.nan_to_num(closing), x, z, weights)[steps]
    # A vehicle cannot turn on the spot, so one that drives needs fewer boxes to show a turn than one that waits.
    is_driving = speeds > _DRIVING
    weights *= np.where(is_driving, 2, 1)
    bearing_rate, is_agreed = shared_rate(np.nan_to_num(drift) / z, 1 / z, steps, weights, _SPEED_ERROR, 0.3 / z + 0.01)
    bearing_rate *= is_agreed

    along, scatter = _steadied(index, np.where(is_whole, speeds + bearing_rate * x * is_driving - closing, np.nan))
    across, _ = _steadied(index, np.where(is_whole, drift - bearing_rate * z, np.nan))
    turn = np.where(is_agreed, np.abs(bearing_rate), _UNSEEN_TURN * is_driving)
    error = _LEAST_ERROR + _SPEED_ERROR * speeds + _JITTER * z + scatter + turn * (np.abs(x) + _SPEED_ERROR * z)

    # A box that the picture's edge cuts off keeps the velocity that it last showed.
    nearest, is_found = nearest_marked(index, is_whole & np.isfinite(along))
    along, across, error = along[nearest], across[nearest], error[nearest]
    is_oncoming = is_whole & is_found & (-along > np.maximum(error, np.abs(across)))
    fields = along, across, error, speeds, _oncoming_sides(index, x, is_oncoming & (-along > _CRAWL))[steps]
    return Road(*(np.where(is_known & is_found, field, np.nan).astype(np.float32) for field in fields))


def _is_level(index: "TrackletIndex") -> Flags:
    """For each tracklet, whether its top keeps to the horizon, as it does under a camera at its own height."""
    starts, tops = index.bounds[:-1], index.sides[1]
    drift = np.maximum.reduceat(tops, starts) - np.minimum.reduceat(tops, starts)
    slack = _HORIZON_DRIFT * index.tracklets.extent[1] + np.maximum.reduceat(index.column("height"), starts) / 2
    off_centre = np.abs(index.tracklet_means(from_centre(index, tops, 1, np.arange(len(tops)))))
    return np.asarray((drift < slack) & (off_centre < 2 * slack))


def _dips(index: "TrackletIndex") -> Flags:
    """Whether a box is lower than before and after, as when the nearer cars of a row hide part of it."""
    heights = index.column("height")
    samples = np.arange(len(heights))
    before, after = (
        reduce(np.maximum, (heights[index.along(samples, way * steps)] for steps in _DIP_STEPS)) for way in (-1, 1)
    )
    return np.asarray(heights < _DIP * np.minimum(before, after))


def _steadied(index: "TrackletIndex", speeds: Array) -> tuple[Array, Array]:
    """The median of the known speeds around each sample whose own is known, and their mean deviation from it.

    A box that is being hidden or uncovered seems to rush away or near, but not for long.
    """
    known, medians, scatter = np.flatnonzero(np.isfinite(speeds)), speeds.copy(), speeds.copy()
    around = index.along(known[:, None], _STEADY)
    values = np.where(around == known[:, None] + _STEADY, speeds[around], np.nan)
    medians[known] = np.nanmedian(values, axis=1)
    scatter[known] = np.nanmean(np.abs(values - medians[known, None]), axis=1)
    return medians, scatter


def _slopes(index: "TrackletIndex", values: Array, is_used: Flags) -> Floats:
    """The least-squares change in a second, over the used samples around each. It is NaN with too few."""
    firsts = index.each(index.bounds[:-1])
    times, values = (np.arange(len(values)) - firsts) * STEP, values - values[firsts]
    count, time, value, square, product = (
        window_sums(index, np.where(is_used, term, 0), _BRIEF) for term in (1, times, values, times**2, times * values)
    )
    slopes = np.full(len(values), np.nan)
    np.divide(count * product - time * value, count * square - time**2, out=slopes, where=count >= _FEWEST)
    return slopes


def _camera_speeds(index: "TrackletIndex", closing: Array, x: Array, z: Array, weights: Array) -> Floats:
    """The camera's speed at each step: the Viterbi path through the boxes' votes, which pays for changing speed."""
    voters = np.flatnonzero((weights > 0) & (index.steps % _BRIEF == 0) & (closing > 1 - _CRAWL))
    if not len(voters):
        return np.zeros(len(index.times))
    closing, x, z = closing[voters, None], x[voters], z[voters, None]
    spread = np.hypot(_HEIGHT_ERROR, _JITTER * z / (np.abs(closing) + _CRAWL))
    votes = np.exp(-0.5 * (np.log((closing + _CRAWL) / (_SPEEDS + _CRAWL)) / spread) ** 2) * _HEIGHT_ERROR / spread
    votes *= (weights[voters] * np.where(np.abs(x) < _HALF_LANE, _OF_OUR_LANE, 1))[:, None]
    steps, moments = np.unique(index.steps[voters], return_inverse=True)
    by_side = np.zeros((len(steps), 2, len(_SPEEDS)))
    np.add.at(by_side, (moments, (x > 0).astype(int)), votes)
    # A stream of traffic is all on one side, so votes from both sides count for more than as many from one.
    scores = np.log1p(3 * by_side).sum(axis=1)

    changes = np.abs(_SPEEDS[:, None] - _SPEEDS)
    totals, origins = scores[0], np.zeros(scores.shape, np.int8)
    for moment, waited in enumerate(np.diff(steps) / _BRIEF, 1):
        reached = totals - _COST_OF_CHANGE * changes * (1 + changes / (_HARD_BRAKING * waited))
        origins[moment], totals = reached.argmax(axis=1), reached.max(axis=1) + scores[moment]
    path = [totals.argmax()]
    for origin in origins[:0:-1]:
        path.append(origin[path[-1]])
    return np.asarray(np.interp(np.arange(len(index.times)), steps, _SPEEDS[path[::-1]]))


def _oncoming_sides(index: "TrackletIndex", x: Array, is_oncoming: Flags) -> Array:
    """For each step, the side on which most oncoming traffic is seen around that time."""
    order = np.argsort(index.steps[is_oncoming])
    seen_at, totals = index.steps[is_oncoming][order], np.append(0, np.sign(x[is_oncoming][order]).cumsum())
    firsts, stops = (
        np.searchsorted(seen_at, np.arange(len(index.times)) + reach) for reach in (-_SIDE_STEPS, _SIDE_STEPS)
    )
    return np.asarray(np.sign(totals[stops] - totals[firsts]))
