"""Fields that compare a box with the rest of its own tracklet, or with what others of its kind do."""

import numpy as np

from pysentrack.arrays import Array, Flags
from pysentrack.tracklets.resampling import STEP
from pysentrack.tracklets.samples import SampleIndex
from pysentrack.tracklets.windows import nearest_marked, window_sums

_UNDER_WAY = 0.3
"""The speed in box sizes a second above which a box has a direction."""
_ABOUT_TURN_STEPS = 100
"""The steps to either side within which turns back are counted."""
_LEAST_LEG = 0.4
"""The box sizes that something must go between two turns back for them to count."""
_TRAFFIC_SPEED = 2.0
"""The speed in metres a second below which a vehicle is not part of the flow of traffic."""
_TRAFFIC_STEPS = 600
"""The steps to either side within which other vehicles set the usual speed."""
_FEWEST_OTHERS = 3
"""The fewest other tracklets that make a speed or a direction the usual one."""
_CELL = np.array([[1.0], [0.3]])
"""The width and height of a place, in median box heights. A lane that runs across the picture takes up few rows."""


def travelled(index: SampleIndex) -> Array:
    """The length of a box's path since its tracklet began, in its own sizes. Jitter adds nothing."""
    speeds = np.hypot(*_velocities(index))
    totals = np.cumsum(speeds * (speeds > _UNDER_WAY / 2), dtype=float) * STEP
    return np.asarray(totals - index.each(totals[index.bounds[:-1]]))


def about_turns(index: SampleIndex) -> Array:
    """How often a box turns back around each sample: between left and right, or up and down, whichever is more."""
    counts = []
    for speeds in _velocities(index):
        moving = np.flatnonzero(np.abs(speeds) > _UNDER_WAY)
        ways = 2 * index.tracklet_ids[moving] + (speeds[moving] > 0)
        legs = np.cumsum(np.diff(ways, prepend=-1) != 0)
        is_long = np.bincount(legs, np.abs(speeds[moving]) * STEP)[legs] > _LEAST_LEG
        moving, ways = moving[is_long], ways[is_long]
        turns = moving[1:][ways[1:] == ways[:-1] ^ 1]
        counts.append(window_sums(index, np.bincount(turns, minlength=len(speeds)), _ABOUT_TURN_STEPS))
    return np.asarray(np.maximum(*counts))


def walking_height(index: SampleIndex) -> Array:
    """A box's height at the nearest moment at which it has been going across the picture for a second."""
    is_walking = window_sums(index, np.abs(_velocities(index)[0]) > _UNDER_WAY, 5) > 10
    nearest, is_found = nearest_marked(index, is_walking)
    return np.where(is_found, index.column("height")[nearest], np.nan)


def usual_speed(index: SampleIndex, is_vehicle: Flags) -> Array:
    """The mean speed in metres a second of the other vehicles that drive at about that time, if there are enough."""
    speeds = np.fmax(np.hypot(index.column("road_along"), index.column("road_across")), index.column("ground_speed"))
    is_driving = is_vehicle & (speeds > np.fmax(_TRAFFIC_SPEED, index.column("road_error")))
    shares = index.tracklet_means(is_driving)
    drives = shares * index.counts * STEP >= 1
    own = np.array([index.tracklet_means(np.where(is_driving, speeds, 0)) / np.maximum(shares, 1e-9) * drives, drives])
    middles = index.first_steps + index.counts // 2
    order = np.argsort(middles)
    totals = np.insert(own[:, order].cumsum(axis=1), 0, 0, axis=1)
    firsts, stops = (np.searchsorted(middles[order], middles + reach) for reach in (-_TRAFFIC_STEPS, _TRAFFIC_STEPS))
    total, count = totals[:, stops] - totals[:, firsts] - own
    return index.each(np.where(count >= _FEWEST_OTHERS, total / np.maximum(count, 1), np.nan))


def with_flow(index: SampleIndex, is_vehicle: Flags) -> Array:
    """The mean cosine between a box's direction and those of the other tracklets that pass its place in the clip.

    Vehicles are compared with vehicles, and anything else with its own label. It is NaN where too few others pass.
    """
    velocities, flow = _velocities(index), np.full(len(is_vehicle), np.nan)
    speeds, kinds = np.hypot(*velocities), np.where(is_vehicle, -1, index.each(index.classes))
    is_moving = (speeds > _UNDER_WAY) & (index.column("camera_speed") == 0)
    for kind in np.unique(kinds[is_moving]):
        samples = np.flatnonzero(is_moving & (kinds == kind))
        feet = np.array([index.column("x")[samples], index.column("bottom")[samples]])
        places = feet / (_CELL * np.median(index.column("height")[samples]))
        directions = velocities[:, samples] / speeds[samples]
        # A lane that lies along a border of one grid lies within the cells of the other.
        grids = (_agreement(np.floor(places + shift), index.tracklet_ids[samples], directions) for shift in (0, 0.5))
        flow[samples] = np.fmax(*grids)
    return flow


def _agreement(cells: Array, tracklets: Array, directions: Array) -> Array:
    """Each tracklet has one vote in each cell that it passes, however long it takes."""
    cell_ids = np.unique(cells[0] + 1j * cells[1], return_inverse=True)[1]
    _, firsts, visits = np.unique(cell_ids + 1j * tracklets, return_index=True, return_inverse=True)
    votes = [np.bincount(visits, part) / np.bincount(visits) for part in directions]
    others = np.array([np.bincount(cell_ids[firsts], part)[cell_ids] - part[visits] for part in votes])
    count = np.bincount(cell_ids[firsts])[cell_ids] - 1
    return np.where(count >= _FEWEST_OTHERS, (directions * others).sum(axis=0) / np.maximum(count, 1), np.nan)


def _velocities(index: SampleIndex) -> Array:
    """(2, samples) box sizes a second, to the right and down."""
    return np.asarray(np.array([index.column("slope_x"), index.column("slope_y")]) / index.column("size"))
