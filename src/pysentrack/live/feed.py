"""What every source is turned into: short clips in order of time, with marks where they break off."""

from collections.abc import Generator
from enum import Enum, auto

from pysentrack.clip import Clip

PERIOD = 0.5
"""Seconds of footage between two searches."""
SILENCE = 3.0
"""Seconds by the clock for which a file or a pipe must give nothing, to count as paused."""


class Break(Enum):
    GAP = auto()
    """Some footage is lost. What follows says nothing of what happened since the last frame."""
    PAUSE = auto()
    """Nothing more has come for a while, but what follows will carry on from the last frame."""


Feed = Generator[Clip | Break, None, None]
