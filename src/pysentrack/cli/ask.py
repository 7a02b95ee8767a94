"""The `ask` command."""

import json as json_text
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from pysentrack.cli.console import ERROR, Failures, say
from pysentrack.cli.options import (
    ClipPaths,
    From,
    Jobs,
    Json,
    LexiconName,
    MinConfidence,
    Partial,
    Scheduler,
    To,
    Top,
    ZoneOptions,
    check_early,
    files_read,
    loads_clips,
)
from pysentrack.errors import InputError

if TYPE_CHECKING:
    from pysentrack.inference.ask import Answer
    from pysentrack.loading import Loader

_PLOT_NEEDS_INTERVAL = "--plot draws the count in each interval; say how long one is, as in --per 1m"


@loads_clips()
def ask(
    clips: ClipPaths,
    question: Annotated[str, Argument(metavar="QUESTION", help='In quotes: "How many people entered?"')],
    *,
    per: Annotated[str | None, Option(metavar="TIME", help="Count in each interval, such as 30s, 1m or 2h.")] = None,
    plot: Annotated[Path | None, Option(metavar="OUT", help="Draw those counts (.png, .svg, .pdf).")] = None,
    json: Json = False,
    partial: Partial = False,
    top: Top = None,
    min_confidence: MinConfidence = 0.5,
    start: From = None,
    end: To = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    lexicon: LexiconName = "everyday",
    zones: ZoneOptions = None,
    loader: "Loader",
) -> None:
    """Answer whether, how many, how long, when or who, over some clips.

    Exits with 0 if there is a hit, 1 if there is none, and 2 on an error or on unchecked words without --partial.
    """
    from pysentrack.collection import ClipCollection
    from pysentrack.inference.ask import answer_with
    from pysentrack.inference.intervals import seconds_in
    from pysentrack.inference.search import check_limits
    from pysentrack.inference.searcher import Searcher
    from pysentrack.inference.time_range import time_range
    from pysentrack.lexicon.zones import with_zone_options
    from pysentrack.system.outputs import require_writable

    check_limits(min_confidence, top)
    times = time_range(start, end)
    seconds, failures = None if per is None else seconds_in(per), Failures()
    collection, vocabulary = ClipCollection(clips, loader, failures.report), with_zone_options(lexicon, zones)
    reading = check_early(question, vocabulary, collection.paths, loader)
    if plot:
        from pysentrack.render import counts, plots

        require_writable(plot, plots.PLOT, files_read(loader, collection.paths, lexicon))
        if not seconds and reading and not reading.interval:
            raise InputError(_PLOT_NEEDS_INTERVAL)
    searcher = Searcher(
        vocabulary,
        min_confidence,
        loader.threads,
        partial,
        failures.report,
        times=times,
        jobs=jobs,
        scheduler=scheduler,
        keeps_tracks=json,
    )
    if (answer := answer_with(searcher, collection, question, seconds, top)) is None:
        raise Exit(ERROR)
    say(json_text.dumps(answer.to_dict(), allow_nan=False) if json else _as_text(answer))
    if plot:
        if not answer.per:
            raise InputError(_PLOT_NEEDS_INTERVAL)
        plots.save(counts.counts_figure(answer), plot)
    has_possible_hit = any(match.is_possible for match in answer.matches)
    raise Exit(failures.exit_status(has_hit=bool(answer), has_possible_hit=has_possible_hit, partial=partial))


def _as_text(answer: "Answer") -> str:
    """The answer on its first line, and below it each interval's count or else each match."""
    from pysentrack.cli.printing import columns, in_brief
    from pysentrack.match_text import period, unchecked_note

    headline = _headline(answer) + (f" ({unchecked_note(answer.unchecked)})" if answer.unchecked else "")
    if answer.per:
        rows = [(one.clip, period(one.start, one.end), str(one.hits)) for one in answer.intervals]
        return "\n".join([headline, *columns(rows, indent=2)])
    lines = (f"  {in_brief(match, with_length=answer.kind == 'how long')}" for match in answer.matches)
    return "\n".join([headline, *lines])


def _headline(answer: "Answer") -> str:
    from pysentrack.match_text import length_of_time, timestamp

    count, bound = len(answer.matches), "" if answer.is_sure else "at most "
    if answer.kind == "how many":
        return f"{bound}{count}"
    if answer.kind == "how long":
        return f"{bound}{length_of_time(answer.value or 0)}" + f", the sum of {count:,} hits" * (count > 1)
    if not count:
        return {"whether": "no", "when": "never", "who": "none"}[answer.kind]
    if answer.kind == "whether":
        return "yes" if answer.is_sure else "possibly"
    if answer.kind == "who":
        return f"{bound}{count} found"
    later = f", and {count - 1:,} more time{'s' * (count > 2)}" * (count > 1)
    return f"{'' if answer.is_sure else 'possibly '}at {timestamp(answer.value or 0)}{later}"
