"""Estimates the ground plane from the boxes, to give positions and speeds in metres.

On level ground, a thing's height in pixels is in proportion to how far its feet are below the horizon (Hoiem, Efros and
Hebert, "Putting objects in perspective", 2006). So a line fitted to the heights of people and vehicles against the
pixel rows of their feet gives the horizon, and the pixels per metre at every row.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pysentrack.arrays import Array, Floats, ranges
from pysentrack.tracklets.camera_motion import own_motion
from pysentrack.tracklets.perspective import focal_length, from_centre, is_cut, is_firm, real_heights
from pysentrack.tracklets.resampling import STEP

if TYPE_CHECKING:
    from pysentrack.tracklets.index import TrackletIndex

_PERIOD = 20.0
"""The length in seconds of the period that one fitted line covers. The fit also uses the period on either side."""
_STRIDE = 5
"""Steps between the samples that the line is fitted to."""
_FEWEST = 6
"""The fewest samples to which a line may be fitted."""
_OUTLIER = 0.25
"""A height further than this fraction from the fitted line is an outlier, such as a child or a seated person."""
_REFITS = 2
_LEAST_SPREAD = 0.15
"""To fit a line, the feet's pixel rows need this standard deviation, converted to metres at the mean scale."""
_LEAST_CORRELATION = 0.75
_FLAT = 0.04
"""If the scale grows by less than this for each metre down the picture, the view is taken to be overhead."""
_REACH = 5
"""Steps to either side over which a velocity is measured."""
_FORESHORTENING = 3
"""With no plane, a row of pixels is taken to cover this many times the ground of a column."""
_LEAST_SPEED = 0.4
"""The speed in metres a second below which an object has no heading."""


class Plane(NamedTuple):
    """The ground plane for each period of time. The number of pixels per metre is `scale + slope * row`.

    Rows are counted from the picture's middle. The scale and slope are NaN where no line fits. In an overhead view, the
    slope is 0.
    """

    scales: Floats
    slopes: Floats
    period_of_step: Array


def plane_of(index: "TrackletIndex") -> Plane:
    if "ground plane" not in index.memo:
        index.memo["ground plane"] = _fitted(index)
    plane: Plane = index.memo["ground plane"]
    return plane


