"""Recognises files that have not changed, without reading them through.

A file's stamp is its device, inode, size and times, with a sample of its bytes. The time of the last change of status
is among them, so an edit shows even if it keeps the size and the modification time is put back.

Two changes within one tick of the file system's clock leave the same times, which Git calls "racy". So a stamp is
trusted only if the file was read at least a tick after it got that stamp.
"""

import hashlib
import os
import stat
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

from pysentrack.errors import InputError
from pysentrack.system import mapped
from pysentrack.system.files import digest_of, reading

_LEAST_SIZE = 2**20
"""Fewer bytes than this are as quick to read as to look up."""
_BLOCK = 2**20
"""Bytes that are hashed at a time."""
_SAMPLES = 16
_SAMPLE_BYTES = 4096
_FINE_TICK = 0.02
"""Seconds that are longer than the tick of any clock that gives times in nanoseconds."""
_COARSE_UNIT = 10**7
"""Times that are multiples of this many nanoseconds come from a file system whose tick may be as long as 2 s."""
_SETTLED = 600
"""Seconds after which a change is surely more than a tick ago, even if a file server's clock is behind ours."""


class Stamp(NamedTuple):
    path: str
    device: int
    inode: int
    size: int
    modified: int
    changed: int
    """Both times are in nanoseconds."""
    sample: str


class Snapshot(NamedTuple):
    """The size and SHA-256 that a file had at one moment, which tell later whether it has only grown."""

    size: int
    digest: str

    @classmethod
    def of(cls, path: Path) -> "Snapshot | None":
        """None for anything but an ordinary file."""
        if not (stamps := stamps_of([path])):
            return None
        digest = known_digest(path)
        if stamps_of([path]) != stamps:
            with reading(path) as file:
                digest = checksum_of_start(file, stamps[0].size).hexdigest()
        return cls(stamps[0].size, digest)

    def begins(self, path: Path) -> bool:
        """Whether a file begins with the bytes that this is of."""
        if size_of([path]) < self.size or not path.is_file():
            return False
        with reading(path) as file:
            return checksum_of_start(file, self.size).hexdigest() == self.digest


def checksum_of_start(file: BufferedReader, size: int) -> "hashlib._Hash":
    """Hashes the first bytes of a file that has just been opened, and leaves it at their end."""
    checksum = hashlib.sha256()
    while block := file.read(min(size - file.tell(), _BLOCK)):
        checksum.update(block)
    return checksum


def stamps_of(files: Sequence[Path]) -> list[Stamp] | None:
    """The files' stamps, or None if one cannot be read or is not an ordinary file. Many files are not sampled."""
    stamps = []
    try:
        for path in files:
            if not stat.S_ISREG(path.stat().st_mode):
                return None
            # A network file system may answer `stat` from its own cache, but it asks the server when a file is opened.
            with path.open("rb", buffering=0) as file:
                status = os.fstat(file.fileno())
                sample = _sample(file.fileno(), status.st_size) if len(files) <= _SAMPLES else ""
            times = status.st_mtime_ns, status.st_ctime_ns
            stamps.append(Stamp(str(path.absolute()), status.st_dev, status.st_ino, status.st_size, *times, sample))
    except (OSError, ValueError):
        return None
    return stamps


def remembered(files: Sequence[Path], question: str, answer: Callable[[], str]) -> str:
    """Calls `answer`, which reads the files, unless the cache has its result for this question and these stamps."""
    if size_of(files) < _LEAST_SIZE or not (stamps := stamps_of(files)):
        return answer()
    key = hashlib.sha256(ascii((question, stamps)).encode()).hexdigest()[:40]
    if known := mapped.fetch("stamps", key):
        return str(known.facts["answer"])
    is_settled = _settle(stamps)
    result = answer()
    if is_settled and stamps_of(files) == stamps:
        with suppress(InputError):
            mapped.store("stamps", key, mapped.Stored({}, {"answer": result}))
    return result


def known_digest(path: Path) -> str:
    """The same as `digest_of`, but an unchanged file or folder is read only the first time."""
    files = [file for file in sorted(path.glob("[!.]*")) if file.is_file()] if path.is_dir() else [path]
    return remembered(files, f"digest of {path.absolute()}", lambda: digest_of(path))


def size_of(files: Sequence[Path]) -> int:
    """The files' total bytes, or 0 if one is missing."""
    try:
        return sum(file.stat().st_size for file in files)
    except (OSError, ValueError):
        return 0


def _settle(stamps: Sequence[Stamp]) -> bool:
    """Whether any later change will alter the stamps. A short tick is waited out, which relies on no clock's time."""
    recent = [stamp for stamp in stamps if stamp.changed / 1e9 > time.time() - _SETTLED]
    # One of many files may have a round time by chance.
    if 2 * sum(stamp.changed % _COARSE_UNIT == 0 for stamp in recent) > len(recent):
        return False
    time.sleep(_FINE_TICK if recent else 0)
    return True


def _sample(descriptor: int, size: int) -> str:
    """A hash of blocks from the first to the last, for file systems such as FAT that keep no time of change."""
    starts = {max(size - _SAMPLE_BYTES, 0) * number // (_SAMPLES - 1) for number in range(_SAMPLES)}
    return xxh3_64_hexdigest(b"".join(os.pread(descriptor, _SAMPLE_BYTES, start) for start in sorted(starts)))
