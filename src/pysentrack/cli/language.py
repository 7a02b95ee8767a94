"""The `parse` and `words` commands."""

import json as json_text
from collections.abc import Iterator
from dataclasses import asdict
from itertools import zip_longest
from math import inf
from pathlib import Path
from textwrap import wrap
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from pysentrack.cli.console import say
from pysentrack.cli.options import Json, LexiconName, Sentence, ZoneOptions
from pysentrack.errors import InputError

if TYPE_CHECKING:
    from pysentrack.language import Bounds, Clause, Reading, Referent
    from pysentrack.vocabulary import Entry

_LINE_WIDTH = 100
_WORD_WIDTH = 26
"""The most characters of the column of words. A longer word has a line to itself."""


def parse(
    sentence: Sentence, *, json: Json = False, lexicon: LexiconName = "everyday", zones: ZoneOptions = None
) -> None:
    """Show how a sentence is understood: in one plain line, and then as a tree, participants and links.

    Of several readings, the first is the likeliest; track and search let the clip choose.
    """
    from pysentrack.inference.parse import parse as readings_of
    from pysentrack.lexicon.zones import with_zone_options

    readings = readings_of(sentence, lexicon=with_zone_options(lexicon, zones))
    for number, reading in enumerate(readings, 1):
        if json:
            say(json_text.dumps(_as_dict(reading), allow_nan=False))
            continue
        heading = [f"Reading {number} of {len(readings)}"] if len(readings) > 1 else []
        say("\n" * (number > 1) + "\n".join([reading.summary, *heading, reading.tree.pretty(), *_as_lines(reading)]))


def words(
    text: Annotated[str, Argument(help="List only the words whose spelling or meaning has this text.")] = "",
    *,
    json: Json = False,
    lexicon: LexiconName = "everyday",
    render: Annotated[
        Path | None, Option(metavar="OUT", help="Plot the learned words and their learning curves (.png, .svg, .pdf).")
    ] = None,
) -> None:
    """List a lexicon's words and what they mean."""
    from typing import get_args

    from pysentrack.lexicon import load_lexicon
    from pysentrack.vocabulary import Category

    loaded = load_lexicon(lexicon)
    entries = [
        entry for entry in loaded.entries if text.lower() in "\n".join([entry.word, *entry.forms, entry.gloss]).lower()
    ]
    if not entries:
        raise InputError(f'no word of {lexicon} has "{text}"; `pysentrack parse` shows how a synonym is read')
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
        in_category = sorted((entry for entry in entries if entry.category == category), key=_with_objects)
        lines = [f"{category}s".capitalize()]
        lines += [line for entry in in_category if entry.gloss or category != "noun" for line in _glossed(entry)]
        if category == "noun":
            plain = [entry.word for entry in in_category if not entry.gloss] + ["and any label of the clip"] * (
                not text
            )
            lines += wrap(", ".join(plain), _LINE_WIDTH, initial_indent="  ", subsequent_indent="  ")
        sections += ["\n".join(lines)] if in_category else []
    say("\n\n".join(sections))


def _glossed(entry: "Entry") -> list[str]:
    """A word, with its gloss wrapped in a column beside it."""
    word = _with_objects(entry)
    gloss = [line for part in entry.gloss.split("\n") for line in wrap(part, _LINE_WIDTH - _WORD_WIDTH - 4)]
    rows = zip_longest([word], [""] * (len(word) > _WORD_WIDTH) + gloss, fillvalue="")
    return [f"  {left:{_WORD_WIDTH}}  {right}".rstrip() for left, right in rows]


def _as_lines(reading: "Reading") -> Iterator[str]:
    from pysentrack.cli.printing import columns

    participants = [(str(index), one.noun, one.role, _limits(one)) for index, one in enumerate(reading.participants)]
    yield from ("Participants", *columns(participants, indent=2), "Links")
    clause_of_head = {clause.head: clause for clause in reading.clauses}
    for index, word in enumerate(reading.words):
        link = f"{word.word}({', '.join(map(str, word.arguments))})"
        link += "" if word.amount is None else f", amount {word.amount:.3g}"
        yield f"  {_in_clause(link, clause_of_head[index]) if index in clause_of_head else link}"
    if reading.omissions:
        yield from ("Unchecked", *(f"  {omission.phrase}" for omission in reading.omissions))
    for alternative in reading.alternatives:
        yield from ("Or", *(f"  {line}" for line in _as_lines(alternative)))


def _limits(participant: "Referent") -> str:
    """Whom a participant must differ from, and how many of it there must be."""
    limits = ["not " + " or ".join(map(str, participant.distinct_from))] if participant.distinct_from else []
    if count := participant.count:
        at_once = "" if count.within is None else f" within {count.within:g} s" if count.within else " at once"
        limits.append(
            ("the most" if count.is_peak else _range(count.bounds)) + at_once + ", in a group" * count.is_group
        )
    return ", ".join(limits)


def _in_clause(link: str, clause: "Clause") -> str:
    parts = (
        clause.joined_by,
        clause.delay and f"(after {_range(clause.delay)} s)",
        "not" if clause.negated else None,
        clause.aspect and f"{clause.aspect} of",
        link,
        clause.duration and f"for {_range(clause.duration)} s",
        clause.period and str(clause.period),
    )
    return " ".join(filter(None, parts))


def _range(bounds: "Bounds") -> str:
    least, most = bounds
    return f"at least {least:g}" if most == inf else f"{least:g}" if least == most else f"{least:g} to {most:g}"


def _as_dict(reading: "Reading") -> dict[str, object]:
    def bounds(limits: "Bounds | None") -> dict[str, float | None] | None:
        """JSON has no infinity, so an open end is null."""
        return limits and {"least": limits.least, "most": None if limits.most == inf else limits.most}

    return {
        "summary": reading.summary,
        "tree": str(reading.tree),
        "participants": [
            vars(one) | {"count": one.count and vars(one.count) | {"bounds": bounds(one.count.bounds)}}
            for one in reading.participants
        ],
        "words": [
            {"word": word.word, "arguments": word.arguments, "clause": word.clause}
            | ({} if word.amount is None else {"amount": word.amount})
            for word in reading.words
        ],
        "clauses": [
            vars(one)
            | {"duration": bounds(one.duration), "delay": bounds(one.delay)}
            | {"period": one.period and one.period._asdict() | {"seconds": bounds(one.period.seconds)}}
            for one in reading.clauses
        ],
        "omissions": list(map(asdict, reading.omissions)),
        "alternatives": list(map(_as_dict, reading.alternatives)),
        **{name: getattr(reading, name) for name in ("unchecked", "question", "interval", "corrections")},
    }


def _with_objects(entry: "Entry") -> str:
    """A word with a letter for each of its objects, as in "near X" or "gave X to Y"."""
    if len(entry.roles) < 3:
        return entry.word + " X" * (len(entry.roles) - 1)
    return entry.word.replace(" ", " X ", 1) + " Y" if entry.category == "verb" else f"{entry.word} X and Y"
