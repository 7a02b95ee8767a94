"""More scenes like those of staged.py, for the words of place, manner, posture, relation, contact and traffic."""

from functools import partial
from math import cos, sin, tanh

import staged
from staged import HEAD_ON, along, body, braking, braking_hard, standing, stooping, turning

SCENES = {}
scene = partial(staged.scene, into=SCENES)


def each(pattern, words):
    return "; ".join(pattern.format(word) for word in words.split(", ")) + "; "


person, car, dog = (partial(each, f"A {noun} {{}}") for noun in ("person", "car", "dog"))
ODD_WAYS = (
    "wandered, circled, returned, moved back and forth, moved suddenly, moved backwards, rose, descended, bounced"
)
FAST_BALLS = "kick and fetch", "catch"
"""The scenes with a ball that moves too far between frames to be followed at 10 fps."""
POSTURES = "sat, lay, lay down, bent down"

scene(
    "places",
    person("is on the left, is in the foreground, is at the bottom, is stationary, is alone, stayed")
    + car("is on the right, is in the background, is at the top, is bigger than a person")
    + "A chair is in the middle; A suitcase is at the edge; A suitcase is unattended; A suitcase is smaller than a car",
    person(f"is on the right, is in the middle, is in the background, is at the top, is bigger than a car, {POSTURES}")
    + car("is on the left, is in the foreground, is at the edge, is near the camera, passed")
    + "A chair is on the left; A chair is on the right; A person is with a suitcase",
    standing(-3, 3, 8),
    standing(12, 3, 50, "car"),
    standing(0, 3, 15, "chair"),
    standing(6.7, 3, 10, "suitcase"),
)
scene(
    "straight across",
    person("entered from the left, walked from the left, walked sideways, crossed, passed, walked away"),
    person(f"entered from the right, entered from the top, walked from the right, approached, turned, {ODD_WAYS}")
    + person(f"is stationary, {POSTURES}"),
    body("person", (1, -9, 11), (14, 9, 11)),
    standing(5, 14, 30, "chair"),
)
scene(
    "up to the camera",
    person("approached, walked from the top, is oncoming"),
    person(f"walked sideways, crossed, walked away, is going our way, walked from the bottom, {ODD_WAYS}, {POSTURES}"),
    body("person", (0, 1, 18), (7, 1, 8.5)),
)
scene(
    "away from the camera",
    person("is going our way, is ahead of us, is faster than us, walked from the bottom") + car("is near the camera"),
    person("is oncoming, is facing us, is slower than us, approached, rose, walked from the top, is near the camera"),
    body("person", (0, 0, 8), (1, 0, 8), (7, 0, 16)),
    standing(4, 7, 9, "car"),
)
scene(
    "back from the right",
    person("entered from the right, walked backwards"),
    person("entered from the left"),
    body("person", (1, 9, 11), (8, -1, 11), (9, -1, 11), (11, 0.5, 11), (13, 0.5, 11)),
    standing(5, 13, 30, "chair"),
)
scene(
    "pacing",
    person("walked back and forth, wandered, returned, turned"),
    person("circled, bounced, rose, circled a chair"),
    along("person", lambda time: (abs(time % 7 - 3.5) * 1.2 - 2, 12), 21),
    standing(0, 21, 13, "chair"),
)
scene(
    "round the owner",
    dog("circled, circled a person, moved around a person, played with a person") + person("is with a dog"),
    person("circled a dog, circled, kicked a dog") + dog("rose, sat, lay"),
    along("dog", lambda time: (1.4 * cos(1.3 * time), 11 + 1.4 * sin(1.3 * time)), 12),
    standing(0, 12, 11),
)
scene(
    "bolting",
    person("ran suddenly, ran away, is faster than another person"),
    person("is in the same direction as another person, talked to another person"),
    body("person", (0, -5, 14), (3, -5, 14), (6, 7, 14)),
    standing(-9, 6, 16),
)
SEATED, FLAT = (0, 0.8, 1.25), (0, 1.7, 0.5)
scene(
    "taking a seat",
    person("sat, is seated, sat on a chair"),
    person("lay, is lying, bent down, climbed a chair, sat on a table"),
    body("person", (0, -4, 10), (3, 0, 10), (4, 0, 10), (5, 0, 10, *SEATED), (14, 0, 10, *SEATED)),
    standing(0, 14, 10.1, "chair"),
    standing(3, 14, 10, "dining table"),
)
scene("before a chair", person("stood"), person("sat, sat on a chair"), standing(0, 4), standing(0, 4, 10.3, "chair"))
scene("stoop", person("bent down, returned"), person("lay, lay down, descended, bounced"), stooping())
scene(
    "going to lie down",
    person("lay down, lay, is lying"),
    person("sat, is seated"),
    body("person", (0, 0, 10), (2, 0, 10), (5, 0.6, 10, *FLAT), (12, 0.6, 10, *FLAT)),
)
scene(
    "companions",
    person("is with another person, walked alongside another person, is in the same direction as another person")
    + person("talked to another person, parted from another person"),
    person(
        "led another person, caught up with another person, played with another person, collided with another person"
    ),
    body("person", (0, -6, 11), (5, -0.4, 11), (9, -0.4, 11), (13, -5, 11)),
    body("person", (0, -5.4, 11.7), (5, 0.4, 11.7), (9, 0.4, 11.7), (13, 5, 11.7)),
)
scene(
    "strangers",
    person("is in the opposite direction to another person, is facing another person"),
    each(
        "A person {} another person",
        "is with, talked to, touched, collided with, parted from, is in the same direction as, is faster than, circled",
    )
    + each("A person {} a bag", "is with, touched, moved, took, kicked, wore, fetched"),
    body("person", (0, -5, 11), (8, 5, 11)),
    body("person", (0, 5, 11.8), (8, -5, 11.8)),
    standing(2, 8, 11.4, "backpack"),
)
scene(
    "in line but far apart",
    person("stood"),
    each("A person {} another person", "is with, talked to, touched, is bigger than, is alongside"),
    standing(0, 4, 10),
    standing(0.3, 4, 15),
    body("person", (0, 14, 20), (4, 14, 25)),
)
scene(
    "catching up",
    dog("caught up with a person, is faster than a person") + person("led a dog, is slower than a dog"),
    person("caught up with a dog, is faster than a dog") + dog("led a person, caught a person"),
    body("person", (0, -3, 12), (8, 6, 12)),
    body("dog", (0, -8, 12), (4, 0.7, 12), (8, 5.2, 12)),
)
scene(
    "luggage",
    each("A person {} a suitcase", "is with, took, moved, touched") + person("wore a hat, wore a backpack"),
    each("A person {} a suitcase", "wore, kicked, caught, played with")
    + "A suitcase moved a person; A hat is unattended",
    body("person", (0, -4, 10), (3, 0, 10), (4, 0, 10), (8, 5, 10)),
    body("suitcase", (0, 0.45, 10), (4, 0.45, 10), (8, 5.45, 10)),
    body("hat", (0, -4, 10, 1.58), (3, 0, 10, 1.58), (4, 0, 10, 1.58), (8, 5, 10, 1.58)),
    body("backpack", (0, -4.2, 10, 1), (3, -0.2, 10, 1), (4, -0.2, 10, 1), (8, 4.8, 10, 1)),
)
scene(
    "kick and fetch",
    person("kicked a ball") + dog("fetched a ball, returned"),
    person("caught a ball, fetched a ball") + dog("kicked a ball") + "A ball bounced",
    standing(-3, 11),
    body("sports ball", (0, -2.6, 10), (2, -2.6, 10), (3, 1, 10), (4.5, 3, 10), (6, 3, 10), (9, -2, 10), (11, -2, 10)),
    body("dog", (0, -4, 10), (3, -4, 10), (5.5, 2.8, 10), (6, 2.8, 10), (9, -2.2, 10), (11, -2.2, 10)),
)
scene(
    "catch",
    person("caught a ball"),
    person("kicked a ball"),
    standing(2, 4),
    along("sports ball", lambda time: (min(4 * time - 3, 1.8), 10, 1.1 + max(2.5 * time * (1.2 - time), 0)), 4),
)
scene(
    "bouncing by",
    "A ball bounced",
    person("caught a ball, kicked a ball, moved a ball, took a ball"),
    standing(0, 4, 10.2),
    along("sports ball", lambda time: (2 * time - 4, 10, 4.9 * (time % 0.9) * (0.9 - time % 0.9)), 4),
)
scene(
    "climb",
    "An animal climbed a table; A monkey rose; A monkey descended",
    "A table climbed a monkey; A table rose",
    body("monkey", (0, -3, 10), (2, -0.7, 10), (3.5, -0.5, 10, 0.75), (6, 0.5, 10, 0.75), (7.5, 0.9, 10), (9, 3, 10)),
    standing(0, 9, 10, "dining table"),
)
RIDER = 0.3, 0.7, 1.5
scene(
    "a short ride",
    person("got on a bicycle, got off a bicycle, sat on a bicycle"),
    "A bicycle got on a person",
    body("bicycle", (0, -4, 14), (4, -4, 14), (8, 5, 14), (13, 5, 14)),
    body("person", (0, -7, 13.6), (2, -4.5, 13.6), (3, -4, 14, *RIDER), (4, -4, 14, *RIDER), (8, 5, 14, *RIDER),
         (9, 5, 14, *RIDER), (10, 5.5, 13.6), (13, 8, 13)),
)  # fmt: skip
scene(
    "past a bicycle",
    person("walked"),
    person("got on a bicycle, got off a bicycle, sat on a bicycle, climbed a bicycle"),
    standing(0, 8, 12, "bicycle"),
    body("person", (0, -5, 12.7), (8, 5, 12.7)),
)


