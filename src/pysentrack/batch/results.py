"""A batch's answers as tables, metrics and a report."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pysentrack.batch import folder
from pysentrack.batch.manifest import ManifestRow
from pysentrack.batch.outcomes import Answer, Figures, Finding
from pysentrack.formats.delimited import write_table
from pysentrack.formats.hints import Hints
from pysentrack.loading import Loader
from pysentrack.system.outputs import replacing


class Result(NamedTuple):
    """A row of results.csv or hits.csv. If `error` is set, the fields other than clip, sentence and truth are None."""

    clip: str
    sentence: str
    holds: bool | None = None
    """None for a possible hit too, which is neither yes nor no. The file says "possible"."""
    confidence: float | None = None
    score: float | None = None
    start: float | None = None
    end: float | None = None
    error: str | None = None
    truth: bool | None = None
    """Whether the manifest labels the sentence as true of the clip, or None if it gives no label."""
    reason: str | None = None
    """Why the sentence does not hold."""
    unchecked: tuple[str, ...] = ()
    """The words that could not be checked."""

    @property
    def is_possible(self) -> bool:
        return self.holds is None and bool(self.unchecked)


@dataclass(frozen=True)
class Evaluation:
    """The result of `evaluate` or `merge`: the same data as results.csv, hits.csv and metrics.json.

    >>> evaluation = pst.evaluate("corpus/manifest.csv", "run")
    >>> [result.clip for result in evaluation.results if result.holds]
    """

    results: list[Result]
    """One result for each row of the manifest, or of the shard, in the manifest's order."""
    hits: list[Result]
    """Every occurrence of each sentence, if `evaluate` was called with `search=True`."""
    metrics: Figures | None = None
    """The content of metrics.json, or None for a shard or a manifest with no ground truth."""

    @property
    def errors(self) -> list[Result]:
        return [result for result in self.results if result.error]


def write_shard(run_folder: Path, answers: Sequence[Answer], shard: tuple[int, int]) -> Evaluation:
    evaluation = Evaluation(_results(answers), _hits(answers))
    _write(run_folder / f"results-{shard[0]}-of-{shard[1]}.csv", evaluation.results)
    return evaluation


def write_results(run_folder: Path, answers: Sequence[Answer], run: folder.RunRecord) -> Evaluation:
    # Imported here, since these take seconds to load and a shard does not need them.
    from pysentrack.batch.metrics import metrics_of
    from pysentrack.batch.report import Pictures, ReportRow, write_report

    settings = run.settings
    evaluation = Evaluation(_results(answers), _hits(answers), metrics_of(answers, search=settings.search))
    _write(run_folder / folder.RESULTS, evaluation.results)
    if settings.search:
        _write(run_folder / folder.HITS, evaluation.hits)
    if evaluation.metrics:
        with replacing(run_folder / folder.METRICS, folder.KINDS[folder.METRICS]) as scratch:
            scratch.write_text(json.dumps(evaluation.metrics, indent=2) + "\n", encoding="utf-8")
    loader, paths = Loader(Hints(format=settings.format)), {row.source.path for row, outcome in answers if outcome.best}
    pictures = {path: Pictures(path) for path in paths if loader.is_footage(path)}
    entries = [
        ReportRow(row.clip, pictures.get(row.source.path), row.sentence, row.truth, row.span, outcome)
        for row, outcome in answers
    ]
    about = f"pysentrack {settings.pysentrack}, lexicon {Path(settings.lexicon).name}"
    write_report(run_folder / folder.REPORT, Path(run.manifest).name, about, entries, evaluation.metrics)
    return evaluation


def _results(answers: Sequence[Answer]) -> list[Result]:
    return [
        _result(row, outcome.best)
        if outcome.best
        else Result(row.clip, row.sentence, error=outcome.error, truth=row.truth)
        for row, outcome in answers
    ]


def _hits(answers: Sequence[Answer]) -> list[Result]:
    """Every hit, listed once even if several rows have the same clip and sentence."""
    questions = {(row.source, row.sentence): (row, outcome) for row, outcome in answers}
    return [_result(row, hit) for row, outcome in questions.values() for hit in outcome.hits]


def _result(row: ManifestRow, finding: Finding) -> Result:
    holds = None if finding.is_possible else finding.holds
    figures = holds, finding.confidence, finding.score, finding.start, finding.end
    return Result(row.clip, row.sentence, *figures, truth=row.truth, reason=finding.reason, unchecked=finding.unchecked)


def _write(path: Path, results: Sequence[Result]) -> None:
    write_table(path, Result._fields, map(_cells, results), folder.KINDS[folder.RESULTS])


def _cells(result: Result) -> list[object]:
    cells = result._asdict() | {"unchecked": ", ".join(result.unchecked)}
    if result.is_possible:
        cells["holds"] = "possible"
    return [("yes" if cell else "no") if isinstance(cell, bool) else cell for cell in cells.values()]
