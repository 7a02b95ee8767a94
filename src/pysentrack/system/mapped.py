"""Named arrays in the cache, which are memory-mapped when they are read.

A file has a line of JSON, the arrays' bytes, and a checksum of both. It is written under another name and then renamed,
and is never changed afterwards, so any number of processes can share it without a lock. The checksum is tested at each
read, since C++ takes the arrays' indices on trust.
"""

import json
import math
import mmap
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakSet

import numpy as np
from xxhash import xxh3_128

from pysentrack.arrays import Array
from pysentrack.errors import InputError
from pysentrack.system import cache_space
from pysentrack.system.outputs import SCRATCH_PREFIX

_ALIGNMENT = 64
"""Each array starts at a multiple of this many bytes."""
_CHECKSUM_BYTES = 16
_MOST_MAPS = 128
"""Each map holds a file open, and a process may have few, so beyond this many a file is read into memory."""

_maps: WeakSet[mmap.mmap] = WeakSet()


class Stored(NamedTuple):
    arrays: Mapping[str, Array]
    facts: Mapping[str, Any]
    """Anything that JSON can hold."""


def path_of(kind: str, key: str) -> Path:
    return cache_space.root() / kind / f"{key}.arrays"


def fetch(kind: str, key: str) -> Stored | None:
    """What is stored under a key in the subfolder `kind`, or None if it is missing or damaged."""
    path = path_of(kind, key)
    try:
        with path.open("rb") as file:
            if len(_maps) < _MOST_MAPS:
                _maps.add(mapped := mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
                content: mmap.mmap | bytearray = mapped
            else:
                content = bytearray(file.read())
    except (OSError, ValueError):
        return None
    checksum = xxh3_128(key.encode())
    checksum.update(memoryview(content)[:-_CHECKSUM_BYTES])
    if checksum.digest() != content[-_CHECKSUM_BYTES:]:
        return None
    cache_space.mark_used(path)
    position = content.find(b"\n") + 1
    layouts, facts = json.loads(content[:position])
    arrays = {}
    for name, dtype, shape in layouts:
        position += -position % _ALIGNMENT
        arrays[name] = np.frombuffer(content, dtype, math.prod(shape), position).reshape(shape)
        position += arrays[name].nbytes
    return Stored(arrays, facts)


def store(kind: str, key: str, stored: Stored) -> None:
    """Stores numeric arrays under a key, or raises InputError with the reason that it cannot."""
    try:
        _write(kind, key, list(_pieces(stored)))
    except OSError as error:
        raise InputError(
            f"cannot write in {cache_space.root()}: {error.strerror}; set PYSENTRACK_CACHE to another folder"
        ) from None


def _write(kind: str, key: str, pieces: list[bytes | memoryview]) -> None:
    folder, path = cache_space.folder(kind), path_of(kind, key)
    # What this replaces is out of date, and should not make anything else be evicted.
    path.unlink(missing_ok=True)
    cache_space.make_room(kind, sum(map(len, pieces)) + _CHECKSUM_BYTES)
    checksum = xxh3_128(key.encode())
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=folder) as scratch:
        with Path(scratch, path.name).open("wb") as file:
            for piece in pieces:
                checksum.update(piece)
                file.write(piece)
            file.write(checksum.digest())
        Path(scratch, path.name).replace(path)


def _pieces(stored: Stored) -> Iterator[bytes | memoryview]:
    layouts = [(name, array.dtype.str, array.shape) for name, array in stored.arrays.items()]
    yield (heading := json.dumps([layouts, dict(stored.facts)]).encode() + b"\n")
    position = len(heading)
    for array in stored.arrays.values():
        yield (padding := bytes(-position % _ALIGNMENT))
        yield bytes_of(array)
        position += len(padding) + array.nbytes


def bytes_of(array: Array) -> memoryview:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
