"""Leaves out the frames that a change of frame rate has repeated.

A repeat is no new evidence, but it would double each stray box and make steady motion look jerky.
"""

from dataclasses import replace

import numpy as np

from pysentrack.arrays import ranges, run_starts
from pysentrack.clip import Clip

_MOST_COPIES = 3
"""More equal frames in a row than this show a still scene, and are kept."""
_LEAST_SHARE = 0.1
"""If a smaller share of the frames are repeats, they are equal by chance, and are kept."""


def without_repeats(clip: Clip) -> Clip:
    """Returns the clip without the frames that repeat the boxes of the frame before, or itself if it has too few."""
    counts, starts, least = np.diff(clip.offsets), clip.offsets[:-1], _LEAST_SHARE * len(clip.frames)
    alike = 1 + np.flatnonzero((counts[1:] == counts[:-1]) & (counts[1:] > 0))
    # One side of each frame's first box settles most footage.
    alike = alike[clip.boxes[starts[alike], 0] == clip.boxes[starts[alike - 1], 0]]
    if len(alike) <= least:
        return clip
    owners, rows = ranges(starts[alike], starts[alike] + counts[alike])
    earlier, is_repeat = rows - counts[alike][owners], np.zeros(len(counts), bool)
    differs = (clip.boxes[rows] != clip.boxes[earlier]).any(axis=1) | (clip.scores[rows] != clip.scores[earlier])
    is_repeat[alike] = np.bincount(owners, differs, len(alike)) == 0
    copies = np.diff(run_starts(np.cumsum(~is_repeat)), append=len(counts))
    is_repeat &= np.repeat(copies <= _MOST_COPIES, copies)
    if is_repeat.sum() <= least:
        return clip
    kept = clip.keeping(np.flatnonzero(np.repeat(~is_repeat, counts)))
    return replace(
        kept,
        frames=clip.frames[~is_repeat],
        times=clip.times[~is_repeat],
        offsets=kept.offsets[np.append(~is_repeat, True)],
        camera=None if clip.camera is None else clip.camera[~is_repeat],
    )
