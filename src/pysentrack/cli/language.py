"""The `parse` and `words` commands."""

import json as json_text
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from pysentrack.cli.console import say
from pysentrack.cli.options import Json, LexiconName, Sentence, ZoneOptions
from pysentrack.errors import InputError

if TYPE_CHECKING:
    from pysentrack.language import Reading
    from pysentrack.vocabulary import Entry


def parse(
    sentence: Sentence, *, json: Json = False, lexicon: LexiconName = "everyday", zones: ZoneOptions = None
) -> None:
    """Show how a sentence is understood: its tree, its participants and its links.

    Of several readings, the first is the likeliest; track and search let the clip choose.
    """
    from pysentrack.inference.parse import parse as readings_of
    from pysentrack.lexicon.zones import with_zone_options

    readings = readings_of(sentence, lexicon=with_zone_options(lexicon, zones))
    for number, reading in enumerate(readings, 1):
        heading = f"Reading {number} of {len(readings)}\n" if len(readings) > 1 else ""
        say(_as_json(reading) if json else "\n" * (number > 1) + heading + _as_text(reading))


def words(
    *,
    json: Json = False,
    lexicon: LexiconName = "everyday",
    render: Annotated[
        Path | None, Option(metavar="OUT", help="Plot the learned words and their learning curves (.png, .svg, .pdf).")
    ] = None,
) -> None:
    """List a lexicon's words and what they mean."""
    from textwrap import fill
    from typing import get_args

    from pysentrack.cli.printing import columns
    from pysentrack.lexicon import load_lexicon
    from pysentrack.vocabulary import Category

    loaded = load_lexicon(lexicon)
    entries = loaded.entries
    if render:
        from pysentrack.render import plots
        from pysentrack.render.words import words_figure
        from pysentrack.system.outputs import require_writable

        if not loaded.recipe.learned:
            raise InputError(f"{lexicon} has no learned words to plot; give a file that `pysentrack learn` wrote")
        require_writable(render, plots.PLOT, [Path(lexicon)])
        plots.save(words_figure(loaded.recipe.learned), render)
    if json:
        for entry in entries:
            say(
                json_text.dumps(
                    {name: getattr(entry, name) for name in ("word", "category", "roles", "forms", "gloss")}
                )
            )
        return
    sections = []
    for category in get_args(Category):
        in_category = [entry for entry in entries if entry.category == category]
        glossed = [
            ("" if number else _with_objects(entry), line)
            for entry in in_category
            if entry.gloss or category != "noun"
            for number, line in enumerate(entry.gloss.split("\n"))
        ]
        lines = [f"{category}s".capitalize(), *columns(glossed, indent=2)]
        if category == "noun":
            plain = ", ".join(
                [*sorted(entry.word for entry in in_category if not entry.gloss), "and any label of the clip"]
            )
            lines.append(fill(plain, 100, initial_indent="  ", subsequent_indent="  "))
        sections += ["\n".join(lines)] if in_category else []
    say("\n\n".join(sections))


def _as_text(reading: "Reading") -> str:
    from pysentrack.cli.printing import columns

    participants = [
        (
            str(index),
            participant.noun,
            participant.role,
            *["not " + " or ".join(map(str, participant.distinct_from)) if participant.distinct_from else ""],
        )
        for index, participant in enumerate(reading.participants)
    ]
    joins = {clause.head: f"{clause.joined_by} " for clause in reading.clauses if clause.joined_by}
    links = [
        f"  {joins.get(index, '')}{word.word}({', '.join(map(str, word.arguments))})"
        for index, word in enumerate(reading.words)
    ]
    return "\n".join([reading.tree.pretty(), "Participants", *columns(participants, indent=2), "Links", *links])


def _as_json(reading: "Reading") -> str:
    return json_text.dumps(
        {
            "tree": str(reading.tree),
            "participants": [vars(participant) for participant in reading.participants],
            "words": [
                {"word": word.word, "arguments": word.arguments, "clause": word.clause} for word in reading.words
            ],
            "clauses": [vars(clause) for clause in reading.clauses],
        }
    )


def _with_objects(entry: "Entry") -> str:
    """A word with a letter for each of its objects, as in "near X" or "gave X to Y"."""
    if len(entry.roles) < 3:
        return entry.word + " X" * (len(entry.roles) - 1)
    return entry.word.replace(" ", " X ", 1) + " Y" if entry.category == "verb" else f"{entry.word} X and Y"
