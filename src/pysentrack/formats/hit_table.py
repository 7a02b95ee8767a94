"""Matches as a flat table with one row for each, for `search --csv` and for pandas."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from pysentrack.match import Match
from pysentrack.match_text import at_start

if TYPE_CHECKING:
    from pandas import DataFrame

_FIRST = {"clip": "str", "sentence": "str", "start": "float64", "end": "float64", "confidence": "float64"}
_OF_A_PARTICIPANT = {
    **dict.fromkeys(("noun", "role"), "object"),
    "frame": "Int64",
    **dict.fromkeys(("x1", "y1", "x2", "y2"), "float64"),
    "track_id": "Int64",
}
_LAST = {"holds": "bool", "unchecked": "str", "participants": "int64"}

HitRow = dict[str, object]


def hit_row(match: Match) -> HitRow:
    """A match's cells, with each participant's box in the frame nearest the event's start."""
    row: HitRow = {name: getattr(match, name) for name in _FIRST}
    for number, participant in enumerate(match.participants):
        point = at_start(match, participant) if participant.track else None
        cells = (participant.noun, participant.role, *((point.frame, *point.box, point.track_id) if point else ()))
        row |= {f"{name}_{number}": cell for name, cell in zip(_OF_A_PARTICIPANT, cells, strict=False)}
    return row | dict(zip(_LAST, (match.holds, ", ".join(match.unchecked), len(match.participants)), strict=True))


def hit_columns(rows: Sequence[HitRow], least: int = 0) -> dict[str, str]:
    """The name and pandas type of each column, with room for the row that has the most participants, or for `least`."""
    most = max((sum(name.startswith("noun_") for name in row) for row in rows), default=0)
    each = {f"{name}_{number}": kind for number in range(max(most, least)) for name, kind in _OF_A_PARTICIPANT.items()}
    return _FIRST | each | _LAST


def to_dataframe(matches: Match | Iterable[Match]) -> "DataFrame":
    """Makes a pandas DataFrame with one flat row for each match. It needs that package.

    Args:
        matches: From `search`, `describe` or `track`, or an answer's `matches`.

    Returns:
        The columns of `search --csv`: clip, sentence, start, end and confidence; then noun_0, role_0, frame_0, x1_0,
        y1_0, x2_0, y2_0 and track_id_0 as the event starts, and so on for each participant; then holds, unchecked and
        the number of participants.

    >>> pst.to_dataframe(pst.search(clip, ["A car stopped", "A person ran"])).groupby("sentence").size()
    """
    from pandas import DataFrame

    rows = list(map(hit_row, [matches] if isinstance(matches, Match) else matches))
    columns = hit_columns(rows)
    return DataFrame(rows, columns=list(columns), dtype=object).astype(columns)
