"""`evaluate`, `merge` and `detect`."""

import json as json_text
import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from pysentrack.cli.console import ERROR, complain, say
from pysentrack.cli.options import (
    DEFAULT_RATE,
    Detector,
    Fps,
    Jobs,
    Json,
    LexiconName,
    Loader,
    Rate,
    Scheduler,
    Size,
    Threads,
)
from pysentrack.errors import InputError

if TYPE_CHECKING:
    from pysentrack.batch.results import Evaluation

Folder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The run's folder.")]
_MOST_CAUSES = 5


def evaluate(
    manifest: Annotated[Path, Argument(metavar="MANIFEST.csv", help="A table with the columns clip and sentence.")],
    output: Folder,
    *,
    search: Annotated[bool, Option("--search", help="List every occurrence too, in hits.csv.")] = False,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Do only this share of the clips, for merge to join.")
    ] = None,
    json: Json = False,
    lexicon: LexiconName = "everyday",
    fps: Fps = None,
    size: Size = None,
    detector: Detector = None,
    rate: Rate = DEFAULT_RATE,
    threads: Threads = None,
) -> None:
    """Answer every row of a manifest, and write the results, metrics and a report.

    Run again, it does only what failed, changed or was never done. Exits with 2 if any row failed.
    """
    from pysentrack.batch import evaluation

    if shard is not None and not re.fullmatch(r"\d{1,9}/\d{1,9}", shard):
        raise InputError(f"--shard is {shard!r}; give I/N, as in 3/8")
    part = (int(shard.partition("/")[0]), int(shard.partition("/")[2])) if shard else None
    sides = Loader(fps, size, detector, rate, threads).sides()
    found = evaluation.evaluate(
        manifest, output, search=search, lexicon=lexicon, fps=fps, size=sides, detector=detector, rate=rate,
        jobs=jobs, scheduler=scheduler, shard=part, threads=threads,
    )  # fmt: skip
    _sum_up(
        found,
        f"`pysentrack merge` joins the shards in {output}" if shard else f"see {output / 'report.html'}",
        json=json,
    )


def merge(
    shards: Annotated[list[Path], Argument(metavar="DIR...", help="The folders that the shards wrote.")],
    output: Folder,
    *,
    json: Json = False,
) -> None:
    """Join the shards of one evaluation into its results, metrics and report."""
    from pysentrack.batch import evaluation

    _sum_up(evaluation.merge(shards, output), f"see {output / 'report.html'}", json=json)


def _sum_up(found: "Evaluation", remark: str, *, json: bool) -> None:
    figures, holding = found.metrics or {}, sum(bool(result.holds) for result in found.results)
    if json:
        say(json_text.dumps({"rows": len(found.results), "holding": holding, "errors": len(found.errors), **figures}))
    else:
        shown = [
            f"{name} {figures[name]:.3f}"
            for name in ("accuracy", "precision", "recall", "f1", "roc_auc")
            if figures.get(name) is not None
        ]
        say(f"{len(found.results):,} rows, of which {holding:,} hold" + "".join(f", {one}" for one in shown))
    for cause, count in Counter(result.error for result in found.errors).most_common(_MOST_CAUSES):
        complain(f"{count:,} failed: {cause}")
    complain(remark)
    raise Exit(ERROR if found.errors else 0)


def detect(
    videos: Annotated[list[Path], Argument(metavar="VIDEO...", help="Videos, or folders of them.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="OUT", help="The CSV file to write, or for several videos a folder.")
    ],
    *,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    fps: Fps = None,
    detector: Detector = None,
    rate: Rate = DEFAULT_RATE,
    threads: Threads = None,
) -> None:
    """Write videos' detections, with their motion and colour, to CSV files. If it is stopped, run it again to go on."""
    from pysentrack.batch.detection import Video, detect_all
    from pysentrack.formats import write_csv
    from pysentrack.loading import checked_rate, is_detections_file
    from pysentrack.workers import cause_of, workers_for

    targets, model = _targets(videos, output), detector and str(detector.absolute())
    with workers_for(jobs, scheduler, threads) as workers:
        wanted = [Video(path.absolute(), fps) for path in targets if not is_detections_file(path)]
        failed = detect_all(wanted, model or None, checked_rate(rate), workers)
    for path, target in targets.items():
        if error := failed.get(Video(path.absolute(), fps)):
            complain(cause_of(error) if path.name in str(error) else f"{path}: {cause_of(error)}")
            continue
        clip = Loader(fps, None, detector, rate, threads)(path)
        write_csv(clip, target)
        complain(f"wrote {len(clip.scores):,} detections in {len(clip.frames):,} frames to {target}")
    raise Exit(ERROR if failed else 0)


def _targets(given: list[Path], output: Path) -> dict[Path, Path]:
    """Each video's file. Under a folder that is given, they keep their places."""
    from pysentrack.files import make_folder, require_writable
    from pysentrack.loading import clips_in, is_detections_file

    if len(given) == 1 and not given[0].is_dir() and not output.is_dir():
        if output.suffix and not is_detections_file(output):
            raise InputError(f"cannot write detections to {output}; end its name with .csv")
        require_writable(output, given)
        return {given[0]: output}
    if is_detections_file(output) and not output.is_dir():
        raise InputError(f"several videos cannot go into the one file {output}; give a folder")
    names = {
        video: video.relative_to(path) if path.is_dir() else Path(video.name)
        for path in given
        for video in ([one for one in clips_in(path) if not is_detections_file(one)] if path.is_dir() else [path])
    }
    if not names:
        raise InputError(f"there is no video in {given[0]}")
    targets = {video: output / name.with_suffix(".csv") for video, name in names.items()}
    for target, count in Counter(targets.values()).items():
        if count > 1:
            raise InputError(f"{count} videos would be written to {target}; rename one, or detect them apart")
        make_folder(target.parent)
        require_writable(target, targets)
    return targets
