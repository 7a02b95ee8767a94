"""The part of each clip that a search is limited to."""

import math
import re
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.inference.intervals import Length, seconds_of_length
from pysentrack.match_text import period

_CLOCK = re.compile(r"(?:([0-9]{1,6}):(?=[0-5]?[0-9]:))?([0-9]{1,8}):([0-5][0-9](?:\.[0-9]*)?)")
_LONGEST_STEP = 1.0
"""Seconds without a frame beyond which a table is taken to have left out frames that held nothing."""


class TimeRange(NamedTuple):
    """Seconds by each clip's own times, with both ends included."""

    start: float = -math.inf
    end: float = math.inf

    def misses(self, clip: Clip) -> str | None:
        """If the clip lies wholly outside the range, a warning that says so."""
        if not len(clip.times) or (self.start <= clip.times[-1] and clip.times[0] <= self.end):
            return None
        return f"skipped {clip.name}: it covers {period(clip.times[0], clip.times[-1])}, and not the time asked for"

    def part_of(self, clip: Clip) -> Clip:
        """The clip as if only this range had been filmed, with its times and frame numbers unchanged."""
        if not len(clip.times) or (self.start <= clip.times[0] and clip.times[-1] <= self.end):
            return clip
        part = clip.between(self.start, self.end)
        # Without an empty frame at the range's start, the first thing to enter would seem to have been there already.
        for time in (time for time in self if clip.times[0] < time < clip.times[-1]):
            if np.abs(part.times - time).min(initial=math.inf) > max(_LONGEST_STEP, 1 / clip.fps):
                part = _with_empty_frame(part, clip, time)
        return part


def time_range(start: Length | None, end: Length | None) -> TimeRange:
    """Checks the `start` and `end` of a search, each of which is seconds, a timedelta, or text such as 1:30 or 90m."""
    limits = TimeRange(-math.inf if start is None else _seconds(start), math.inf if end is None else _seconds(end))
    if limits.start >= limits.end:
        raise InputError(f"the search is from {start} to {end}; give an end that is after the start")
    return limits


def _seconds(moment: Length) -> float:
    if isinstance(moment, str) and (clock := _CLOCK.fullmatch(moment.strip())):
        return timedelta(hours=int(clock[1] or 0), minutes=int(clock[2]), seconds=float(clock[3])).total_seconds()
    if not math.isfinite(seconds := seconds_of_length(moment)):
        raise InputError(f"the time is {moment!r}; give one from the clip's start, such as 90, 1:30, 1:02:30 or 15m")
    return seconds


def _with_empty_frame(part: Clip, whole: Clip, time: float) -> Clip:
    frame, place = round(float(np.interp(time, whole.times, whole.frames))), int(np.searchsorted(part.times, time))
    if frame in part.frames:
        return part
    pose = None if whole.camera is None else whole.camera[np.searchsorted(whole.times, time)]
    return replace(
        part,
        frames=np.insert(part.frames, place, frame),
        times=np.insert(part.times, place, time),
        offsets=np.insert(part.offsets, place, part.offsets[place]),
        camera=None if part.camera is None or pose is None else np.insert(part.camera, place, pose, axis=0),
    )
