"""Extends the clip of a table that has gained rows at its end, without parsing the older ones again.

A reader infers some things from a whole table, such as the scale of its scores. So the last of the old rows are parsed
twice more, alone and with the new ones, and the clip is extended only if all three readings of them agree.
"""

from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pysentrack.arrays import Array
from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.formats import headings, plain, sniffing
from pysentrack.formats.cells import number_in
from pysentrack.formats.document import Document
from pysentrack.formats.hints import Hints
from pysentrack.system import warned
from pysentrack.system.files import LARGEST, reading
from pysentrack.system.stamps import Snapshot, checksum_of_start
from pysentrack.validation import MOST_BOXES
from pysentrack.vocabulary import normalise

_OVERLAP = 256 * MOST_BOXES
"""The bytes of old rows that are parsed again, which is enough for a few frames of the densest crowd."""
_OF_FRAMES = ("frames", "times", "camera")
_OF_ROWS = ("boxes", "scores", "ids", "flow")


class Grown(NamedTuple):
    clip: Clip
    size: int
    digest: str
    """The size and SHA-256 of the bytes that the clip now stands for."""


def extended(old: Clip, path: Path, as_read: Snapshot, hints: Hints) -> Grown | None:
    """The clip of a file that was `as_read` when it gave `old`, or None if it must be read afresh."""
    size, digest = as_read
    with reading(path) as file:
        if (
            not size < path.stat().st_size <= LARGEST
            or (checksum := checksum_of_start(file, size)).hexdigest() != digest
        ):
            return None
        checksum.update(added := file.read())
        file.seek(0)
        header = file.readline(_OVERLAP)
        file.seek(start := max(size - _OVERLAP, 0))
        known = header + file.read(size - start).partition(b"\n")[2]
    before, after = _parsed(known, path, hints), _parsed(known + added, path, hints)
    if not before or not after or len(before.frames) < 2:
        return None
    # The first frame is not whole. New rows are free to add to any from the middle one on.
    middle = before.times[len(before.times) // 2]
    earlier = -np.inf, np.nextafter(middle, -np.inf)
    if not _are_equal(old.between(middle, np.inf), before.between(middle, np.inf)):
        return None
    if not len(before.between(*earlier).scores) or not _are_equal(before.between(*earlier), after.between(*earlier)):
        return None
    clip = _joined(old, after.between(middle, np.inf))
    return Grown(clip, size + len(added), checksum.hexdigest()) if clip else None


def _parsed(content: bytes, path: Path, hints: Hints) -> Clip | None:
    """The one clip in a table with a header, or None if it is anything else or gives any warning."""
    document = Document(path)
    document.content = content
    try:
        with warned.recording(hold=True) as warnings:
            if (hints.format or sniffing.format_of(document, hints)) != "csv" or plain.is_by_number(hints):
                return None
            cells = plain.cells_of(document, hints)
            parts, named = plain.parts_of(cells, hints), headings.renamed(cells, hints)
            clip = parts[""]().clip(document.name, hints) if "" in parts else None
    except InputError:
        return None
    # Ids such as "p1" are numbered in the order in which they first come in the whole table.
    place = named.find(*headings.SPELLINGS["track_id"])
    has_named_ids = place is not None and None in map(number_in, named.texts(place).values)
    return None if warnings or has_named_ids else clip


def _are_equal(first: Clip, second: Clip) -> bool:
    def arrays(clip: Clip) -> list[Array | None]:
        return [clip.offsets, *(getattr(clip, name) for name in (*_OF_FRAMES, *_OF_ROWS)), *clip.columns.values()]

    def facts(clip: Clip) -> list[object]:
        labels = [clip.labels[number] for number in clip.classes.tolist()]
        lacks = [array is None for array in arrays(clip)]
        return [clip.fps, clip.size, clip.first_frame, list(clip.columns), labels, lacks]

    return facts(first) == facts(second) and all(
        one is None or other is None or np.array_equal(one, other, equal_nan=True)
        for one, other in zip(arrays(first), arrays(second), strict=True)
    )


def _joined(old: Clip, rest: Clip) -> Clip | None:
    """The old clip until `rest` begins, and then that. None if the two spell a label differently."""
    if not len(rest.frames):
        return None
    frame = int(np.searchsorted(old.frames, rest.frames[0]))
    row = old.offsets[frame]
    # A label may have been only that of a last row which was cut short.
    spellings = {
        *compress(old.labels, np.bincount(old.classes[:row])),
        *compress(rest.labels, np.bincount(rest.classes)),
    }
    labels = sorted(spellings, key=lambda label: normalise(label) or label)
    if len({normalise(label) or label for label in labels}) < len(labels):
        return None
    class_of = {label: number for number, label in enumerate(labels)}
    old_classes, new_classes = (
        np.array([class_of.get(label, -1) for label in clip.labels], np.int64) for clip in (old, rest)
    )
    cuts = dict.fromkeys(_OF_FRAMES, frame) | dict.fromkeys(_OF_ROWS, row)
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(old, name)[:cut], getattr(rest, name)])
        for name, cut in cuts.items()
        if getattr(old, name) is not None
    }
    return replace(
        old,
        offsets=np.append(old.offsets[:frame], row + rest.offsets),
        classes=np.append(old_classes[old.classes[:row]], new_classes[rest.classes]),
        labels=tuple(labels),
        columns={name: np.append(column[:row], rest.columns[name]) for name, column in old.columns.items()},
        **arrays,
    )
