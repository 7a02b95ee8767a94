"""The entries of clips' indexes in the cache: their keys, and what happens when one cannot be stored."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import numpy as np
from xxhash import xxh3_128

from pysentrack import _core, _ordering
from pysentrack.errors import InputError
from pysentrack.system import cache_space, mapped

_SOURCES = ("*.py", "formats/*.py", "system/*.py", "tracklets/*.py")
"""The code that decides what an index holds, beside the compiled modules."""

_is_demanded = ContextVar("is_demanded", default=False)


@cache
def code_version() -> str:
    """A hash of the code, so that no change to a reader, the linker or a column is answered from an older index."""
    package = Path(__file__).parents[1]
    files = [file for pattern in _SOURCES for file in sorted(package.glob(pattern))]
    checksum = xxh3_128(np.__version__.encode())
    for file in (*files, Path(_core.__file__), Path(_ordering.__file__)):
        checksum.update(file.read_bytes())
    return checksum.hexdigest()


def key_of(*parts: object) -> str:
    return hashlib.sha256(ascii((code_version(), parts)).encode()).hexdigest()[:40]


def exists(key: str) -> bool:
    # Unlike Path.is_file, this never raises, even for a cache that cannot be read.
    return os.path.isfile(mapped.path_of(cache_space.INDEX, key))  # noqa: PTH113


def fetch(key: str) -> mapped.Stored | None:
    return mapped.fetch(cache_space.INDEX, key)


def store(key: str, stored: mapped.Stored) -> None:
    """Stores an entry. Unless the index was demanded, a failure is only a warning, and is given once."""
    try:
        mapped.store(cache_space.INDEX, key, stored)
    except InputError as error:
        if _is_demanded.get():
            raise
        cache_space.warn_not_kept("an index", error)


@contextmanager
def demanding(is_demanded: bool = True) -> Iterator[None]:
    """In this block, a failure to store an entry is an error."""
    token = _is_demanded.set(is_demanded)
    try:
        yield
    finally:
        _is_demanded.reset(token)
