"""The `watch` command."""

import json as json_text
import logging
import signal
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from pysentrack.cli.console import Failures, is_unread, say
from pysentrack.cli.options import Json, LexiconName, Partial, ZoneOptions, loads_clips

if TYPE_CHECKING:
    from pysentrack.loading import Loader

INTERRUPTED = 130
"""The exit status that a shell reports for a program ended by Ctrl-C."""


@loads_clips(without=["video"])
def watch(
    source: Annotated[
        str,
        Argument(
            metavar="SOURCE",
            help="An RTSP or HTTP address, a webcam's number, a growing file, or - for standard input.",
        ),
    ],
    sentences: Annotated[list[str], Argument(metavar="SENTENCE", help='Each in quotes: "A person entered".')],
    *,
    partial: Partial = False,
    json: Json = False,
    save: Annotated[Path | None, Option(metavar="DIR", help="Keep a video of each hit in this folder.")] = None,
    idle: Annotated[
        float | None, Option(metavar="SECONDS", help="End once nothing has come for this long. With inf, never.")
    ] = None,
    lexicon: LexiconName = "everyday",
    zones: ZoneOptions = None,
    loader: "Loader",
) -> None:
    """Follow a camera or a growing file, and print each hit as soon as it is certain.

    Ctrl-C ends it. If the source ends, it exits as search does.
    """
    from pysentrack.cli import printing
    from pysentrack.lexicon.zones import with_zone_options
    from pysentrack.live.watch import watch_with

    failures, vocabulary = Failures(), with_zone_options(lexicon, zones)
    has_hit = has_possible_hit = False
    hits = watch_with(
        loader, source, sentences, vocabulary, partial=partial, save=save, idle=idle, on_unchecked=failures.report
    )
    logging.getLogger("pysentrack.live").setLevel(logging.INFO)
    # A service is stopped by SIGTERM, and must then finish its videos too.
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with closing(hits):
            for match in hits:
                now = datetime.now().astimezone()
                if json:
                    record = {"clock": now.isoformat(timespec="milliseconds"), **match.to_dict()}
                    say(json_text.dumps(record, allow_nan=False))
                else:
                    say(f"{now:%Y-%m-%d %H:%M:%S} {printing.in_brief(match, with_sentence=True)}")
                has_hit, has_possible_hit = has_hit or match.holds, has_possible_hit or match.is_possible
                if is_unread():
                    break
    except KeyboardInterrupt:
        raise Exit(INTERRUPTED) from None
    finally:
        signal.signal(signal.SIGTERM, usual)
    raise Exit(failures.exit_status(has_hit=has_hit, has_possible_hit=has_possible_hit, partial=partial))
