"""Whether a box moves by itself, or is taken along by a vehicle, a mount or a person.

A one-participant word such as "ran" cannot refer to a second box, such as a bicycle, so it reads these fields instead.
"""

from typing import TYPE_CHECKING

import numpy as np

from pysentrack.arrays import Array, Flags, Indices
from pysentrack.tracklets.neighbours import close_samples
from pysentrack.tracklets.windows import window_means
from pysentrack.vocabulary import normalise

if TYPE_CHECKING:
    from pysentrack.tracklets.index import TrackletIndex

MOTOR_VEHICLES = frozenset(
    {"car", "automobile", "suv", "sedan", "taxi", "jeep", "minivan", "police car", "ambulance", "van", "vehicle"}
    | {"truck", "lorry", "pickup", "pickup truck", "fire truck", "box truck", "bus", "school bus", "minibus"}
    | {"motorcycle", "motorbike", "moped", "forklift", "tractor", "excavator"}
    | {"construction vehicle", "regular vehicle", "large vehicle"}
)
"""The labels of the vehicles that make up the traffic of a road."""
CONVEYANCES = MOTOR_VEHICLES | frozenset(
    {"train", "tram", "boat", "ship", "watercraft", "airplane", "aeroplane", "aircraft", "helicopter", "trailer"}
    | {"bicycle", "bike", "tricycle", "scooter", "wheelchair", "mount"}
    | {"horse", "elephant", "camel", "skateboard", "snowboard", "surfboard", "skis"}
)
"""The labels of the vehicles and mounts that a person may be in or on."""
RIDERS = frozenset({"cyclist", "rider"})
"""The labels whose box is of someone who rides, whether or not the mount has a box of its own."""
PEOPLE = RIDERS | {"person", "pedestrian", "ped", "people", "human", "man", "woman", "child", "adult", "player", "hand"}

_MOTION_STEPS = 5
"""The number of steps to either side over which two boxes' motions are compared."""
_LEAST_MOTION = 0.1
"""The least distance that a carrier must move in that window, as a fraction of the smaller box's size."""
_MOST_SLIP = 0.5
"""A passenger's motion may differ from its carrier's by this fraction of the passenger's motion."""
_SHARE_STEPS = 15
"""The number of steps to either side over which the result is averaged, as detectors often miss a ridden mount."""


def aboard(index: "TrackletIndex") -> Array:
    """The share of the time around each sample for which it is in or on a moving vehicle or mount."""
    carriers = labelled(index, CONVEYANCES)
    own, theirs = _moving_together(index, ~carriers, carriers)
    (left, top, right, bottom), carrier = index.sides[:, own], index.sides[:, theirs]
    middle, slack = (left + right) / 2, 0.1 * (bottom - top)
    is_over = (middle > carrier[0]) & (middle < carrier[2]) & (bottom > carrier[1] - slack)
    # Someone who walks beside a vehicle, or wheels a bicycle, has their feet as low as its wheels.
    is_off_the_ground = bottom < carrier[3] - 0.05 * (carrier[3] - carrier[1])
    is_on_a_board = (carrier[3] - carrier[1] < 0.3 * (bottom - top)) & (bottom < carrier[3] + slack / 2)
    return np.maximum(_share(index, own[is_over & (is_off_the_ground | is_on_a_board)]), labelled(index, RIDERS))


def handled(index: "TrackletIndex") -> Array:
    """The share of the time around each sample for which it touches a person and moves as they do."""
    people = labelled(index, PEOPLE)
    return _share(index, _moving_together(index, ~people, people)[0])


def labelled(index: "TrackletIndex", labels: frozenset[str]) -> Flags:
    """For each sample, whether its tracklet has one of the labels."""
    numbers = [number for number, label in enumerate(index.clip.labels) if normalise(label) in labels]
    return index.each(np.isin(index.classes, numbers))


def _moving_together(index: "TrackletIndex", passengers: Flags, carriers: Flags) -> tuple[Indices, Indices]:
    """The pairs of samples, of a passenger and a carrier in one step, that touch and move alike."""
    if not (passengers.any() and carriers.any()):
        return np.zeros(0, np.int32), np.zeros(0, np.int32)
    own, theirs = close_samples(index, passengers, carriers, 0)
    boxes, others = index.sides[:, own], index.sides[:, theirs]
    touch = (np.minimum(boxes[2:], others[2:]) > np.maximum(boxes[:2], others[:2])).all(axis=0)
    own, theirs = own[touch], theirs[touch]

    # Both motions are taken over the steps in which both are in view.
    back = np.maximum(*(index.along(samples, -_MOTION_STEPS) - samples for samples in (own, theirs)))
    on = np.minimum(*(index.along(samples, _MOTION_STEPS) - samples for samples in (own, theirs)))
    motion, carried = (index.sides[:, samples + on] - index.sides[:, samples + back] for samples in (own, theirs))
    distance, carrier_distance, slip = (np.abs(sides).mean(axis=0) for sides in (motion, carried, motion - carried))
    size = np.minimum(index.column("size")[own], index.column("size")[theirs])
    alike = (carrier_distance > _LEAST_MOTION * size) & (slip < _MOST_SLIP * distance)
    return own[alike], theirs[alike]


def _share(index: "TrackletIndex", samples: Indices) -> Array:
    """For each sample, the share of its tracklet's steps around it that are among `samples`."""
    marked = np.zeros(index.bounds[-1], np.float32)
    if not len(samples):
        return marked
    marked[samples] = 1
    return window_means(index, marked, _SHARE_STEPS)
