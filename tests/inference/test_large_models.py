"""Open nouns and appearance on real footage, with the real models. Set PYSENTRACK_LARGE_MODELS=1 to run these."""

import csv
from functools import cache

import pytest

import pysentrack as pst

pytestmark = pytest.mark.large_models

VIDEOS = ("two-bottles.mp4", "bottles.mp4", "cars.mp4", "aisle.gif", "dog.mp4", "visitors.mp4")
ABSENT = (
    *("violin", "shovel", "kangaroo", "helicopter", "piano", "drum", "lawnmower", "microscope", "chainsaw", "turtle"),
    *("trumpet", "anchor", "camel", "tent", "cactus", "telescope", "typewriter", "pumpkin", "sword", "ambulance"),
)
"""The second ten played no part in choosing a threshold."""
VISITS = (6.5, 23, 51, 75, 93, 124)
"""About when each visitor comes in, in seconds."""


@pytest.fixture(scope="module")
def load(data):
    return cache(lambda name: pst.load(data / "video" / name))


@pytest.fixture(autouse=True)
def look_at_pixels(monkeypatch):
    monkeypatch.delenv("PYSENTRACK_PIXELS")


@pytest.mark.parametrize("name", ["two-bottles", "bottles"])
@pytest.mark.parametrize("verb", ["picked up", "put down"])
def test_the_hand_does_all_that_the_person_does(data, load, name, verb):
    with (data / "events.csv").open() as file:
        rows = [row for row in csv.reader(file) if row[:3] == [name, f"The person {verb} the bottle.", "yes"]]
    matches = pst.search(load(f"{name}.mp4"), f"The hand {verb} the bottle")
    assert len(matches) == len(rows) > 0
    for *_, start, end, _, x in rows:
        near = [match for match in matches if match.start <= float(end) and float(start) <= match.end]
        assert any(step.box[0] <= float(x) <= step.box[2] for match in near for step in match.participants[1].track)


@pytest.mark.parametrize("name", VIDEOS)
def test_absent_nouns_give_no_hit(load, name):
    assert [noun for noun in ABSENT if pst.search(load(name), f"a {noun}")] == []


def test_a_door_is_a_landmark(load):
    assert pst.track(load("dog.mp4"), "The dog ran away from the door").holds


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("A person in a grey top entered", [0, 4, 5]),
        ("A person in a black top entered", [1, 2, 3]),
        ("A person in a red top entered", []),
        ("A person wearing a hard hat entered", []),
        ("A person without a helmet entered", [0, 1, 2, 3, 4, 5]),
        ("A person left and then came back", []),
    ],
)
def test_the_visitors(load, sentence, expected):
    starts = [match.start for match in pst.search(load("visitors.mp4"), sentence)]
    assert starts == pytest.approx([VISITS[number] for number in expected], abs=1.5)
