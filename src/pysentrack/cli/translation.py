"""The `translate train`, `translate run` and `translate evaluate` commands."""

import json as json_text
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Option, Typer

from pysentrack.cli.console import complain, say
from pysentrack.cli.options import Json, Seed, Threads

if TYPE_CHECKING:
    from pysentrack.translation.matching import Matching

app = Typer(help="Learn fluent sentences from people's captions.", no_args_is_help=True, rich_markup_mode=None)
Model = Annotated[Path, Argument(metavar="MODEL", help="A file that `translate train` wrote.")]
Table = Annotated[Path, Argument(metavar="TABLE.csv", help="The column sentence, and a column for each slot.")]


class SystemName(StrEnum):
    ALL, LAST, OVERLAP, PREDICTED = auto(), auto(), auto(), auto()


@app.command()
def train(
    table: Table,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    *,
    matching: Annotated[
        SystemName, Option(help="Which of a sentence's annotations it translates.")
    ] = SystemName.OVERLAP,
    neutral: Annotated[bool, Option("--neutral", help='Turn gendered subjects into "the person".')] = False,
    seed: Seed = 0,
    threads: Threads = None,
) -> None:
    """Learn to turn slots into sentences like a table's, and to predict slots from its videos or vectors, if any."""
    from pysentrack import translation
    from pysentrack.system.outputs import require_writable
    from pysentrack.translation.archive import MODEL

    require_writable(output, MODEL, [table])
    model = translation.train(
        table, matching=cast("Matching", matching.value), neutral=neutral, seed=seed, threads=threads
    )
    model.save(output)
    complain(f"wrote {output}, from {len(model.memory.sentences):,} sentences and the slots {', '.join(model.slots)}")


@app.command()
def run(
    model: Model,
    inputs: Annotated[list[Path], Argument(metavar="INPUT", help="Videos, or tables of slots, clips or vectors.")],
    *,
    best: Annotated[int, Option(metavar="N", help="With --json, list the N best sentences.")] = 1,
    json: Json = False,
    threads: Threads = None,
) -> None:
    """Print a sentence for each video, and for each row of a table."""
    from pysentrack.translation import load_model

    translator = load_model(model)
    slots_of_input = translator.see(*inputs, threads=threads)
    for slots, sentences in zip(slots_of_input, translator.best_of_each(slots_of_input, best, threads), strict=True):
        say(json_text.dumps({"sentence": sentences[0], "slots": slots, "best": sentences}) if json else sentences[0])


@app.command()
def evaluate(model: Model, table: Table, *, json: Json = False, threads: Threads = None) -> None:
    """Give BLEU and accuracy by slot on a table that the model has not seen, beside the baselines."""
    from pysentrack import translation
    from pysentrack.cli.printing import columns
    from pysentrack.experiments.table import ResultTable

    scores = translation.evaluate(translation.load_model(model), table, threads=threads)
    if json:
        say("\n".join(json_text.dumps({"system": name, **score._asdict()}) for name, score in scores.items()))
    else:
        rows = {name: (result.bleu_1, result.bleu_4, *result.accuracy.values()) for name, result in scores.items()}
        say("\n".join(columns(ResultTable("", ("BLEU@1", "BLEU@4", *scores["translation"].accuracy), rows).cells())))
