"""The folder that is served: what lies inside it, and where the page keeps its own files."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from pysentrack.errors import InputError
from pysentrack.system.outputs import make_folder

OWN_FOLDER = ".pysentrack"
"""It is hidden, so that no search of the folder takes its tables for detections."""


@dataclass(frozen=True)
class ServedFolder:
    path: Path

    def inside(self, path: Path) -> Path:
        """Returns `path`, or raises InputError if it leads outside the folder."""
        if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(self.path)):
            raise InputError(f"{path} leads outside {self.path}; copy it in, or serve a folder that holds both")
        return path

    def own(self, *parts: str) -> Path:
        """The path of one of the page's own files."""
        return self.inside(self.path.joinpath(OWN_FOLDER, *parts))

    @contextmanager
    def editing(self) -> Iterator[None]:
        """Keeps other threads and other servers from changing the page's files meanwhile."""
        make_folder(self.own())
        with FileLock(self.own("lock")):
            yield

    def reading(self) -> AbstractContextManager[None]:
        """Keeps the page's files as they are meanwhile. A folder that has none, or is read-only, is not locked."""
        return self.editing() if os.access(self.own(), os.W_OK) else nullcontext()
