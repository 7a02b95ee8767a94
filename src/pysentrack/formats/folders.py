"""Finds the clips in a folder and its subfolders, and warns of the files that it skips."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from pysentrack.errors import InputError
from pysentrack.formats import mot, sniffing, ultralytics
from pysentrack.formats.document import Document
from pysentrack.formats.hints import Hints
from pysentrack.system.index_entries import code_version
from pysentrack.system.media import IMAGES, images_in, is_drawing, is_video
from pysentrack.system.stamps import remembered

_MOST_NAMED = 10
"""How many skipped files a warning lists for one folder, suffix and reason. The rest are only counted."""
_PARTS_OF_A_SEQUENCE = ("det", "gt", "img1", "seqinfo.ini")

_log = logging.getLogger(__name__)


def clips_in(folder: Path, hints: Hints) -> list[Path]:
    """The paths of the clips in and below a folder, by name. Hidden files are ignored, and links are followed."""
    walk = _Walk(hints)
    clips = list(walk.clips(folder))
    if not clips and images_in(folder):
        return [folder]
    for (parent, _, reason), names in walk.skipped.items():
        more = f" and {len(names) - _MOST_NAMED:,} more in {parent}" if len(names) > _MOST_NAMED else ""
        _log.warning("skipped %s%s: %s", ", ".join(str(parent / name) for name in names[:_MOST_NAMED]), more, reason)
    return clips


class _Walk:
    """A recursive search for clips, which records the names of skipped files by (folder, suffix, reason)."""

    def __init__(self, hints: Hints) -> None:
        self._hints, self._visited = hints, set[Path]()
        self.skipped: dict[tuple[Path, str, str], list[str]] = defaultdict(list)

    def clips(self, folder: Path) -> Iterator[Path]:
        if folder.resolve() in self._visited:
            return
        self._visited.add(folder.resolve())
        try:
            entries = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
        except OSError as error:
            raise InputError(f"cannot read the folder {folder}: {error.strerror}") from None
        if self._holds_detections(folder):
            yield folder
            parts = {*ultralytics.label_files(folder), folder / "classes.txt", folder / "labels"}
            parts |= {folder / name for name in _PARTS_OF_A_SEQUENCE if mot.file_of(folder)}
            for path in (path for path in entries if path not in parts):
                self._skip(path, f"{folder} is one clip's detections; to search more of it, name that too")
            return
        clips = {path for path in entries if self._is_clip(path)}
        frames = set() if clips else self._frames_in(folder)
        if frames:
            yield folder
        for path in entries:
            if path.is_dir():
                yield from self.clips(path)
            elif path in clips:
                yield path
            elif path not in frames:
                self._skip(path, _reason_to_skip(path))

    def _is_clip(self, path: Path) -> bool:
        if not path.is_file():
            return False
        if is_video(path):
            return not is_drawing(path)
        suffix = sniffing.suffix_of(path)
        is_candidate = suffix in sniffing.SUFFIXES and suffix != ".ini"
        return suffix in sniffing.TABLES or (
            is_candidate and (bool(self._hints.format) or self._holds_detections(path))
        )

    def _holds_detections(self, path: Path) -> bool:
        def format_name() -> str:
            return sniffing.format_of(Document(path), self._hints) or ""

        try:
            return bool(remembered([path], f"format, by {code_version()} with {self._hints}", format_name))
        # It may be a clip, so let its reader report the cause.
        except InputError:
            return True

    def _frames_in(self, folder: Path) -> set[Path]:
        """A folder's images, if they are numbered as frames are and their rate is known."""
        images = images_in(folder)
        is_numbered = len(images) > 1 and all(any(map(str.isdigit, image.stem)) for image in images)
        return set(images) if is_numbered and (self._hints.fps is not None or mot.info_of(folder)) else set()

    def _skip(self, path: Path, reason: str) -> None:
        self.skipped[path.parent, path.suffix.lower(), reason].append(path.name)


def _reason_to_skip(path: Path) -> str:
    if not path.exists():
        return "a link to nothing"
    if path.is_file() and is_drawing(path):
        return "drawn by pysentrack"
    if path.suffix.lower() in IMAGES:
        return "to search images as frames, name their folder and give --fps"
    return "not known as a video or as detections; if it is one, name it"
