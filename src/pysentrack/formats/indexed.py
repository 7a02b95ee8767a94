"""Keeps the boxes of a large file of detections in the cache, so that it is parsed only once."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.formats import growth
from pysentrack.formats.document import Document
from pysentrack.formats.hints import Hints
from pysentrack.system import index_entries, warned
from pysentrack.system.files import LARGEST, digest_of
from pysentrack.system.mapped import Stored
from pysentrack.system.stamps import Snapshot, known_digest, remembered, size_of, stamps_of

Readers = Mapping[str, Callable[[str], Clip]]
"""For each video in a source, a function that takes the name to give its clip, and reads it."""

_LEAST_SIZE = 2**20
"""A source of fewer bytes is read and linked in a few hundredths of a second, and is indexed only on demand."""
_COLUMN = "column "
"""What the name of a stored array begins with if it is one of `Clip.columns`."""


class IndexedSource:
    """A file or folder of detections, read through its index.

    The index has one entry that lists the source's videos, and one for the clip of each. Their keys come from the path
    and the options, so a changed file's entries replace its old ones. Each records the `state` of the files that it was
    made from, and the warnings that reading gave.

    >>> IndexedSource(Document(path), [path], hints, parse).readers()[""]("hall.csv")
    """

    def __init__(
        self,
        document: Document,
        files: Sequence[Path],
        hints: Hints,
        parse: Callable[[], Readers],
        *,
        is_demanded: bool = False,
    ) -> None:
        """`files` are all that `parse` may read, and the readers that it returns. See `Loader.demands_index`."""
        self._document, self._files, self._hints, self._parse = document, files, hints, parse
        # These two options are applied after reading. The command line gives 25.0 where Python may give 25.
        fps = float(hints.fps) if isinstance(hints.fps, int) else hints.fps
        self._key = index_entries.key_of(document.path.absolute(), replace(hints, fps=fps, keep_ids=False, camera=None))
        self._parsed: Readers | None = None
        self._is_demanded = is_demanded

    def readers(self) -> Readers:
        # Parsing refuses a file past the limit at once, whereas indexing would first take its digest.
        is_too_large = size_of([self._document.path]) > LARGEST
        is_wanted = (size_of(self._files) >= _LEAST_SIZE or self._is_demanded) and not is_too_large
        if not (is_wanted or index_entries.exists(self._key)) or not self._stamps or not self._state:
            return self._parse()
        listing = index_entries.fetch(self._key)
        if listing and self._is_current(listing, self._document.name):
            warned.repeat(listing.facts["warnings"] or ())
            videos = listing.facts["videos"]
        elif listing and (clip := self._extended(listing)):
            return {"": lambda name: replace(clip, name=name)}
        else:
            with warned.recording(hold=False) as warnings:
                self._parsed = self._parse()
            videos = list(self._parsed)
            self._store(self._key, Stored({}, {"videos": videos}), self._document.name, warnings, self._state_as_read())
        return {video: partial(self._clip, video) for video in videos}

    def _clip(self, video: str, name: str) -> Clip:
        key = self._key_of(video)
        if (stored := index_entries.fetch(key)) and self._is_current(stored, name):
            warned.repeat(stored.facts["warnings"] or ())
            return _clip_from(stored, name)
        if self._parsed is None:
            # The listing has given these warnings already.
            with warned.recording(hold=True):
                self._parsed = self._parse()
        if video not in self._parsed:
            raise InputError(f"{self._document.name} changed while it was being read; try again")
        with warned.recording(hold=False) as warnings:
            clip = replace(self._parsed[video](name), is_indexed=True)
        self._store(key, _stored_form(clip), name, warnings, self._state_as_read())
        return clip

    def _extended(self, listing: Stored) -> Clip | None:
        """If the source is a table of one video that has only gained rows, its clip, which is stored too."""
        if self._files != [self._document.path] or listing.facts["videos"] != [""] or listing.facts["warnings"] != []:
            return None
        stored, name = index_entries.fetch(self._key_of("")), self._document.name
        if not stored or stored.facts["warnings"] != [] or len(state := stored.facts["state"]) != 2:
            return None
        if not (grown := growth.extended(_clip_from(stored, name), self._document.path, Snapshot(*state), self._hints)):
            return None
        self._store(self._key_of(""), _stored_form(grown.clip), name, [], [grown.size, grown.digest])
        self._store(self._key, Stored({}, {"videos": [""]}), name, [], [grown.size, grown.digest])
        return grown.clip

    def _key_of(self, video: str) -> str:
        return index_entries.key_of(self._key, video)

    @cached_property
    def _stamps(self) -> object:
        return stamps_of(self._files)

    @cached_property
    def _state(self) -> list[Any] | None:
        return self._current_state()

    def _current_state(self) -> list[Any] | None:
        """The size and digest of a single file, or one digest of several. None if they cannot be read."""

        def digest() -> str:
            return hashlib.sha256(
                ascii([(file.absolute(), digest_of(file)) for file in self._files]).encode()
            ).hexdigest()

        try:
            if self._files == [self._document.path]:
                return [size_of(self._files), known_digest(self._document.path)]
            return [remembered(self._files, "digest of several", digest)]
        except InputError:
            return None

    def _state_as_read(self) -> list[Any] | None:
        """The state of what was parsed, which differs from `_state` if the files were being written meanwhile."""
        if stamps_of(self._files) == self._stamps and self._current_state() == self._state:
            return self._state
        if self._files != [self._document.path]:
            return None
        return [len(self._document.content), hashlib.sha256(self._document.content).hexdigest()]

    def _is_current(self, stored: Stored, name: str) -> bool:
        """Whether an entry is of the files as they are, and has the warnings that reading them would now give."""
        warnings = stored.facts["warnings"]
        if stored.facts["state"] != self._state:
            return False
        # A warning names the file as the user did.
        return warnings == [] or warned.are_silenced() or (warnings is not None and stored.facts["name"] == name)

    def _store(self, key: str, stored: Stored, name: str, warnings: warned.Warned, state: list[Any] | None) -> None:
        if state:
            facts = {"name": name, "state": state, "warnings": None if warned.are_silenced() else warnings}
            with index_entries.demanding(self._is_demanded):
                index_entries.store(key, Stored(stored.arrays, {**stored.facts, **facts}))


def _stored_form(clip: Clip) -> Stored:
    values = {field.name: getattr(clip, field.name) for field in fields(clip) if field.name not in ("name", "columns")}
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    others = {name: value for name, value in values.items() if name not in arrays}
    return Stored(arrays | {_COLUMN + name: column for name, column in clip.columns.items()}, {"clip": others})


def _clip_from(stored: Stored, name: str) -> Clip:
    values: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in stored.facts["clip"].items()
    }
    values |= {key: array for key, array in stored.arrays.items() if not key.startswith(_COLUMN)}
    columns = {key.removeprefix(_COLUMN): array for key, array in stored.arrays.items() if key.startswith(_COLUMN)}
    return Clip(name=name, columns=columns, **values)
