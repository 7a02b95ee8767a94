"""The files that `search` writes of its hits: `--report`, `--mot`, `--render` and `--cut`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pysentrack.batch.outcomes import Outcome, finding_of
from pysentrack.batch.report import REPORT, Pictures, ReportRow, write_report
from pysentrack.cli.console import Failures
from pysentrack.clip import Clip
from pysentrack.formats.writers import MOT_TRACKS, write_mot
from pysentrack.match import Match
from pysentrack.system.outputs import replacing, require_writable


@dataclass
class HitFiles:
    """Collects the hits of a search, and writes them to whichever output paths are not None."""

    title: str
    report: Path | None
    mot: Path | None
    render: Path | None
    cut: Path | None
    partial: bool
    """Whether possible hits are accepted. MOT's format cannot mark one, so otherwise it leaves them out."""
    _entries: list[ReportRow] = field(default_factory=list)
    _hits: list[tuple[Clip, Match]] = field(default_factory=list)

    def check(self, inputs: Sequence[Path]) -> None:
        if self.mot:
            require_writable(self.mot, MOT_TRACKS, inputs)
        if self.report:
            require_writable(self.report, REPORT, inputs)
        if self.render or self.cut:
            from pysentrack.cli import excerpts
            from pysentrack.render import CUT, DRAWING

            for out, kind in ((self.render, DRAWING), (self.cut, CUT)):
                if out:
                    excerpts.prepare(out, kind)

    def add(self, clip: Clip, match: Match) -> None:
        if self.report:
            pictures = Pictures(clip.video, clip.first_frame) if clip.video else None
            outcome = Outcome(best=finding_of(match), size=clip.extent())
            self._entries.append(ReportRow(clip.name, pictures, match.sentence, None, None, outcome))
        # Only these outputs need the whole clip, so a report alone does not keep clips in memory.
        if self.mot or self.render or self.cut:
            self._hits.append((clip, match))

    def write(self, failures: Failures) -> None:
        """Writes the files. An empty file means "no hits", so it is written only if the search had no `failures`."""
        is_complete = not failures.messages
        if self.report and (self._entries or is_complete):
            write_report(self.report, self.title, "Each is a hit, the most confident first", self._entries, None)
        accepted = [match for _, match in self._hits if self.partial or not match.unchecked]
        if self.mot and accepted:
            write_mot(self._hits[0][0], accepted, self.mot)
        elif self.mot and is_complete:
            with replacing(self.mot, MOT_TRACKS) as scratch:
                scratch.write_text("")
        if self.render:
            from pysentrack.cli import excerpts

            excerpts.draw(self._hits, self.render, failures)
        if self.cut:
            from pysentrack.cli import excerpts

            excerpts.cut(self._hits, self.cut, failures)
