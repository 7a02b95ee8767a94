"""What a camera in a moving car can tell of other vehicles, on simulated drives.

The lens is wider than the one that the product assumes, and no car has quite the usual height.
"""

from functools import cache
from itertools import product

import numpy as np
import pytest

import pysentrack as pst

SIZE, FOCAL, FPS, SECONDS = (1280, 720), 850, 10, 14
TIMES = np.arange(0, SECONDS, 1 / FPS)
CORNERS = np.array(list(product((-0.9, 0.9), (-2.1, 2.1)))) @ (1, 1j)
CAMERA_HEIGHT = 1.5


def driven(x, z, speed, heading=0):
    """Places (right + 1j * ahead) and headings over time. `heading` is in degrees to the left."""
    turns = np.exp(1j * np.radians(heading)) * np.ones(len(TIMES))
    return x + 1j * z + np.cumsum(1j * turns * speed) / FPS, turns


def ramp(start, end, first, last):
    return np.interp(TIMES, (start, end), (first, last))


def filmed(camera, cars, seed, noise):
    """A car's id is its place in the list. One that a nearer car mostly hides is not detected."""
    random, rows = np.random.default_rng(seed), []
    heights = random.uniform(1.4, 1.75, len(cars))
    for frame in range(len(TIMES)):
        seen = []
        for number, (places, turns) in enumerate(cars):
            corners = (places[frame] + CORNERS * turns[frame] - camera[0][frame]) / camera[1][frame]
            if 2 < corners.imag.min() < 60:
                columns = corners.real / corners.imag
                lines = np.outer((CAMERA_HEIGHT - heights[number], CAMERA_HEIGHT), 1 / corners.imag)
                box = FOCAL * np.array([columns.min(), lines.min(), columns.max(), lines.max()]) + np.tile(SIZE, 2) / 2
                box += random.normal(0, noise, 4) * np.tile(box[2:] - box[:2], 2)
                seen.append((corners.imag.min(), number, box.clip(0, SIZE * 2)))
        for depth, number, box in seen:
            hidden = max([min(box[2], b[2]) - max(box[0], b[0]) for z, _, b in seen if z < depth], default=0)
            if box[2] - box[0] > 8 and hidden < 0.7 * (box[2] - box[0]):
                rows.append((frame, "car", 0.9, box, number))
    *columns, ids = zip(*rows, strict=True)
    return pst.Clip.from_rows(*columns, ids=ids, fps=FPS, size=SIZE, frames=np.arange(len(TIMES))).with_camera("moving")


KERBS = [driven(x, z + 3 * x, 0) for z in range(15, 200, 19) for x in (-7, 3.5)]
DRIVES = {
    "steady": (driven(0, 0, 10), [driven(0, 18, 10), driven(-3.5, 130, -10)]),
    "falling behind": (driven(0, 0, 8), [driven(0, 9, 11), driven(-3.5, 150, -12)]),
    "slowing to a stop": (driven(0, 0, ramp(4, 10, 11, 0)), [driven(0, 40, 6), driven(-3.5, 150, -9)]),
    "weaving": (driven(0, 0, 9, 5 * np.sin(TIMES)), [driven(0, 18, 9), driven(-3.5, 130, -10)]),
}
"""The camera; and the car ahead and an oncoming one, which are 0 and 1. The others are parked."""


@cache
def drive(name, noise):
    camera, cars = DRIVES[name]
    return filmed(camera, cars + KERBS, 1, noise)


def said_of(clip, sentence):
    return {
        (point.frame, point.track_id)
        for match in pst.search(clip, sentence)
        for point in match.participants[0].track
        if point.score and match.start <= point.time <= match.end
    }


def shares(clip, sentence):
    """The share of the boxes of car 0, of car 1 and of the parked ones that a sentence is said of."""
    boxes, said = said_of(clip, "A car"), said_of(clip, sentence)
    return [np.mean([box in said for box in boxes if min(box[1], 2) == kind]) for kind in range(3)]


@pytest.mark.parametrize("noise", [0, 0.02])
@pytest.mark.parametrize("name", DRIVES)
@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("A car moved", (1, 1, 0)),
        ("A car is parked", (0, 0, 1)),
        ("A car is going our way", (1, 0, 0)),
        ("A car is oncoming", (0, 1, 0)),
        ("A car is ahead of us", (1, 0, 0)),
        ("A car moved sideways", (0, 0, 0)),
        ("A car turned", (0, 0, 0)),
        ("A car changed lanes", (0, 0, 0)),
    ],
)
def test_traffic_is_told_from_parked_cars(sentence, expected, name, noise):
    # A camera that weaves looks away from its lane.
    slack = 0.5 if (name, sentence) == ("weaving", "A car is ahead of us") else 0.2
    assert shares(drive(name, noise), sentence) == pytest.approx(expected, abs=slack)


@pytest.mark.parametrize(("name", "expected"), [("steady", 0), ("falling behind", 1)])
def test_a_car_that_pulls_away_is_faster_than_us(name, expected):
    ahead, _, parked = shares(drive(name, 0.02), "A car is faster than us")
    assert (ahead, parked) == pytest.approx((expected, 0), abs=0.2)
    ahead, _, parked = shares(drive(name, 0.02), "A car is slower than us")
    assert (ahead, parked) == pytest.approx((0, 1), abs=0.2)


def test_parked_cars_face_us_on_the_side_of_the_oncoming_traffic():
    clip = drive("steady", 0.02)
    facing = {number for _, number in said_of(clip, "A car is facing us")} - {1}
    assert len(facing) > 3
    assert all(KERBS[number - 2][0][0].real < 0 for number in facing)


@pytest.mark.parametrize("noise", [0, 0.02])
@pytest.mark.parametrize(
    ("car", "true", "false"),
    [
        (driven(-35, 75, 6, -90), "moved sideways", "turned"),
        (driven(0, 40, 7, ramp(3, 6, 0, -90)), "turned", "changed lanes"),
        (driven(0, 18, 8, 9 * np.exp(-(((TIMES - 6) / 1.6) ** 2))), "changed lanes", "turned"),
        (driven(0, 30, ramp(7, 10, 9, 2)), "braked", "turned"),
    ],
)
def test_manoeuvres(car, true, false, noise):
    clip = filmed(driven(0, 0, 8), [car, *KERBS], 2, noise)
    assert 0 in {number for _, number in said_of(clip, f"A car {true}")}
    assert 0 not in {number for _, number in said_of(clip, f"A car {false}")}
