"""Reading text as people save it, and writing a file so that a failure loses nothing."""

import hashlib
import io
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import charset_normalizer

from pysentrack.errors import InputError

PathLike = str | os.PathLike[str]
LARGEST = 2 * 10**9
"""Bytes of a file that is read whole."""
IMAGES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm")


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


@contextmanager
def _reading(path: Path) -> Iterator[io.BufferedReader]:
    try:
        with path.open("rb") as file:
            yield file
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}; check the path") from None


def read_bytes(path: Path, most: int | None = None) -> bytes:
    with _reading(path) as file:
        status = os.fstat(file.fileno())
        is_large = status.st_size > LARGEST and most is None
        # A pipe or a device has no size to go by.
        content = b"" if is_large else file.read(most or status.st_size or LARGEST + 1)
    if is_large or len(content) > LARGEST:
        raise InputError(f"{path} has more than {LARGEST / 1e9:g} GB; split it")
    return content


def open_text(path: Path, most: int | None = None) -> io.TextIOWrapper:
    """With its line ends as they are. `most` is the bytes to read."""
    content = read_bytes(path, most)
    readings = charset_normalizer.from_bytes(content, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"])
    # Its own favourite for a few Chinese words in UTF-8 can be cp1252.
    if (text := min(readings, key=lambda one: one.encoding != "utf_8", default=None)) is None:
        raise InputError(f"{path} is not text; save it in UTF-8")
    return io.TextIOWrapper(io.BytesIO(text.output()), encoding="utf-8-sig", newline="")


def read_json(path: Path) -> Any:  # noqa: ANN401
    try:
        return json.load(open_text(path))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not whole JSON ({error}); save it again") from None


def listed(folder: Path, *suffixes: str) -> list[Path]:
    """Those of its files that are not hidden, with 2 before 10."""
    files = (one for one in folder.glob("[!.]*") if one.suffix.lower() in suffixes and one.is_file())
    return sorted(files, key=lambda one: (re.sub(r"\d+", lambda number: number[0].zfill(24), one.name.lower()), one))


def beside(table: Path, cell: str) -> Path:
    """A path in a table is relative to it, and may have been typed on Windows."""
    return table.parent / os.path.expanduser(cell.replace("\\", "/"))  # noqa: PTH111 (which never raises)


def digest_of(path: Path) -> str:
    """Of a folder, that of the files in it."""
    if path.is_dir():
        parts = [(one.name, digest_of(one)) for one in sorted(path.glob("[!.]*")) if one.is_file()]
        return hashlib.sha256(ascii(parts).encode()).hexdigest()
    with _reading(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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
def replacing(path: PathLike) -> Iterator[Path]:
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
