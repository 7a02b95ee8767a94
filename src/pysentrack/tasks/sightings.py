"""A participant's samples as the user's own boxes, in the user's own frames."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from pysentrack.clip import Clip
from pysentrack.detections import Floats, Integers
from pysentrack.match import Sighting
from pysentrack.scene import STEP, Scene

CONTEXT = 1.5
"""Seconds for which a track goes on, before and after the phases of its event."""


def sightings(scene: Scene, samples: NDArray[np.int32], start: int) -> tuple[Sighting, ...]:
    """`samples` has one for each step from `start`, or -1."""
    clip, there = scene.clip, np.flatnonzero(samples >= 0)
    if scene.samples.by_frame:
        rows = scene.samples.rows[samples[there]]
        frames = np.searchsorted(clip.offsets, rows, side="right") - 1
        return tuple(_made(clip, frames, clip.boxes[rows], _labels(clip, rows), clip.scores[rows]))
    if not len(there):
        return ()
    things = scene.things[samples[there]]
    hops = np.flatnonzero(things[1:] != things[:-1]) + 1
    times = scene.times[start : start + len(samples)]
    cuts = np.searchsorted(
        clip.times, [times[0] - CONTEXT - STEP / 2, *(times[there[hops]] - STEP / 2), times[-1] + CONTEXT + STEP / 2]
    ).tolist()
    found: list[Sighting] = []
    for thing, first, last in zip([things[0], *things[hops]], cuts, cuts[1:], strict=False):
        zone = thing - (len(scene.strands.bounds) - 1)
        found += _of_zone(scene, zone, np.arange(first, last)) if zone >= 0 else _of_strand(scene, thing, first, last)
    return tuple(found)


def _of_strand(scene: Scene, strand: int, first: int, last: int) -> Iterable[Sighting]:
    clip, own = scene.clip, slice(*scene.strands.bounds[strand : strand + 2])
    seen, rows = scene.strands.frames[own], scene.strands.rows[own]
    frames = np.arange(max(first, seen[0]), min(last, seen[-1] + 1))
    after = np.searchsorted(seen, frames)
    missed, boxes = seen[after] != frames, clip.boxes[rows[after]]
    if missed.any():
        ends = after[missed] - 1, after[missed]
        share = (clip.times[frames[missed]] - clip.times[seen[ends[0]]]) / (
            clip.times[seen[ends[1]]] - clip.times[seen[ends[0]]]
        )
        boxes[missed] += (1 - share[:, None]) * (clip.boxes[rows[ends[0]]] - boxes[missed])
    return _made(clip, frames, boxes, _labels(clip, rows[after]), clip.scores[rows[after]] * ~missed)


def _of_zone(scene: Scene, index: int, frames: Integers) -> Iterable[Sighting]:
    clip, zone = scene.clip, scene.zones[index]
    boxes = np.tile(zone.box(clip), (len(frames), 1))
    if clip.camera is not None:
        boxes = (boxes - np.tile(clip.camera[frames, 1:], 2)) / clip.camera[frames, :1]
    return _made(clip, frames, boxes, [zone.name] * len(frames), np.ones(len(frames)))


def _labels(clip: Clip, rows: Integers) -> Iterable[str]:
    return map(clip.labels.__getitem__, clip.classes[rows].tolist())


def _made(clip: Clip, frames: Integers, boxes: Floats, labels: Iterable[str], scores: Floats) -> Iterable[Sighting]:
    corners = zip(*boxes.T.tolist(), strict=True)
    return map(
        Sighting._make,
        zip(clip.frames[frames].tolist(), clip.times[frames].tolist(), corners, labels, scores.tolist(), strict=True),
    )
