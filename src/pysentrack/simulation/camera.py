"""A scene sampled at a frame rate and a picture size: the true boxes."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pysentrack.simulation.body import Points, outline
from pysentrack.simulation.scene import Actor, Floats, Scene

EYE_LEVEL = 1.1
"""The height, in metres, that the middle of the picture shows."""
RISE = 0.3
"""How much higher a thing is drawn for each metre of depth."""
LEAST_IN_VIEW = 0.15
"""The share of a box that must be inside the picture for it to count as seen."""


@dataclass(frozen=True)
class Footage:
    """The scene's width fills the picture's, whatever the picture's shape. Frames count from 0."""

    scene: Scene
    fps: float = 25
    size: tuple[int, int] = (640, 360)

    @property
    def scale(self) -> float:
        """Pixels a metre."""
        return self.size[0] / self.scene.width

    @cached_property
    def times(self) -> Floats:
        return np.arange(math.floor(self.scene.duration * self.fps) + 1, dtype=np.float64) / self.fps

    @cached_property
    def boxes(self) -> dict[str, Floats]:
        """By actor's name, (F, 4) x1, y1, x2, y2, cut at the picture's edge. NaN while out of view."""
        return {actor.name: self._clipped(self._whole_boxes(actor)) for actor in self.scene.actors}

    def flow(self, actor: Actor) -> Floats:
        """(F, 2) the motion of the actor's middle, in pixels a frame."""
        half = 0.5 / self.fps
        change = self._whole_boxes(actor, half) - self._whole_boxes(actor, -half)
        return (change[:, :2] + change[:, 2:]) / 2

    def pixels(self, points: Points, depth: Floats | float) -> Floats:
        """(..., 2) where the picture shows the points x + height * 1j."""
        above_eye = points.imag + RISE * depth - EYE_LEVEL
        return np.stack([points.real * self.scale, self.size[1] / 2 - above_eye * self.scale], axis=-1)

    def _whole_boxes(self, actor: Actor, delay: float = 0) -> Floats:
        pose = actor.poses(self.times + delay)
        return np.hstack([self.pixels(corner, pose.depth) for corner in outline(actor, pose)])

    def _clipped(self, whole: Floats) -> Floats:
        boxes: Floats = whole.clip(0, self.size * 2)
        boxes[areas(boxes) < LEAST_IN_VIEW * areas(whole)] = np.nan
        return boxes


def areas(boxes: Floats) -> Floats:
    """0 for a box whose corners have crossed."""
    sides: Floats = (boxes[:, 2:] - boxes[:, :2]).clip(0)
    return sides[:, 0] * sides[:, 1]
