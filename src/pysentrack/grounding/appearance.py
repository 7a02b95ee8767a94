"""How a clip's tracklets look: an embedding of each from a few of its boxes, and which captions fit it."""

from dataclasses import replace

import numpy as np

from pysentrack.arrays import Array, Flags, Floats, Indices, Singles, ranges
from pysentrack.clip import Clip
from pysentrack.geometry import areas
from pysentrack.grounding.looks import Contest, Look
from pysentrack.tracklets import Noun, TrackletIndex
from pysentrack.tracklets.likeness import APPEARANCE
from pysentrack.vision.crops import crop_embeddings
from pysentrack.vision.encoders import SIGLIP
from pysentrack.vision.pixel_words import pixel_words

_CROPS = 2
"""How many of a tracklet's boxes are looked at: the clearest of each equal part of it."""
_LOGIT_SCALE = 117.3
"""SigLIP's learned factor from a cosine to a logit."""
_RARITY = 1.5
"""The log odds against a rare caption, without which a doubtful crop would as soon show a helmet as hair."""
_ENDS = 0.2
"""The share of a tracklet that is passed over at each end, where it is coming into view or being lost."""
_EDGE = 0.01
"""A box that is within this share of the picture from its edge may be cut off."""
_CUT_OFF = 0.4
"""The factor by which each side that is cut off makes a box less clear."""


def with_appearances(index: TrackletIndex, noun: Noun, threads: int) -> Clip:
    """The index's clip with an embedding for each tracklet that may be the noun, beside any that it already has."""
    clip, tracklets = index.clip, index.tracklets
    places = clip.columns.get(APPEARANCE, np.full(len(clip.scores), np.nan)).copy()
    wanted = np.flatnonzero(_may_be(index, noun) & np.isnan(places[tracklets.rows[tracklets.bounds[:-1]]]))
    known = [] if clip.appearances is None else [clip.appearances]
    if len(wanted):
        assert clip.video is not None
        chosen = [_clearest(clip, tracklets.rows[slice(*tracklets.bounds[one : one + 2])]) for one in wanted]
        rows = np.concatenate(chosen)
        numbers = (clip.frames[clip.frames_of(rows)] - clip.first_frame).tolist()
        crops = crop_embeddings(clip.video, numbers, clip.boxes[rows] / np.tile(clip.extent(), 2), threads)
        sums = np.add.reduceat(crops, np.cumsum([0, *map(len, chosen[:-1])]))
        owners, members = ranges(tracklets.bounds[wanted], tracklets.bounds[wanted + 1])
        places[tracklets.rows[members]] = sum(map(len, known)) + owners
        known.append(sums / np.linalg.norm(sums, axis=1, keepdims=True))
    appearances = np.concatenate(known) if known else None
    return replace(clip, appearances=appearances, columns={**clip.columns, APPEARANCE: places}, is_indexed=False)


def judged(index: TrackletIndex, noun: Noun, look: Look, threads: int) -> tuple[Clip, Floats]:
    """The clip `with_appearances`, and for each box the margin from -1 to 1 by which it is the noun with that look."""
    clip, tracklets = with_appearances(index, noun, threads), index.tracklets
    rows = tracklets.rows[np.repeat(_may_be(index, noun), np.diff(tracklets.bounds))]
    margins = np.full(len(clip.scores), -1.0)
    if clip.appearances is not None and len(rows):
        leads = np.min([_leads(clip.appearances, contest, threads) for contest in look.contests], axis=0)
        margins[rows] = np.tanh((-leads if look.is_denied else leads) / 2)[clip.columns[APPEARANCE][rows].astype(int)]
    return clip, margins


def _may_be(index: TrackletIndex, noun: Noun) -> Flags:
    """For each tracklet that is not a zone, whether the noun is ever true of it."""
    count = len(index.tracklets.bounds) - 1
    return np.bincount(index.tracklet_ids, index.column(noun) > 0, count)[:count] > 0


def _leads(appearances: Singles, contest: Contest, threads: int) -> Array:
    """The log odds of a caption against its best rival."""
    captions = [f"a photo of {caption}" for caption in (contest.caption, *contest.rivals)]
    priors = [-_RARITY * caption.endswith(tuple(pixel_words()["rare"])) for caption in captions]
    logits = _LOGIT_SCALE * appearances @ SIGLIP.read(captions, threads).T + priors
    return np.asarray(logits[:, 0] - logits[:, 1:].max(axis=1))


def _clearest(clip: Clip, rows: Indices) -> Array:
    """Of each part of the middle of a tracklet's rows, the one whose box is large, sure and whole."""
    rows = rows[int(_ENDS * len(rows)) : len(rows) - int(_ENDS * len(rows))]
    boxes = clip.boxes[rows] / np.tile(clip.extent(), 2)
    cut_sides = (np.hstack([boxes[:, :2], 1 - boxes[:, 2:]]) < _EDGE).sum(axis=1)
    clarity = np.sqrt(areas(boxes)) * clip.scores[rows] ** 2 * _CUT_OFF**cut_sides
    parts = np.array_split(np.arange(len(rows)), min(_CROPS, len(rows)))
    return np.asarray(rows[[part[clarity[part].argmax()] for part in parts]])