def traffic(depth, speed, starts):
    way = 1 if speed > 0 else -1
    return [body("car", (start, -20 * way, depth), (start + 40 / abs(speed), 20 * way, depth)) for start in starts]


OFFENCES = "drove the wrong way, sped, changed lanes, tailgated another car, collided with another car, turned, braked"
scene("two-way road", car("went straight"), car(OFFENCES), *traffic(25, 8, (0, 3, 6, 9)), *traffic(28.5, -8, (2.5,)))
scene("wrong way", car("drove the wrong way"), car("sped"), *traffic(25, 8, (0, 3, 6, 9)), *traffic(25, -8, (15,)))
scene("speeding", car("sped"), car("drove the wrong way"), *traffic(25, 8, (0, 3, 6, 9)), *traffic(25, 17, (15,)))
scene(
    "tailgating",
    car("tailgated another car"),
    car("collided with another car, is alongside another car"),
    *traffic(25, 9, (0, 0.8)),
    body("person", (0, 5, 10), (6, 5, 16)),
)
scene(
    "change of lane",
    car("changed lanes"),
    car("braked"),
    along("car", lambda time: (1.75 * tanh(1.3 * (time - 4)), 12 + 4 * time), 8, size=HEAD_ON),
)
scene("turn", car("turned"), car("changed lanes, went straight, circled"), along("car", turning, 9))
scene(
    "crash",
    car("collided with another car, stopped suddenly"),
    car("stopped for another car"),
    body("car", (0, -16, 25), (2, 0, 25), (2.3, 0.4, 25), (6, 0.4, 25)),
    body("car", (0, 4.2, 25), (2, 4.2, 25), (2.4, 4.8, 25), (6, 4.8, 25)),
)
scene(
    "joining a queue",
    car("braked"),
    car("collided with another car, stopped suddenly, stopped for another car, crossed in front of another car"),
    along("car", lambda time: (braking(time) - 15, 25), 8),
    standing(10.6, 8, 25, "car"),
)
scene("hard stop", car("braked suddenly"), car("sped"), along("car", lambda time: (braking_hard(time) - 12, 25), 7))
for name, x, is_ahead in ("giving way", 10, True), ("crossing behind", 0, False):
    sentences = car("stopped for a person") + person("crossed in front of a car")
    scene(
        name,
        sentences if is_ahead else car("braked"),
        car("collided with a person") + ("" if is_ahead else sentences),
        along("car", lambda time: (braking(time) - 15, 25), 13),
        body("person", (0, x, 19), (3, x, 19), (13, x, 31)),
    )

