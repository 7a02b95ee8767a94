"""Evaluates the rows of a manifest. A run can be resumed, sharded and merged without repeating finished rows."""

import functools
import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec

from pysentrack.batch import folder
from pysentrack.batch.claims import claiming
from pysentrack.batch.detection import detect_all
from pysentrack.batch.folder import Journal, RunRecord, Settings
from pysentrack.batch.manifest import ManifestRow, Source, read_manifest
from pysentrack.batch.outcomes import Outcome
from pysentrack.batch.results import Evaluation, write_results, write_shard
from pysentrack.batch.work import TaskSettings, answer, tasks_of
from pysentrack.errors import InputError
from pysentrack.grounding.sight import are_pixels_off
from pysentrack.lexicon import LexiconSource, load_lexicon
from pysentrack.lexicon.sources import built_in_sources, lexicon_files
from pysentrack.lexicon.zones import for_workers
from pysentrack.loading import Loader, checked_rate, files_of
from pysentrack.system.files import PathLike
from pysentrack.system.progress import tracked
from pysentrack.system.stamps import known_digest
from pysentrack.system.workers import Workers, cause_of, workers_for
from pysentrack.validation import frame_rate, picture_size
from pysentrack.vision.model_files import model_digest

_NOT_YET = Outcome("it has not been evaluated; run its shard, and merge again")


def evaluate(
    manifest: PathLike,
    output: PathLike,
    *,
    search: bool = False,
    partial: bool = False,
    lexicon: LexiconSource = None,
    jobs: int = 1,
    scheduler: object = None,
    shard: tuple[int, int] | None = None,
    **options: Any,  # noqa: ANN401
) -> Evaluation:
    """Answers each row of a table of clips and sentences, and writes the results, metrics and a report to a folder.

    Called again with the same folder, it evaluates only the rows that failed, changed, were never done, or lacked a
    model to check their words in the footage.

    Args:
        manifest: A CSV file with the columns clip and sentence, and optionally holds (the ground truth), fps, size,
            start and end. Paths are relative to it.
        output: The folder for results.csv, metrics.json, report.html and the journal. It is created if need be.
        search: Whether to list every occurrence too, in hits.csv.
        partial: Whether to leave out words that cannot be checked, which otherwise fail their rows. Such a row is
            "possible" or "no", and the metrics count it apart.
        lexicon: A lexicon, its name or its file. By default "everyday".
        jobs: The number of local worker processes.
        scheduler: A Dask address, cluster or client, in place of `jobs`.
        shard: (i, n) evaluates only the ith of n groups of clips, and leaves the metrics and report to `merge`.
        **options: The options of `load` other than `video`, which apply to every row. `fps` and `size` are for the rows
            that give none, and `detector` must be an ONNX file. `threads` is for each worker: by default local jobs
            divide the allowed threads, and a Dask task has one.

    Returns:
        An `Evaluation`, with `.results`, `.hits`, `.metrics` and `.errors`. A bad clip or sentence raises nothing, but
            sets `error` in its own rows.

    >>> evaluation = pst.evaluate("corpus/manifest.csv", "run", jobs=4)
    >>> evaluation.metrics["accuracy"], evaluation.errors
    """
    return evaluate_with(Loader.of(**options), manifest, output, search, partial, lexicon, jobs, scheduler, shard)


