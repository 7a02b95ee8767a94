"""The one reader of tables in text, which takes them as spreadsheets and scripts really save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, starmap
from pathlib import Path
from typing import NamedTuple

from pysentrack.errors import InputError, NoHeaderError
from pysentrack.files import open_text, replacing
from pysentrack.formats.table import (
    Column,
    Table,
    as_text,
    headings_in,
    key_of,
    places_in,
    spellings_of,
    table_from,
    text_in,
)

_SEPARATORS = ",;\t|"
HEAD = 2**16
"""Bytes that tell what a file is."""
_HEADER_WITHIN, _NARROWEST = 50, 5


class FirstRow(NamedTuple):
    separator: str
    skipped: int
    cells: list[str]
    has_header: bool


def read_table(path: Path, columns: Sequence[Column], *, others: bool = False) -> Table:
    """`columns`, and the rest as text if `others` says so. The header is the first row that names the required ones."""
    text = open_text(path)
    separator, skipped, header = _find_header(path, list(islice(text, _HEADER_WITHIN)), columns)
    places = places_in(path, header, columns)
    rest = _other_places(path, header, places) if others else {}
    text.seek(0)
    table = table_from(
        path, _rows(path, islice(text, skipped, None), separator, skipped, header), places | rest, "line"
    )
    return replace(table, others=tuple(column.name for column in rest), headings=headings_in(header, places))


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
    return table_from(path, starmap(checked, rows), {column: place for place, column in enumerate(columns)}, "line")


def first_row(path: Path) -> FirstRow | None:
    """The first that has several cells and begins with a number."""
    return _first_row(list(islice(open_text(path, HEAD), _HEADER_WITHIN)))


def write_table(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def _find_header(path: Path, lines: list[str], columns: Sequence[Column]) -> tuple[str, int, list[str]]:
    """The separator, the number of lines up to and with the header, and the header's cells."""
    required = {column.name: spellings_of(column) for column in columns if column.required}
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


def _other_places(path: Path, header: list[str], taken: dict[Column, int]) -> dict[Column, int]:
    """Less those with no name, such as a data frame's index."""
    places = {place: text_in(cell) for place, cell in enumerate(header) if place not in taken.values()}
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
