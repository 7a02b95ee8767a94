"""The band above the picture: the sentence, the verdict and, for a failure, the reason."""

from collections.abc import Collection

from pysentrack.match import Match
from pysentrack.match_text import ROLE_COLOURS, percent, unchecked_note, verdict
from pysentrack.render import canvas
from pysentrack.render.canvas import INK, MAYBE, MUTED, NO, PAPER, YES, Colour, Image
from pysentrack.render.font import Font
from pysentrack.vocabulary import normalise

MARGIN = 20
SENTENCE = Font(25)
VERDICT = Font(15, bold=True)
DETAIL = Font(16)
LEADING = 1.4
"""The line height, as a multiple of the font size."""


def caption(match: Match, width: int, underlined: Collection[str] = ()) -> Image:
    """Draws the caption band. Each noun has the colour of its participant's box, so the sentence is the legend."""
    badge = f"{verdict(match)}  {percent(match.confidence)}"
    badge_left = width - MARGIN - VERDICT.width(badge) - 24
    lines = SENTENCE.wrapped(match.sentence, badge_left - 2 * MARGIN)
    reason = DETAIL.wrapped(
        "; ".join(filter(None, (match.reason, unchecked_note(match.unchecked)))), width - 2 * MARGIN
    )
    line_height, reason_height = LEADING * SENTENCE.size, LEADING * DETAIL.size
    image = canvas.blank(width, round(24 + max(len(lines), 1) * line_height + len(reason) * reason_height))

    y = 12 + line_height / 2
    canvas.fill(image, (badge_left, y - 14, width - MARGIN, y + 14), verdict_colour(match), radius=14)
    canvas.write(image, badge, (badge_left + 12, y), VERDICT, PAPER)
    colours = iter(_colours(match))
    underlined = {*underlined, *(part for words in match.unchecked for part in normalise(words).split())}
    for line in lines:
        x = MARGIN
        for word in line:
            canvas.write(image, word, (x, y), SENTENCE, next(colours))
            right = x + SENTENCE.width(word)
            if normalise(word) in underlined:
                canvas.fill(image, (x, y + 17, x + SENTENCE.width(word.rstrip(".")), y + 19), NO)
            x = right + SENTENCE.width(" ")
        y += line_height
    y += (reason_height - line_height) / 2
    for row, line in enumerate(reason):
        canvas.write(image, " ".join(line), (MARGIN, y + row * reason_height), DETAIL, MUTED)
    return image


def verdict_colour(match: Match) -> Colour:
    return YES if match else MAYBE if match.is_possible else NO


def _colours(match: Match) -> list[Colour]:
    """The colour of each word in the sentence. A noun written as a synonym ("bike" for "bicycle") is not coloured."""
    words = [normalise(word) for word in match.sentence.split()]
    colours, position = [INK] * len(words), 0
    for participant in match.participants:
        noun = normalise(participant.noun)
        spans = (
            (first, first + length)
            for first in range(position, len(words))
            for length in range(1, min(len(noun.split()), len(words) - first) + 1)
        )
        if span := next(((first, last) for first, last in spans if " ".join(words[first:last]) == noun), None):
            first, position = span
            colours[first:position] = [ROLE_COLOURS[participant.role]] * (position - first)
    return colours
