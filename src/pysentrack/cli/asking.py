"""`track` and `search`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from pysentrack.cli.console import ERROR, NO_MATCH, complain, say
from pysentrack.cli.options import (
    DEFAULT_RATE,
    ClipPath,
    Detector,
    Fps,
    Json,
    LexiconName,
    Loader,
    Rate,
    Sentence,
    Size,
    Threads,
)
from pysentrack.errors import InputError, NoHeaderError, UnknownWordError

if TYPE_CHECKING:
    from pysentrack.match import Match


def track(
    clip: ClipPath,
    sentence: Sentence,
    *,
    json: Json = False,
    render: Annotated[
        Path | None, Option(metavar="OUT", help="Draw the answer as a video (.webm, .mp4) or a picture (.png, .jpg).")
    ] = None,
    lexicon: LexiconName = "everyday",
    fps: Fps = None,
    size: Size = None,
    detector: Detector = None,
    rate: Rate = DEFAULT_RATE,
    threads: Threads = None,
) -> None:
    """Say whether a sentence holds in a clip: of whom, when and why.

    Exits with 0 if it holds, 1 if it does not, and 2 on an error.
    """
    from pysentrack.cli import reports
    from pysentrack.language import read
    from pysentrack.tasks.query import setting_of
    from pysentrack.tasks.track import track as track_sentence

    _check_early(sentence, lexicon, [clip], detector)
    if render:
        from pysentrack import render as drawing

        drawing.require_drawable(render, [clip])
    loaded = Loader(fps, size, detector, rate, threads)(clip)
    match = track_sentence(loaded, sentence, lexicon=lexicon, threads=threads)
    readings = len(read(sentence, setting_of(loaded, lexicon)[0].entries))
    say(reports.as_json(match) if json else reports.in_full(match, readings))
    if render:
        drawing.render(loaded, match, render)
    raise Exit(0 if match else NO_MATCH)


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
    lexicon: LexiconName = "everyday",
    fps: Fps = None,
    size: Size = None,
    detector: Detector = None,
    rate: Rate = DEFAULT_RATE,
    threads: Threads = None,
) -> None:
    """Find every occurrence of a sentence in some clips.

    Exits with 0 if there is one, 1 if there is none, and 2 if a clip could not be searched.
    """
    from pysentrack.cli import reports
    from pysentrack.cli.pages import Page
    from pysentrack.tasks.search import check_limits, most_confident

    if json and csv:
        raise InputError("--json and --csv are both given; choose one")
    check_limits(min_confidence, top)
    searcher = _Searcher(clips, Loader(fps, size, detector, rate, threads))
    _check_early(sentence, lexicon, list(searcher.paths), detector)
    if render:
        from pysentrack.cli.excerpts import prepare

        prepare(render)
    page = Page(report, sentence) if report else None
    found = searcher.hits(sentence, lexicon, min_confidence)
    hits = []
    for path, match in most_confident(found, top):
        if csv and not searcher.shown:
            say(reports.csv_header(len(match.participants)))
        say(reports.as_json(match) if json else reports.as_csv(match) if csv else reports.in_brief(match))
        searcher.shown += 1
        hits += [(path, match)] if render else []
        if page:
            page.add(path, searcher.clip_sizes[path], match)
    if csv and not searcher.shown:
        say(reports.csv_header(0))
    if page:
        page.write()
    if render:
        from pysentrack.cli.excerpts import draw

        draw(hits, searcher.loader, render)
    raise Exit(ERROR if searcher.failed else 0 if searcher.shown else NO_MATCH)


@dataclass
class _Searcher:
    """As grep does, it reports a clip that it cannot read and goes on to the next."""

    given: Sequence[Path]
    loader: Loader
    failed: bool = False
    shown: int = 0
    paths: dict[Path, bool] = field(default_factory=dict)
    """Whether each was named, and not just found in a folder."""
    clip_sizes: dict[Path, tuple[int, int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        from pysentrack.loading import clips_in

        self.loader.sides()
        distinct: dict[Path, tuple[Path, bool]] = {}
        for path in self.given:
            inside = clips_in(path) if path.is_dir() else [path]
            if not inside:
                raise InputError(f"the folder {path} holds no video or CSV file")
            for one in inside:
                distinct.setdefault(one.resolve(), (one, one is path))
        self.paths = dict(distinct.values())

    def hits(self, sentence: str, lexicon: str, min_confidence: float) -> Iterator[tuple[Path, "Match"]]:
        from pysentrack.tasks.search import search as search_clip

        unknown, searched = None, False
        for path, is_named in self.paths.items():
            try:
                clip = self.loader(path)
                self.clip_sizes[path] = clip.extent()
                matches = search_clip(
                    clip, sentence, lexicon=lexicon, min_confidence=min_confidence, threads=self.loader.threads
                )
            except UnknownWordError as error:
                # It may be a label of another clip, and is then merely never detected in this one.
                unknown = error
                continue
            except InputError as error:
                is_stray = isinstance(error, NoHeaderError) and not is_named
                complain(f"skipped {error}" if is_stray else str(error))
                self.failed |= not is_stray
                continue
            searched = True
            yield from ((path, match) for match in matches)
        if unknown and not searched:
            raise unknown
        self.failed |= not searched


def _check_early(sentence: str, lexicon: str, paths: Sequence[Path], detector: Path | None) -> None:
    """A slip in the sentence must not cost minutes of detection. Only a word may yet turn out to be a label."""
    from pysentrack.language import read
    from pysentrack.lexicon import load_lexicon
    from pysentrack.loading import is_detections_file
    from pysentrack.vision.coco import CONTIGUOUS

    try:
        read(sentence, load_lexicon(lexicon).with_labels(CONTIGUOUS).entries)
    except InputError as error:
        has_own_labels = detector or any(map(is_detections_file, paths))
        if not (has_own_labels and isinstance(error, UnknownWordError)):
            raise
