"""Keeps the zones that are drawn on the page, in ordinary lexicon files."""

import re
from functools import lru_cache
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from msgspec import Struct

from pysentrack.errors import InputError
from pysentrack.lexicon import load_lexicon
from pysentrack.lexicon.zones import with_zones
from pysentrack.system.files import read_text
from pysentrack.system.outputs import make_folder, replacing
from pysentrack.tracklets import Zone
from pysentrack.vocabulary import normalise
from pysentrack.web.folder import ServedFolder
from pysentrack.web.shelf import Shelved

_CAMERA = "camera.lexicon"
_SHAPE = r"[-\d.,()%\s]*[\d)%]"
"""The points of a zone's statement, without any spellings or comment after them."""


class DrawnZone(Struct):
    name: str
    points: list[tuple[float, float]]
    is_shared: bool = False
    """Whether it is for every clip in the same folder, as those of one camera are."""


class ZoneFiles:
    """The clip "yard/monday.mp4" has "zones/yard/monday.mp4.lexicon", which extends "zones/yard/camera.lexicon".

    A change rewrites only its own zone's line, so it keeps what another tab or a text editor has put there.
    """

    def __init__(self, folder: ServedFolder) -> None:
        self._folder = folder

    def file(self, clip: Shelved) -> Path | None:
        """The lexicon with all of a clip's zones."""
        return next(filter(Path.exists, self._files(clip)), None)

    def read(self, clip: Shelved) -> list[DrawnZone]:
        if not (file := self.file(clip)):
            return []
        own_text, camera_text = map(_text_of, self._files(clip))
        zones = []
        for zone in _zones_in(file, own_text, camera_text):
            scales = [
                side if is_share else 1
                for is_share, side in zip(zone.shares, clip.size * len(zone.shares), strict=False)
            ]
            numbers = [number * scale for number, scale in zip(zone.coordinates, scales, strict=True)]
            points = list(zip(numbers[::2], numbers[1::2], strict=True))
            zones.append(DrawnZone(zone.name, points, not _statement_of(zone.name).search(own_text)))
        return zones

    def points(self, clip: Shelved) -> dict[str, list[tuple[float, float]]]:
        """A clip's zones, as `search` takes them."""
        return {zone.name: zone.points for zone in self.read(clip)}

    def change(self, clip: Shelved, old_name: str | None, zone: DrawnZone | None) -> None:
        """Adds a zone, replaces the one called `old_name` with it, or with no `zone` deletes that one."""
        if zone:
            zone = DrawnZone(
                normalise(zone.name) or zone.name, [(round(x), round(y)) for x, y in zone.points], zone.is_shared
            )
            with_zones(None, {zone.name: zone.points})
        with self._folder.editing():
            zones, files = {one.name: one for one in self.read(clip)}, self._files(clip)
            if zone and zone.name != old_name and zone.name in zones:
                raise InputError(f'there is already a zone called "{zone.name}"; choose another name')
            texts = [_text_of(files[0]) or f'extends "{_CAMERA}"\n', _text_of(files[1]) or 'extends "everyday"\n']
            old, ending = zones.get(old_name or ""), "\n"
            if old:
                if not (line := _statement_of(old.name).search(texts[old.is_shared])):
                    raise InputError(f'the zone "{old.name}" was written by hand; change it in {self.file(clip)}')
                texts[old.is_shared], ending = line.string.replace(line[0], "", 1), line[1] + "\n"
            if zone:
                statement = f'zone "{zone.name}" = {", ".join(map(str, zone.points))}{ending}'
                texts[zone.is_shared] = f"{texts[zone.is_shared].rstrip()}\n{statement}"
            make_folder(files[0].parent)
            # The camera's file comes first, since the other cannot be read without it.
            for file, text in zip(files[::-1], texts[::-1], strict=True):
                with replacing(file, None) as scratch:
                    scratch.write_text(text, encoding="utf-8")

    def _files(self, clip: Shelved) -> tuple[Path, Path]:
        """The clip's own file and its camera's."""
        path = PurePosixPath(clip.file.relative_to(self._folder.path).as_posix())
        # The name of a video within a table is any text, so it must not be read as a path.
        name = path.name + quote(clip.source.removeprefix(str(clip.file)), safe="#")
        own = f"{name}.lexicon" if name not in ("", "camera") else f"{name}.clip.lexicon".lstrip(".")
        return self._folder.own("zones", str(path.parent), own), self._folder.own("zones", str(path.parent), _CAMERA)


@lru_cache(maxsize=4096)
def _zones_in(file: Path, *_texts: str) -> tuple[Zone, ...]:
    """It is cached by the files' texts, since every search reads the zones of every clip."""
    return load_lexicon(file).zones


def _text_of(file: Path) -> str:
    return read_text(file) if file.exists() else ""


def _statement_of(name: str) -> re.Pattern[str]:
    """Matches a zone's statement, with any indented lines that continue it. Its group is what follows the points."""
    spelling = r"[\W_]+".join(map(re.escape, name.split()))
    return re.compile(rf'^zone +"{spelling}" *= *{_SHAPE}(.*(?:\n[ \t]+\S.*)*)\n?', re.MULTILINE | re.IGNORECASE)
