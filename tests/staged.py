"""Scenes in metres, seen in perspective by a raised camera, with sentences that are true of each and that are not."""

import math
from functools import cache

import numpy as np
from boxes import clip_from

FOCAL, PICTURE, HORIZON, CAMERA_HEIGHT = 900, (1280, 720), 200, 4
SIZES = {
    "person": (0.55, 1.75),
    "car": (4.2, 1.5),
    "bicycle": (1.7, 1.05),
    "backpack": (0.45, 0.5),
    "suitcase": (0.55, 0.8),
    "chair": (0.55, 0.9),
    "dining table": (1.6, 0.75),
    "train": (9, 3),
    "fox": (0.9, 0.5),
    "crate": (0.6, 0.5),
    "dog": (0.9, 0.6),
    "monkey": (0.6, 0.6),
    "sports ball": (0.25, 0.25),
    "hat": (0.3, 0.2),
}
HEAD_ON = (1.8, 1.5)
SCENES = {}


def body(label, *keys, size=None, hidden=(0, 0)):
    """Each key is (time, x, depth), and then optionally its height above the ground, its width and its height."""
    rest = (0, *(size or SIZES[label]))
    return label, np.array([(*key, *rest[len(key) - 3 :]) for key in keys], float), hidden


def along(label, path, seconds, **more):
    """A body whose key at each time is `path(time)`."""
    return body(label, *((time, *path(time)) for time in np.arange(0, seconds + 0.01, 0.05)), **more)


def scene(name, true, false, *bodies, into=SCENES):
    into[name] = bodies, *([part.strip() for part in text.split(";") if part.strip()] for text in (true, false))


@cache
def clip(name, *conditions, **more):
    return filmed(SCENES[name][0], *conditions, **more)


def filmed(bodies, fps=25, jitter=0.0, misses=0.0, seed=0):
    """`jitter` is of each edge, as a share of the root of the box's area."""
    random, rows = np.random.default_rng(seed), []
    for label, keys, hidden in bodies:
        for frame in range(round(keys[0, 0] * fps), round(keys[-1, 0] * fps) + 1):
            x, depth, lift, width, height = (np.interp(frame / fps, keys[:, 0], column) for column in keys.T[1:])
            base = CAMERA_HEIGHT - lift
            box = np.array([x - width / 2, base - height, x + width / 2, base])
            box += random.normal(0, jitter * math.sqrt(width * height), 4)
            box = (box * FOCAL / depth + (PICTURE[0] / 2, HORIZON) * 2).clip(0, PICTURE * 2)
            if (box[2:] - box[:2] > 4).all() and random.random() >= misses and not hidden[0] < frame / fps < hidden[1]:
                rows.append((frame, label, 0.9, box))
    return clip_from(rows, fps, PICTURE)


def standing(x, until, depth=10, label="person"):
    return body(label, (0, x, depth), (until, x, depth))


def stooping(until=12):
    """Walks up to x = 0, stoops from 4 s to 6 s, and walks back."""
    low = 0, 0.7, 1.1
    keys = (0, -5, 10), (4, 0, 10), (4.6, 0, 10, *low), (5.4, 0, 10, *low), (6, 0, 10), (10, -5, 10), (until, -5, 10)
    return body("person", *keys)


def parcel(start, end, **more):
    return body("backpack", (start, 0.45, 10), (end, 0.45, 10), **more)


def braking(time):
    """Metres gone by something that brakes from 6 m/s to rest between 2 s and 5 s."""
    late = min(max(time - 2, 0), 3)
    return 6 * min(time, 2) + 6 * late - late**2


def turning(time):
    """A quarter turn at 5 m/s, from across the picture to away from the camera."""
    angle = min(max(time - 3, 0) * 5 / 6, math.pi / 2)
    x, depth = -15 + 5 * min(time, 3) + 6 * math.sin(angle), 34 - 6 * math.cos(angle) + 5 * max(time - 4.9, 0)
    return x, depth, 0, 4.2 * math.cos(angle) + 1.8 * math.sin(angle), 1.5


def falling(time, speed=0.0, upwards=0.0):
    """A thing that is let go of at 2 s, and stays where it lands."""
    flight = min(max(time - 2, 0), (upwards + math.sqrt(upwards**2 + 19.6)) / 9.8)
    return 0.35 + speed * flight, 10, max(1 + upwards * flight - 4.9 * flight**2, 0)


CHANGES = "A car slowed down; A car sped up; A car parked"
MISHAPS = "A person fell; A person jumped"
HANDLING = "A person picked up a bag; A person put down a bag"

