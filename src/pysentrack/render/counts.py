"""A plot of an answer's counts in each interval."""

import math
from collections import Counter
from textwrap import fill

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pysentrack.inference.ask import Answer
from pysentrack.inference.intervals import IntervalCount
from pysentrack.match_text import length_of_time, timestamp, unchecked_note
from pysentrack.render.plots import literal, plain
from pysentrack.render.timeline import TICK_STEPS

_MOST_PANELS = 6
"""More clips than this are added together in one panel."""
_MOST_BARS = 120
"""More intervals than this are drawn as one outline, with no gaps between bars."""
_MOST_TICKS = 10
_TITLE_WIDTH = 80
"""In characters."""


def counts_figure(answer: Answer) -> Figure:
    """A panel for each clip, on common axes, with a bar for each interval. An upper bound has paler bars."""
    assert answer.per
    panels: list[list[IntervalCount]] = []
    for interval in answer.intervals:
        # Two clips may have one name, so a panel also ends where time does not go on.
        if not panels or (panels[-1][-1].clip, panels[-1][-1].end) != (interval.clip, interval.start):
            panels.append([])
        panels[-1].append(interval)
    if len(panels) > _MOST_PANELS:
        panels = [_added(f"{len(panels):,} clips together", answer.intervals, answer.per)]
    figure = Figure(figsize=(9, 1.6 + 1.7 * max(len(panels), 1)), layout="constrained")
    rows = figure.subplots(max(len(panels), 1), sharex=True, sharey=True, squeeze=False)[:, 0]
    for axes, intervals in zip(rows, panels, strict=False):
        _draw(plain(axes), intervals, "#2b6cb0" if answer.is_sure else "#a3c2e3")
        axes.set_title(literal(intervals[0].clip), loc="left", fontsize="medium")
    first, last = _mark_axes(rows[-1], answer.intervals, answer.per)
    for axes, intervals in zip(rows, panels, strict=False):
        # Time outside a clip is shaded, lest it be read as a count of 0.
        for span in ((first, intervals[0].start), (intervals[-1].end, last)):
            axes.axvspan(*span, color="#eeeeee", lw=0, zorder=0)
    note = f"\n{fill(unchecked_note(answer.unchecked), _TITLE_WIDTH)}" if answer.unchecked else ""
    figure.suptitle(literal(fill(answer.question, _TITLE_WIDTH) + note))
    bound = "count" if answer.is_sure else "at most,"
    figure.supylabel(f"{bound} per {length_of_time(answer.per)}", fontsize="medium")
    return figure


def _added(name: str, intervals: list[IntervalCount], seconds: float) -> list[IntervalCount]:
    """Sums the clips' counts by their times."""
    totals: Counter[int] = Counter()
    for interval in intervals:
        totals[int((interval.start + interval.end) / 2 // seconds)] += interval.hits
    return [IntervalCount(name, seconds * number, seconds * (number + 1), totals[number]) for number in sorted(totals)]


def _draw(axes: Axes, intervals: list[IntervalCount], colour: str) -> None:
    _, starts, ends, counts = zip(*intervals, strict=True)
    if len(intervals) > _MOST_BARS:
        edges = [edge for pair in zip(starts, ends, strict=True) for edge in (pair[0], *pair, pair[1])]
        axes.fill_between(edges, [height for count in counts for height in (0, count, count, 0)], color=colour, lw=0.3)
    else:
        widths = [end - start for start, end in zip(starts, ends, strict=True)]
        axes.bar(starts, counts, widths, align="edge", color=colour, edgecolor="white")
    axes.grid(axis="y", alpha=0.3)
    axes.set_axisbelow(True)


def _mark_axes(axes: Axes, intervals: list[IntervalCount], seconds: float) -> tuple[float, float]:
    """Puts ticks where intervals meet, and returns the range of time that is shown."""
    first, last = min((one.start for one in intervals), default=0), max((one.end for one in intervals), default=0)
    least = (last - first) / _MOST_TICKS
    step = next(
        (step for step in TICK_STEPS if step >= least and math.isclose(step, seconds * round(step / seconds))),
        seconds * (least // seconds + 1),
    )
    step = seconds if seconds >= least else step
    ticks = [step * number for number in range(int(first // step), int(last // step) + 1)]
    axes.set_xticks(ticks, [timestamp(tick, int(step % 1 > 0)) for tick in ticks])
    axes.set(xlabel="time in the clip", xlim=(first, max(last, first + 0.1)), ylim=(0, max(axes.get_ylim()[1], 1)))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return first, last
