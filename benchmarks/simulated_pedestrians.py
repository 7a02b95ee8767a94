"""Simulated pedestrians seen from a moving camera, to fit verbs on beside JAAD.

Most of JAAD's people who set off do so in front of a car that has slowed for them, and their boxes follow their legs.
Here the camera's motion says nothing of theirs, half of the boxes keep one shape, and tracks begin and end anywhere.
"""

from collections import defaultdict

import numpy as np

import pysentrack as pst
from benchmarks.labelled_events import shaken
from pysentrack.learning.timed.steps import TimedExample

SIZE = (1920, 1080)
FOCAL_LENGTH = 1600
FPS = 10
TRACKS_IN_A_CLIP = 12
SECONDS_FOR_A_TRACK = 12
CAMERA_HEIGHT = 1.4
"""Metres."""
ONSET = 0.5
"""Seconds to either side of setting off that are labelled as starting to walk, as in JAAD."""


def filmed(times: np.ndarray, is_walking: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The box of a person in each frame, from a camera that goes straight ahead or waits."""
    speeds = np.convolve(np.pad(is_walking, 2, "edge"), np.ones(5) / 5, "valid") * random.uniform(0.9, 1.7)
    way = np.exp(1j * (random.choice([0, np.pi]) + random.uniform(-0.9, 0.9)))
    travel = random.uniform(0, 9) * (random.random() < 0.75)
    places = np.cumsum(speeds * way - 1j * travel) / FPS
    places += random.uniform(-5, 5) - places.real.mean() + 1j * (random.uniform(8, 20) - places.imag.min())
    stride = speeds * random.uniform(0.1, 0.35) * (random.random() < 0.5) * abs(way.real)
    half = (random.uniform(0.45, 0.75) + stride * np.abs(np.sin(np.pi * random.uniform(1.6, 2.1) * times))) / 2
    top, bottom = np.full((2, len(times)), [[CAMERA_HEIGHT - random.uniform(1.5, 1.9)], [CAMERA_HEIGHT]])
    metres = np.column_stack([places.real - half, top, places.real + half, bottom])
    return FOCAL_LENGTH * metres / places.imag[:, None] + np.tile(SIZE, 2) / 2


def pedestrians(seed: int) -> tuple[pst.Clip, dict[str, list[TimedExample]]]:
    """A clip in which people in turn stand, walk, set off or stop, and its events under JAAD's labels."""
    random, parts, spans = np.random.default_rng(seed), [], []
    for number in range(TRACKS_IN_A_CLIP):
        times, start = np.arange(0, random.uniform(4, 9), 1 / FPS), SECONDS_FOR_A_TRACK * number
        change, (before, after) = random.uniform(1.5, times[-1] - 1.5), random.random(2) < 0.6
        is_walking = np.where(times < change, before, after)
        boxes = filmed(times, is_walking, random)
        frames = np.flatnonzero((boxes[:, :2] > 0).all(axis=1) & (boxes[:, 2:] < SIZE).all(axis=1))
        parts.append((start * FPS + frames, boxes[frames], np.full(len(frames), number)))
        standing, ids = start + times[frames][~is_walking[frames]], (frozenset([number]),)
        if len(standing):
            spans.append(("standing", standing[0], standing[-1], ids))
        if len(standing) and after and not before:
            spans.append(("go", start + change - ONSET, start + change + ONSET, ids))
    frames, boxes, ids = map(np.concatenate, zip(*parts, strict=True))
    labels, name = np.full(len(ids), "person"), f"pedestrians {seed}"
    clip = pst.Clip.from_rows(frames, labels, np.ones(len(ids)), boxes, fps=FPS, size=SIZE, name=name, ids=ids)
    clip, events = (shaken(clip, seed) if seed % 2 else clip).with_camera("moving"), defaultdict(list)
    for label, *span in spans:
        events[label].append(TimedExample(clip, *span))
    return clip, events
