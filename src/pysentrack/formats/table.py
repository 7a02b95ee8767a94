"""A small table whose columns are known by name: a manifest, a list of words, or a corpus of sentences."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pysentrack.arrays import Floats, Integers
from pysentrack.errors import InputError
from pysentrack.formats.cells import Cells, key_of, text_in
from pysentrack.formats.delimited import read_cells
from pysentrack.system.files import read_text


@dataclass(frozen=True)
class Column:
    """A column to read: its name, the other headings that it may have, and whether it is numeric and required."""

    name: str
    aliases: tuple[str, ...] = ()
    numeric: bool = False
    required: bool = True


@dataclass(frozen=True)
class Table:
    """The requested columns that a file has, by name. An empty cell is NaN in `numbers` and "" in `texts`.

    A numeric column is in both.

    >>> table = read_table(Path("pairs.csv"), [Column("clip"), Column("fps", numeric=True, required=False)])
    >>> table.text("clip", 0), table.number("fps", 0)
    """

    path: Path
    lines: Integers
    numbers: dict[str, Floats]
    texts: dict[str, list[str]]
    others: tuple[str, ...] = ()
    """The names in `texts` of the columns that were not asked for."""

    def where(self, row: int) -> str:
        return f"{self.path}, line {self.lines[row]}"

    def text(self, name: str, row: int) -> str:
        return self.texts[name][row] if name in self.texts else ""

    def number(self, name: str, row: int) -> float:
        return float(self.numbers[name][row]) if name in self.numbers else math.nan

    def span(self, row: int) -> tuple[float, float] | None:
        """The seconds in a row's columns start and end, if it has them."""
        start, end = self.number("start", row), self.number("end", row)
        if math.isnan(start) != math.isnan(end) or start > end:
            raise InputError(
                f"{self.where(row)}: start is {start:g} and end is {end:g}; give both in seconds, in order, or neither"
            )
        return None if math.isnan(start) else (start, end)


def read_table(path: Path, columns: Sequence[Column], *, others: bool = False) -> Table:
    """Reads `columns`, and with `others` the rest as text. The header is the first line with all the required ones."""
    required = [column for column in columns if column.required]

    def lacks(header: list[str]) -> list[str]:
        keys = set(map(key_of, header))
        return [column.name for column in required if keys.isdisjoint(map(key_of, (column.name, *column.aliases)))]

    needed = ",".join(column.name for column in required)
    cells = read_cells(str(path), read_text(path), lacks, needed)
    places = {column: place for column in columns if (place := cells.find(column.name, *column.aliases)) is not None}
    rest = _other_places(cells, set(places.values())) if others else {}
    numbers = {column.name: cells.numbers(place, column.name) for column, place in places.items() if column.numeric}
    texts = {column.name: cells.texts(place).tolist() for column, place in (places | rest).items()}
    return Table(path, cells.lines, numbers, texts, tuple(column.name for column in rest))


def _other_places(cells: Cells, taken: set[int]) -> dict[Column, int]:
    """The remaining columns, less those with no name, such as a data frame's index."""
    names = {place: text_in(heading) for place, heading in enumerate(cells.header) if place not in taken}
    named = {place: name for place, name in names.items() if not re.fullmatch(r"(unnamed\d+)?", key_of(name))}
    for key, count in Counter(map(key_of, named.values())).items():
        if count > 1:
            raise InputError(f"{cells.name}: {count} columns are called {key}; keep one")
    return {Column(name): place for place, name in named.items()}
