"""A long clip in which people now and then hop."""

import numpy as np

import pysentrack as pst

FPS, SECONDS, PEOPLE = 10, 120, 3


def yard(seed):
    """Three people pace about, and now and then one jumps twice. Also gives each such event's id, start and end."""
    random, times = np.random.default_rng(seed), np.arange(SECONDS * FPS) / FPS
    events = [(int(random.integers(PEOPLE)), start, start + 1.6) for start in range(8, SECONDS - 8, 24)]
    x = 300 + 400 * np.arange(PEOPLE) + 120 * np.sin(times[:, None] / 2 + random.uniform(0, 6, PEOPLE))
    feet = np.full(x.shape, 600.0)
    for who, start, end in events:
        feet[:, who] -= 45 * np.abs(np.sin((times - start) * np.pi / 0.8)) * (times > start) * (times < end)
    boxes = np.stack([x - 30, feet - 170, x + 30, feet], axis=-1).reshape(-1, 4) + random.normal(0, 1, (x.size, 4))
    frames, ids = np.indices(x.shape).reshape(2, -1)
    return pst.Clip.from_rows(frames, ["person"] * x.size, np.ones(x.size), boxes, fps=FPS, ids=ids), events
