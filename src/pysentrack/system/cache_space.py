"""Where the cache is, how much it holds, and what is evicted to keep it within its limit."""

import logging
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pysentrack.errors import InputError
from pysentrack.system.outputs import SCRATCH_PREFIX

INDEX = "index"
"""The subfolder of indexes. They are evicted first, since they take seconds to rebuild and detections take hours."""
_KINDS = (INDEX, "stamps", "clips", "chunks", "places", "bookmarks", "pairs", "flow", "regions", "crops", "texts")
"""The subfolders that count towards the limit. `models` does not, since a cluster may be unable to download again."""

_ENTRY = re.compile(r"[0-9a-f]{40}(-\d+)?\.(npz|arrays)")
"""The names that we give. The cache may be set to a folder that holds other files, and those are never touched."""
_USUAL_LIMIT = 50 * 10**9
"""Bytes."""
_BLOCK = 4096
"""The fewest bytes that a file takes on a disk."""
_UNCHECKED_SHARE = 0.01
"""The share of the limit that a process may write before it lists the cache again."""
_ABANDONED = 86400
"""Seconds after which a half-written entry is taken to be that of a process that was killed."""

_allowances: dict[tuple[Path, int | None], float] = {}
"""For each cache and configured limit, the bytes that this process may still write without listing the cache."""
_warned_of: set[tuple[Path, str]] = set()
_log = logging.getLogger(__name__)


class CacheUse(NamedTuple):
    """The cache's contents and its limit, in bytes."""

    indexes: int
    detections: int
    """All that was measured in videos."""
    limit: int


class _Entry(NamedTuple):
    """A file of the cache. Entries sort in the order of eviction."""

    is_costly: bool
    last_used: float
    size: int
    path: str


def root() -> Path:
    if configured := os.environ.get("PYSENTRACK_CACHE"):
        return Path(configured).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "pysentrack")


def folder(name: str) -> Path:
    """Creates a subfolder of the cache that only its owner can read, since detections reveal who was where."""
    path = root() / name
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make {path}: {error.strerror}; set PYSENTRACK_CACHE to a folder of yours") from None
    return path


def mark_used(path: Path) -> None:
    """Records a use as the time of modification, since many file systems do not keep the time of access."""
    with suppress(OSError):
        os.utime(path)


def cache_use() -> CacheUse:
    entries = list(_entries())
    indexes, detections = (sum(entry.size for entry in entries if entry.is_costly == kind) for kind in (False, True))
    return CacheUse(indexes, detections, _limit(indexes + detections))


def make_room(kind: str, size: int) -> None:
    """Evicts the least recently used entries until `size` more bytes fit, or raises InputError if they cannot."""
    assert kind in _KINDS, f"the subfolder {kind} would never be counted or evicted"
    place, size = (root(), _configured_limit()), max(size, _BLOCK)
    if size <= _allowances.get(place, 0):
        _allowances[place] -= size
        return
    entries = sorted(_entries())
    used = sum(entry.size for entry in entries)
    limit = _limit(used)
    evictable = [entry for entry in entries if kind != INDEX or not entry.is_costly]
    if used - sum(entry.size for entry in evictable) + size > limit:
        raise InputError(
            f"the cache has no room for {size / 1e6:,.1f} MB within its limit of {limit / 1e6:,.0f} MB; "
            "raise PYSENTRACK_CACHE_MB"
        )
    for entry in evictable:
        if used + size <= limit:
            break
        # Another process may have evicted it already. One that has it mapped can still read it.
        with suppress(OSError):
            Path(entry.path).unlink()
        used -= entry.size
    _allowances[place] = min(limit - used - size, _UNCHECKED_SHARE * limit)
    _remove_abandoned()


def warn_not_kept(what: str, error: InputError) -> None:
    """Warns that an entry could not be stored, once for each cache and `what`, such as "an index"."""
    if (root(), what) not in _warned_of:
        _warned_of.add((root(), what))
        _log.warning("%s will not be kept: %s", what, error)


def _configured_limit() -> int | None:
    if not (text := os.environ.get("PYSENTRACK_CACHE_MB", "").strip()):
        return None
    if not re.fullmatch(r"[0-9]{1,12}(\.[0-9]*)?", text):
        raise InputError(f"PYSENTRACK_CACHE_MB is {text!r}; give a number of megabytes, such as 20000")
    return int(float(text) * 1e6)


def _limit(used: int) -> int:
    """The configured limit. The default is lower on a small disk, where the cache takes at most half of the room."""
    if (configured := _configured_limit()) is not None:
        return configured
    try:
        return min(_USUAL_LIMIT, (used + shutil.disk_usage(root()).free) // 2)
    except OSError:
        return _USUAL_LIMIT


def _entries() -> Iterator[_Entry]:
    for kind, item, status in _listing():
        if _ENTRY.fullmatch(item.name) and item.is_file(follow_symlinks=False):
            yield _Entry(kind != INDEX, status.st_mtime, max(status.st_size, _BLOCK), item.path)


def _remove_abandoned() -> None:
    for _, item, status in _listing(SCRATCH_PREFIX):
        if status.st_mtime < time.time() - _ABANDONED and item.is_dir(follow_symlinks=False):
            with suppress(OSError):
                for file in Path(item.path).iterdir():
                    if _ENTRY.fullmatch(file.name):
                        file.unlink()
                Path(item.path).rmdir()


def _listing(prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str], os.stat_result]]:
    """What the cache's subfolders hold, less anything that cannot be read or that goes while they are listed."""
    for kind in _KINDS:
        with suppress(OSError), os.scandir(root() / kind) as items:
            for item in (item for item in items if item.name.startswith(prefix)):
                with suppress(OSError):
                    yield kind, item, item.stat(follow_symlinks=False)
