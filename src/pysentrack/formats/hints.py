"""What a user says of a detections file, because the file does not."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec
import yaml

from pysentrack.errors import InputError
from pysentrack.files import PathLike, open_text, read_json
from pysentrack.formats.coco_classes import BY_CATEGORY_ID, CONTIGUOUS

NamesSource = PathLike | Sequence[str] | Mapping[int, str]
_FILE_NAME = re.compile(r".*([/\\].*)?\.(txt|names|ya?ml|json)", re.IGNORECASE)
_NUMBERED = re.compile(r"\s*(\d{1,18})\s*[=:](.*)")


class Names(NamedTuple):
    words: tuple[str, ...]
    numbers: tuple[int, ...] | None = None
    """None if they count up from wherever the format starts."""

    def by_number(self, first: int) -> dict[int, str]:
        return dict(zip(self.numbers or range(first, first + len(self.words)), self.words, strict=True))


@dataclass(frozen=True)
class Hints:
    fps: float | None = None
    size: tuple[int, int] | None = None
    format: str | None = None
    names: Names | None = None
    frame_column: str | None = None
    video: Path | None = None
    keep_ids: bool = False


class Category(msgspec.Struct):
    id: int
    name: str


class _NamesFile(msgspec.Struct):
    """Of Ultralytics or of COCO."""

    names: dict[int, str] | list[str] = []
    categories: list[Category] = []


_PRESETS = {"coco": Names(CONTIGUOUS), "coco91": Names(BY_CATEGORY_ID, tuple(range(len(BY_CATEGORY_ID))))}


def names_from(source: NamesSource) -> Names:
    """From "coco", "coco91", "person,car", "1=person,3=car", a file, a list or a dict."""
    if isinstance(source, str) and source.lower() in _PRESETS:
        return _PRESETS[source.lower()]
    if isinstance(source, os.PathLike) or (isinstance(source, str) and _FILE_NAME.fullmatch(source)):
        return _read(Path(source))
    return _checked(source.split(",") if isinstance(source, str) else source, "the class names")


def _read(path: Path) -> Names:
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        return _checked([line for line in open_text(path) if line.strip()], str(path))
    try:
        # YAML's own types would make False of a class called "no".
        content = read_json(path) if path.suffix.lower() == ".json" else yaml.load(open_text(path), yaml.BaseLoader)
        if isinstance(content, dict) and content.keys() & {"names", "categories"}:
            file = msgspec.convert(content, _NamesFile, strict=False)
            content = file.names or {one.id: one.name for one in file.categories}
    except (yaml.YAMLError, msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"{path} does not list class names ({' '.join(str(error).split())[:120]})") from None
    return _checked(content, str(path))


def _checked(given: object, place: str) -> Names:
    lines = [f"{number}={name}" for number, name in given.items()] if isinstance(given, Mapping) else given
    if isinstance(lines, list | tuple) and lines and all(isinstance(one, str) and one.strip() for one in lines):
        numbered = [found for line in lines if (found := _NUMBERED.match(line))]
        if len(numbered) == len(lines):
            return Names(tuple(one[2].strip() for one in numbered), tuple(int(one[1]) for one in numbered))
        if not numbered and not isinstance(given, Mapping):
            return Names(tuple(line.strip() for line in lines))
    raise InputError(f"{place}: give names in order, as in person,car, or each with its number, as in 1=person,3=car")
