"""`track` and `search`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from pysentrack.cli.console import ERROR, NO_MATCH, say
from pysentrack.cli.options import ClipPath, Json, LexiconName, Sentence, loads_clips
from pysentrack.errors import InputError, UnknownWordError

if TYPE_CHECKING:
    from pysentrack.loading import Loader
    from pysentrack.match import Match

Mot = Annotated[Path | None, Option(metavar="OUT.txt", help="Also write the participants' tracks in MOT's format.")]


@loads_clips()
def track(
    clip: ClipPath,
    sentence: Sentence,
    *,
    json: Json = False,
    render: Annotated[
        Path | None, Option(metavar="OUT", help="Draw the answer as a video (.webm, .mp4) or a picture (.png, .jpg).")
    ] = None,
    mot: Mot = None,
    lexicon: LexiconName = "everyday",
    loader: "Loader",
) -> None:
    """Say whether a sentence holds in a clip: of whom, when and why.

    Exits with 0 if it holds, 1 if it does not, and 2 on an error.
    """
    from pysentrack.cli import reports
    from pysentrack.files import require_writable
    from pysentrack.formats import write_mot
    from pysentrack.language import read
    from pysentrack.tasks.query import setting_of
    from pysentrack.tasks.track import track as track_sentence

    _check_early(sentence, lexicon, [clip], loader)
    inputs = loader.inputs(clip)
    if mot:
        require_writable(mot, inputs)
    if render:
        from pysentrack import render as drawing

        drawing.require_drawable(render, inputs)
    loaded = loader(clip)
    match = track_sentence(loaded, sentence, lexicon=lexicon, threads=loader.threads)
    readings = len(read(sentence, setting_of(loaded, lexicon)[0].entries))
    say(reports.as_json(match) if json else reports.in_full(match, readings))
    if mot:
        write_mot(loaded, [match] if match else [], mot)
    if render:
        drawing.render(loaded, match, render)
    raise Exit(0 if match else NO_MATCH)


@loads_clips()
def search(
    clips: Annotated[list[Path], Argument(metavar="CLIP...", help="Videos, detections files, or folders of them.")],
    sentence: Sentence,
    *,
    json: Json = False,
    csv: Annotated[bool, Option("--csv", help="Print a table, one hit to a row.")] = False,
    report: Annotated[
        Path | None, Option(metavar="OUT.html", help="Also write the hits as a page to sort and filter.")
    ] = None,
    top: Annotated[int | None, Option(metavar="N", help="Keep only the N most confident hits.")] = None,
    min_confidence: Annotated[float, Option(help="Keep only hits at least this confident, from 0.5 to 1.")] = 0.5,
    render: Annotated[
        Path | None,
        Option(metavar="OUT", help="Draw an excerpt of each hit: into a folder, or to numbered files such as hit.png."),
    ] = None,
    mot: Mot = None,
    lexicon: LexiconName = "everyday",
    loader: "Loader",
) -> None:
    """Find every occurrence of a sentence in some clips.

    Exits with 0 if there is one, 1 if there is none, and 2 if a clip could not be searched.
    """
    from pysentrack.cli.pages import Page
    from pysentrack.cli.searcher import Searcher
    from pysentrack.files import require_writable
    from pysentrack.formats import write_mot
    from pysentrack.tasks.search import check_limits, most_confident

    if json and csv:
        raise InputError("--json and --csv are both given; choose one")
    check_limits(min_confidence, top)
    searcher = Searcher(clips, loader)
    if mot:
        searcher.require_one("--mot")
        require_writable(mot, loader.inputs(*searcher.paths))
    _check_early(sentence, lexicon, list(searcher.paths), loader)
    if render:
        from pysentrack.cli import excerpts

        excerpts.prepare(render)
    page, hits, status = Page(report, sentence) if report else None, [], NO_MATCH
    for path, match in _printed(most_confident(searcher.hits(sentence, lexicon, min_confidence), top), json, csv):
        status = 0
        hits += [(path, match)] if render or mot else []
        if page:
            page.add(path, searcher.clip_sizes[path], match)
    if page:
        page.write()
    if mot and not searcher.failed:
        write_mot(loader(*searcher.paths), [match for _, match in hits], mot)
    if render:
        excerpts.draw(hits, loader, render)
    raise Exit(ERROR if searcher.failed else status)


def _printed(hits: Iterable[tuple[Path, "Match"]], json: bool, csv: bool) -> Iterator[tuple[Path, "Match"]]:
    from pysentrack.cli import reports

    needs_header = csv
    for path, match in hits:
        if needs_header:
            say(reports.csv_header(len(match.participants)))
            needs_header = False
        say(reports.as_json(match) if json else reports.as_csv(match) if csv else reports.in_brief(match))
        yield path, match
    if needs_header:
        say(reports.csv_header(0))


def _check_early(sentence: str, lexicon: str, paths: Sequence[Path], loader: "Loader") -> None:
    """A slip in the sentence must not cost minutes of detection. Only a word may yet turn out to be a label."""
    from pysentrack.formats.coco_classes import CONTIGUOUS
    from pysentrack.language import read
    from pysentrack.lexicon import load_lexicon

    try:
        read(sentence, load_lexicon(lexicon).with_labels(CONTIGUOUS).entries)
    except InputError as error:
        if not (isinstance(error, UnknownWordError) and any(map(loader.has_own_labels, paths))):
            raise
