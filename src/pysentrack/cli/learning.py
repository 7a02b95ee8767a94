"""The `learn` command."""

from collections.abc import Sequence
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from pysentrack.cli.console import complain
from pysentrack.cli.options import Jobs, Scheduler, Seed, files_read, loads_clips
from pysentrack.errors import InputError, UnknownWordError

if TYPE_CHECKING:
    from pysentrack.batch.manifest import ManifestRow
    from pysentrack.learning.examples import CaptionReader, Pair
    from pysentrack.lexicon.learned_schema import Model
    from pysentrack.loading import Loader

_MOST_FAULTS = 20
"""The most errors in the table of captions that are printed. The table's last error is then raised as well."""


class Method(StrEnum):
    EVERYDAY, PAPER = auto(), auto()


@loads_clips(without=["video"])
def learn(
    pairs: Annotated[Path, Argument(metavar="PAIRS.csv", help="A table with the columns clip and sentence.")],
    output: Annotated[Path, Option("--output", "-o", metavar="LEXICON", help="The JSON file to write.")],
    *,
    words: Annotated[Path | None, Option(metavar="WORDS.csv", help="A table of new words: word, category.")] = None,
    keep: Annotated[
        str | None, Option(metavar="NAME", help="A lexicon, such as everyday, whose words stay as they are.")
    ] = None,
    method: Annotated[Method, Option(help="everyday learns best; paper follows the paper exactly.")] = Method.EVERYDAY,
    seed: Seed = 0,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    loader: "Loader",
) -> None:
    """Learn what words mean from clips paired with sentences. Run the same command again to resume a stopped run."""
    from pysentrack.batch.manifest import read_manifest
    from pysentrack.learning import learn as task
    from pysentrack.learning.checkpoint import CHECKPOINT
    from pysentrack.learning.examples import CaptionReader, checked_pairs
    from pysentrack.lexicon.storage import LEXICON
    from pysentrack.system.outputs import require_writable

    kept = task.checked_settings(seed, keep, method)
    rows = read_manifest(pairs, loader.hints.fps, loader.hints.size)
    if output.suffix.lower() not in ("", ".json"):
        raise InputError(f"cannot write a lexicon to {output}; end its name with .json")
    inputs = files_read(loader, dict.fromkeys(row.source.path for row in rows), keep, pairs, words)
    checkpoint = output.with_name(f"{output.name}.checkpoint")
    require_writable(output, LEXICON, inputs)
    require_writable(checkpoint, CHECKPOINT, inputs)
    reader = CaptionReader(words, kept)
    _check(rows, reader, loader)
    lexicon = task.learn_with(
        reader,
        checked_pairs(_loaded(rows, loader)),
        seed,
        method="paper" if method == Method.PAPER else "everyday",
        checkpoint=checkpoint,
        jobs=jobs,
        scheduler=scheduler,
        threads=loader.threads,
    )
    lexicon.save(output)
    checkpoint.unlink(missing_ok=True)
    complain(f"wrote {output}; `pysentrack words --lexicon {output}` explains what was learned")
    _report([model for run in lexicon.recipe.learned[len(kept.recipe.learned) if kept else 0 :] for model in run.words])


def _report(models: Sequence["Model"]) -> None:
    """Prints the cross-validated score of each verb that has one, and exits with 1 if any fails its own examples."""
    from pysentrack.learning.timed.captions import failure

    for model in models:
        if scores := model.held_out_scores:
            complain(
                f'"{model.listed.word}", cross-validated on {model.examples} examples: '
                f"precision {scores.precision:.2f}, recall {scores.recall:.2f}"
            )
        elif model.own_scores:
            complain(f'"{model.listed.word}" has too few examples, in different clips or minutes, to cross-validate')
    if any(map(failure, models)):
        raise Exit(1)


def _check(rows: Sequence["ManifestRow"], reader: "CaptionReader", loader: "Loader") -> None:
    """Reports missing files and unparsable sentences before the slow step of detection.

    An unknown word is allowed if the clip may have its own labels, since it may be one of them.
    """
    from pysentrack.loading import split_name

    faults, vocabulary = [], reader.vocabulary()
    for row in rows:
        if not split_name(row.source.path)[0].exists():
            faults.append(f"{row.where}: there is no file {row.source.path}; paths are relative to the table")
        try:
            vocabulary.reading(row.sentence, row.where)
        except InputError as error:
            if not (isinstance(error, UnknownWordError) and loader.has_own_labels(row.source.path)):
                faults.append(str(error))
    for fault in faults[: min(len(faults) - 1, _MOST_FAULTS)]:
        complain(fault)
    if faults:
        raise InputError(faults[-1])


def _loaded(rows: Sequence["ManifestRow"], loader: "Loader") -> list["Pair"]:
    """Loads each clip once, and pairs each row's sentence with it."""
    from pysentrack.learning.examples import Pair
    from pysentrack.system.progress import tracked

    first_row_of, clips = {row.source: row for row in reversed(rows)}, {}
    for source, row in tracked(reversed(first_row_of.items()), "Loading", len(first_row_of)):
        try:
            clips[source] = loader.told(source.fps, source.size)(source.path)
        except InputError as error:
            raise InputError(f"{row.where}: {error}") from None
    return [Pair(clips[row.source], row.sentence, row.holds is not False, row.span, row.ids, row.where) for row in rows]
