"""The arguments and options that several commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from pysentrack.clip import Clip

ClipPath = Annotated[Path, Argument(metavar="CLIP", help="A video or a detections file.")]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same result.")]
Sentence = Annotated[str, Argument(metavar="SENTENCE", help='In quotes: "A person picked up a bag".')]
Json = Annotated[bool, Option("--json", help="Print JSON, one result to a line.")]
Fps = Annotated[float | None, Option(help="The footage's frame rate, which a detections file may not say.")]
Size = Annotated[str | None, Option(metavar="WxH", help="The picture's size, for a detections file.")]
LexiconName = Annotated[str, Option("--lexicon", metavar="NAME", help="everyday, paper, or a file of your own.")]
Threads = Annotated[int | None, Option(help="By default, as many as this job is allowed.")]
Jobs = Annotated[int, Option("--jobs", "-j", help="The number of processes, which share out the threads.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on a Dask cluster.")]
Detector = Annotated[Path | None, Option(help="An ONNX model with DETR-style outputs, in place of the default.")]
Rate = Annotated[float, Option(help="The frames a second of a video to detect on.")]

DEFAULT_RATE = 10


@dataclass(frozen=True)
class Loader:
    fps: float | None
    size: str | None
    detector: Path | None
    rate: float
    threads: int | None

    def __call__(self, path: Path) -> "Clip":
        from pysentrack.loading import load

        return load(path, fps=self.fps, size=self.sides(), detector=self.detector, rate=self.rate, threads=self.threads)

    def sides(self) -> tuple[int, int] | None:
        from pysentrack.detections import size_from

        return None if self.size is None else size_from(self.size, "--size")