scene(
    "steady across",
    "A car drove; A car went straight; A car appeared; A car disappeared",
    f"{CHANGES}; A car waited; A parked car; A car walked; A car nearly hit a person; A person went straight",
    body("car", (0, -26, 25), (9, 26, 25)),
    standing(3, 9),
)
scene("steady head on", "A car drove; A car went straight", CHANGES, body("car", (0, 2, 50), (6, 2, 12), size=HEAD_ON))
scene("steady slantwise", "A car is driving; A car is going straight", CHANGES, body("car", (0, -6, 15), (7, 14, 45)))
scene("turn", "A car drove", f"{CHANGES}; A car went straight", along("car", turning, 9))
scene(
    "parking",
    "A car slowed down; A car parked; A car is parked; A car waited",
    "A car sped up; A car appeared; A car disappeared",
    along("car", lambda time: (braking(time) - 13, 25), 15),
)
scene(
    "braking head on",
    "A car slowed down",
    "A car sped up",
    along("car", lambda time: (2, 36 - braking(time)), 8, size=HEAD_ON),
)
scene(
    "red light",
    "A car slowed down and then sped up; A car waited",
    "A car parked; A parked car",
    along("car", lambda time: (braking(time) - braking(max(min(19 - time, 5), 0)) + 1, 35), 19),
)
scene(
    "overtaking",
    "A car overtook a bicycle",
    "A bicycle overtook a car; A bicycle drove",
    body("car", (0, -14, 25), (5, 14, 25)),
    body("bicycle", (0, -5, 28), (5, 5, 28)),
)
scene(
    "two lanes",
    "A car overtook another car",
    "A car carried another car; A car nearly hit another car",
    body("car", (0, -16, 28), (6, 16, 28)),
    body("car", (0, -6, 25), (6, 6, 25)),
)
scene(
    "one speed at two depths",
    "A car drove",
    "A car overtook another car",
    body("car", (0, -12, 20), (5, 12, 20)),
    body("car", (0, -12, 30), (5, 12, 30)),
)
scene(
    "parked and oncoming",
    "A car passed a parked car",
    "A car overtook another car; A car parked; A car nearly hit another car",
    body("car", (0, -14, 25), (6, 14, 25)),
    body("car", (0, 14, 28), (6, -14, 28)),
    standing(5, 6, 21, "car"),
)
scene(
    "driver",
    "A person drove a car",
    "A person ran; A person walked; A person carried a car; A person held a car; A person pushed a car",
    body("car", (0, -8, 15), (5, 8, 15)),
    body("person", (0, -7.6, 15, 0.85), (5, 8.4, 15, 0.85), size=(0.5, 0.55)),
)
scene(
    "runner beside a car",
    "A person ran",
    "A person drove a car; A person pushed a car; A person is on a car",
    body("car", (0, -8, 17), (4.5, 8, 17)),
    body("person", (0, -7, 15), (4.5, 7, 15)),
)
scene(
    "cyclist",
    "A person rode a bicycle; A person is on a bicycle",
    "A person ran; A person walked; A person pushed a bicycle; A person put down a bicycle; A person drove a bicycle",
    body("bicycle", (0, -8, 22), (5, 5, 10)),
    body("person", (0, -8, 22, 0.3), (5, 5, 10, 0.3), size=(0.7, 1.5)),
)
scene(
    "platform",
    "A person waited near a train",
    "A person met a train",
    body("person", (0, -5, 15), (3, -1, 15), (10, -1, 15)),
    standing(0, 10, 17, "train"),
)
scene("fox", "A fox ran", "A fox jumped", body("fox", (0, -6, 10), (4, 6, 10)))
scene(
    "crate in the arms",
    "A person carried a crate; A person walked",
    f"A crate walked; A person pushed a crate; A person pulled a crate; A person dropped a crate; {MISHAPS}",
    body("person", (0, -4, 10), (6, 4, 10)),
    body("crate", (0, -3.7, 10, 0.8), (6, 4.3, 10, 0.8)),
)
scene(
    "fall",
    "A person fell; A person walked and then fell over",
    "A person jumped",
    body("person", (0, -4, 10), (3, 0, 10), (3.8, 0.6, 10, 0, 1.7, 0.5), (7, 0.6, 10, 0, 1.7, 0.5)),
)
scene(
    "lying down",
    "A person stood",
    MISHAPS,
    body("person", (0, 0, 10), (2, 0, 10), (7, 0.6, 10, 0, 1.7, 0.5), (9, 0.6, 10, 0, 1.7, 0.5)),
)
scene(
    "jump",
    "A person jumped",
    "A person fell",
    along("person", lambda time: (time - 2, 10, max(0.4 - 4.9 * (time - 2) ** 2, 0)), 4),
)
scene(
    "there and back in depth",
    "A person moved; A person moved on foot; A person moved at a walk; A person is plainly seen",
    f"{MISHAPS}; A person waited; A person loitered; A person loitered for 20 s",
    body("person", (0, 1, 9), (17, 1, 32), (34, 1, 9)),
)
scene(
    "pacing",
    "A person loitered; A person is loitering; A person kept to one spot",
    f"A person waited; {MISHAPS}; A person appeared",
    along("person", lambda time: (abs(time % 8 - 4) - 2, 12), 40),
)
scene(
    "waiting",
    "A person waited; A person waited at the chair; A person is at a chair",
    "A person loitered; A chair waited; A person is at a table; A person held a chair; A person is on a chair",
    body("person", (0, -5, 10), (3, -1, 10), (11, -1, 10), (14, -5, 10)),
    standing(-0.8, 14, 11, "chair"),
    standing(4, 14, 10, "dining table"),
)
scene(
    "behind a pillar",
    "A person walked",
    "A person appeared; A person disappeared; A person slowed down; A person sped up; A person waited",
    body("person", (0, -6, 10), (10, 6, 10), hidden=(4, 6.3)),
)
scene(
    "through doors",
    "A person appeared and then disappeared",
    "A chair appeared; A chair disappeared; A person slowed down; A person sped up",
    body("person", (2, -3, 10), (7, 3, 10)),
    standing(5, 10, 10, "chair"),
)
for verb, other, offset in (("pushed", "pulled", 0.6), ("pulled", "pushed", -0.6)):
    scene(
        verb,
        f"A person {verb} a suitcase",
        f"A person {other} a suitcase; A suitcase {verb} a person; A person {verb} a chair; A suitcase walked",
        body("person", (0, -4, 10), (6, 3, 12)),
        body("suitcase", (0, offset - 4, 10), (6, offset + 3, 12)),
        standing(0, 6, 11.5, "chair"),
    )
