"""The arguments and options that several commands share."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from pysentrack.errors import InputError, UnknownWordError

if TYPE_CHECKING:
    from pysentrack.language import Reading
    from pysentrack.lexicon import Lexicon
    from pysentrack.loading import Loader

ClipPath = Annotated[
    Path, Argument(metavar="CLIP", help="A video, a folder of images, detections, or - for standard input.")
]
ClipPaths = Annotated[list[Path], Argument(metavar="CLIP", help="Videos, detections files, or folders of them.")]
Partial = Annotated[bool, Option("--partial", help="Accept possible hits, some of whose words cannot be checked.")]
Top = Annotated[int | None, Option(metavar="N", help="Keep only the N most confident hits of a sentence.")]
MinConfidence = Annotated[float, Option(help="Keep only hits at least this confident. Below 0.5 are near misses.")]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same result.")]
Sentence = Annotated[str, Argument(metavar="SENTENCE", help='In quotes: "A person picked up a bag".')]
Json = Annotated[bool, Option("--json", help="Print JSON, one result to a line.")]
LexiconName = Annotated[str, Option("--lexicon", metavar="NAME", help="everyday, paper, or a file of your own.")]
ZoneOptions = Annotated[
    list[str] | None,
    Option("--zone", metavar="NAME=X,Y,X,Y,...", help="A line (two points) or a polygon, in pixels. May be repeated."),
]
Threads = Annotated[int | None, Option(help="By default, as many as this job is allowed.")]
Jobs = Annotated[int, Option("--jobs", "-j", help="The number of processes, which share out the threads.")]
From = Annotated[
    str | None, Option("--from", metavar="TIME", help="Search each clip only from this time, such as 90, 1:30 or 15m.")
]
To = Annotated[str | None, Option("--to", metavar="TIME", help="Search each clip only until this time.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on a Dask cluster.")]

Command = Callable[..., None]


def files_read(loader: "Loader", clips: Iterable[Path], lexicon: str | None, *others: Path | None) -> list[Path]:
    """Every file that a command reads, so that none of its outputs is allowed to overwrite one."""
    from pysentrack.lexicon.sources import lexicon_files

    return [*loader.inputs(*clips), *lexicon_files(lexicon), *filter(None, others)]


def check_early(sentence: str, lexicon: "Lexicon", paths: Sequence[Path], loader: "Loader") -> "Reading | None":
    """Parses the sentence before detection, which can take minutes, so that a mistake in it is reported at once.

    An unknown word is allowed if a clip may have its own labels, since it may be one of them, and so is a word that
    pixels may check. There is then no reading.
    """
    from pysentrack.formats.coco_classes import CONTIGUOUS
    from pysentrack.language import read
    from pysentrack.language.diagnosis import RefusedOmissionError

    try:
        return read(sentence, lexicon.with_labels(CONTIGUOUS).entries)[0]
    except RefusedOmissionError:
        return None
    except InputError as error:
        if not (isinstance(error, UnknownWordError) and any(map(loader.has_own_labels, paths))):
            raise
        return None


def _loader(
    *,
    fps: Annotated[float | None, Option(help="The footage's frame rate, which a detections file may not say.")] = None,
    size: Annotated[str | None, Option(metavar="WxH", help="The picture's size, for a detections file.")] = None,
    format: Annotated[
        str | None, Option(metavar="NAME", help="Force the format: csv, json, mot, coco or another.")
    ] = None,
    names: Annotated[
        str | None, Option("--names", help="What class numbers mean: coco, a list such as person,car, or a file.")
    ] = None,
    columns: Annotated[
        str | None, Option(metavar="OURS=THEIRS,...", help="A table's own headings, as in frame=t,label=clase.")
    ] = None,
    frame_column: Annotated[str | None, Option(metavar="NAME", help="The column or key that numbers frames.")] = None,
    stride: Annotated[
        int | None, Option(metavar="N", help="The file counts only every Nth frame, as with vid_stride.")
    ] = None,
    video: Annotated[Path | None, Option(help="A detections file's footage, for flow, colour and drawing.")] = None,
    keep_ids: Annotated[bool, Option("--keep-ids", help="Hold each participant to one of the file's tracks.")] = False,
    camera: Annotated[
        str | None, Option(metavar="fixed|moving", help="By default fixed, unless the footage or boxes show it moving.")
    ] = None,
    detector: Annotated[Path | None, Option(help="An ONNX model with DETR-style outputs, not the default.")] = None,
    rate: Annotated[float | None, Option(help="Detect on this many frames a second, not on key frames.")] = None,
    threads: Threads = None,
) -> "Loader":
    from pysentrack.formats.hints import hints_from
    from pysentrack.loading import Loader
    from pysentrack.validation import size_from

    hints = hints_from(
        fps=fps,
        size=None if size is None else size_from(size, "--size"),
        format=format,
        names=names,
        columns=columns,
        frame_column=frame_column,
        stride=stride,
        video=video,
        keep_ids=keep_ids,
        camera=camera,
    )
    return Loader(hints, detector and detector.absolute(), rate, threads)


def loads_clips(*, without: Collection[str] = ()) -> Callable[[Command], Command]:
    """A decorator that replaces a command's `loader` parameter with the options of `_loader`, less `without`."""
    options = {name: parameter for name, parameter in signature(_loader).parameters.items() if name not in without}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:  # noqa: ANN401
            loader = _loader(**{name: given.pop(name) for name in options})
            command(**given, loader=loader)

        parameters = {
            name: parameter for name, parameter in signature(command).parameters.items() if name != "loader"
        } | options
        run.__annotations__ = {name: parameter.annotation for name, parameter in parameters.items()}
        run.__signature__ = Signature(list(parameters.values()))  # type: ignore[attr-defined]
        return run

    return decorate