def evaluate_with(
    loader: Loader,
    manifest: PathLike,
    output: PathLike,
    search: bool,
    partial: bool,
    lexicon: LexiconSource,
    jobs: int,
    scheduler: object,
    shard: tuple[int, int] | None,
) -> Evaluation:
    """The same as `evaluate`, with the options for loading clips already gathered in a Loader."""
    if shard is not None and not 0 <= shard[0] <= shard[1] >= 1:
        raise InputError(f"the shard is {shard[0]}/{shard[1]}; give I/N, with I from 1 to N")
    loaded_lexicon, run_folder = load_lexicon(lexicon), Path(output)
    texts = [source.text for source in built_in_sources(loaded_lexicon.recipe.extends)]
    if loader.hints.video:
        raise InputError("a batch takes no video=, since its rows may name different clips; give footage as the clips")
    if callable(loader.detector):
        raise InputError("the detector is a function, which a batch cannot record; give an ONNX file")
    hints, model = loader.hints, None if loader.detector is None else str(Path(loader.detector).absolute())
    settings = Settings(
        version("pysentrack"),
        loaded_lexicon.name,
        _digest(texts, loaded_lexicon.recipe),
        bool(search),
        model,
        model and model_digest(Path(model)),
        checked_rate(loader.rate),
        format=hints.format,
        names=hints.names,
        frame_column=dict(hints.columns).get("frame"),
        keep_ids=hints.keep_ids,
        columns={ours: theirs for ours, theirs in hints.columns if ours != "frame"},
        stride=hints.stride,
        camera=hints.camera,
        partial=bool(partial),
    )
    fps, size = (
        None if hints.fps is None else frame_rate(hints.fps, str(manifest)),
        picture_size(hints.size, str(manifest)),
    )
    run = RunRecord(
        folder.HEADING.format,
        folder.HEADING.version,
        str(Path(manifest).absolute()),
        fps,
        size,
        settings,
        "",
        loaded_lexicon.recipe,
    )
    batch = _Batch(run)
    with workers_for(jobs, scheduler, loader.threads) as workers, claiming(run_folder, batch.run.inputs_digest):
        folder.begin(run_folder, batch.run, [*batch.inputs(loader), *lexicon_files(lexicon)])
        rows = batch.rows_of_shard(shard)
        batch.read_journals([run_folder], rows)
        task_settings = TaskSettings(
            for_workers(loaded_lexicon), bool(search), replace(loader, detector=model), bool(partial)
        )
        batch.work(rows, task_settings, workers, Journal(run_folder))
        if shard:
            return write_shard(run_folder, batch.answers(rows), shard)
        return write_results(run_folder, batch.answers(rows), batch.run)


def merge(shards: Sequence[PathLike], output: PathLike) -> Evaluation:
    """Combines the shards of one `evaluate` run, and writes its results, metrics and report.

    Args:
        shards: The folders that the shards wrote, or the one folder that they shared.
        output: The folder to write to, which may be one of `shards`.

    Returns:
        The `Evaluation` of the whole manifest. Rows whose shard has not run have an `error`.

    Raises:
        InputError: If the shards had different settings, or the manifest or a clip has changed since they ran.

    >>> for number in (1, 2):
    ...     pst.evaluate("corpus/manifest.csv", "run", shard=(number, 2))
    >>> pst.merge(["run"], "run").metrics
    """
    shard_folders = [Path(shard) for shard in ([shards] if isinstance(shards, str | os.PathLike) else shards)]
    runs = list(map(folder.read_run, shard_folders))
    if not runs:
        raise InputError("there is nothing to merge; give the shards' folders")
    batch = _Batch(runs[0])
    for shard_folder, run in zip(shard_folders, runs, strict=True):
        if run.inputs_digest != batch.run.inputs_digest:
            raise InputError(
                f"{shard_folder} was run on other clips, rows or settings than {runs[0].manifest} now has; run it again"
            )
    with claiming(Path(output), batch.run.inputs_digest):
        folder.begin(Path(output), batch.run, batch.inputs(Loader()))
        batch.read_journals(shard_folders, batch.rows)
        if [shard_folder.resolve() for shard_folder in shard_folders] != [Path(output).resolve()]:
            Journal(Path(output)).add(batch.outcomes)
        return write_results(Path(output), batch.answers(batch.rows), batch.run)


