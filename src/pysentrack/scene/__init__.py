"""A clip as words see it: steps in time, and at each the things that might take part, with their measures."""

from pysentrack.scene.measures import COLOUR_FIELDS, FIELDS
from pysentrack.scene.sampling import STEP, Samples
from pysentrack.scene.scene import Noun, Scene, Zone, scene_of

__all__ = ["COLOUR_FIELDS", "FIELDS", "STEP", "Noun", "Samples", "Scene", "Zone", "scene_of"]
