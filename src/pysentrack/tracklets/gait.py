"""Fields that tell walking from standing when the camera travels, and a box's motion in the picture cannot.

Like those of course.py, each keeps its nearest measured value at the ends of a tracklet.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from pysentrack.arrays import Array
from pysentrack.tracklets.camera_motion import own_motion
from pysentrack.tracklets.course import rate
from pysentrack.tracklets.perspective import from_centre
from pysentrack.tracklets.windows import window_means

if TYPE_CHECKING:
    from pysentrack.tracklets.index import TrackletIndex

_PACE = 3
"""The number of steps to either side that cover about one pace of a walker."""
_TWO_PACES = 5
"""The number of steps to either side over which the swing of a box is measured."""


def while_travelling(field: Callable[["TrackletIndex"], Array], index: "TrackletIndex") -> Array:
    """A field's values where the camera travels, and NaN elsewhere. So a fixed camera's footage costs nothing."""
    travels = index.column("camera_travels") > 0
    return np.where(travels, field(index) if travels.any() else 0, np.float32(np.nan))


def nearing(index: "TrackletIndex") -> Array:
    """The share of its distance from the camera that a thing loses in a second, whichever of the two moves."""
    return rate(index, np.log(np.maximum(index.column("height"), 1)))


def sidestep(index: "TrackletIndex") -> Array:
    """A thing's speed to the right, in its own heights a second. The camera's travel leaves it at 0.

    Travel straight ahead moves a box away from the picture's middle as fast as it makes it grow, so that part is
    subtracted. So is a turn of the camera, where enough boxes show it.
    """
    x = index.column("x")
    spread = index.column("nearing") * from_centre(index, x, 0, np.arange(len(x)))
    return np.asarray((rate(index, x) - spread - own_motion(index).pans) / np.maximum(index.column("height"), 1))


def gait(index: "TrackletIndex") -> Array:
    """The share by which a box's width swings within a pace, as a walker's legs open and close.

    A detector's jitter shakes the height as much as the width, so only the excess counts. The boxes are the unsmoothed
    ones, since smoothing halves the swing.
    """
    left, top, right, bottom = index.tracklets.boxes[index.places[: index.zones_start]].T
    sides = (index.with_zones(np.log(np.maximum(side, 1)), 0) for side in (right - left, bottom - top))
    wide, tall = (side - window_means(index, side, _PACE) for side in sides)
    return np.asarray(np.sqrt(np.maximum(window_means(index, wide**2 - tall**2, _TWO_PACES), 0)))
