"""Which format a file or a folder has."""

import re
from collections.abc import Callable
from pathlib import Path

from pysentrack.errors import InputError
from pysentrack.files import open_text
from pysentrack.formats import coco, cvat, kitti, mot, plain, supervision, ultralytics
from pysentrack.formats.contents import Contents
from pysentrack.formats.delimited import HEAD, first_row
from pysentrack.formats.hints import Hints

TABLES = (".csv", ".tsv")
READERS: dict[str, Callable[[Path, Hints], Contents]] = {
    "csv": plain.read,
    "mot": mot.read,
    "coco": coco.read,
    "ultralytics": ultralytics.read,
    "supervision": lambda path, hints: (plain if path.suffix.lower() in TABLES else supervision).read(path, hints),
    "kitti": kitti.read,
    "cvat": cvat.read,
}
SUFFIXES = (*TABLES, ".txt", ".json", ".xml", ".ini")
_NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?|nan|", re.IGNORECASE)


def read(path: Path, hints: Hints) -> Contents:
    name = hints.format or format_of(path) or {".json": "supervision", ".xml": "cvat"}.get(path.suffix.lower(), "csv")
    if name not in READERS:
        raise InputError(f"the format is {name!r}; give one of {', '.join(READERS)}")
    return READERS[name](path, hints)


def format_of(path: Path) -> str | None:
    """None for what may be a table with a header, or no detections at all."""
    if mot.file_of(path):
        return "mot"
    if path.is_dir():
        return "ultralytics" if any(map(ultralytics.is_label_folder, (path, path / "labels"))) else None
    head = _head(path)
    if head.startswith("<"):
        return "cvat" if "<annotations" in head else None
    if re.match(r'[\[{]\s*["{]', head):
        is_coco = re.search(r'"(bbox|images|annotations|categories|videos)"\s*:', head)
        return "supervision" if head[0] == "[" and '"x_min"' in head else "coco" if is_coco else None
    return _of_bare_table(path)


def _head(path: Path) -> str:
    return open_text(path, HEAD).read().lstrip()


def _of_bare_table(path: Path) -> str | None:
    if not (first := first_row(path)) or first.has_header:
        return None
    cells, width = first.cells, len(first.cells)
    words = [place for place, cell in enumerate(cells) if not _NUMBER.fullmatch(cell)]
    if width in kitti.WIDTHS and words == ([] if width == kitti.DETECTIONS else [2]):
        return "kitti"
    if 1 in words or len(words) > 3:
        return None
    if width in ultralytics.WIDTHS and first.separator == " ":
        return "ultralytics"
    # With fewer columns, only a confidence in its place tells it from any other table of numbers.
    return "mot" if width in (9, 10) or (width in (7, 8) and re.match(r"-?[01]\b", cells[6])) else None
