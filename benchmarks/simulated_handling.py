"""Simulated people beside things that they lift, hold or leave alone, to fit verbs on beside MEVA.

MEVA shows a thing only while somebody handles it. So it has no idle bag, and no passer-by.
"""

from functools import cache

import numpy as np

import pysentrack as pst
from benchmarks.labelled_events import shaken
from pysentrack.learning.timed.steps import TimedExample

SIZE = (1920, 1080)
SCENES_IN_A_CLIP = 12
SECONDS_FOR_A_SCENE = 20
HANDLINGS = ("idle", "held", "taken along", "carried", "picked up", "put down")
"""What is "taken along" is carried too, but is mostly seen in glimpses, whose ends must not look like events."""


def acted(kind: str, times: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray, list[float]]:
    """The boxes of a person and of a thing at some times, and the span of the verb `kind`.

    Places are complex numbers, in the person's height: the real part is to the right and the imaginary part is away.
    """
    middle, span = times[-1] / 2, random.uniform(0.5, 1.2)
    walks = kind in ("carried", "taken along") or (kind == "idle" and random.random() < 0.6)
    way = walks * random.uniform(0.3, 1) * np.exp(2j * np.pi * random.random())
    feet = way * (times - middle) + 0.01 * np.sin(random.uniform(1, 3) * times)
    stoop = np.interp(times - middle, [-1.2, -0.2, 0, span], [0, 1, 1, 0]) * random.uniform(0, 0.35)
    stature = 1 - stoop * (not walks and kind != "held") + 0.008 * walks * np.sin(12 * times)
    side, beside = np.exp(random.uniform(-2.1, -0.6)), random.uniform(-0.3, 0.3)
    low = random.choice([0, random.uniform(0, 0.5)])
    if kind == "idle":
        place, lift = np.full(len(times), beside + 1j * random.uniform(-0.5, 0.5)), low
    elif kind in ("held", "taken along", "carried"):
        swing = random.uniform(0, 0.08) * way * np.sin(6 * times)
        place, lift = feet + beside + swing, low + 0.1 + random.uniform(0, 0.015) * np.sin((2 + 10 * walks) * times)
    else:
        raised = np.clip((times - middle) / span, 0, 1)
        place, lift = beside * (1 - random.uniform(0, 0.6) * raised) + 0j, low + random.uniform(0.08, 0.35) * raised

    pixels, slope, distance = np.exp(random.uniform(4, 6)), random.uniform(0.1, 0.8), random.uniform(6, 25)

    def boxes(ground: np.ndarray, bottom: np.ndarray | float, width: float, height: np.ndarray | float) -> np.ndarray:
        scale = pixels * distance / (distance + ground.imag)
        x, y = SIZE[0] / 2 + scale * ground.real, 0.6 * SIZE[1] - scale * (slope * ground.imag + bottom)
        found = np.column_stack([x - scale * width / 2, y - scale * height, x + scale * width / 2, y])
        return found[::-1] if kind == "put down" else found

    person, thing = boxes(feet, 0, random.uniform(0.3, 0.45), stature), boxes(place, lift, 0.8 * side, side)
    spans = {"carried": [0, times[-1]], "picked up": [middle, middle + span], "put down": [middle - span, middle]}
    return person, thing, spans.get(kind, [])


@cache
def simulated_handling(kind: str, seed: int) -> tuple[pst.Clip, list[TimedExample]]:
    """A clip of scenes of one kind. Where no verb is true, the thing is mostly seen in glimpses, as MEVA's are."""
    random, fps = np.random.default_rng([seed, *kind.encode()]), (10, 10, 5)[seed % 3]
    parts, spans = [], []
    for number in range(SCENES_IN_A_CLIP):
        frames, start = np.arange(round(fps * random.uniform(4, 8))), SECONDS_FOR_A_SCENE * number
        person, thing, span = acted(kind, frames / fps, random)
        in_glimpses = not span and random.random() < 0.7
        is_seen = (frames / fps + random.uniform(0, 3)) % 3 < (random.uniform(0.5, 1.5) if in_glimpses else 3)
        for label, own, boxes, identity in (("person", frames, person, 0), ("bag", frames[is_seen], thing[is_seen], 1)):
            parts.append((start * fps + own, np.full(len(own), label), boxes, np.full(len(own), 2 * number + identity)))
        if span:
            spans.append((start + span[0], start + span[1], (frozenset([2 * number]), frozenset([2 * number + 1]))))
    frames, labels, boxes, ids = map(np.concatenate, zip(*parts, strict=True))
    clip = pst.Clip.from_rows(frames, labels, np.ones(len(frames)), boxes, fps=fps, size=SIZE, ids=ids)
    clip = shaken(clip, seed) if seed % 2 else clip
    return clip, [TimedExample(clip, *span) for span in spans]
