"""The `evaluate`, `merge` and `detect` commands."""

import json as json_text
import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from pysentrack.cli.console import ERROR, complain, say
from pysentrack.cli.options import Jobs, Json, LexiconName, Partial, Scheduler, ZoneOptions, loads_clips
from pysentrack.errors import InputError

if TYPE_CHECKING:
    from pysentrack.batch.results import Evaluation
    from pysentrack.loading import Loader

Folder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The run's folder.")]
_MOST_CAUSES = 5
"""How many distinct error messages the summary prints."""


@loads_clips(without=["video"])
def evaluate(
    manifest: Annotated[Path, Argument(metavar="MANIFEST.csv", help="A table with the columns clip and sentence.")],
    output: Folder,
    *,
    search: Annotated[bool, Option("--search", help="List every occurrence too, in hits.csv.")] = False,
    partial: Partial = False,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Do only the Ith of N groups of clips, for merge to join.")
    ] = None,
    json: Json = False,
    lexicon: LexiconName = "everyday",
    zones: ZoneOptions = None,
    loader: "Loader",
) -> None:
    """Answer every row of a manifest, and write the results, metrics and a report.

    Run again, it does only what failed, changed or was never done. Exits with 2 if any row failed.
    """
    from pysentrack.batch import evaluation
    from pysentrack.lexicon.zones import with_zone_options

    if shard is not None and not re.fullmatch(r"\d{1,9}/\d{1,9}", shard):
        raise InputError(f"--shard is {shard!r}; give I/N, as in 3/8")
    shard_numbers = (int(shard.partition("/")[0]), int(shard.partition("/")[2])) if shard else None
    words = with_zone_options(lexicon, zones) if zones else lexicon
    evaluated = evaluation.evaluate_with(
        loader, manifest, output, search, partial, words, jobs, scheduler, shard_numbers
    )
    _print_summary(
        evaluated,
        f"`pysentrack merge` joins the shards in {output}" if shard else f"see {output / 'report.html'}",
        json=json,
    )


def merge(
    shards: Annotated[list[Path], Argument(metavar="DIR", help="The folders that the shards wrote.")],
    output: Folder,
    *,
    json: Json = False,
) -> None:
    """Join the shards of one evaluation into its results, metrics and report."""
    from pysentrack.batch import evaluation

    _print_summary(evaluation.merge(shards, output), f"see {output / 'report.html'}", json=json)


def _print_summary(evaluation: "Evaluation", remark: str, *, json: bool) -> None:
    figures, holding = evaluation.metrics or {}, sum(bool(result.holds) for result in evaluation.results)
    possible = sum(result.is_possible for result in evaluation.results)
    if json:
        say(
            json_text.dumps(
                {"rows": len(evaluation.results), "holding": holding, "errors": len(evaluation.errors)}
                | ({"possible": possible} if possible else {})
                | figures
            )
        )
    else:
        shown = [
            f"{name} {figures[name]:.3f}"
            for name in ("accuracy", "precision", "recall", "f1", "roc_auc")
            if figures.get(name) is not None
        ]
        counts = f"{holding:,} hold" + f" and {possible:,} are possible" * bool(possible)
        say(f"{len(evaluation.results):,} rows, of which {counts}" + "".join(f", {figure}" for figure in shown))
    for cause, count in Counter(result.error for result in evaluation.errors).most_common(_MOST_CAUSES):
        complain(f"{count:,} failed: {cause}")
    complain(remark)
    raise Exit(ERROR if evaluation.errors else 0)


@loads_clips()
def detect(
    videos: Annotated[
        list[Path], Argument(metavar="VIDEO", help="Videos or folders of them; or detections, to convert.")
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="OUT", help="The CSV file to write, or for several videos a folder.")
    ],
    *,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    loader: "Loader",
) -> None:
    """Write videos' detections, with their motion and colour, to CSV files. Run it again to resume a stopped run."""
    from pysentrack.batch.detection import detect_all
    from pysentrack.formats import write_csv
    from pysentrack.system.workers import cause_of, workers_for

    targets = _targets(videos, output, loader)
    with workers_for(jobs, scheduler, loader.threads) as workers:
        failed = detect_all({path: (path.absolute(), loader) for path in targets}, workers)
    for path, target in targets.items():
        if error := failed.get(path):
            complain(cause_of(error) if path.name in str(error) else f"{path}: {cause_of(error)}")
            continue
        try:
            clip = loader(path)
        except InputError as refusal:
            failed[path] = refusal
            complain(str(refusal))
            continue
        write_csv(clip, target)
        complain(f"wrote {len(clip.scores):,} detections in {len(clip.frames):,} frames to {target}")
    raise Exit(ERROR if failed else 0)


def _targets(given: list[Path], output: Path, loader: "Loader") -> dict[Path, Path]:
    """Maps each video to the CSV file to write. Videos found in a folder keep their relative paths under `output`."""
    from pysentrack.formats.folders import clips_in
    from pysentrack.formats.writers import DETECTIONS
    from pysentrack.system.outputs import make_folder, require_writable

    clips_of_path = {path: clips_in(path, loader.hints) if path.is_dir() else [path] for path in given}
    is_table = output.suffix.lower() in (".csv", ".tsv", ".txt")
    if [*clips_of_path.values()] == [given[:1]] and not output.is_dir():
        if output.suffix and not is_table:
            raise InputError(f"cannot write detections to {output}; end its name with .csv")
        require_writable(output, DETECTIONS, loader.inputs(*given))
        return {given[0]: output}
    if loader.hints.video:
        raise InputError("--video is for one file of detections, and -o for its CSV file")
    if is_table and not output.is_dir():
        raise InputError(f"several videos cannot go into the one file {output}; give a folder")
    names = {
        video: Path(video.absolute().name) if video == path else video.relative_to(path)
        for path, clips in clips_of_path.items()
        for video in clips
        if video == path or loader.is_footage(video)
    }
    if not names:
        raise InputError(f"there is no video in {given[0]}")
    targets = {video: output / name.with_suffix(".csv") for video, name in names.items()}
    inputs = list(loader.inputs(*targets))
    for target, count in Counter(targets.values()).items():
        if count > 1:
            raise InputError(f"{count} videos would be written to {target}; rename one, or detect them apart")
        make_folder(target.parent)
        require_writable(target, DETECTIONS, inputs)
    return targets
