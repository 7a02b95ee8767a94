"""The cells of any table, by column, and their values as numbers or as text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pysentrack.arrays import Floats, Integers
from pysentrack.errors import InputError
from pysentrack.validation import Coded, Where

RawColumn = Any
"""A chunked Arrow array of strings, from a text file, or a NumPy array of any type."""

_BLANKS = frozenset({"", "-", "na", "n/a", "#n/a", "<na>", "null", "none"})
# The start of a cell that a spreadsheet would run as a formula, after any apostrophes that escape it.
_FORMULA = re.compile(r"'*[=+\-@]")
# Arrow sees a quote only as a cell's first character, but people write `a, "b"`.
_PADDED_QUOTES = re.compile(r' +"(.*)"\s*', re.DOTALL)


@dataclass(frozen=True)
class Cells:
    """A table as it was read, before anything is known of what its columns mean.

    Text files, JSON records, Parquet and data frames are all converted to this, so they share one parser for values and
    one style of error message. A `place` is the index of a column.

    >>> place = cells.find("score", "confidence")
    >>> cells.numbers(place)  # reads "0,9" and "90%" alike, or raises "boxes.csv, line 7: score is 'high'; ..."
    """

    name: str
    header: list[str]
    columns: list[RawColumn]
    lines: Integers
    """Each row's line or record number in the source, for error messages."""
    unit: str = "line"
    """What `lines` counts, such as "line" or "record"."""

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def keys(self) -> list[str]:
        return [key_of(heading) for heading in self.header]

    def where(self, row: int) -> str:
        return f"{self.name}, {self.unit} {self.lines[row]}"

    def find(self, *spellings: str) -> int | None:
        """The index of the column with the first of these headings that the table has, or None."""
        key = next((key for key in map(key_of, spellings) if key in self.keys), None)
        if key is not None and self.keys.count(key) > 1:
            raise InputError(f"{self.name}: {self.keys.count(key)} columns are called {key}; keep one")
        return None if key is None else self.keys.index(key)

    def numbers(self, place: int, name: str | None = None) -> Floats:
        """A column's numbers, with NaN for an empty cell. An error calls the column `name`."""
        return numbers_in(self.columns[place], name or self.header[place], self.where)

    def texts(self, place: int) -> Coded:
        """A column's text, without padding, and with "" for an empty cell."""
        return _texts_in(self.columns[place])

    def rows(self, rows: Integers) -> "Cells":
        return replace(self, columns=[take(column, rows) for column in self.columns], lines=self.lines[rows])


def numbers_in(column: RawColumn, name: str, where: Where) -> Floats:
    try:
        return np.array(column, np.float64) if isinstance(column, np.ndarray) else _arrow_floats(column)
    except (ValueError, TypeError, OverflowError):
        codes, texts = _texts_in(column)
    values = list(map(number_in, texts))
    if None in values:
        row = int(np.argmax(np.array([value is None for value in values])[codes]))
        raise InputError(f"{where(row)}: {name} is {texts[codes[row]][:40]!r}; give a plain number")
    return np.array(values, np.float64).take(codes)


def _texts_in(column: RawColumn) -> Coded:
    codes, values = _distinct(column)
    cleaned = Coded.of(["" if value is None or value != value else text_in(str(value)) for value in values])
    return Coded(codes if len(cleaned.values) == len(values) else cleaned.codes[codes], cleaned.values)


@lru_cache(maxsize=1024)
def key_of(heading: str) -> str:
    """Normalises a heading, so that "Frame ID", "frame_id" and "frame id (from 0)" all become "frameid"."""
    return re.sub(r"\(.*\)|\[.*\]|[\W_]", "", heading).casefold()


def as_text(cell: str) -> str:
    """Escapes a cell with an apostrophe if a spreadsheet would run it as a formula. `text_in` undoes this."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def text_in(cell: str) -> str:
    """A cell's text, without padding, quotes that follow padding, or the apostrophe that `as_text` adds."""
    quoted = _PADDED_QUOTES.fullmatch(cell)
    cell = (quoted[1].replace('""', '"') if quoted else cell).rstrip("\0").strip()
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def number_in(text: str) -> float | None:
    """Parses a number, allowing a decimal comma or a percent sign. A blank gives NaN, and other text None."""
    text = text.replace("\N{MINUS SIGN}", "-")
    if text.casefold() in _BLANKS:
        return np.nan
    try:
        return float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None


def objects(values: Sequence[object]) -> NDArray[np.object_]:
    """A one-dimensional object array of the values. `np.array` would add an axis if they were lists."""
    return np.fromiter(values, object, len(values))


# The functions below pass buffers between Arrow and NumPy, since Arrow's own conversions import pandas wherever it
# is installed, which takes longer than reading most files does.


def take(column: RawColumn, rows: Integers) -> RawColumn:
    if isinstance(column, np.ndarray):
        return column[rows]
    buffer = pa.py_buffer(np.ascontiguousarray(rows, np.int64))
    return column.take(pa.Array.from_buffers(pa.int64(), len(rows), [None, buffer]))


def has_text(column: RawColumn, text: str) -> NDArray[np.bool_]:
    """Whether each cell of an Arrow column holds just this text, with any padding."""
    if text:
        cleaned = pc.ascii_trim(column, characters=' \t"\N{ZERO WIDTH NO-BREAK SPACE}')
        return _flags(pc.and_kleene(column.is_valid(), pc.match_like(cleaned, re.sub(r"[%_\\]", r"\\\g<0>", text))))
    return _flags(pc.or_kleene(column.is_null(), pc.utf8_is_space(column)))


def _flags(flags: RawColumn) -> NDArray[np.bool_]:
    return _joined(flags.cast(pa.uint8()).chunks, np.bool_)


def _values_of(chunk: RawColumn, dtype: type) -> NDArray[Any]:
    return np.frombuffer(chunk.buffers()[1] or b"", dtype, len(chunk), chunk.offset * np.dtype(dtype).itemsize)


def _joined(chunks: Iterable[RawColumn], dtype: type) -> NDArray[Any]:
    return np.concatenate([np.empty(0, dtype), *(_values_of(chunk, dtype) for chunk in chunks)])


def _arrow_floats(column: RawColumn) -> Floats:
    """Casts a column to floats one chunk at a time, since a failing cast is slow and does not stop early."""
    values, start = np.full(len(column), np.nan), 0
    for chunk in column.chunks:
        if chunk.null_count < len(chunk):
            is_given = _values_of(chunk.is_valid().cast(pa.uint8()), np.bool_) if chunk.null_count else True
            np.copyto(
                values[start : start + len(chunk)], _values_of(chunk.cast(pa.float64()), np.float64), where=is_given
            )
        start += len(chunk)
    return values


def _distinct(column: RawColumn) -> Coded:
    if not isinstance(column, np.ndarray):
        # The chunks share one dictionary.
        chunks = column.dictionary_encode(null_encoding="encode").chunks
        return Coded(
            _joined((chunk.indices for chunk in chunks), np.int32), chunks[-1].dictionary.to_pylist() if chunks else []
        )
    if column.dtype != object:
        values, codes = np.unique(column, return_inverse=True)
        return Coded(codes, values.tolist())
    return Coded.of([None if _is_missing(value) else str(value) for value in column])


def _is_missing(value: object) -> bool:
    """None, NaN, or pandas' NA."""
    return value is None or (isinstance(value, float) and value != value) or type(value).__name__ == "NAType"