PASSING = standing(0, 4, 12), body("car", (0, -16, 17), (4, 16, 17))
"""At 2 s, a car goes by at 8 m/s, 5 m beyond a person who is 12 m from the camera.

The margins below are wide, since neither the lens nor the two heights are those that the product assumes.
"""
AMOUNTS = {
    "within a distance of": ("A person is near a car", 9, 4),
    "beyond a distance of": ("A person is near a car", 4, 9),
    "within a distance of the camera": ("A person is big", 15, 10),
    "beyond a distance of the camera": ("A person is big", 10, 15),
    "above a speed": ("A car is big", 6, 10),
    "below a speed": ("A car is big", 10, 6),
}
"""A sentence in which the word takes the place of "near" or "big", and a true and a false amount."""
COLOURS = {
    "red": (355, 0.8, 0.3, "dark"),
    "orange": (28, 0.9, 0.9, "light"),
    "brown": (28, 0.7, 0.33, "dark"),
    "yellow": (57, 0.8, 0.9, "light"),
    "green": (120, 0.7, 0.33, "dark"),
    "blue": (220, 0.7, 0.8, "light"),
    "purple": (285, 0.7, 0.33, "dark"),
    "pink": (325, 0.5, 0.9, "light"),
    "black": (0, 0.1, 0.1, "dark"),
    "grey": (0, 0.05, 0.33, "dark"),
    "white": (0, 0.05, 0.9, "light"),
}
"""A hue, saturation and brightness, and the shade that they make."""
