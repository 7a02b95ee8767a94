"""Detections that a program hands over itself, a frame or a short clip at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf

import numpy as np

from pysentrack import validation
from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.formats.hints import Hints
from pysentrack.live.feed import PERIOD, Feed
from pysentrack.live.repeated_warnings import RepeatedWarnings

NAME = "detections"


def iterable_feed(items: Iterable[object], hints: Hints) -> Feed:
    """Takes each frame's detections, as `Clip.from_detections` does, or else clips that follow one another in time."""
    batch: list[tuple[validation.Detections, object] | None] = []
    first, latest, warnings = 0, -inf, RepeatedWarnings()
    for item in items:
        if isinstance(item, Clip):
            if len(item.times) and item.times[0] <= latest:
                raise InputError(f"a clip starts at {item.times[0]:g} s, after one that ended at {latest:g} s")
            latest = item.times.max(initial=latest)
            yield item
            continue
        fps = validation.frame_rate(hints.fps, NAME)
        # A detector may use its arrays again for the next frame, so they are copied at once.
        found = item is not None and validation.join([validation.unpack(item, f"{NAME}, item {first + len(batch)}")])
        batch.append((found, np.array(getattr(item, "tracker_id", None), float)) if found else None)
        if len(batch) + 1 > PERIOD * fps:
            with warnings.once():
                clip = _clip_of(batch, first, hints)
            yield clip
            first, batch = first + len(batch), []
    if batch:
        yield _clip_of(batch, first, hints)


def _clip_of(batch: Sequence[tuple[validation.Detections, object] | None], first: int, hints: Hints) -> Clip:
    numbers, found = first + np.arange(len(batch)), [one for one in batch if one]
    frame = np.repeat(numbers, [len(one[0].scores) if one else 0 for one in batch])
    boxes, scores, labels = validation.join([detections for detections, _ in found])
    ids = np.concatenate([[], *(np.resize(np.asarray(own), len(detections.scores)) for detections, own in found)])
    clip = Clip.from_rows(
        frame,
        labels,
        scores,
        boxes,
        fps=validation.frame_rate(hints.fps, NAME),
        size=hints.size,
        name=NAME,
        frames=numbers,
        where=lambda row: f"{NAME}, frame {frame[row]}",
        ids=ids,
    )
    if hints.names:
        names = hints.names.by_number(0)
        clip = replace(clip, labels=tuple(names.get(int(own), own) if own.isdecimal() else own for own in clip.labels))
    clip = clip.with_camera(hints.camera) if hints.camera else clip
    return clip.held_to_ids() if hints.keep_ids else clip
