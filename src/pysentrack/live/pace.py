"""Decides how much less often to look, when the work on a second of footage takes more than a second."""

import logging

_BEHIND = 1.0
"""Seconds for which a frame must have waited, for the watch to be behind."""
_LEAST_SAMPLE = 3.0
"""The seconds of work, or of footage, over which the load is measured."""
_FULL_LOAD = 0.9
_AIM = 0.7
"""The load to slow down to. The rest of the time clears the frames that are waiting."""
_LIGHT_LOAD = 0.4
"""Below this load the watch speeds up again."""
_PATIENCE = 10.0
"""Seconds of footage for which the load must have been light."""
_SLOWEST = 20.0

_log = logging.getLogger(__name__)


class Pace:
    """`slowdown` is the factor by which the detector is to look less often than it was asked to.

    The load is the seconds of work for each second of footage.
    """

    def __init__(self, name: str) -> None:
        self._name, self.slowdown, self._reported = name, 1.0, 1.0
        self._work, self._footage = 0.0, 0.0

    def update(self, work: float, footage: float, lag: float) -> None:
        """Takes the seconds spent on some seconds of footage, and those for which the next frame has waited."""
        self._work, self._footage = self._work + work, self._footage + footage
        load = self._work / max(self._footage, 1e-3)
        if max(self._work, self._footage) >= _LEAST_SAMPLE and load > _FULL_LOAD and lag > _BEHIND:
            self._change(min(self.slowdown * load / _AIM, _SLOWEST))
        elif self._footage >= _PATIENCE:
            self._change(max(self.slowdown * max(load / _AIM, 0.5), 1) if load < _LIGHT_LOAD else self.slowdown)

    def _change(self, slowdown: float) -> None:
        self.slowdown, self._work, self._footage = slowdown, 0.0, 0.0
        if slowdown > self._reported * (1 if self._reported == 1 else 2):
            _log.warning(
                "%s: the detector has fallen behind, and now looks %.1f times less often", self._name, slowdown
            )
            self._reported = slowdown
        elif slowdown == 1 and self._reported > 1:
            _log.warning("%s: the detector has caught up", self._name)
            self._reported = 1
