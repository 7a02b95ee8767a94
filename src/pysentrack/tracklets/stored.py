"""Keeps what is costly to compute from a large clip in the cache: its tracklets, their graph and their columns."""

from collections.abc import Callable, Mapping
from dataclasses import fields

import numpy as np
from xxhash import xxh3_128

from pysentrack.arrays import Array
from pysentrack.clip import Clip
from pysentrack.system import index_entries
from pysentrack.system.mapped import Stored, bytes_of

Arrays = Mapping[str, Array]


class ArrayStore:
    """The stored results for one clip. With no clip, it stores nothing.

    They are keyed by a hash of the clip's own arrays, so a clip that is changed in any way after loading, as by
    `retimed`, never gets those of the original.

    >>> ArrayStore(clip).kept("areas", lambda: {"values": areas_of(clip)})["values"]
    """

    def __init__(self, clip: Clip | None) -> None:
        self._digest = _digest_of(clip) if clip else None

    def kept(self, name: object, compute: Callable[[], Arrays]) -> Arrays:
        """The arrays that are stored under a name. If there are none, they are computed and stored."""
        if self._digest is None:
            return compute()
        key = index_entries.key_of(self._digest, name)
        if stored := index_entries.fetch(key):
            return stored.arrays
        index_entries.store(key, Stored(arrays := compute(), {}))
        return arrays


def _digest_of(clip: Clip) -> str:
    checksum = xxh3_128()
    values = [(field.name, getattr(clip, field.name)) for field in fields(clip)]
    for name, value in (*(pair for pair in values if pair[0] not in ("name", "columns")), *clip.columns.items()):
        if isinstance(value, np.ndarray):
            checksum.update(ascii((name, value.dtype.str, value.shape)).encode())
            checksum.update(bytes_of(value))
        else:
            checksum.update(ascii((name, callable(value) or value)).encode())
    return checksum.hexdigest()
