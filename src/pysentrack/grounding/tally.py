"""How many different objects do something: in all, within some time of one another, or at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np

from pysentrack.arrays import Array, Flags, Integers, ranges, run_starts
from pysentrack.language import Bounds

FLICKER_STEPS = 10
"""A count at one time is not broken by a missing or a false object that lasts no more steps than this."""


class Counted(NamedTuple):
    """One occurrence of a count: a row of the tally for each of its objects, and its first and last steps."""

    rows: list[int]
    start: int
    end: int


@dataclass(frozen=True)
class Tally:
    """The hits that are to be counted, in order of their starts: each one's object, and its first and last steps.

    Here steps keep to the clock, even through a long time with no frames, which an index shortens.

    >>> tally = Tally(np.array([7, 8, 7]), np.array([0, 20, 50]), np.array([29, 39, 59]), steps=100)
    >>> tally.firsts(), tally.counts()[1].max()  # two objects, which overlap from step 20 to 29
    ([0, 1], 2)
    """

    objects: Integers
    starts: Integers
    ends: Integers
    steps: int
    """The length of the clip."""
    bridged: int = FLICKER_STEPS
    """An object is taken to go on between two of its hits that have no more steps than this between them."""

    def firsts(self) -> list[int]:
        """The first row of each object."""
        return sorted(np.unique(self.objects, return_index=True)[1].tolist())

    def spanning(self, rows: list[int]) -> Counted:
        """Some rows from the first start to the last end, or the whole clip if there are none."""
        if not rows:
            return Counted(rows, 0, self.steps - 1)
        return Counted(rows, int(self.starts[rows].min()), int(self.ends[rows].max()))

    def batches(self, size: int, window: float) -> list[Counted]:
        """Successive batches of `size` objects, each within `window` steps. One left over joins the last if it fits."""
        objects, starts, ends = self.objects.tolist(), self.starts.tolist(), self.ends.tolist()
        batches: list[dict[int, int]] = []
        waiting: dict[int, int] = {}
        deadline = -inf

        def leave_over(rows: list[int]) -> None:
            for row in rows:
                del waiting[objects[row]]
                if starts[row] <= deadline:
                    batches[-1].setdefault(objects[row], row)

        for row in self.firsts() if window == inf else range(len(objects)):
            if window < inf:
                leave_over([other for other in waiting.values() if ends[other] + window < starts[row]])
            waiting[objects[row]] = max(waiting.get(objects[row], row), row, key=ends.__getitem__)
            if len(waiting) >= size:
                batches.append(waiting)
                deadline, waiting = min(ends[other] for other in waiting.values()) + window, {}
        leave_over(list(waiting.values()))
        return [self.spanning(sorted(batch.values())) for batch in batches]

    def counts(self, window: int = 0) -> tuple[Integers, Integers]:
        """The number of objects that have a hit at a step, or up to `window` steps later.

        Returns the edges of some ranges of steps, and the count in each range edges[i]:edges[i + 1].
        """
        (_, _, firsts, lasts), stop = self._runs(window), max(self.steps - window, 0)
        edges = np.unique(np.concatenate([[0, stop], firsts, lasts + 1]).clip(max=stop))
        begun, over = (np.searchsorted(np.sort(steps), edges[:-1], "right") for steps in (firsts, lasts + 1))
        return edges, begun - over

    def stretches(self, bounds: Bounds, window: int, least_steps: int) -> Iterator[Counted]:
        """The stretches in which the count is within bounds, each with the objects of its fullest moment."""
        edges, counts = self.counts(window)
        fits = (counts >= bounds.least) & (counts <= bounds.most)
        # One hit, however brief, makes "nobody" false.
        firsts, stops = _steady(fits, edges, least_steps, FLICKER_STEPS if bounds.most else 0)
        fullness, starts, ends = np.where(fits, counts, -1), edges[firsts], edges[stops] - 1
        moments = edges[[first + fullness[first:stop].argmax() for first, stop in zip(firsts, stops, strict=True)]]
        for rows, start, end in zip(self._rows_at(moments, window), starts.tolist(), ends.tolist(), strict=True):
            yield Counted(sorted(rows.tolist()), start, end + window)

    def _rows_at(self, moments: Array, window: int) -> list[Integers]:
        """For each of some ascending steps, the latest row of each object that is counted then."""
        order, run_of_row, firsts, lasts = self._runs(window)
        runs, numbers = ranges(np.searchsorted(moments, firsts), np.searchsorted(moments, lasts, "right"))
        keys = run_of_row * self.steps + np.maximum(self.starts[order] - window, 0)
        rows = order[np.searchsorted(keys, runs * self.steps + moments[numbers], "right") - 1]
        stops = np.cumsum(np.bincount(numbers, minlength=len(moments)))
        return np.split(rows[np.argsort(numbers, kind="stable")], stops)[:-1]

    def _runs(self, window: int) -> tuple[Integers, Integers, Integers, Integers]:
        """Merges each object's hits, which begin `window` steps early, into runs that do not overlap.

        Returns the rows in order of object, the run of each of those, and each run's first and last steps.
        """
        order = np.argsort(self.objects, kind="stable")
        # Each object gets a range of numbers to itself, so that one running maximum serves them all.
        origins = self.objects[order] * (self.steps + self.bridged + 2)
        starts = origins + np.maximum(self.starts[order] - window, 0)
        reached = np.maximum.accumulate(origins + self.ends[order])
        is_new = np.ones(len(order), bool)
        is_new[1:] = starts[1:] > reached[:-1] + 1 + self.bridged
        is_last = np.roll(is_new, -1)
        return order, np.cumsum(is_new) - 1, (starts - origins)[is_new], (reached - origins)[is_last]


def _steady(holds: Flags, edges: Integers, least_steps: int, lapse: int) -> tuple[Integers, Integers]:
    """The first and last edge of each run that holds for long enough, with runs joined across brief lapses."""
    firsts = run_starts(holds)
    stops = np.append(firsts, len(holds))[1:]
    is_kept = holds[firsts] & (edges[stops] - edges[firsts] >= least_steps)
    firsts, stops = firsts[is_kept], stops[is_kept]
    is_new = np.ones(len(firsts), bool)
    is_new[1:] = edges[firsts[1:]] > edges[stops[:-1]] + lapse
    return firsts[is_new], stops[np.roll(is_new, -1)]
