"""Converts a participant's samples back to the boxes and frames of the user's input."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pysentrack.arrays import Array, Floats, ranges, run_starts
from pysentrack.clip import Clip
from pysentrack.tracklets import STEP, TrackletIndex

CONTEXT = 1.5
"""Seconds for which a track goes on, before and after the phases of its event."""

TrackColumns = tuple[Array, ...]
"""An array for each field of a `TrackPoint`."""


class Visit(NamedTuple):
    """A participant in one clause. In occurrence n it has samples[starts[n]:stops[n]]."""

    samples: Array
    starts: Array
    stops: Array


class TrackSource:
    """The few arrays of an index that tracks are read from, so that a match does not keep all its columns alive."""

    def __init__(self, index: TrackletIndex) -> None:
        self._clip, self._tracklets, self._zones = index.clip, index.tracklets, index.zones
        self._given_clip = index.given_clip
        self._bounds, self._first_steps = index.bounds, index.first_steps
        self._frame_times, self._step_times = index.frame_times, index.step_times

    def boxes(self, visits: Sequence[Visit], firsts: Array, lasts: Array, row: int) -> TrackColumns:
        """The track of one occurrence, whose phases run from step firsts[row] to lasts[row]."""
        samples = np.concatenate([visit.samples[visit.starts[row] : visit.stops[row]] for visit in visits])
        tracklets = np.searchsorted(self._bounds, samples[samples >= 0], side="right") - 1
        steps = self._first_steps[tracklets] + samples[samples >= 0] - self._bounds[tracklets]
        order = np.argsort(steps, kind="stable")
        changes = order[run_starts(tracklets[order])]
        tracklets, left = tracklets[changes], tracklets[changes[:-1]]
        # The next tracklet takes over where the path first has it, or sooner if the one before has ended.
        handovers = np.minimum(
            steps[changes[1:]], self._first_steps[left] + self._bounds[left + 1] - self._bounds[left]
        )
        times, reach = self._step_times, CONTEXT + STEP / 2
        moments = [times[firsts[row]] - reach, *times[handovers] - STEP / 2, times[lasts[row]] + reach]
        cuts = np.searchsorted(self._frame_times, np.array(moments) - 1e-5).tolist()
        pieces = list(map(self._piece, tracklets.tolist(), cuts, cuts[1:]))
        track = pieces[0] if len(pieces) == 1 else tuple(map(np.concatenate, zip(*pieces, strict=True)))
        return track if self._clip is self._given_clip else self._with_repeats(track)

    def _with_repeats(self, track: TrackColumns) -> TrackColumns:
        """Copies each point into the repeats of its frame, which the index leaves out."""
        given, kept = self._given_clip, self._clip.frames
        following = np.searchsorted(kept, track[0], side="right")
        stops = np.searchsorted(given.frames, kept[np.minimum(following, len(kept) - 1)])
        stops[following == len(kept)] = len(given.frames)
        points, frames = ranges(np.searchsorted(given.frames, track[0]), stops)
        return given.frames[frames], given.times[frames], *(column[points] for column in track[2:])

    def _piece(self, tracklet: int, first: int, stop: int) -> TrackColumns:
        """A tracklet in some of the clip's frames. A box is interpolated where the detector missed it."""
        clip, tracklets = self._clip, self._tracklets
        if (zone := tracklet - (len(tracklets.bounds) - 1)) >= 0:
            return self._of_zone(zone, np.arange(first, stop))
        places = slice(*tracklets.bounds[tracklet : tracklet + 2])
        seen, rows = tracklets.frames[places], tracklets.rows[places]
        frames = np.arange(max(first, seen[0]), min(stop, seen[-1] + 1), dtype=seen.dtype)
        after = np.searchsorted(seen, frames)
        is_missed, boxes = seen[after] != frames, clip.boxes[rows[after]]
        if is_missed.any():
            before, times = after[is_missed] - 1, self._frame_times
            share = (times[frames[is_missed]] - times[seen[before]]) / (times[seen[before + 1]] - times[seen[before]])
            boxes[is_missed] += (1 - share[:, None]) * (clip.boxes[rows[before]] - boxes[is_missed])
        return track_columns(clip, frames, boxes, rows[after], clip.scores[rows[after]] * ~is_missed)

    def _of_zone(self, number: int, frames: Array) -> TrackColumns:
        clip, zone = self._clip, self._zones[number]
        boxes = np.tile(zone.box(clip), (len(frames), 1))
        if clip.camera is not None:
            boxes = (boxes - np.tile(clip.camera[frames, 1:], 2)) / clip.camera[frames, :1]
        label, score, no_id = (np.full(len(frames), value, object) for value in (zone.name, 1.0, None))
        return clip.frames[frames], clip.times[frames], boxes, label, score, no_id


def track_columns(clip: Clip, frames: Array, boxes: Floats, rows: Array, scores: Floats) -> TrackColumns:
    """`frames` are indices of the clip's frames, and `rows` give each point its label and id."""
    ids = np.full(len(rows), None)
    if clip.ids is not None:
        np.copyto(ids, clip.ids[rows], where=clip.ids[rows] >= 0)
    labels = np.array(clip.labels, object)[clip.classes[rows]]
    return clip.frames[frames], clip.times[frames], boxes, labels, scores, ids
