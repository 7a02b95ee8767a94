"""Clips from a few key frames for each thing."""

import numpy as np

from pysentrack import Clip

PERSON, BAG = (60, 170), (40, 50)


def thing(label, *keys, size=None, score=0.9):
    """Each key is (time, x of the middle, y of the bottom). The thing is seen from the first to the last."""
    return label, np.array(keys, float), size or (PERSON if label == "person" else BAG), score


def rows_of(*things, fps=10, first=0, jitter=0.0, seed=0):
    random, rows = np.random.default_rng(seed), []
    for label, keys, (width, height), score in things:
        for frame in range(round(keys[0, 0] * fps), round(keys[-1, 0] * fps) + 1):
            x, y = (np.interp(frame / fps, keys[:, 0], keys[:, axis]) for axis in (1, 2))
            box = np.add([x - width / 2, y - height, x + width / 2, y], random.normal(0, jitter, 4))
            rows.append((first + frame, label, score, box))
    return rows


def clip_from(rows, fps=10, size=(1280, 720), **more):
    return Clip.from_rows(*(zip(*rows, strict=True) if rows else [()] * 4), fps=fps, size=size, **more)


def clip_of(*things, fps=10, size=(1280, 720), **options):
    return clip_from(rows_of(*things, fps=fps, **options), fps, size)


def lift(x, at=2.0, until=5.0, start=0.0, **bag):
    """A person who stands at x and lifts a bag, in the second from `at`."""
    keys = (start, x + 40, 600), (at, x + 40, 600), (at + 1, x + 40, 530), (until, x + 40, 530)
    return thing("person", (start, x, 600), (until, x, 600)), thing(bag.pop("label", "backpack"), *keys, **bag)


def middle(sighting):
    return (sighting.box[0] + sighting.box[2]) / 2
