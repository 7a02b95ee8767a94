"""Matches as text, JSON and CSV."""

import csv
import io
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from pysentrack.cli.console import complain, say
from pysentrack.formats.cells import as_text
from pysentrack.formats.hit_table import HitRow, hit_columns, hit_row
from pysentrack.match import Match, Participant, TrackPoint
from pysentrack.match_text import (
    at_start,
    informative_words,
    length_of_time,
    names,
    percent,
    period,
    tags,
    unchecked_note,
    verdict,
)

_MOST_NAMED = 6
"""How many participants a hit's one line names."""


@contextmanager
def hit_printer(*, json: bool, csv: bool, with_sentence: bool) -> Iterator[Callable[[Match, int | None], None]]:
    """Yields a function that prints a hit. It also takes the most participants that any hit may have, if known."""
    if not csv:
        yield lambda match, _: say(as_json(match) if json else in_brief(match, with_sentence=with_sentence))
        return
    table = _HitTable()
    try:
        yield table.add
    finally:
        table.flush()


class _HitTable:
    """Prints hits as CSV. The header has columns for each participant, so rows wait until their number is known."""

    def __init__(self) -> None:
        self._header: list[str] = []
        self._waiting: list[HitRow] = []

    def add(self, match: Match, most_participants: int | None) -> None:
        self._waiting.append(hit_row(match))
        if self._header or most_participants is not None:
            self.flush(most_participants or 0)

    def flush(self, participants: int = 0) -> None:
        if not self._header:
            self._header = list(hit_columns(self._waiting, participants))
            say(_csv_line(self._header))
        for row in self._waiting:
            say(_csv_line([_cell(name, row.get(name)) for name in self._header]))
            if row.keys() - self._header:
                complain(f"{row['clip']}: a hit has more participants than the table has columns for; use --json")
        self._waiting.clear()


def as_json(match: Match) -> str:
    return json.dumps(match.to_dict(), allow_nan=False)


def in_full(match: Match, readings: int = 1) -> str:
    """A match as several lines: the sentence, the verdict, each participant's box, and each word's phases."""
    participant_names = names(match)
    lines = [" ".join(match.sentence.split())]
    outcome = f"{verdict(match)} ({percent(match.confidence)})"
    if (match or match.is_possible) and match.start is not None and match.end is not None:
        outcome += f", {period(match.start, match.end)}"
    lines.append(outcome + (f": {match.reason}" if match.reason else ""))
    if match.unchecked:
        lines.append(unchecked_note(match.unchecked))
    if readings > 1:
        lines.append(f"as reading {match.reading + 1} of the {readings} that `pysentrack parse` lists")
    participants = [
        (name, participant.role, _where(match, participant))
        for name, participant in zip(tags(match), match.participants, strict=True)
        if participant.track
    ]
    words = [
        (
            f"{word.word}({', '.join(participant_names[index] for index in word.arguments)})",
            percent(word.confidence),
            ", ".join(f"{phase.name} {period(phase.start, phase.end)}" for phase in word.phases),
        )
        for word in informative_words(match)
        if word.phases and word.confidence is not None
    ]
    return "\n".join([*lines, *columns(participants, indent=2), *columns(words, indent=2)])


def in_brief(match: Match, *, with_sentence: bool = False, with_length: bool = False) -> str:
    """A match as one line: the clip, the time, the confidence, and where each participant starts."""
    tracked = [pair for pair in zip(tags(match), match.participants, strict=True) if pair[1].track]
    who = [f"{name} at {_centre(at_start(match, participant))}" for name, participant in tracked[:_MOST_NAMED]]
    who += [f"and {len(tracked) - _MOST_NAMED:,} more"] * (len(tracked) > _MOST_NAMED)
    start, end = match.start or 0, match.end or 0
    length = f", for {length_of_time(end - start)}" * with_length
    doubt = f", {verdict(match)}; {unchecked_note(match.unchecked)}" if match.unchecked else ""
    parts = (
        match.clip,
        f"{period(start, end)}{length} ({percent(match.confidence)}{doubt})",
        " ".join(match.sentence.split()).rstrip(".") * with_sentence,
        ", ".join(who),
    )
    return ": ".join(filter(None, parts))


def as_list(matches: Sequence[Match]) -> str:
    rows = [(period(match.start or 0, match.end or 0), percent(match.confidence), match.sentence) for match in matches]
    return "\n".join(columns(rows))


def columns(rows: Sequence[Sequence[str]], indent: int = 0) -> list[str]:
    """Formats rows of text as lines with left-aligned columns."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [(" " * indent + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows]


def _csv_line(cells: Sequence[object]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(cells)
    return line.getvalue().removesuffix("\n")


def _cell(column: str, value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and column not in ("start", "end"):
        return round(value, 4 if column == "confidence" else 1)
    return as_text(value) if isinstance(value, str) else value


def _centre(point: TrackPoint) -> str:
    left, top, right, bottom = point.box
    return f"({(left + right) / 2:.0f}, {(top + bottom) / 2:.0f})"


def _where(match: Match, participant: Participant) -> str:
    point = at_start(match, participant)
    return f"box [{', '.join(f'{edge:.0f}' for edge in point.box)}] in frame {point.frame}"
