"""A corridor in which a correction of "ran" has something to learn."""

import numpy as np

import pysentrack as pst


def corridor(seed, people=8):
    """Every ten seconds someone hurries along: the even ones across the picture, and the odd ones down it."""
    random, parts = np.random.default_rng(seed), []
    for number in range(people):
        way = np.arange(25) * random.uniform(19, 26)
        x, feet = (100 + way, np.full(25, 400)) if number % 2 == 0 else (np.full(25, 600), 150 + way)
        parts.append(np.column_stack([100 * number + np.arange(25), x - 15, feet - 90, x + 15, feet]))
    rows = np.vstack(parts)
    boxes = rows[:, 1:] + random.normal(0, 0.5, (len(rows), 4))
    return pst.Clip.from_rows(rows[:, 0], ["person"] * len(rows), np.ones(len(rows)), boxes, fps=10, size=(900, 900))
