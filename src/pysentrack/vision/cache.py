"""A disk cache of clips, so that a video is run through the detector only once. It may be deleted at any time."""

import hashlib
import zipfile
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pysentrack.clip import COLOUR, Clip
from pysentrack.errors import InputError
from pysentrack.system.cache_space import folder, make_room, mark_used, root, warn_not_kept
from pysentrack.system.outputs import replacing
from pysentrack.system.stamps import known_digest

_CACHE_VERSION = 3
"""Part of every key. Increase it whenever a code change alters the clip that a video gives."""
_UNSTORED = ("name", "video", "keeps_ids", "first_frame", "columns", "detector_labels", "measure_flow", "is_indexed")
"""The fields of Clip that are not stored as arrays. Each of `columns` is stored under its own name."""


def key(files: Iterable[Path], *settings: object) -> str:
    """A cache key from settings and files' contents, so that a copied file hits the cache and an edited one misses."""
    digests = list(map(known_digest, files))
    return hashlib.sha256(repr((_CACHE_VERSION, digests, settings)).encode()).hexdigest()[:40]


def digests(*arrays: NDArray[Any]) -> list[str]:
    """Stands for arrays among the settings of a key."""
    return [hashlib.sha256(array.tobytes()).hexdigest() for array in arrays]


def fetch(key: str, video: Path) -> Clip | None:
    """The cached clip for a key, named after `video`, or None if there is none."""
    if not (arrays := read("clips", key)):
        return None
    arrays |= {
        "columns": {name: arrays.pop(name) for name in COLOUR if name in arrays},
        "fps": float(arrays["fps"]),
        "labels": tuple(arrays["labels"].tolist()),
        "size": tuple(arrays["size"].tolist()),
        "damage": str(arrays["damage"]) if "damage" in arrays else None,
    }
    return Clip(**arrays, name=str(video), video=video.absolute())


def store(key: str, clip: Clip) -> None:
    values = {field.name: getattr(clip, field.name) for field in fields(clip) if field.name not in _UNSTORED}
    write("clips", key, {name: value for name, value in (values | dict(clip.columns)).items() if value is not None})


def read(kind: str, key: str) -> dict[str, Any] | None:
    """The arrays stored under a key in the subfolder `kind`, or None if they are missing or corrupt."""
    try:
        with (path := root() / kind / f"{key}.npz").open("rb") as file, np.load(file) as stored:
            # NumPy would parse a damaged array's header before its checksum is tested.
            if stored.zip.testzip():
                return None
            mark_used(path)
            return dict(stored)
    except (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile):
        return None


def write(kind: str, key: str, arrays: dict[str, Any]) -> None:
    """Stores arrays under a key in the subfolder `kind`. A failure is only a warning, since the cache is optional."""
    try:
        with replacing(folder(kind) / f"{key}.npz", None) as scratch:
            np.savez(scratch, **arrays)
            make_room(kind, scratch.stat().st_size)
    except InputError as error:
        warn_not_kept("detections", error)
