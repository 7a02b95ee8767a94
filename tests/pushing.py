"""Clips in which a person and a suitcase do one of a few things."""

import numpy as np
from boxes import clip_of, thing

SENTENCE = "The person daxed the suitcase."


def scene(kind, seed, label="suitcase", pace=1.0, fps=15):
    random = np.random.default_rng(seed)
    x, way, size = random.uniform(500, 700), (-1, 1)[seed % 2], random.uniform(0.7, 1.3)
    start, shift, beside = random.uniform(0.8, 1.5), way * random.uniform(200, 350) * size, way * 70 * size
    times = 0, start, start + 1 / pace, start + 2 / pace, start + 2 / pace + 1

    def keys(first, last, heights=(600,) * 5):
        return zip(times, (first, first, (first + last) / 2, last, last), heights, strict=True)

    person, load = {
        "pushed": (keys(x, x + shift), keys(x + beside, x + beside + shift)),
        "pulled": (keys(x, x + shift), keys(x - beside, x - beside + shift)),
        "kicked": (keys(x, x), keys(x + beside, x + beside + shift)),
        "lifted": (keys(x, x), keys(x + beside, x + beside, (600, 600, 560, 520, 520))),
        "dropped": (keys(x, x), keys(x + beside, x + beside, (520, 520, 560, 600, 600))),
        "bounced": (keys(x, x), keys(x + beside, x + beside, (520, 520, 600, 520, 520))),
    }[kind]
    things = thing("person", *person, size=(60 * size, 170 * size)), thing(label, *load, size=(60 * size, 70 * size))
    return clip_of(*things, thing("bench", (0, 60, 560), (times[-1], 60, 560)), jitter=1.5, seed=seed, fps=fps)


def examples(kind, count=10, sentence=SENTENCE, **options):
    return [(scene(kind, seed, **options), sentence) for seed in range(count)]
