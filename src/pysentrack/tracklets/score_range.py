"""Puts every detector's scores on one scale, on which its sure boxes score 1."""

from functools import reduce

import numpy as np

from pysentrack.arrays import Floats
from pysentrack.clip import Clip

_TOP_FRAMES = 3
"""A score counts as the top of the detector's range once this many frames in a row have reached it."""
_STEADY_FRAMES = 12
"""A score is steady once this many frames in a row have reached it. Frames with no boxes are not counted."""
_JUNK_SCORE = 0.5
"""Until some steady score exceeds this, there may be nothing real in view, and the scores are left as they are."""
LEAST_SURE_SCORE = 0.6
"""From this steady score on, the scores are rescaled in full."""
_LOOK_AHEAD = 10.0
"""Seconds for which a box waits for a surer one, so that junk in an empty scene is judged by what then enters."""


def relative_scores(clip: Clip, times: Floats) -> Floats:
    """Each row's score as a share of what the detector's sure boxes score, judged from the frames until soon after."""
    has_boxes = np.diff(clip.offsets) > 0
    bests = _best_scores(clip)[has_boxes]
    trust = np.interp(_highest_held(bests, _STEADY_FRAMES), (_JUNK_SCORE, LEAST_SURE_SCORE), (0, 1))
    sure_scores = trust * _highest_held(bests, _TOP_FRAMES) + (1 - trust)
    return _divided(clip, sure_scores[np.searchsorted(times[has_boxes], times + _LOOK_AHEAD + 1e-5)])


def linking_scores(piece: Clip, highest: float) -> tuple[Floats, float]:
    """Each row's score as a share of the highest until then, and the new highest.

    The linker cannot wait for later frames. It needs no guard against junk, as it does not decide what is real.
    """
    records = np.maximum.accumulate(np.append(highest, _best_scores(piece)))
    return _divided(piece, records[1:]), records[-1]


def _best_scores(clip: Clip) -> Floats:
    """The highest score of each frame, or 0 if it has no boxes."""
    bests, has_boxes = np.zeros(len(clip.frames)), np.diff(clip.offsets) > 0
    bests[has_boxes] = np.maximum.reduceat(clip.scores, clip.offsets[:-1][has_boxes])
    return bests


def _highest_held(bests: Floats, frames: int) -> Floats:
    """Entry n is the highest score that `frames` frames in a row reach among the first n."""
    padded = np.append(np.zeros(frames), bests)
    return np.maximum.accumulate(reduce(np.minimum, (padded[back:][: len(bests) + 1] for back in range(frames))))


def _divided(clip: Clip, of_frames: Floats) -> Floats:
    scores = np.repeat(of_frames, np.diff(clip.offsets))
    return np.minimum(np.divide(clip.scores, scores, out=scores), 1, out=scores)
