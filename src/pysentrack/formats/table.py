"""The one reader of tables, which takes them as spreadsheets and scripts really save them."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, starmap, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pysentrack.errors import InputError, NoHeaderError
from pysentrack.files import open_text, replacing

_SEPARATORS = ",;\t|"
HEAD = 2**16
"""Bytes that tell what a file is."""
_HEADER_WITHIN, _NARROWEST = 50, 5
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


class FirstRow(NamedTuple):
    separator: str
    skipped: int
    cells: list[str]
    has_header: bool


def read_table(path: Path, columns: Sequence[Column], *, others: bool = False) -> Table:
    """`columns`, and the rest as text if `others` says so. The header is the first row that names the required ones."""
    text = open_text(path)
    separator, skipped, header = _find_header(path, list(islice(text, _HEADER_WITHIN)), columns)
    places = _places(path, header, columns)
    rest = _other_places(path, header, places) if others else {}
    text.seek(0)
    table = _filled(path, _rows(path, islice(text, skipped, None), separator, skipped, header), places | rest, "line")
    return replace(table, others=tuple(column.name for column in rest), headings=_headings(header, places))


def read_bare_table(path: Path, columns: Sequence[Column]) -> Table:
    """One with no header, whose columns come in this order."""
    text, least = open_text(path), sum(column.required for column in columns)
    first = _first_row(list(islice(text, _HEADER_WITHIN)))
    text.seek(0)
    separator, skipped = first[:2] if first else (" ", 0)

    def checked(line: int, cells: list[str]) -> tuple[int, list[str]]:
        if not least <= len("\0".join(cells).rstrip("\0 ").split("\0")) <= len(columns):
            raise InputError(f"{path}, line {line}: {len(cells)} cells; give {', '.join(one.name for one in columns)}")
        return line, cells

    rows = _rows(path, (line.strip() for line in islice(text, skipped, None)), separator, skipped, None)
    return _filled(path, starmap(checked, rows), {column: place for place, column in enumerate(columns)}, "line")


def first_row(path: Path) -> FirstRow | None:
    """The first that has several cells and begins with a number."""
    return _first_row(list(islice(open_text(path, HEAD), _HEADER_WITHIN)))


def table_of(path: Path, records: Sequence[Mapping[str, object]], columns: Sequence[Column], unit: str) -> Table:
    """From a file's records, which errors call by `unit` and their number."""
    header = list(dict.fromkeys(chain.from_iterable(records))) or [one.name for one in columns]
    places = _places(path, header, columns)
    if missing := [one.name for one in columns if one.required and one not in places]:
        raise NoHeaderError(f"{path}: no {unit} has {', '.join(missing)}")
    keys = [header[place] for place in places.values()]
    rows = (["" if (cell := one.get(key)) is None else str(cell) for key in keys] for one in records)
    table = _filled(path, enumerate(rows, 1), {column: place for place, column in enumerate(places)}, unit)
    return replace(table, headings=_headings(header, places))


def _filled(path: Path, rows: Iterator[tuple[int, list[str]]], places: dict[Column, int], unit: str) -> Table:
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
                cleaned = {cell: _text(cell) for cell in set(found)}
                texts[column.name] += map(cleaned.__getitem__, found)
    joined = {name: np.concatenate(parts) for name, parts in numbers.items()}
    return Table(path, np.array(lines, dtype=np.int64), joined, texts, unit=unit)


def write_table(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def as_text(cell: str) -> str:
    """A cell that a spreadsheet shows and does not run. `read_table` undoes this."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _text(cell: str) -> str:
    cell = cell.rstrip("\0").strip()
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def key_of(heading: str) -> str:
    """One spelling for "Frame ID", "frame_id" and "frame id (from 0)"."""
    return re.sub(r"\(.*\)|\[.*\]|[\W_]", "", heading).casefold()


def _spellings(column: Column) -> list[str]:
    return [key_of(name) for name in (column.heading or column.name, *column.aliases)]


def _find_header(path: Path, lines: list[str], columns: Sequence[Column]) -> tuple[str, int, list[str]]:
    """The separator, the number of lines up to and with the header, and the header's cells."""
    required = {column.name: _spellings(column) for column in columns if column.required}
    missing, nearest = list(required), ""
    for number, line in enumerate(lines, 1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))
            keys = set(map(key_of, cells))
            lacks = [name for name, spellings in required.items() if keys.isdisjoint(spellings)]
            if not lacks:
                return separator, number, cells
            if len(lacks) < len(missing) or not nearest:
                missing, nearest = lacks, line.strip()
    found = f"{nearest[:80]!r} has no column {', '.join(missing)}" if nearest else "the file is empty"
    raise NoHeaderError(f"{path}: {found}; it needs a header with {','.join(required)}")


def _first_row(lines: list[str]) -> FirstRow | None:
    for number, line in enumerate(lines):
        for separator in ";\t|, ":
            row = next(csv.reader([line.strip()[:HEAD]], delimiter=separator, skipinitialspace=True), [])
            cells = "\0".join(cell.strip() for cell in row).rstrip("\0").split("\0")
            if len(cells) >= _NARROWEST and re.fullmatch(r"\d+([.,]0*)?([eE]\+?\d+)?|\d\.\d+[eE]\+\d+", cells[0]):
                above = [one for one in lines[:number] if one.strip(f"{separator} \r\n") and not one.startswith("#")]
                has_header = any(len(re.findall(r"[^,;\t|]+", one.strip())) >= _NARROWEST for one in above)
                return FirstRow(separator, number, cells, has_header)
    return None


def _headings(header: list[str], places: dict[Column, int]) -> dict[str, str]:
    return {column.name: key_of(header[place]) for column, place in places.items()}


def _places(path: Path, header: list[str], columns: Sequence[Column]) -> dict[Column, int]:
    keys = [key_of(cell) for cell in header]
    places = {}
    for column in columns:
        if key := next((spelling for spelling in _spellings(column) if spelling in keys), None):
            if keys.count(key) > 1:
                raise InputError(f"{path}: {keys.count(key)} columns are called {key}; keep one")
            places[column] = keys.index(key)
    return places


def _other_places(path: Path, header: list[str], taken: dict[Column, int]) -> dict[Column, int]:
    """Less those with no name, such as a data frame's index."""
    places = {place: _text(cell) for place, cell in enumerate(header) if place not in taken.values()}
    named = {place: name for place, name in places.items() if not re.fullmatch(r"(unnamed\d+)?", key_of(name))}
    for key, count in Counter(map(key_of, named.values())).items():
        if count > 1:
            raise InputError(f"{path}: {count} columns are called {key}; keep one")
    return {Column(name): place for place, name in named.items()}


def _rows(
    path: Path, lines: Iterator[str], separator: str, skipped: int, header: list[str] | None
) -> Iterator[tuple[int, list[str]]]:
    """Rows and their line numbers, less blank rows, comments and the headers of files joined end to end."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    width = len(header or ())
    line = skipped
    try:
        for cells in reader:
            start, line = line + 1, skipped + reader.line_num
            if cells == header or not "".join(cells).strip():
                continue
            if len(cells) != width:
                if cells[0].startswith("#"):
                    continue
                if header and ("".join(cells[width:]).strip() or line > start):
                    raise InputError(
                        f"{path}, line {start}: {len(cells)} cells under a header of {width}; put a cell "
                        f"that holds {separator!r} in quotes, and close each quote"
                    )
            yield start, cells
    except csv.Error as error:
        raise InputError(f"{path}, line {line + 1}: {error}; is a quote left open?") from None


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
