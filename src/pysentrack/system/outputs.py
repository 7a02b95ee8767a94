"""Safe writing of output files: each is written atomically, and never over an input or an unrelated file."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pysentrack.errors import InputError
from pysentrack.system.files import PathLike, reading
from pysentrack.system.media import IMAGES, VIDEOS, is_drawing, mark_as_drawing

SCRATCH_PREFIX = ".pysentrack-"
"""The start of the name of the hidden folder in which a file is written, before it is moved into place."""
_HEAD_BYTES = 4096
"""How many bytes at the start of an existing file are matched against `Kind.head`, to recognise its kind."""


@dataclass(frozen=True)
class Kind:
    """A kind of file that pysentrack writes. An existing file is replaced only by one of its own kind.

    >>> SUBTITLES = Kind("subtitles", ("", ".vtt"), rb"WEBVTT")
    """

    name: str
    """What error messages call such a file, as in "a report"."""
    suffixes: tuple[str, ...] = ()
    """The suffixes that its name may have. If none is listed, any but a video's or an image's is allowed."""
    head: bytes | None = None
    """A regular expression for how such a file begins. None for rendered images and videos, marked at their end."""

    def describes(self, path: Path) -> bool:
        """Whether an existing file is of this kind, judged by its content."""
        if self.head is None:
            return is_drawing(path)
        with reading(path) as file:
            return bool(re.match(self.head, file.read(_HEAD_BYTES), re.DOTALL))


def require_writable(path: Path, kind: Kind | None, inputs: Iterable[Path] = ()) -> None:
    """Raises InputError if `path` has the wrong suffix or no folder, or would overwrite an input or unrelated file.

    Call it before any slow work, so that the error comes early. `inputs` are the files that the run reads, which are
    recognised through links too. `kind=None` skips the checks of suffix and content, as for files in the cache.
    """
    if path.is_dir():
        raise InputError(f"{path} is a folder; give the name of a file to write")
    if not path.resolve().parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}; make it first")
    if path.is_file():
        for source in inputs:
            if source.is_file() and path.samefile(source):
                raise InputError(f"writing {path} would overwrite the input {source}; choose another name")
    if kind is None:
        return
    suffix = path.suffix.lower()
    if kind.suffixes and suffix not in kind.suffixes:
        *others, last = filter(None, kind.suffixes)
        endings = f"{', '.join(others)} or {last}" if others else last
        raise InputError(f"cannot write {kind.name} to {path}; end its name with {endings}")
    if not kind.suffixes and suffix in (*VIDEOS, *IMAGES):
        raise InputError(f"cannot write {kind.name} to {path}, which is named as footage is; choose another name")
    if path.is_file() and path.stat().st_size and not kind.describes(path):
        raise InputError(
            f"{path} exists, and is not {kind.name} that pysentrack wrote; choose another name, or remove it first"
        )


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {path}: {error.strerror}; choose another name") from None


@contextmanager
def replacing(path: PathLike, kind: Kind | None) -> Iterator[Path]:
    """Yields a temporary path to write to, which atomically replaces `path` if the block raises no exception.

    Readers see the old file or the new one, never a partial one. A link is followed, an old file's permissions are
    kept, and a device or pipe such as /dev/stdout is written directly.

    >>> with replacing("events.vtt", SUBTITLES) as scratch:
    ...     scratch.write_text("WEBVTT")
    """
    given = Path(path)
    try:
        require_writable(given, kind)
        if given.exists() and not given.is_file():
            yield given
            return
        target = given.resolve()
        with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=target.parent) as folder:
            scratch = Path(folder, given.name)
            yield scratch
            if kind and kind.head is None:
                mark_as_drawing(scratch)
            with scratch.open("rb") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {given}: {error.strerror or error}; choose another place") from error
