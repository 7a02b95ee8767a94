"""What a noun means: a set of labels, or a zone of the picture."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pysentrack.arrays import Floats
from pysentrack.clip import Clip
from pysentrack.tracklets import polygons


@dataclass(frozen=True)
class Zone:
    """A line or polygon, given as x, y of each point in turn. Each is in pixels or a fraction of the picture.

    >>> Zone("gate", (900, 0.5, 900, 1), (False, True, False, True))  # a line down the lower half of the picture
    """

    name: str
    coordinates: tuple[float, ...]
    shares: tuple[bool, ...]

    def outline(self, clip: Clip) -> Floats:
        """Returns the (points, 2) outline in pixels.

        If it needs a picture size that the clip lacks, a sentence about the zone is refused.
        """
        scales = np.where(np.reshape(self.shares, (-1, 2)), clip.size or (1, 1), 1)
        return np.asarray(np.reshape(self.coordinates, (-1, 2)) * scales, float)

    def box(self, clip: Clip) -> list[float]:
        """Returns the outline's left, top, right and bottom.

        A vertical or horizontal line gets a box one pixel thick.
        """
        outline = self.outline(clip)
        low, high = outline.min(axis=0), outline.max(axis=0)
        padding = 0.5 * (low == high)
        return [*(low - padding).tolist(), *(high + padding).tolist()]

    def fault(self) -> str | None:
        """Returns what is wrong with the shape, worded to follow the zone's name in a message, or else None."""
        points = np.array(self.coordinates, float).reshape(-1, 2)
        if len(points) < 2:
            return f"has {'one point' if len(points) else 'no points'}; give two for a line, or more for a polygon"
        if not np.abs(points).max() < 1e9:
            return "has a number that is too large; give pixels"
        # If an axis mixes pixels with fractions, the shape depends on the picture's size.
        if any(len(set(self.shares[axis::2])) > 1 for axis in (0, 1)):
            return None
        if len(points) == 2:
            return "has no length; give two different points" if (points[0] == points[1]).all() else None
        if polygons.is_flat(points):
            return "has no area, since its points are in line; for a line, give only its two ends"
        return "crosses itself; give its corners in order around it" if polygons.crosses_itself(points) else None


class ZoneField(NamedTuple):
    """A column that measures each box against a zone. In a word's formula, the zone is not yet chosen and is None."""

    measure: str
    zone: Zone | None = None


@dataclass(frozen=True)
class Noun:
    """A weighted set of a detector's labels, or a zone.

    >>> Noun((("car", 1.0), ("truck", 0.1)))  # a car that is briefly labelled "truck" still counts as a car
    """

    weights: tuple[tuple[str, float], ...] = ()
    others: float = 0
    """The weight of every label that is not listed."""
    zone: Zone | None = None
    prominent: bool = False
    """If so, the noun is true of any tracklet that is firmly detected, whatever its label."""
    prior: float | None = None
    """For the paper's learned nouns, whose weights are probabilities: the noun's share of the sentence-length prior."""

    def shares_a_label(self, other: "Noun") -> bool:
        """Whether a label that either noun lists counts for both."""
        own, theirs = dict(self.weights), dict(other.weights)
        return any(own.get(label, self.others) * theirs.get(label, other.others) > 0 for label in own | theirs)


ANYTHING = Noun(others=1, prominent=True)
"""The noun that `describe` and `learn` search with before they know a participant's real noun."""
