"""Simulated manoeuvres from cameras of every tilt, with their times, to fit verbs on beside MEVA.

MEVA has twelve viewpoints, and boxes only during its activities. So it has few tracks in which nothing happens.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

import pysentrack as pst
from benchmarks.labelled_events import shaken
from pysentrack.learning.timed.steps import TimedExample

SIZE = (1920, 1080)
FOCAL_LENGTH = 1600
TRACKS_IN_A_CLIP = 12
SECONDS_FOR_A_TRACK = 20
LEAST_SHARE_IN_VIEW = 0.4
"""Something that the picture's edge cuts off is detected while this much of each side shows."""
CAR, PERSON = (4.4, 1.8, 1.5), (0.4, 0.5, 1.7)
"""Length, width and height in metres."""


class Script(NamedTuple):
    """A speed in metres a second and a heading in degrees at some times, and the span of each verb that results."""

    times: list[float]
    speeds: list[float]
    headings: list[float]
    spans: dict[str, tuple[float, float]]


def script_of(kind: str, random: np.random.Generator) -> Script:
    speed, lead, span, tail = np.exp(random.uniform(0.5, 2.1)), *random.uniform((1, 2, 1), (4, 4.5, 4))
    times, middle = np.cumsum([0, lead, span, tail]).tolist(), (lead, lead + span)
    if kind == "steady":
        speed = np.exp(random.uniform(-1, 2.7)) * (random.random() < 0.75)
        return Script([0, random.uniform(2, 14)], [speed] * 2, [0, 0], {})
    if kind == "kept to the road":
        # The road bends a little, or it winds and ends up going the same way, as a change of lane does.
        bend, winds = random.uniform(-20, 20), random.random() < 0.5
        times, speeds = [0, lead, lead + span / 2, *times[2:]], random.uniform(5, 14) * random.uniform(0.75, 1, 5)
        headings = [0, 0, 1.7 * bend, 0, 0] if winds else [0, 0, bend / 2, bend, bend]
        return Script(times, speeds.tolist(), headings, {})
    if kind in ("stopped", "started moving"):
        return Script(times, [speed, speed, 0, 0][:: 1 if kind == "stopped" else -1], [0] * 4, {kind: middle})
    if kind == "reversed":
        times, back = np.cumsum([0, 2, 2, lead / 2, 1, span, 1, 1]).tolist(), -random.uniform(0.7, 3)
        speeds = [speed + 3, speed + 3, 0, 0, back, back, 0, 0]
        if random.random() < 0.5:
            return Script(times, speeds, [0] * 8, {kind: (times[3], times[6])})
        times = [times[-1] - time for time in reversed(times)]
        return Script(times, speeds[::-1], [0] * 8, {kind: (times[1], times[4])})
    if kind == "turned around":
        angle = random.choice([-180, 180])
        times = [0, lead, lead + span + 3, lead + span + 3 + tail]
        return Script(times, [min(speed, 4)] * 4, [0, 0, angle, angle], {kind: (times[1], times[2])})
    angle = random.uniform(65, 100) * (1 if kind == "turned left" else -1)
    return Script(times, [speed] * 4, [0, 0, angle, angle], {kind: middle})


def filmed(script: Script, sides: tuple[float, ...], fps: float, random: np.random.Generator) -> np.ndarray:
    """The box of a block that follows a script, in each frame, from a camera of its own with a slightly bent lens."""
    times = np.arange(0, script.times[-1], 1 / fps)
    ways = np.exp(1j * np.radians(np.interp(times, script.times, script.headings) + random.uniform(0, 360)))
    places = np.cumsum(np.interp(times, script.times, script.speeds) * ways) / fps
    places += random.uniform(-6, 6) - places.mean()
    outline = (np.array([1, 1, -1, -1]) * sides[0] + 1j * np.array([1, -1, 1, -1]) * sides[1]) / 2
    ground, up = np.tile(places[:, None] + ways[:, None] * outline, 2), np.repeat([0, sides[2]], 4)
    tilt, distance = np.radians(90 * random.uniform(0.33, 1) ** 2), np.exp(random.uniform(np.log(18), np.log(100)))
    depths = np.maximum(distance + ground.imag * np.cos(tilt) - up * np.sin(tilt), 1)
    points = (ground.real - 1j * (ground.imag * np.sin(tilt) + up * np.cos(tilt))) / depths
    points = FOCAL_LENGTH * points * (1 - random.uniform(0, 0.2) * np.minimum(np.abs(points), 1) ** 2)
    x, y = points.real + SIZE[0] / 2, points.imag + SIZE[1] / 2
    return np.column_stack([x.min(axis=1), y.min(axis=1), x.max(axis=1), y.max(axis=1)])


def partly_hidden(boxes: np.ndarray, fps: float, random: np.random.Generator) -> np.ndarray:
    """Draws one side of the boxes in for a while, as when something passes in front."""
    times, side, hidden = np.arange(len(boxes)) / fps, random.integers(4), boxes.copy()
    shares = np.interp(times, np.cumsum(random.uniform(0.3, 3, 4)), [0, 1, 1, 0]) * random.uniform(0.05, 0.4)
    hidden[:, side] += shares * (boxes[:, (side + 2) % 4] - boxes[:, side])
    return hidden


@cache
def simulated(kind: str, seed: int) -> tuple[pst.Clip, list[TimedExample]]:
    """A clip in which vehicles do one kind of manoeuvre in turn. Among "steady" ones, every third is a person."""
    random, fps = np.random.default_rng([seed, *kind.encode()]), (10, 10, 5, 3, 10)[seed % 5]
    parts, spans = [], []
    for number in range(TRACKS_IN_A_CLIP):
        script, start = script_of(kind, random), SECONDS_FOR_A_TRACK * number
        is_person = kind == "steady" and number % 3 == 0
        if is_person:
            script = script._replace(speeds=[speed / 4 for speed in script.speeds])
        boxes = filmed(script, PERSON if is_person else CAR, fps, random)
        whole, boxes = boxes[:, 2:] - boxes[:, :2], np.clip(boxes, 0, SIZE * 2)
        frames = np.flatnonzero((boxes[:, 2:] - boxes[:, :2] > LEAST_SHARE_IN_VIEW * whole).all(axis=1))
        if kind == "steady" and number % 3 == 1:
            boxes = partly_hidden(boxes, fps, random)
        labels = np.full(len(frames), "person" if is_person else "vehicle")
        parts.append((start * fps + frames, labels, boxes[frames], np.full(len(frames), number)))
        spans += [(start + first, start + last, (frozenset([number]),)) for first, last in script.spans.values()]
    frames, labels, boxes, ids = map(np.concatenate, zip(*parts, strict=True))
    clip = pst.Clip.from_rows(frames, labels, np.ones(len(frames)), boxes, fps=fps, size=SIZE, ids=ids)
    clip = shaken(clip, seed) if seed % 2 else clip
    return clip, [TimedExample(clip, *span) for span in spans]
