"""Clips kept on disk, so that a second sentence costs no detection. Any of it may be deleted at any time."""

import hashlib
import logging
import os
import zipfile
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.files import replacing

_RECIPE = 1
"""Raise it with any change to what a video becomes."""

_log = logging.getLogger(__name__)


def root() -> Path:
    if own := os.environ.get("PYSENTRACK_CACHE"):
        return Path(own).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "pysentrack")


def folder(name: str) -> Path:
    """Only its owner can read it, since detections tell who was where."""
    path = root() / name
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make {path}: {error.strerror}; set PYSENTRACK_CACHE to a folder of yours") from None
    return path


def key(files: Iterable[Path], *settings: object) -> str:
    """By the files' contents, so that a copy is found and an edit is not."""
    digests = []
    for path in files:
        try:
            with path.open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest())
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None
    return hashlib.sha256(repr((_RECIPE, digests, settings)).encode()).hexdigest()[:40]


def fetch(key: str, video: Path) -> Clip | None:
    try:
        with (root() / "clips" / f"{key}.npz").open("rb") as file, np.load(file) as stored:
            arrays: dict[str, Any] = dict(stored)
        arrays |= {
            "fps": float(arrays["fps"]),
            "labels": tuple(arrays["labels"].tolist()),
            "size": tuple(arrays["size"].tolist()),
        }
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None
    return Clip(**arrays, name=str(video), video=video.absolute())


def store(key: str, clip: Clip) -> None:
    values = {field.name: getattr(clip, field.name) for field in fields(clip) if field.name not in ("name", "video")}
    try:
        with replacing(folder("clips") / f"{key}.npz") as scratch:
            np.savez(scratch, **{name: value for name, value in values.items() if value is not None})
    except InputError as error:
        _log.warning("the detections of %s will not be kept: %s", clip.name, error)
