"""Named columns of numbers and text, from the cells of any file."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysentrack.errors import InputError, NoHeaderError

_CHUNK_ROWS = 512
_BLANKS = frozenset({"", "-", "na", "n/a", "#n/a", "null", "none"})
# What a spreadsheet would run as a formula, and the apostrophes that stop it.
_FORMULA = re.compile(r"'*[=+\-@]")


@dataclass(frozen=True)
class Column:
    name: str
    aliases: tuple[str, ...] = ()
    numeric: bool = False
    required: bool = True
    heading: str | None = None
    """What the file calls it, if not by its name."""


@dataclass(frozen=True)
class Table:
    """The asked-for columns that a file has, by their names. An empty cell is NaN or ""."""

    path: Path
    lines: NDArray[np.int64]
    numbers: dict[str, NDArray[np.float64]]
    texts: dict[str, list[str]]
    others: tuple[str, ...] = ()
    """The names in `texts` of the columns that were not asked for."""
    headings: dict[str, str] = field(default_factory=dict)
    """The `key_of` each column's own heading."""
    unit: str = "line"

    def where(self, row: int) -> str:
        return f"{self.path}, {self.unit} {self.lines[row]}"

    def column(self, name: str, otherwise: float = math.nan) -> NDArray[np.float64]:
        """`otherwise` fills one that is missing or wholly empty."""
        values = self.numbers.get(name)
        return np.full(len(self.lines), float(otherwise)) if values is None or np.isnan(values).all() else values

    def stacked(self, names: Sequence[str]) -> NDArray[np.float64]:
        return np.column_stack([self.column(name) for name in names])

    def rows(self, rows: NDArray[np.int64]) -> "Table":
        numbers = {name: own[rows] for name, own in self.numbers.items()}
        texts = {name: [own[row] for row in rows.tolist()] for name, own in self.texts.items()}
        return replace(self, lines=self.lines[rows], numbers=numbers, texts=texts)

    def text(self, name: str, row: int) -> str:
        return self.texts[name][row] if name in self.texts else ""

    def number(self, name: str, row: int) -> float:
        return float(self.numbers[name][row]) if name in self.numbers else math.nan

    def span(self, row: int) -> tuple[float, float] | None:
        """The seconds in its columns start and end."""
        start, end = self.number("start", row), self.number("end", row)
        if math.isnan(start) != math.isnan(end) or start > end:
            raise InputError(
                f"{self.where(row)}: start is {start:g} and end is {end:g}; give both in seconds, in order, or neither"
            )
        return None if math.isnan(start) else (start, end)


def table_of(path: Path, records: Sequence[Mapping[str, object]], columns: Sequence[Column], unit: str) -> Table:
    """From a file's records, which errors call by `unit` and their number."""
    header = list(dict.fromkeys(chain.from_iterable(records))) or [one.name for one in columns]
    places = places_in(path, header, columns)
    if missing := [one.name for one in columns if one.required and one not in places]:
        raise NoHeaderError(f"{path}: no {unit} has {', '.join(missing)}")
    keys = [header[place] for place in places.values()]
    rows = (["" if (cell := one.get(key)) is None else str(cell) for key in keys] for one in records)
    table = table_from(path, enumerate(rows, 1), {column: place for place, column in enumerate(places)}, unit)
    return replace(table, headings=headings_in(header, places))


def table_from(path: Path, rows: Iterator[tuple[int, list[str]]], places: dict[Column, int], unit: str) -> Table:
    lines: list[int] = []
    numbers = {column.name: [np.empty(0)] for column in places if column.numeric}
    texts: dict[str, list[str]] = {column.name: [] for column in places if not column.numeric}
    while chunk := list(islice(rows, _CHUNK_ROWS)):
        at, cells = zip(*chunk, strict=True)
        by_column = list(zip_longest(*cells, fillvalue=""))
        lines += at
        for column, place in places.items():
            found = by_column[place] if place < len(by_column) else ("",) * len(at)
            if column.numeric:
                numbers[column.name].append(_numbers(found, f"{path}, {unit}", at, column.name))
            else:
                cleaned = {cell: text_in(cell) for cell in set(found)}
                texts[column.name] += map(cleaned.__getitem__, found)
    joined = {name: np.concatenate(parts) for name, parts in numbers.items()}
    return Table(path, np.array(lines, dtype=np.int64), joined, texts, unit=unit)


def as_text(cell: str) -> str:
    """A cell that a spreadsheet shows and does not run. `read_table` undoes this."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def text_in(cell: str) -> str:
    cell = cell.rstrip("\0").strip()
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def key_of(heading: str) -> str:
    """One spelling for "Frame ID", "frame_id" and "frame id (from 0)"."""
    return re.sub(r"\(.*\)|\[.*\]|[\W_]", "", heading).casefold()


def spellings_of(column: Column) -> list[str]:
    return [key_of(name) for name in (column.heading or column.name, *column.aliases)]


def headings_in(header: list[str], places: dict[Column, int]) -> dict[str, str]:
    return {column.name: key_of(header[place]) for column, place in places.items()}


def places_in(path: Path, header: list[str], columns: Sequence[Column]) -> dict[Column, int]:
    keys = [key_of(cell) for cell in header]
    places = {}
    for column in columns:
        if key := next((spelling for spelling in spellings_of(column) if spelling in keys), None):
            if keys.count(key) > 1:
                raise InputError(f"{path}: {keys.count(key)} columns are called {key}; keep one")
            places[column] = keys.index(key)
    return places


def _numbers(cells: Sequence[Any], place: str, lines: Sequence[int], name: str) -> NDArray[np.float64]:
    try:
        return np.array(cells, dtype=np.float64)
    except ValueError:
        return np.array([_number(cell, place, line, name) for cell, line in zip(cells, lines, strict=True)])


def _number(cell: str, place: str, line: int, name: str) -> float:
    text = cell.strip().replace("\N{MINUS SIGN}", "-")
    if text.casefold() in _BLANKS:
        return np.nan
    try:
        return float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InputError(f"{place} {line}: {name} is {cell[:40]!r}; give a plain number") from None
