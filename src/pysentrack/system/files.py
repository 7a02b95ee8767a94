"""Reading files, with support for gzip and the usual text encodings, and with errors that name the file."""

import gzip
import hashlib
import io
import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pysentrack.errors import InputError

PathLike = str | os.PathLike[str]
LARGEST = 2 * 10**9
"""The most bytes that a file may have, before or after decompression, if it is read whole."""
GZIP_MAGIC = b"\x1f\x8b"
_ADDRESS = re.compile(r"(?:^|[/=])(rtsps?|rtmps?|https?|ftp|rtp|srt|udp):/", re.IGNORECASE)
"""It needs only one slash, since a Path joins the two."""


@dataclass(frozen=True)
class Heading:
    """The format and version that begin each kind of file that pysentrack stores."""

    format: str
    version: int

    def require(self, found: "Heading", name: str) -> None:
        """Raises InputError unless `found`, the heading of the file `name`, has this format and version."""
        if found.format != self.format:
            raise InputError(f"{name} is a {found.format[:60]!r}; give a {self.format}")
        if found.version != self.version:
            raise InputError(
                f"{name} has version {found.version} of the format; upgrade pysentrack, which reads {self.version}"
            )


def refuse_address(given: PathLike) -> None:
    """Raises InputError for an address in the place of a path. It is not quoted, since it may hold a password."""
    if (address := _ADDRESS.search(os.fspath(given))) and not os.path.lexists(given):
        raise InputError(
            f"{address[1]}://... is an address, and only `pysentrack watch` (watch in Python) reads one; give a camera "
            "to that, or download a recording first"
        )


@contextmanager
def reading(path: Path) -> Iterator[io.BufferedReader]:
    """Opens a file, and turns any failure to read it into an InputError."""
    try:
        with path.open("rb") as file:
            yield file
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}; check the path") from None


def read_bytes(path: Path) -> bytes:
    """Reads the whole of a file or a pipe, and decompresses it if it is gzipped."""
    with reading(path) as file:
        _require_small(size := os.fstat(file.fileno()).st_size, str(path))
        return read_stream(file, str(path), size)


def read_stream(stream: io.BufferedIOBase, name: str, expected: int = 0) -> bytes:
    """Reads the rest of a stream, and decompresses it if it is gzipped. Giving its `expected` size saves a copy."""
    content = _read_up_to_limit(stream, name, expected)
    if not content.startswith(GZIP_MAGIC):
        return content
    try:
        return _read_up_to_limit(gzip.GzipFile(fileobj=io.BytesIO(content)), name)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file ({error}); copy or pack it again") from None


def _read_up_to_limit(stream: io.BufferedIOBase, name: str, expected: int = 0) -> bytes:
    blocks, size = [], 0
    while block := stream.read(max(expected - size, 2**20)):
        blocks.append(block)
        _require_small(size := size + len(block), name)
    return b"".join(blocks)


def _require_small(size: int, name: str) -> None:
    if size > LARGEST:
        raise InputError(f"{name} has more than {LARGEST / 1e9:g} GB; split it")


def decode(content: bytes) -> str:
    """Decodes text by its byte-order mark if it has one, or else as UTF-8, or else as Windows-1252 or Latin-1."""
    # Nearly every file is UTF-8, and importing bs4 would add about 50 ms to every command.
    with suppress(UnicodeDecodeError):
        return content.decode("utf-8-sig")
    from bs4 import UnicodeDammit

    return UnicodeDammit(content, user_encodings=["windows-1252", "latin-1"]).unicode_markup or ""


def read_text(path: Path) -> str:
    """Reads a text file in any encoding that `decode` knows, without converting its line endings."""
    return decode(read_bytes(path))


def read_json(path: Path) -> Any:  # noqa: ANN401
    text = read_text(path)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not whole JSON ({error}); save it again") from None


def listed(folder: Path, *suffixes: str) -> list[Path]:
    """The non-hidden files in a folder that have one of these suffixes, in natural order (frame2 before frame10)."""
    files = (path for path in folder.glob("[!.]*") if path.suffix.lower() in suffixes and path.is_file())
    return sorted(files, key=lambda path: (re.sub(r"\d+", lambda number: number[0].zfill(24), path.name.lower()), path))


def beside(table: Path, cell: str) -> Path:
    """Resolves a path from a table's cell against the table's folder. It may use ~ or Windows' backslashes."""
    return table.parent / os.path.expanduser(cell.replace("\\", "/"))  # noqa: PTH111 (unlike Path's, it never raises)


def digest_of(path: Path) -> str:
    """The SHA-256 of a file, or of the names and contents of the files directly in a folder."""
    if path.is_dir():
        parts = [(file.name, digest_of(file)) for file in sorted(path.glob("[!.]*")) if file.is_file()]
        return hashlib.sha256(ascii(parts).encode()).hexdigest()
    with reading(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