def _fitted(index: "TrackletIndex") -> Plane:
    numbers, period_of_step = np.unique(index.step_times // _PERIOD, return_inverse=True)
    metres = real_heights(index)
    tracklets = np.flatnonzero(np.isfinite(metres) & is_firm(index))
    owners, places = ranges(np.zeros(len(tracklets), np.int64), -(-index.counts[tracklets] // _STRIDE))
    samples = index.bounds[tracklets[owners]] + _STRIDE * places
    samples = samples[~is_cut(index, samples, (1, 3))]
    rows = from_centre(index, index.sides[3][samples], 1, samples).astype(float)
    scales = index.column("height")[samples] / metres[index.tracklet_ids[samples]]

    own = numbers[period_of_step[index.steps[samples]]]
    firsts, stops = np.searchsorted(numbers, own - 1), np.searchsorted(numbers, own + 1, "right")
    uses, periods = ranges(firsts, stops)
    return Plane(*_lines(rows[uses], scales[uses], periods, len(numbers)), period_of_step)


def _lines(rows: Floats, scales: Floats, periods: Array, count: int) -> tuple[Floats, Floats]:
    """Fits each period's scales (pixels per metre) to its rows by trimmed least squares, giving (intercept, slope)."""
    is_kept = np.ones(len(rows), bool)
    with np.errstate(invalid="ignore", divide="ignore"):
        for _ in range(1 + _REFITS):
            kept = np.bincount(periods, is_kept, count)
            row, scale, row_squared, scale_squared, product = (
                np.bincount(periods, term * is_kept, count) / kept
                for term in (rows, scales, rows * rows, scales * scales, rows * scales)
            )
            row_variance, covariance = row_squared - row * row, product - row * scale
            slopes = covariance / row_variance
            predicted = scale[periods] + slopes[periods] * (rows - row[periods])
            is_kept = np.abs(scales - predicted) < _OUTLIER * predicted
        correlation = covariance / np.sqrt(row_variance * (scale_squared - scale * scale))
        is_enough = (kept >= _FEWEST) & (2 * kept > np.bincount(periods, minlength=count))
        is_enough &= np.sqrt(row_variance) > _LEAST_SPREAD * scale
    is_flat = np.abs(slopes) < _FLAT
    slopes = np.where(is_enough & (is_flat | (correlation > _LEAST_CORRELATION)), slopes * ~is_flat, np.nan)
    return scale - slopes * row, slopes


def _places(index: "TrackletIndex", shift: int = 0) -> tuple[Array, ...]:
    """Returns the position on the ground of each sample's object, `shift` steps after the sample.

    The arrays are metres right of the camera, metres ahead of it, and whether the position comes from the ground plane
    rather than the box's height; and then the pixels per metre across and in depth. The choice and the plane are those
    of the unshifted sample, so that a change in either is not mistaken for motion.
    """
    plane, now = plane_of(index), np.arange(index.bounds[-1])
    periods, focal, samples = plane.period_of_step[index.steps], focal_length(index), index.along(now, shift)
    scales, slopes = plane.scales[periods], plane.slopes[periods]
    rows = from_centre(index, index.sides[3], 1, now)
    by_size = index.column("height") / index.each(real_heights(index))
    by_plane = scales + slopes * rows
    # The plane cannot locate feet that are near or above the horizon, or out of the picture.
    uses_plane = (by_plane > np.fmax(by_size / 2, 1)) & ~is_cut(index, now, (3,))
    pixels = np.where(uses_plane, np.maximum(scales + slopes * rows[samples], 1), by_size[samples])
    # The horizon is scale / slope above the middle of the picture, which gives the camera's tilt.
    tilt = np.where(uses_plane, np.arctan2(scales, slopes * focal), 0)
    ahead = (focal * np.cos(tilt) - rows[samples] * np.sin(tilt)) / pixels
    foreshortening = np.where(uses_plane, np.maximum(ahead * slopes, 1), _FORESHORTENING)
    right = from_centre(index, index.column("x"), 0, now)[samples] / pixels
    return right, ahead, uses_plane, pixels, pixels / foreshortening


def place(index: "TrackletIndex", part: int) -> Array:
    """Returns one of the columns of `_places`."""
    if "ground places" not in index.memo:
        index.memo["ground places"] = [values.astype(np.float32) for values in _places(index)]
    return np.asarray(index.memo["ground places"][part])


def _velocities(index: "TrackletIndex") -> Array:
    """Returns (2, samples) velocities in metres a second, rightwards and away. They are unknown if the camera moves."""
    if "ground velocities" not in index.memo:
        now = np.arange(index.bounds[-1])
        seconds = np.maximum(index.along(now, _REACH) - index.along(now, -_REACH), 1) * STEP
        velocities = np.subtract(_places(index, _REACH)[:2], _places(index, -_REACH)[:2]) / seconds
        velocities[:, own_motion(index).camera_speeds > 0] = np.nan
        index.memo["ground velocities"] = velocities.astype(np.float32)
    return np.asarray(index.memo["ground velocities"])


def speed(index: "TrackletIndex") -> Array:
    return np.asarray(np.hypot(*_velocities(index)))


def heading(index: "TrackletIndex") -> Array:
    """Returns the direction of travel in degrees clockwise from above, -180 to 180. Away from the camera is 0."""
    return np.where(index.column("ground_speed") > _LEAST_SPEED, np.degrees(np.arctan2(*_velocities(index))), np.nan)


def turn(index: "TrackletIndex") -> Array:
    """Returns the rate of turn in degrees a second. It is positive towards the mover's own right."""
    now, headings = np.arange(index.bounds[-1]), index.column("ground_heading")
    before, after = index.along(now, -_REACH), index.along(now, _REACH)
    return np.asarray(((headings[after] - headings[before] + 180) % 360 - 180) / (np.maximum(after - before, 1) * STEP))
