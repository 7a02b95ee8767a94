"""Reading text as people save it, and writing a file so that a failure loses nothing."""

import hashlib
import io
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from pysentrack.errors import InputError


@dataclass(frozen=True)
class Heading:
    """What a stored file says that it is."""

    format: str
    version: int

    def require(self, found: "Heading", name: str) -> None:
        if found.format != self.format:
            raise InputError(f"{name} is a {found.format[:60]!r}; give a {self.format}")
        if found.version != self.version:
            raise InputError(
                f"{name} has version {found.version} of the format; upgrade pysentrack, which reads {self.version}"
            )


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from error


def open_text(path: Path) -> io.TextIOWrapper:
    """With its line ends as they are."""
    content = read_bytes(path)
    text = charset_normalizer.from_bytes(content, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise InputError(f"{path} is not text; save it in UTF-8")
    return io.TextIOWrapper(io.BytesIO(text.output()), encoding="utf-8-sig", newline="")


def beside(table: Path, cell: str) -> Path:
    """A path in a table is relative to it, and may have been typed on Windows."""
    return table.parent / os.path.expanduser(cell.replace("\\", "/"))  # noqa: PTH111 (which never raises)


def digest_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from None


def require_writable(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Cheap enough to call before any work. It refuses to write over an input, under any of its names."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; give the name of a file to write")
    if not path.resolve().parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}; make it first")
    for source in inputs:
        if path.is_file() and source.is_file() and path.samefile(source):
            raise InputError(f"writing {path} would overwrite the input {source}; choose another name")


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {path}: {error.strerror}; choose another name") from None


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yields a scratch path with the same name, which takes the place of `path` if the block ends well.

    Readers see the old file or the new one, never a part. A link is followed, an old file's permissions are
    kept, and a device or pipe such as /dev/stdout is written as it is.
    """
    given = Path(path)
    try:
        require_writable(given)
        if given.exists() and not given.is_file():
            yield given
            return
        target = given.resolve()
        with tempfile.TemporaryDirectory(prefix=".pysentrack-", dir=target.parent) as folder:
            scratch = Path(folder, given.name)
            yield scratch
            with scratch.open("rb") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            scratch.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {given}: {error.strerror or error}; choose another place") from error
