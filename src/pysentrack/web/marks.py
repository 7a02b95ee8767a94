"""Keeps the page's marks, in tables that `learn` and `evaluate` read as they are."""

from pathlib import Path
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from pysentrack.batch.manifest import COLUMNS, ManifestRow, manifest_rows
from pysentrack.formats.delimited import write_table
from pysentrack.formats.hints import Hints
from pysentrack.formats.table import Column, Table, read_table
from pysentrack.web.folder import ServedFolder

MarkTable = Literal["marks.csv", "examples.csv", "other-marks.csv"]
"""One run of `learn` either corrects verbs or learns new ones, and other sentences can only be evaluated."""
WORDS = "words.csv"

_MARK_COLUMNS = (*COLUMNS, Column("place", required=False))
_WORD_COLUMNS = (Column("word"), Column("category"))
_UP = "../"
"""Paths in a table start from the table's own folder."""

Row = dict[str, str]
Seconds = Annotated[float, Meta(ge=-1e12, le=1e12)]


class Mark(Struct):
    """A person's judgement of whether a sentence holds at some time."""

    clip: str
    sentence: Annotated[str, Meta(min_length=1)]
    start: Seconds
    end: Seconds
    holds: bool | None
    """None takes a mark away."""
    place: Annotated[str, Meta(pattern=r"^[-\d ;]*$")] = ""
    """Where each participant is as the hit starts, which tells simultaneous hits apart."""
    ids: Annotated[str, Meta(pattern=r"^[\d|;]*$")] = ""
    """The participants' track ids, as in a manifest."""

    @property
    def key(self) -> tuple[object, ...]:
        return self.clip, self.sentence, round(self.start, 3), round(self.end, 3), self.place


class MarkTables:
    """Each change reads the tables anew under a lock, so it keeps other tabs' marks, and columns added by hand."""

    def __init__(self, folder: ServedFolder, hints: Hints) -> None:
        self._folder = folder
        self._loading = {"fps": str(hints.fps or ""), "size": "x".join(map(str, hints.size or ()))}

    def read(self, table: MarkTable) -> list[Mark]:
        with self._folder.reading():
            return [mark for mark, _ in self._rows(table) if mark]

    def all(self) -> list[Mark]:
        return [mark for table in get_args(MarkTable) for mark in self.read(table)]

    def words(self) -> dict[str, str]:
        """The category of each new word."""
        return {row["word"]: row["category"] for row in self._word_rows()}

    def add_verb(self, verb: str) -> None:
        with self._folder.editing():
            rows = self._word_rows()
            if all(row["word"] != verb for row in rows):
                _write(self._folder.own(WORDS), [*rows, {"word": verb, "category": "verb"}])

    def set(self, mark: Mark, table: MarkTable) -> None:
        """Puts a mark in a table, in place of any earlier mark of the same hit."""
        cells = {"clip": _UP + mark.clip, "sentence": mark.sentence, "holds": "yes" if mark.holds else "no"}
        cells |= {"start": f"{mark.start:.3f}", "end": f"{mark.end:.3f}", "ids": mark.ids}
        cells |= {**self._loading, "place": mark.place}
        with self._folder.editing():
            for name in get_args(MarkTable):
                rows = self._rows(name)
                earlier = [row for own, row in rows if own and own.key == mark.key]
                added = [(earlier[0] if earlier else {}) | cells] if name == table and mark.holds is not None else []
                if earlier or added:
                    _write(self._folder.own(name), [*(row for _, row in rows if row not in earlier), *added])

    def _rows(self, name: MarkTable) -> list[tuple[Mark | None, Row]]:
        """Each row's mark and cells. A row without times, which only a person could have added, has no mark."""
        if not (path := self._folder.own(name)).exists():
            return []
        table = read_table(path, _MARK_COLUMNS, others=True)
        return [
            (_mark_of(row, cells.get("place", "")), cells)
            for row, cells in zip(manifest_rows(table), _cells(table), strict=True)
        ]

    def _word_rows(self) -> list[Row]:
        path = self._folder.own(WORDS)
        return _cells(read_table(path, _WORD_COLUMNS, others=True)) if path.exists() else []


def _mark_of(row: ManifestRow, place: str) -> Mark | None:
    return row.span and Mark(row.clip.removeprefix(_UP), row.sentence, *row.span, row.truth, place, row.id_text)


def _cells(table: Table) -> list[Row]:
    return [dict(zip(table.texts, row, strict=True)) for row in zip(*table.texts.values(), strict=True)]


def _write(path: Path, rows: list[Row]) -> None:
    header = list(dict.fromkeys(name for row in rows for name in row))
    if rows:
        write_table(path, header, ([row.get(name, "") for name in header] for row in rows))
    else:
        path.unlink()
