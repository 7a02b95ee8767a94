"""The band below the picture: when each phase of each word held."""

import math
from collections.abc import Sequence

import numpy as np

from pysentrack.clip import Clip
from pysentrack.match import Match, WordEvidence
from pysentrack.match_text import failed, informative_words, percent, timestamp
from pysentrack.render import canvas
from pysentrack.render.canvas import INK, MUTED, NO, PAPER, RULE, WELL, YES, Image
from pysentrack.render.caption import MARGIN, verdict_colour
from pysentrack.render.font import Font

WORD = Font(16)
PHASE = Font(14)
TICK = Font(13)
TOP = 14  # Pixels above the first row.
ROW = 32  # The height of a word's row, in pixels.
AXIS = 40  # The height of the time axis with its labels, in pixels.
TICK_STEPS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)
"""The choices of seconds between ticks."""
LEAD_IN = 1.5
"""Seconds shown before and after an event."""
WITHOUT_EVENT = 10
"""Seconds shown from the start of the clip when the match has no start or end."""


def excerpt(clip: Clip, match: Match) -> tuple[float, float]:
    """The (start, end) in seconds to show for a match: its event, with some context on either side."""
    first, last = clip.times[[0, -1]].tolist() if len(clip.times) else (0, 0)
    if match.start is None or match.end is None:
        return first, min(first + WITHOUT_EVENT, last)
    return max(match.start - LEAD_IN, first), min(match.end + LEAD_IN, last)


class Timeline:
    """A row for each word, over the seconds of `span`. The event itself is marked on the axis."""

    def __init__(self, match: Match, width: int, span: tuple[float, float]) -> None:
        words = informative_words(match)
        self._span = span[0], max(span[1], span[0] + 0.1)
        room = min(max((WORD.width(word.word) for word in words), default=0), width // 4)
        self._left, self._right = MARGIN + room + 16, width - MARGIN - 56
        self._bottom = TOP + ROW * len(words)
        self._image = canvas.blank(width, self._bottom + AXIS)
        for row, word in enumerate(words):
            y = TOP + ROW * (row + 0.5)
            canvas.write(self._image, WORD.shortened(word.word, room), (MARGIN, y), WORD, INK)
            self._draw_phases(word, y)
        self._draw_axis(match)

    def at(self, times: Sequence[float]) -> Image:
        """Draws the timeline, with a pointer at each of the times."""
        image = self._image.copy()
        for time in times:
            if self._span[0] <= time <= self._span[1]:
                x = self._x(time)
                canvas.fill(image, (x - 1, TOP - 8, x + 1, TOP + 1), INK)
                canvas.fill(image, (x - 4, self._bottom + 3, x + 4, self._bottom + 11), INK, radius=4)
        return image

    def _x(self, time: float) -> float:
        return float(np.interp(time, self._span, (self._left, self._right)))

    def _draw_phases(self, word: WordEvidence, y: float) -> None:
        image, colour = self._image, NO if failed(word) else YES
        canvas.fill(image, (self._left, y - 12, self._right, y + 12), WELL, radius=4)
        for index, phase in enumerate(word.phases):
            if phase.end < self._span[0] or phase.start > self._span[1]:
                continue
            left = self._x(phase.start)
            right = max(self._x(phase.end) - 2, left + 3)
            canvas.fill(image, (left, y - 12, right, y + 12), canvas.mixed(colour, PAPER, 0.3 * (index % 2)), 4)
            name = PHASE.shortened(phase.name, right - left - 8)
            canvas.write(image, name, ((left + right - PHASE.width(name)) / 2, y), PHASE, PAPER)
        if word.confidence is not None:
            canvas.write(image, percent(word.confidence), (self._right + 12, y), WORD, colour)

    def _draw_axis(self, match: Match) -> None:
        image, y, (first, last) = self._image, self._bottom + 7, self._span
        canvas.fill(image, (self._left, y, self._right, y), RULE)
        max_ticks = (self._right - self._left) / 80
        step = next((step for step in TICK_STEPS if (last - first) / step <= max_ticks), (last - first) / max_ticks)
        for index in range(math.ceil(first / step - 1e-6), math.floor(last / step + 1e-6) + 1):
            x, label = self._x(index * step), timestamp(index * step, decimals=int(step < 1))
            canvas.fill(image, (x, y, x, y + 5), RULE)
            canvas.write(image, label, (x - TICK.width(label) / 2, y + 17), TICK, MUTED)
        if match.start is not None and match.end is not None:
            canvas.fill(image, (self._x(match.start), y - 1, self._x(match.end), y + 1), verdict_colour(match))
