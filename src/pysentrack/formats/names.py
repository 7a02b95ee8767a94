"""What a file's class numbers mean, as `--names` gives it."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from pysentrack.errors import InputError
from pysentrack.formats.coco_classes import BY_CATEGORY_ID, CONTIGUOUS
from pysentrack.system.files import PathLike, read_json, read_text

NamesSource = PathLike | Sequence[str] | Mapping[int, str]
_FILE_NAME = re.compile(r".*([/\\].*)?\.(txt|names|ya?ml|json)", re.IGNORECASE)
_NUMBERED = re.compile(r"\s*(\d{1,18})\s*[=:](.*)")


class Names(NamedTuple):
    """Class names, and optionally their class numbers."""

    words: tuple[str, ...]
    numbers: tuple[int, ...] | None = None
    """None for a plain list, which is numbered from the first class number of the file's format."""

    def by_number(self, first: int) -> dict[int, str]:
        return dict(zip(self.numbers or range(first, first + len(self.words)), self.words, strict=True))


class Category(msgspec.Struct):
    """A class in COCO's JSON."""

    id: int
    name: str


class _NamesFile(msgspec.Struct):
    """Ultralytics' data.yaml, or COCO's annotations."""

    names: dict[int, str] | list[str] = []
    categories: list[Category] = []


PRESETS = {
    "coco": Names(CONTIGUOUS),
    "coco80": Names(CONTIGUOUS, tuple(range(len(CONTIGUOUS)))),
    "coco91": Names(BY_CATEGORY_ID, tuple(range(len(BY_CATEGORY_ID)))),
}


def names_from(source: NamesSource) -> Names:
    """Reads class names from a preset such as "coco", "person,car", "1=person,3=car", a file, a list or a dict."""
    if file := names_file(source):
        return _read(file)
    if isinstance(source, str):
        return PRESETS.get(source.lower()) or _checked(source.split(","), "the class names")
    return _checked(source, "the class names")


def names_file(source: NamesSource | None) -> Path | None:
    if isinstance(source, os.PathLike) or (isinstance(source, str) and _FILE_NAME.fullmatch(source)):
        return Path(source)
    return None


def _read(path: Path) -> Names:
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        return _checked([line for line in read_text(path).splitlines() if line.strip()], str(path))
    import yaml

    try:
        # BaseLoader keeps all values as text. Otherwise a class called "no" would become False.
        content = read_json(path) if path.suffix.lower() == ".json" else yaml.load(read_text(path), yaml.BaseLoader)
        if isinstance(content, dict) and content.keys() & {"names", "categories"}:
            file = msgspec.convert(content, _NamesFile, strict=False)
            content = file.names or {category.id: category.name for category in file.categories}
            # data.yaml numbers classes from 0, but Ultralytics' predictions.json numbers the same classes from 1. As a
            # plain list, the names fit either.
            if isinstance(file.names, dict) and sorted(file.names) == list(range(len(content))):
                content = [name for _, name in sorted(file.names.items())]
    except (yaml.YAMLError, msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"{path} does not list class names ({' '.join(str(error).split())[:120]})") from None
    return _checked(content, str(path))


def _checked(given: object, place: str) -> Names:
    lines = [f"{number}={name}" for number, name in given.items()] if isinstance(given, Mapping) else given
    if isinstance(lines, list | tuple) and lines and all(isinstance(line, str) and line.strip() for line in lines):
        numbered = [match for line in lines if (match := _NUMBERED.match(line))]
        if len(numbered) == len(lines):
            return Names(tuple(match[2].strip() for match in numbered), tuple(int(match[1]) for match in numbered))
        if not numbered and not isinstance(given, Mapping):
            return Names(tuple(line.strip() for line in lines))
    raise InputError(f"{place}: give names in order, as in person,car, or each with its number, as in 1=person,3=car")
