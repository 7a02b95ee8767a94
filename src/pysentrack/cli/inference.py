"""The `track` and `search` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from pysentrack.cli.console import Failures, is_unread, say
from pysentrack.cli.options import (
    ClipPath,
    ClipPaths,
    From,
    Jobs,
    Json,
    LexiconName,
    MinConfidence,
    Partial,
    Scheduler,
    Sentence,
    To,
    Top,
    ZoneOptions,
    check_early,
    files_read,
    loads_clips,
)
from pysentrack.errors import InputError, UncheckedWordsError

if TYPE_CHECKING:
    from pysentrack.loading import Loader

Mot = Annotated[Path | None, Option(metavar="OUT.txt", help="Also write the participants' tracks in MOT's format.")]


@loads_clips()
def track(
    clip: ClipPath,
    sentence: Sentence,
    *,
    json: Json = False,
    partial: Partial = False,
    render: Annotated[
        Path | None, Option(metavar="OUT", help="Draw the answer as a video (.webm, .mp4) or a picture (.png, .jpg).")
    ] = None,
    mot: Mot = None,
    lexicon: LexiconName = "everyday",
    zones: ZoneOptions = None,
    loader: "Loader",
) -> None:
    """Say whether a sentence holds in a clip: of whom, when and why.

    Exits with 0 if it holds, 1 if it does not, and 2 on an error or on unchecked words without --partial.
    """
    from pysentrack.cli import printing
    from pysentrack.formats.writers import MOT_TRACKS, write_mot
    from pysentrack.grounding.query import readings_in
    from pysentrack.inference.track import track as track_sentence
    from pysentrack.lexicon.zones import with_zone_options
    from pysentrack.system.outputs import require_writable
    from pysentrack.system.threads import thread_count

    inputs = files_read(loader, [clip], lexicon) if mot or render else []
    if mot:
        require_writable(mot, MOT_TRACKS, inputs)
    if render:
        from pysentrack import render as drawing

        require_writable(render, drawing.DRAWING, inputs)
    vocabulary = with_zone_options(lexicon, zones)
    check_early(sentence, vocabulary, [clip], loader)
    loaded, failures = loader(clip), Failures()
    try:
        match = track_sentence(loaded, sentence, lexicon=vocabulary, partial=partial, threads=loader.threads)
    except UncheckedWordsError as error:
        match = track_sentence(loaded, sentence, lexicon=vocabulary, partial=True, threads=loader.threads)
        failures.report(error)
    is_found = match.holds or match.is_possible
    readings = len(readings_in(loaded, sentence, vocabulary, thread_count(loader.threads))[0])
    say(printing.as_json(match) if json else printing.in_full(match, readings))
    if mot and not failures.messages:
        write_mot(loaded, [match] if is_found else [], mot)
    if render:
        drawing.render(loaded, match, render)
    raise Exit(failures.exit_status(has_hit=match.holds, has_possible_hit=match.is_possible, partial=partial))


@loads_clips()
def search(
    clips: ClipPaths,
    sentence: Sentence,
    *,
    also: Annotated[
        list[str] | None, Option(metavar="SENTENCE", help="Another sentence to find in the same pass. May be repeated.")
    ] = None,
    partial: Partial = False,
    json: Json = False,
    csv: Annotated[bool, Option("--csv", help="Print a table, one hit to a row.")] = False,
    report: Annotated[
        Path | None, Option(metavar="OUT.html", help="Also write the hits as a page to sort and filter.")
    ] = None,
    top: Top = None,
    min_confidence: MinConfidence = 0.5,
    start: From = None,
    end: To = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    render: Annotated[
        Path | None,
        Option(metavar="OUT", help="Draw an excerpt of each hit: into a folder, or to numbered files such as hit.png."),
    ] = None,
    cut: Annotated[
        Path | None,
        Option(metavar="OUT", help="Cut each hit out of its footage, with nothing drawn on it. Named as by --render."),
    ] = None,
    mot: Mot = None,
    lexicon: LexiconName = "everyday",
    zones: ZoneOptions = None,
    loader: "Loader",
) -> None:
    """Find every occurrence of a sentence in some clips.

    Exits with 0 if there is one, 1 if there is none, and 2 on an error or on unchecked words without --partial.
    """
    from pysentrack.cli import printing
    from pysentrack.collection import ClipCollection
    from pysentrack.inference.search import check_limits, each_hit, most_confident, most_participants
    from pysentrack.inference.searcher import Searcher
    from pysentrack.inference.time_range import time_range
    from pysentrack.lexicon.zones import with_zone_options

    if json and csv:
        raise InputError("--json and --csv are both given; choose one")
    check_limits(min_confidence, top)
    times = time_range(start, end)
    sentences, failures = [sentence, *(also or ())], Failures()
    collection, files = ClipCollection(clips, loader, failures.report), None
    if cut and not loader.hints.video and not any(map(loader.is_footage, collection.paths)):
        raise InputError("--cut needs footage, and there are only detections; give --video, or draw hits with --render")
    if mot or report or render or cut:
        from pysentrack.cli.hit_files import HitFiles

        files = HitFiles("; ".join(sentences), report, mot, render, cut, partial)
        files.check(files_read(loader, collection.paths, lexicon))
    if mot:
        collection.require_one("--mot")
    vocabulary = with_zone_options(lexicon, zones)
    for text in sentences:
        check_early(text, vocabulary, collection.paths, loader)
    # If there are files to write, the search continues even after the reader of standard output closes the pipe.
    is_cancelled = (lambda: False) if files else is_unread
    searcher = Searcher(
        vocabulary,
        min_confidence,
        loader.threads,
        partial,
        failures.report,
        is_cancelled,
        times=times,
        jobs=jobs,
        scheduler=scheduler,
        keeps_clips=bool(mot or render or cut),
        keeps_tracks=bool(json or files),
    )
    has_hit = has_possible_hit = False
    # One file's hits come all at once, so its table can wait for its widest row.
    is_streamed = csv and len(collection.paths) > 1
    with printing.hit_printer(json=json, csv=csv, with_sentence=bool(also)) as print_hit:
        for clip, match in most_confident(each_hit(searcher, collection, sentences), top):
            print_hit(match, most_participants(tuple(sentences), vocabulary, clip.labels) if is_streamed else None)
            has_hit, has_possible_hit = has_hit or match.holds, has_possible_hit or match.is_possible
            if files:
                files.add(clip, match)
    if files:
        files.write(failures)
    raise Exit(failures.exit_status(has_hit=has_hit, has_possible_hit=has_possible_hit, partial=partial))