scene("drop", "A person dropped a bag", "A person threw a bag", standing(0, 5), along("backpack", falling, 5))
scene(
    "throw",
    "A person threw a bag",
    "A person dropped a bag",
    standing(0, 5),
    along("backpack", lambda time: falling(time, 3.5, 2), 5),
)
scene(
    "kick",
    "A bag moved",
    "A person threw a bag; A person dropped a bag",
    standing(0, 5),
    body("backpack", (0, 0.4, 10), (2, 0.4, 10), (3.2, 4, 10), (5, 4, 10)),
)
scene(
    "set down with care",
    "A person put down a bag; A person abandoned a bag",
    f"A person dropped a bag; A person threw a bag; {MISHAPS}",
    stooping(22),
    body("backpack", (0, -4.6, 10, 0.7), (4, 0.4, 10, 0.7), (4.6, 0.45, 10), (22, 0.45, 10)),
)
scene(
    "fetched again",
    "A person left a bag",
    "A person abandoned a bag",
    body("person", (0, 0, 10), (2, 0, 10), (5, -4, 10), (8, 0, 10), (20, 0, 10)),
    parcel(0, 20),
)
scene(
    "pause by a lost bag",
    "A person left a bag",
    "A person abandoned a bag",
    body("person", (3, -5, 10), (7, 0, 10), (9, 0, 10), (13, -5, 10)),
    parcel(0, 25),
)
scene(
    "put down unseen",
    "A person put down a bag; A person put down a bag and then left it; A person abandoned a bag",
    "A person picked up a bag",
    stooping(22),
    parcel(5.2, 22),
)
scene("taken unseen", "A person picked up a bag", "A person put down a bag", stooping(), parcel(0, 5.2))
scene("hidden by a stoop", "A person walked", HANDLING, stooping(14), parcel(0, 14, hidden=(4.8, 10)))
scene("lost with no stoop", "A bag disappeared", HANDLING, standing(0, 12), parcel(3, 8))
scene(
    "on the table",
    "A bag is on a table; A bag on a table is near a person",
    "A table is on a bag; A suitcase is on a table; A person is on a table",
    standing(0, 3, 10, "dining table"),
    body("backpack", (0, 0.4, 10, 0.75), (3, 0.4, 10, 0.75)),
    standing(-0.4, 3, 9.7, "suitcase"),
    standing(1.2, 3),
)
for speed in (0.4, 0.8):
    scene(
        f"creeping at {speed} m/s",
        "A car moved; A car drove; A car moved rightwards",
        "A car stood; A car moved leftwards; A car is parked",
        body("car", (0, -4, 20), (12, 12 * speed - 4, 20)),
    )
scene("at the kerb", "A car stood", "A car moved; A car went straight", standing(0, 20, 20, "car"))
scene("shuffling along", "A person moved", "A person stood", body("person", (0, -2, 10), (10, 1.5, 10)))


