"""The `describe` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from pysentrack.cli.console import ERROR, Failures, complain, say
from pysentrack.cli.options import ClipPath, Json, LexiconName, ZoneOptions, files_read, loads_clips

if TYPE_CHECKING:
    from pysentrack.lexicon import Lexicon
    from pysentrack.loading import Loader
    from pysentrack.translation import Phrasing


@loads_clips()
def describe(
    clip: ClipPath,
    *,
    json: Json = False,
    subtitles: Annotated[Path | None, Option(metavar="OUT.vtt", help="Also write the events as WebVTT.")] = None,
    render: Annotated[
        Path | None,
        Option(metavar="OUT", help="Draw each event: into a folder, or to numbered files such as event.png."),
    ] = None,
    top: Annotated[int | None, Option(min=1, metavar="N", help="Keep only the N most informative events.")] = None,
    words: Annotated[str | None, Option(metavar="A,B,...", help="Use only these words.")] = None,
    contraction: Annotated[
        float | None, Option(help="Search for one long sentence as the paper does, with this threshold: try 0.9.")
    ] = None,
    phrasing: Annotated[
        Path | None, Option(metavar="MODEL", help="Word the events as the corpus of this translation model does.")
    ] = None,
    lexicon: LexiconName = "everyday",
    zones: ZoneOptions = None,
    loader: "Loader",
) -> None:
    """Say what happened in a clip, in time order."""
    from pysentrack.cli import printing
    from pysentrack.formats.webvtt import SUBTITLES, as_webvtt
    from pysentrack.generation import describe as task
    from pysentrack.lexicon.zones import with_zone_options
    from pysentrack.system.outputs import replacing, require_writable

    task.check_contraction(contraction)
    vocabulary = with_zone_options(lexicon, zones)
    if subtitles:
        require_writable(subtitles, SUBTITLES, files_read(loader, [clip], lexicon, phrasing))
    if render:
        from pysentrack.cli import excerpts

        excerpts.prepare(render)
    reword = _phrasing(phrasing, vocabulary) if phrasing else None
    loaded = loader(clip)
    matches = task.describe(
        loaded, lexicon=vocabulary, words=words, top=top, contraction=contraction, threads=loader.threads
    )
    matches = list(map(reword, matches)) if reword else matches
    if not matches:
        (complain if json else say)(f"Nothing happened in {clip} that the lexicon has words for.")
    elif json:
        say("\n".join(map(printing.as_json, matches)))
    else:
        say(printing.as_list(matches))
    if subtitles:
        with replacing(subtitles, SUBTITLES) as scratch:
            scratch.write_text(as_webvtt(matches), encoding="utf-8")
    if render:
        excerpts.draw([(loaded, match) for match in matches], render, failures := Failures())
        if failures.messages:
            raise Exit(ERROR)


def _phrasing(model: Path, lexicon: "Lexicon") -> "Phrasing":
    from pysentrack.translation import Phrasing, load_model

    return Phrasing(load_model(model), lexicon)
