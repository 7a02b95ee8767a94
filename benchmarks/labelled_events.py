"""Sets of boxes with timed events that people labelled, and the scores of a search against them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from typing import NamedTuple

import numpy as np
from pyarrow import csv

import pysentrack as pst
from benchmarks.footage import DATA, rows
from pysentrack.learning.timed.steps import TimedExample
from pysentrack.match import Participant

GRACE = 0.5
"""Seconds by which a hit may miss an event's times."""


class LabelledSet(NamedTuple):
    clips: list[pst.Clip]
    """Their ids are the true ones, which the search does not read."""
    scenes: list[str]
    events: dict[str, list[TimedExample]]
    """By label."""


class Scores(NamedTuple):
    average_precision: float
    precision: float
    recall: float
    f1: float
    overlap: float
    """The median intersection over union, in time, of the hits that hold and are right."""


def shaken(clip: pst.Clip, seed: int) -> pst.Clip:
    """With a detector's simulated noise: boxes jitter by 2% of their sides, scores fall, and a tenth are dropped."""
    random = np.random.default_rng(seed)
    sides = np.tile(clip.boxes[:, 2:] - clip.boxes[:, :2], 2)
    boxes, scores = clip.boxes + random.normal(0, 0.02, sides.shape) * sides, random.uniform(0.5, 0.95, len(sides))
    return replace(clip, boxes=boxes, scores=scores).keeping(np.flatnonzero(random.random(len(sides)) > 0.1))


def mirrored(clip: pst.Clip, events: Sequence[TimedExample]) -> tuple[pst.Clip, list[TimedExample]]:
    """The clip and some of its events, with left and right exchanged."""
    boxes = clip.boxes[:, [2, 1, 0, 3]] * (-1, 1, -1, 1) + (clip.size[0], 0) * 2
    twin = replace(clip, boxes=boxes)
    return twin, [event._replace(clip=twin) for event in events]


def backwards(clip: pst.Clip, events: Sequence[TimedExample]) -> tuple[pst.Clip, list[TimedExample]]:
    """The clip and some of its events, played from end to start."""
    last, labels = clip.frames[-1], np.array(clip.labels)[clip.classes]
    frames, end = last - np.repeat(clip.frames, np.diff(clip.offsets)), last / clip.fps
    twin = pst.Clip.from_rows(
        frames, labels, clip.scores, clip.boxes, fps=clip.fps, size=clip.size, frames=last - clip.frames, ids=clip.ids
    )
    return twin, [event._replace(clip=twin, start=end - event.end, end=end - event.start) for event in events]


def labelled_set(name: str, noisy_share: float = 0) -> LabelledSet:
    """`noisy_share` of the clips, evenly spread, are shaken."""
    clips, scenes, events = {}, [], defaultdict(list)
    for number, row in enumerate(rows(DATA / name / "clips.csv")):
        table = csv.read_csv(DATA / name / "boxes" / f"{row['clip']}.csv.gz")
        clip = pst.Clip.from_rows(
            *(table[column].to_numpy() for column in ("frame", "label", "score")),
            np.column_stack([table[side] for side in ("x1", "y1", "x2", "y2")]),
            fps=float(row["fps"]),
            size=(int(row["width"]), int(row["height"])),
            name=row["clip"],
            frames=np.arange(0, int(row.get("frames", 0)), int(row.get("stride", 1))),
            ids=table["true_id"].to_numpy(),
        )
        is_noisy = int((number + 1) * noisy_share) > int(number * noisy_share)
        clips[clip.name] = shaken(clip, number) if is_noisy else clip
        scenes.append(row.get("scene", ""))
    for row in rows(DATA / name / "events.csv"):
        clip = clips[row["clip"]]
        ids = tuple(frozenset(map(int, filter(None, role.split("|")))) for role in row["ids"].split(";"))
        events[row["label"]].append(TimedExample(clip, int(row["start"]) / clip.fps, int(row["end"]) / clip.fps, ids))
    return LabelledSet(list(clips.values()), scenes, events)


def verdicts(matches: Sequence[pst.Match], events: Sequence[TimedExample]) -> list[tuple[float, float | None]]:
    """Each match's confidence, the surest first, and its overlap with the new event that it finds, if any."""
    unfound, judged = defaultdict(list), []
    for event in events:
        unfound[event.clip.name].append(event)
    for match in sorted(matches, key=lambda match: -match.confidence):
        near = [one for one in unfound[match.clip] if one.start - GRACE <= match.end and match.start <= one.end + GRACE]
        ids = [true_id(match, participant) for participant in match.participants] if near else []
        overlaps = {
            event: (min(event.end, match.end) - max(event.start, match.start))
            / (max(event.end, match.end) - min(event.start, match.start))
            for event in near
            # A group has one role, which all of its members share.
            if all(found in role for found, role in zip(ids, cycle(event.ids)))
        }
        if best := max(overlaps, key=overlaps.get, default=None):
            unfound[match.clip].remove(best)
        judged.append((match.confidence, overlaps.get(best)))
    return judged


def scores_of(judged: Sequence[tuple[float, float | None]], events: int) -> Scores:
    is_right = np.array([overlap is not None for _, overlap in judged], bool)
    precisions = is_right.cumsum() / np.arange(1, len(judged) + 1)
    holding = [overlap for confidence, overlap in judged if confidence >= 0.5]
    right = [overlap for overlap in holding if overlap is not None]
    return Scores(
        precisions[is_right].sum() / events,
        len(right) / max(len(holding), 1),
        len(right) / events,
        2 * len(right) / (len(holding) + events),
        float(np.median(right or [0])),
    )


def true_id(match: pst.Match, participant: Participant) -> int | None:
    during = [point for point in participant.track if match.start - 0.1 <= point.time <= match.end + 0.1]
    return Counter(point.track_id for point in during or participant.track).most_common(1)[0][0]
