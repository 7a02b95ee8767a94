"""A run's folder: its settings, and a journal that keeps each outcome as soon as it is known."""

import os
import uuid
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from pysentrack.batch import report
from pysentrack.batch.outcomes import Outcome
from pysentrack.errors import InputError
from pysentrack.formats.names import Names
from pysentrack.lexicon.storage import Recipe
from pysentrack.system.files import Heading
from pysentrack.system.outputs import Kind, make_folder, replacing, require_writable

HEADING = Heading("pysentrack run", 1)
RUN, JOURNAL = "run.json", "journal"
RESULTS, HITS, METRICS, REPORT = "results.csv", "hits.csv", "metrics.json", "report.html"
_RESULTS_KIND = Kind("a table of results", head=rb"clip,sentence,holds,confidence,score,start,end,error")
KINDS = {
    RESULTS: _RESULTS_KIND,
    HITS: _RESULTS_KIND,
    METRICS: Kind("a file of metrics", head=rb'\{\n  "pairs":'),
    REPORT: report.REPORT,
}
"""The kind of each output file that is generated from the journal, by file name."""


class Settings(msgspec.Struct, omit_defaults=True):
    """Everything that an outcome depends on, apart from its clip and sentence."""

    pysentrack: str
    lexicon: str
    lexicon_digest: str
    search: bool
    detector: str | None
    detector_digest: str | None
    rate: float | None
    format: str | None = None
    names: Names | None = None
    frame_column: str | None = None
    keep_ids: bool = False
    columns: dict[str, str] = {}
    """The user's column mapping, apart from the frame column, which is in `frame_column`."""
    stride: int | None = None
    camera: str | None = None
    partial: bool = False


class RunRecord(msgspec.Struct):
    """The content of run.json, from which `merge` rebuilds a run."""

    format: str
    version: int
    manifest: str
    fps: float | None
    size: tuple[int, int] | None
    settings: Settings
    inputs_digest: str
    """A digest of the settings, the manifest's rows and the clips' contents."""
    lexicon: Recipe


class _Line(msgspec.Struct):
    key: str
    outcome: Outcome


def read_run(folder: Path) -> RunRecord:
    path = folder / RUN
    try:
        content = path.read_bytes()
        HEADING.require(msgspec.json.decode(content, type=Heading), str(path))
        return msgspec.json.decode(content, type=RunRecord)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; give a folder that `evaluate` wrote") from None
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is not the record of a run ({error}); choose another folder") from None


def begin(folder: Path, run: RunRecord, inputs: Sequence[Path]) -> None:
    """Prepares a folder for a run, and writes run.json.

    The outputs of an earlier run on different inputs are deleted. Its journal is kept, so repeating that run is fast.
    """
    taken = [name for name in KINDS if (folder / name).exists()]
    earlier = read_run(folder) if (folder / RUN).exists() else None
    if taken and not earlier:
        raise InputError(f"{folder / taken[0]} is there, and `evaluate` did not write it; choose another folder")
    tables = {folder / name: KINDS[name] for name in taken}
    tables |= dict.fromkeys(folder.glob("results-*-of-*.csv"), _RESULTS_KIND)
    for path, kind in tables.items():
        require_writable(path, kind, inputs)
    make_folder(folder / JOURNAL)
    if earlier and earlier.inputs_digest != run.inputs_digest:
        for stale in tables:
            stale.unlink(missing_ok=True)
    with replacing(folder / RUN, None) as scratch:
        scratch.write_bytes(msgspec.json.format(msgspec.json.encode(run)) + b"\n")


def outcomes_in(folder: Path) -> Iterator[tuple[str, Outcome]]:
    """Yields each (key, outcome) in a folder's journal, oldest file first. Truncated lines are skipped."""
    decoder = msgspec.json.Decoder(_Line)
    for path in sorted((folder / JOURNAL).glob("*.jsonl"), key=lambda path: path.stat().st_mtime_ns):
        with path.open("rb") as file:
            for text in file:
                try:
                    line = decoder.decode(text)
                except (msgspec.DecodeError, UnicodeDecodeError):
                    continue
                yield line.key, line.outcome


class Journal:
    """An append-only log of outcomes, in JSON Lines. Each process has its own file, so shards need no locks."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / JOURNAL / f"{uuid.uuid4().hex}.jsonl"

    def add(self, outcomes: Mapping[str, Outcome]) -> None:
        """Appends outcomes and syncs them to disk. A failed write is rolled back, so no partial line is left."""
        lines, size = msgspec.json.Encoder().encode_lines(_Line(*pair) for pair in outcomes.items()), None
        try:
            with self._path.open("ab") as file:
                size = file.tell()
                file.write(lines)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            if size:
                os.truncate(self._path, size)
            elif size == 0:
                self._path.unlink()
            raise InputError(f"cannot write {self._path}: {error.strerror}; make room and run again to go on") from None
