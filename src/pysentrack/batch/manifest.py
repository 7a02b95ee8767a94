"""Reads a manifest: a table of clips and sentences, with optional ground truth for each pair."""

import math
from dataclasses import dataclass
from pathlib import Path

from pysentrack.errors import InputError
from pysentrack.formats.table import Column, Table, read_table
from pysentrack.system.files import beside
from pysentrack.validation import frame_rate, size_from

COLUMNS = (
    Column("clip", ("video", "file", "path")),
    Column("sentence", ("caption", "query", "text")),
    Column("holds", ("truth",), required=False),
    Column("start", numeric=True, required=False),
    Column("end", numeric=True, required=False),
    Column("ids", required=False),
    Column("fps", numeric=True, required=False),
    Column("size", ("resolution",), required=False),
)
_TRUTHS = {"": None} | dict.fromkeys(("yes", "y", "true", "t", "1", "1.0"), True)
_TRUTHS |= dict.fromkeys(("no", "n", "false", "f", "0", "0.0"), False)


@dataclass(frozen=True)
class Source:
    """A clip's path, with the frame rate and picture size that the user gave for it."""

    path: Path
    fps: float | None
    size: tuple[int, int] | None


@dataclass(frozen=True)
class ManifestRow:
    where: str
    """The row's file and line, for error messages."""
    clip: str
    """The clip's path as written in the manifest."""
    source: Source
    sentence: str
    holds: bool | None
    span: tuple[float, float] | None
    """The start and end of the labelled event, in seconds."""
    id_text: str = ""

    @property
    def ids(self) -> tuple[frozenset[int], ...]:
        """For each noun, the track ids that it may have. "7;12|13" gives the first noun 7, and the second 12 or 13."""
        try:
            return tuple(frozenset(map(int, own.split("|"))) for own in self.id_text.split(";") if self.id_text)
        except ValueError:
            raise InputError(
                f"{self.where}: ids is {self.id_text[:40]!r}; give a whole number for each noun, as in 7;12"
            ) from None

    @property
    def truth(self) -> bool | None:
        """The ground truth. A row that gives a start and end but no `holds` counts as true."""
        return True if self.holds is None and self.span else self.holds


def read_manifest(path: Path, fps: float | None = None, size: tuple[int, int] | None = None) -> list[ManifestRow]:
    """Reads a manifest, whose clip paths are relative to it. `fps` and `size` are for the rows that give none."""
    table = read_table(path, COLUMNS)
    if not len(table.lines):
        raise InputError(f"{path} has a header and no rows; give each a clip and a sentence")
    return manifest_rows(table, fps, size)


def manifest_rows(table: Table, fps: float | None = None, size: tuple[int, int] | None = None) -> list[ManifestRow]:
    """The rows of a table that was read with `COLUMNS`."""
    return [_row(table, index, fps, size) for index in range(len(table.lines))]


def _row(table: Table, index: int, fps: float | None, size: tuple[int, int] | None) -> ManifestRow:
    where = table.where(index)
    clip, sentence, holds, sides = (table.text(name, index) for name in ("clip", "sentence", "holds", "size"))
    rate = table.number("fps", index)
    if not clip:
        raise InputError(f"{where}: the clip is missing; give its path")
    if holds.casefold() not in _TRUTHS:
        raise InputError(f"{where}: holds is {holds[:40]!r}; give yes or no, or leave it empty")
    source = Source(
        beside(table.path, clip),
        fps if math.isnan(rate) else frame_rate(rate, where),
        size_from(sides, f"{where}: size") if sides else size,
    )
    return ManifestRow(
        where, clip, source, sentence, _TRUTHS[holds.casefold()], table.span(index), table.text("ids", index)
    )