def calling(stay=6):
    """A car that pulls up at x = 0 at 5 s, and drives on after `stay` seconds."""
    return along("car", lambda time: (braking(time) - braking(max(min(10 + stay - time, 5), 0)), 32), 10 + stay)


def braking_hard(time):
    """Metres gone by a car that brakes hard from 10 m/s, between 2 s and 3.25 s."""
    late = min(max(time - 2, 0), 1.25)
    return 10 * min(time, 2) + 10 * late - 4 * late**2


DROP_OFF = "A car dropped off a person"
scene(
    "passenger gets out",
    f"{DROP_OFF}; A car dropped a person off; A person was dropped off by a car",
    "A person dropped off a car; A car nearly hit a person",
    calling(),
    body("person", (7, 0, 31), (8, 0, 30.5), (16, -5, 22)),
)
scene("passenger gets in", "A car waited", DROP_OFF, calling(), body("person", (0, 2, 25), (5, 2, 25), (9, 0, 31)))
scene(
    "driver parks",
    "A car parked",
    DROP_OFF,
    along("car", lambda time: (braking(time) - 21, 32), 16),
    body("person", (7, 0, 31), (8, 0, 30.5), (16, -5, 22)),
)
scene("driver stretches", "A car waited", DROP_OFF, calling(), body("person", (6, 0, 31), (8, 1, 30.5), (10, 0, 31)))
scene(
    "walks behind a waiting car",
    "A person walked",
    DROP_OFF,
    calling(),
    body("person", (0, -10, 34), (16, 10, 34), hidden=(6.8, 9.2)),
)
for name, true, false, x, depth in (
    (
        "emergency stop",
        "A car nearly hit a person; A person was almost hit by a car",
        "A person nearly hit a car",
        13,
        25,
    ),
    ("stops too late", "A car slowed down", "A car nearly hit a person", 10.8, 25),
    ("stops beside the pavement", "A car slowed down", "A car nearly hit a person", 13, 22),
):
    scene(name, true, false, along("car", lambda time: (braking_hard(time) - 17, 25), 7), standing(x, 7, depth))
scene(
    "gives way",
    "A car slowed down",
    "A car nearly hit a person",
    along("car", lambda time: (braking(time) - 14, 25), 8),
    standing(11.5, 8, 25),
)
scene(
    "handover",
    "A person gave a bag to another person; A person is handing a backpack to someone; "
    "A person gave a bag to another person and then left",
    "A person gave a chair to another person; A bag gave a person to another person",
    body("person", (0, -4, 10), (3, -0.6, 10), (6, -0.6, 10), (12, -8, 10)),
    standing(0.6, 12),
    body("backpack", (0, -3.7, 10, 0.8), (3, -0.3, 10, 0.8), (4, -0.3, 10, 0.8), (5, 0.3, 10, 0.8), (12, 0.3, 10, 0.8)),
    standing(3, 12, 10, "chair"),
)
scene(
    "carried past",
    "A person carried a bag",
    "A person gave a bag to another person",
    body("person", (0, -4, 10), (8, 4, 10)),
    standing(0, 8, 10.6),
    body("backpack", (0, -3.7, 10, 0.8), (8, 4.3, 10, 0.8)),
)
scene(
    "in a row",
    "A person is between a chair and a table; A person is between a table and a chair; "
    "The person between the chair and the table stood; A person stood between a chair and a table; "
    "A person between a chair and a table; A table is between a person and a suitcase; "
    "A suitcase is near a table between a chair and a suitcase",
    "A chair is between a person and a table; The table between the chair and the person stood; "
    "A person is between a chair and a chair; A person stood between a table and a suitcase; "
    "A backpack is between a chair and a table; The person between a chair and a chair stood",
    standing(-3, 3, 10, "chair"),
    standing(-1, 3),
    standing(2, 3, 10, "dining table"),
    standing(4, 3, 10, "suitcase"),
    standing(-0.3, 3, 18, "backpack"),
)
scene(
    "through the gap",
    "A person walked between a chair and a table",
    "The person between a chair and a table stood",
    standing(-2, 7, 12, "chair"),
    standing(2, 7, 12, "dining table"),
    body("person", (0, 0, 17), (7, 0, 8)),
)
scene("jog", "A person ran", "A person walked", body("person", (0, -6, 12), (4.8, 6, 12)))
scene("brisk walk", "A person walked", "A person ran", body("person", (0, -6, 12), (6.5, 6, 12)))
scene("brisk walk up to the camera", "A person walked", "A person ran", body("person", (0, 1, 20), (7.5, 1, 7.5)))
scene(
    "dwindling into a doorway",
    "A person walked",
    "A person ran",
    body("person", (0, -5, 12), (4, 0, 12), (4.7, 0.9, 12, 0.5, 0.2, 0.7)),
)
