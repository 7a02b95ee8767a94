"""Finds any noun among a video's regions, and gives it a box in each of a clip's frames.

OWL-ViT's scores are low and uneven, and an absent noun always scores something on whatever is most like it. So a box
must both reach a score and lead the common nouns, and must do so on most of the looks at the same object.
"""

from collections.abc import Collection
from typing import NamedTuple

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import expit

from pysentrack.arrays import Flags, Floats, Integers, Singles
from pysentrack.clip import COLOUR, Clip
from pysentrack.geometry import areas
from pysentrack.vision.pixel_words import pixel_words
from pysentrack.vision.regions import Regions, common_things, noun_embeddings, regions_of

_LEAST_LOGIT = -1.8
"""A score of 0.14. This and `_LEAST_LEAD` were chosen on the sample videos; see docs/pixels.md."""
_LEAST_LEAD = 0.3
"""Logits by which a noun must beat every common noun on the same box."""
_SLACK = 1.0
"""Logits by which a box may fall short, and still continue an object that is seen better on other looks."""
_SYNONYMS = 0.72
"""Two nouns whose embeddings have this cosine, as "tyre" and "wheel" do, are not rivals."""
_SAME_OBJECT = 0.3
"""The intersection over union from which the weaker of two boxes in a frame is suppressed."""
_FARTHEST = 1.0
"""How far an object's sides may move between looks, on average, in its own size."""
_MISSES = 1
"""How many looks in a row may miss an object."""
_BRIEFEST = 0.25
"""Seconds for which an object must be seen, which takes two looks unless the picture is still."""
_OVERHANG = 0.15
"""Seconds for which a box is held before its first look and after its last, which is half way to the next look."""
_STEEPNESS = 3
"""Turns an object's margin in logits into the log odds of its score."""


class _Sighting(NamedTuple):
    look: int
    span: Integers
    box: Floats
    colour: Floats
    margin: float


def names_a_person(noun: str, threads: int) -> bool:
    """Whether a noun is nearer in sense to a kind of person than to any thing, as "grandma" and "nun" are."""
    (own,), things = noun_embeddings([noun], threads), [thing for thing in common_things() if thing != "person"]
    nearest = ((noun_embeddings(nouns, threads) @ own).max() for nouns in (pixel_words()["people"], things))
    return bool(next(nearest) > next(nearest))


def with_noun(clip: Clip, noun: str, kinds: Collection[str], threads: int) -> Clip:
    """The clip with boxes for a noun, found in its video. `kinds` are the noun and all that it is a kind of."""
    assert clip.video is not None
    numbers, texts = clip.frames - clip.first_frame, noun_embeddings([noun, *common_things()], threads)
    texts = texts[np.append(True, _rivals(texts[0], set(kinds), texts[1:]))]
    objects: list[list[_Sighting]] = []
    followed: list[list[_Sighting]] = []
    for look, regions in enumerate(regions_of(clip.video, int(numbers[0]), int(numbers[-1]), threads)):
        logits = regions.logits(texts)
        margins = logits[:, 0] - np.maximum(logits[:, 1:].max(axis=1) + _LEAST_LEAD, _LEAST_LOGIT)
        followed = [one for one in followed if look - one[-1].look <= 1 + _MISSES]
        new = _extend(followed, _sightings(look, regions, margins))
        followed += new
        objects += new
    nothing = np.zeros(0, np.int64), np.zeros((0, 4)), np.zeros(0), np.zeros((0, len(COLOUR)))
    parts = [_in_frames(one, numbers, clip.fps) for one in objects if _is_real(one, clip.fps)]
    frames, boxes, scores, colours = map(np.concatenate, zip(nothing, *parts, strict=True))
    columns = dict(zip(COLOUR, colours.T, strict=True))
    return clip.adding(noun, frames, boxes * np.tile(clip.extent(), 2), scores, columns)


def _rivals(own: Singles, names: set[str], things: Singles) -> Flags:
    akin = names.union(*(group for group in pixel_words()["akin"] if names.intersection(group)))
    return np.asarray((things @ own < _SYNONYMS) & [thing not in akin for thing in common_things()])


def _sightings(look: int, regions: Regions, margins: Singles) -> list[_Sighting]:
    boxes = regions.boxes
    rows = np.flatnonzero((margins > -_SLACK) & (boxes[:, 2:] > boxes[:, :2]).all(axis=1))
    rectangles = np.hstack([boxes[rows, :2], boxes[rows, 2:] - boxes[rows, :2]])
    kept = cv2.dnn.NMSBoxes(rectangles.tolist(), (margins[rows] + _SLACK).tolist(), 0, _SAME_OBJECT)
    return [_Sighting(look, regions.span, boxes[row], regions.colours[row], margins[row]) for row in rows[list(kept)]]


def _extend(objects: list[list[_Sighting]], sightings: list[_Sighting]) -> list[list[_Sighting]]:
    """Adds each sighting to the object that it is nearest to. Returns the objects that the rest begin."""
    before = np.reshape([one[-1].box for one in objects], (-1, 1, 4))
    now = np.reshape([one.box for one in sightings], (1, -1, 4))
    sizes = np.sqrt(np.minimum(areas(before), areas(now)))
    distances = np.minimum(np.abs(now - before).mean(axis=2) / sizes, _FARTHEST)
    pairs = [pair for pair in zip(*linear_sum_assignment(distances), strict=True) if distances[pair] < _FARTHEST]
    for earlier, later in pairs:
        objects[earlier].append(sightings[later])
    taken = {later for _, later in pairs}
    return [[one] for number, one in enumerate(sightings) if number not in taken]


def _margin(sightings: list[_Sighting]) -> float:
    return float(np.median([one.margin for one in sightings]))


def _is_real(sightings: list[_Sighting], fps: float) -> bool:
    return _margin(sightings) > 0 and sightings[-1].span[1] - sightings[0].span[0] >= _BRIEFEST * fps


def _in_frames(sightings: list[_Sighting], numbers: Integers, fps: float) -> tuple[Integers, Floats, Floats, Floats]:
    """The indices of the frames in which an object is seen, with its box, score and colour in each."""
    _, spans, boxes, colours, _ = map(np.array, zip(*sightings, strict=True))
    first, last = spans[0, 0] - _OVERHANG * fps, spans[-1, 1] + _OVERHANG * fps
    frames = np.arange(np.searchsorted(numbers, first), np.searchsorted(numbers, last, "right"))
    # A box stays where it is for as long as the picture does, and then moves steadily to where it is next seen.
    sides = [np.interp(numbers[frames], spans.ravel(), side.repeat(2)) for side in boxes.T]
    latest = np.searchsorted(spans[1:, 0], numbers[frames], "right")
    return frames, np.column_stack(sides), np.full(len(frames), expit(_STEEPNESS * _margin(sightings))), colours[latest]
