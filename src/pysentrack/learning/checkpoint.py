"""Saves the result of each training stage, so that an interrupted run can resume."""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import msgspec

from pysentrack.errors import InputError
from pysentrack.learning.crew import Crew
from pysentrack.learning.examples import Example
from pysentrack.system.outputs import Kind, replacing

Result = TypeVar("Result")
_FORMAT = "pysentrack checkpoint"
CHECKPOINT = Kind("a checkpoint", head=rb'\{"format":"pysentrack checkpoint"')


class _CheckpointFile(msgspec.Struct):
    format: str
    fingerprint: str
    stages: dict[str, msgspec.Raw]


class Stages:
    """Runs named stages, and skips any whose result is already in the checkpoint file.

    Results are stored as JSON, which preserves every number exactly. A checkpoint whose fingerprint shows other inputs
    is ignored and overwritten.
    """

    def __init__(self, path: Path | None, fingerprint: str, announce: Callable[[str], None]) -> None:
        self._path, self._announce, self._kept = path, announce, _CheckpointFile(_FORMAT, fingerprint, {})
        if path and path.exists():
            try:
                found = msgspec.json.decode(path.read_bytes(), type=_CheckpointFile)
            except (OSError, msgspec.DecodeError):
                found = None
            if not found or found.format != _FORMAT:
                raise InputError(f"{path} is there, and is not a checkpoint of `learn`; remove it or choose another")
            self._kept = found if found.fingerprint == fingerprint else self._kept

    def run(self, name: str, kind: type[Result], work: Callable[[], Result]) -> Result:
        self._announce(name)
        if name not in self._kept.stages:
            self._kept.stages[name] = msgspec.Raw(msgspec.json.encode(work()))
            if self._path:
                with replacing(self._path, CHECKPOINT) as scratch:
                    scratch.write_bytes(msgspec.json.encode(self._kept))
        return msgspec.json.decode(self._kept.stages[name], type=kind)

    def run_together(self, works: Mapping[str, Callable[[], Result]], kind: type[Result], crew: Crew) -> list[Result]:
        """Runs independent stages side by side, and saves them in order."""
        names = [name for name in works if name not in self._kept.stages]
        with crew.running([works[name] for name in names]) as results:
            started = dict(zip(names, results, strict=True))
            return [self.run(name, kind, started.get(name, work)) for name, work in works.items()]


def fingerprint(examples: Iterable[Example], *settings: object) -> str:
    """Hashes the package version, the training data and the settings, which together identify a run."""
    digest, seen = hashlib.sha256(msgspec.json.encode([version("pysentrack"), *settings])), dict[int, int]()
    for clip, reading, holds, _ in examples:
        if id(clip) not in seen:
            arrays = (clip.times, clip.offsets, clip.boxes, clip.scores, clip.classes, clip.flow, clip.camera)
            for array in (*arrays, *clip.columns.values(), clip.ids if clip.keeps_ids else None):
                digest.update(b"-" if array is None else array.tobytes())
            digest.update(repr((clip.labels, list(clip.columns), clip.size, clip.fps, clip.camera_mode)).encode())
        digest.update(repr((seen.setdefault(id(clip), len(seen)), reading, holds)).encode())
    return digest.hexdigest()