class _Batch:
    """The rows of a run's manifest and the outcomes known so far.

    An outcome's key is a digest of the settings, the clip and the sentence, so a change to any of them invalidates it.
    """

    def __init__(self, run: RunRecord) -> None:
        self.rows = read_manifest(Path(run.manifest), run.fps, run.size)
        paths = dict.fromkeys(row.source.path for row in self.rows)
        self._digests = {path: _digest_or_none(path) for path in tracked(paths, "Checking the clips", len(paths))}
        # The lexicon's name and the detector's path are left out, since only their contents affect an outcome.
        self._settings = _digest(msgspec.structs.replace(run.settings, lexicon="", detector=None))
        self.run = msgspec.structs.replace(
            run, inputs_digest=_digest([(self._key(row), row.clip, row.holds, row.span) for row in self.rows])
        )
        self.outcomes: dict[str, Outcome] = {}

    def inputs(self, loader: Loader) -> list[Path]:
        return [Path(self.run.manifest), *loader.inputs(*self._digests)]

    def rows_of_shard(self, shard: tuple[int, int] | None) -> list[ManifestRow]:
        """The manifest rows of shard i of n, given as `shard` = (i, n), or all rows for None.

        Clips are assigned to shards in turn. Shard 0 is the same as shard n, so job arrays may count from 0 or 1.
        """
        number, count = shard or (0, 1)
        paths = set(list(self._digests)[(number - 1) % count :: count])
        return [row for row in self.rows if row.source.path in paths]

    def read_journals(self, run_folders: Iterable[Path], rows: Sequence[ManifestRow]) -> None:
        """Loads the saved outcomes of these rows. One that is final is never replaced by a later entry."""
        wanted = set(map(self._key, rows))
        for key, outcome in (pair for run_folder in run_folders for pair in folder.outcomes_in(run_folder)):
            if key in wanted and not self._is_final(key):
                self.outcomes[key] = outcome

    def work(self, rows: Sequence[ManifestRow], settings: TaskSettings, workers: Workers, journal: Journal) -> None:
        """Evaluates the rows that are not done, and journals each task's outcomes as it finishes."""
        waiting: dict[Source, dict[str, str]] = defaultdict(dict)
        # New rows go first, so that a run that keeps being stopped does not spend all its time on second tries.
        keyed = sorted(((self._key(row), row) for row in rows), key=lambda pair: pair[0] in self.outcomes)
        for key, row in keyed:
            if not self._is_done(key):
                waiting[row.source][key] = row.sentence
        # Run the detector on all videos first, so that no two workers run it on the same video.
        clips = {source: (source.path, settings.loader.told(source.fps, source.size)) for source in waiting}
        for source, error in detect_all(clips, workers).items():
            self._record(dict.fromkeys(waiting.pop(source), Outcome(cause_of(error))), journal)
        tasks = (
            task
            for source, sentences in waiting.items()
            for task in tasks_of(source, self._digests[source.path] or "", sentences, settings, workers.threads)
        )

        def answered() -> Iterator[str]:
            for task, result in workers.each(functools.partial(answer, settings), tasks):
                self._record(
                    dict.fromkeys(task.sentences, Outcome(cause_of(result)))
                    if isinstance(result, Exception)
                    else result,
                    journal,
                )
                yield from task.sentences

        for _ in tracked(answered(), "Evaluating", sum(map(len, waiting.values()))):
            pass

    def answers(self, rows: Sequence[ManifestRow]) -> list[tuple[ManifestRow, Outcome]]:
        return [(row, self.outcomes.get(self._key(row), _NOT_YET)) for row in rows]

    def _record(self, outcomes: dict[str, Outcome], journal: Journal) -> None:
        journal.add(outcomes)
        self.outcomes |= outcomes

    def _is_done(self, key: str) -> bool:
        """A provisional outcome stands for as long as pixels are turned off."""
        return self._is_final(key) or (are_pixels_off() and self.outcomes.get(key, _NOT_YET).is_provisional)

    def _is_final(self, key: str) -> bool:
        outcome = self.outcomes.get(key, _NOT_YET)
        return outcome.error is None and not outcome.is_provisional

    def _key(self, row: ManifestRow) -> str:
        source = row.source
        return _digest(self._settings, row.clip, self._digests[source.path], source.fps, source.size, row.sentence)


def _digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:32]


def _digest_or_none(path: Path) -> str | None:
    """The digest of a clip's files, or None if they cannot be read. Only that clip's rows then fail."""
    try:
        return "".join(map(known_digest, files_of(path)))
    except InputError:
        return None
