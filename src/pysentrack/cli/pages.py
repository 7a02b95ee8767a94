"""`search --report`."""

from pathlib import Path

from pysentrack.batch.outcomes import Outcome, finding_of
from pysentrack.errors import InputError
from pysentrack.files import require_writable
from pysentrack.match import Match


class Page:
    def __init__(self, path: Path, sentence: str) -> None:
        if path.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"cannot write a report to {path}; end its name with .html")
        require_writable(path)
        self._path, self._sentence, self._hits = path, sentence, list[tuple[Path, Outcome]]()

    def add(self, clip: Path, size: tuple[int, int], match: Match) -> None:
        self._hits.append((clip, Outcome(best=finding_of(match), size=size)))

    def write(self) -> None:
        from pysentrack.batch.report import Entry, write_report

        entries = [Entry(str(clip), clip, self._sentence, None, None, outcome) for clip, outcome in self._hits]
        write_report(self._path, self._sentence, "Each is a hit, the most confident first", entries, None)
