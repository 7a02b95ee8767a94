"""Counts of hits in equal intervals of time, as in "cars per minute"."""

import math
import re
from collections.abc import Sequence
from datetime import timedelta
from numbers import Real
from typing import NamedTuple

from pysentrack.errors import InputError
from pysentrack.match import Match

_SECONDS_OF_UNIT = {
    **dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86400),
}
_NUMBER = r"(?:\d*\.)?\d+"
_MOST_INTERVALS = 100_000
"""A clip may be cut into this many. More would come only from a mistake in the unit."""
_ROUNDING = 1e-9
"""This share of an interval is forgiven at its start, since 0.3 / 0.1 is just below 3 in floating point."""

Length = float | str | timedelta


class IntervalCount(NamedTuple):
    """How many hits start in one interval of a clip. The first and last intervals end where the clip does."""

    clip: str
    start: float
    end: float
    hits: int


def seconds_in(length: Length) -> float:
    """Converts an interval's length, such as 90, "30s", "1m30s" or "1.5 hours", to seconds."""
    if not 0 < (seconds := seconds_of_length(length)) < math.inf:
        raise InputError(f"the interval is {length!r}; give a length of time, such as 30s, 1m or 2h")
    return seconds


def seconds_of_length(length: Length) -> float:
    """A length of time in seconds, or NaN if it is not one."""
    if isinstance(length, timedelta):
        return length.total_seconds()
    if isinstance(length, Real):
        return float(length)
    if not isinstance(length, str):
        return math.nan
    text = length.strip().lower()
    if parts := re.fullmatch(rf"(?=.)({_NUMBER})? *([a-z]*)", text):
        return float(parts[1] or 1) * _SECONDS_OF_UNIT.get(parts[2], math.nan)
    # In a sum, each number needs its unit: the 30 of "1h30" is minutes, and that of "1m30" is seconds.
    if re.fullmatch(rf"(?:{_NUMBER} *[a-z]+ *)+", text):
        return sum(map(seconds_of_length, re.findall(rf"{_NUMBER} *[a-z]+", text)))
    return math.nan


def counts_per(seconds: float, clip: str, span: tuple[float, float], matches: Sequence[Match]) -> list[IntervalCount]:
    """Counts the matches in every interval that a clip's `span` touches. Intervals begin at multiples of `seconds`."""
    if (span[1] - span[0]) / seconds > _MOST_INTERVALS:
        raise InputError(f"{clip} has over {_MOST_INTERVALS:,} intervals of {seconds:g} s; give a longer one")
    first = math.floor(span[0] / seconds + _ROUNDING)
    counts = [0] * max(math.ceil(span[1] / seconds - _ROUNDING) - first, 1)
    for match in matches:
        number = math.floor((match.start or 0) / seconds + _ROUNDING) - first
        counts[min(max(number, 0), len(counts) - 1)] += 1
    edges = [span[0], *(round(seconds * number, 6) for number in range(first + 1, first + len(counts))), span[1]]
    return [IntervalCount(clip, *row) for row in zip(edges, edges[1:], counts, strict=False)]
