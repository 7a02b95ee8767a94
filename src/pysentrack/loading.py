"""From a file, a folder or a data frame of any supported kind to Clips."""

import logging
import math
import os
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.formats import data_frames, mot, sniffing, ultralytics
from pysentrack.formats.contents import Contents, Parts
from pysentrack.formats.document import STANDARD_INPUT, Document
from pysentrack.formats.hints import ColumnsSource, Hints, hints_from
from pysentrack.formats.indexed import IndexedSource, Readers
from pysentrack.formats.names import NamesSource
from pysentrack.system.files import PathLike, refuse_address
from pysentrack.system.media import images_in, is_video
from pysentrack.system.threads import thread_count
from pysentrack.validation import frame_rate
from pysentrack.vision.model_files import model_files

if TYPE_CHECKING:
    from pysentrack.vision.cached_clip import CachedVideo

Detector = Callable[[Any], object] | PathLike | None
_MOST_NAMED = 5
"""How many of a file's videos an error message lists."""
_LEAST_INDEXED = 20_000
"""A video with fewer boxes is linked about as quickly as its tracklets could be read from the cache."""

_log = logging.getLogger(__name__)


def load(
    path: object,
    *,
    fps: float | None = None,
    size: tuple[int, int] | None = None,
    format: str | None = None,
    names: NamesSource | None = None,
    columns: ColumnsSource | None = None,
    frame_column: str | None = None,
    stride: int | None = None,
    video: PathLike | None = None,
    keep_ids: bool = False,
    camera: str | None = None,
    detector: Detector = None,
    rate: float | None = None,
    threads: int | None = None,
) -> Clip:
    """Reads one clip's detections, or detects in a video or a folder of images and caches the result.

    Args:
        path: A video, a folder of images, a file or folder of detections, "-" for standard input, or a DataFrame.
            "cameras.csv#north" is one video of a file that holds several. `load_all` gives them all.
        fps: The footage's frame rate. It overrides any that the file states.
        size: The picture's (width, height) in pixels. It overrides any that the file states.
        format: The format's name, such as "mot", where the content does not show it.
        names: What class numbers mean: "coco", a list, a dict by number, or a file such as data.yaml.
        columns: Maps standard column names to the file's headings, as in {"frame": "fotograma"}.
        frame_column: Short for `columns={"frame": ...}`.
        stride: N, where the file counts only every Nth frame of the footage, as with Ultralytics' `vid_stride`.
        video: The footage of a detections file, which adds flow, colour and the picture to draw on.
        keep_ids: Whether each participant must stay on a single one of the file's track ids.
        camera: "fixed" or "moving". By default the camera is fixed unless the footage or the boxes show it moving.
        detector: An ONNX file, or a function from a blue-green-red frame to `(boxes, scores, labels)` or a
            `supervision.Detections`. By default DETR, which is downloaded on first use.
        rate: About how many frames a second the detector looks at. By default DETR looks at key frames, about one a
            second, and boxes are tracked between them. Any other detector looks at ten.
        threads: By default, as many as this job is allowed.

    Returns:
        The clip's detections by frame, with colour and the camera's motion if there is footage.

    Raises:
        InputError: If the input is malformed, or lacks a fact such as its frame rate. The message names the option
            that supplies it.

    >>> clip = pst.load("tracks.txt", fps=25, names="coco")
    """
    hints = hints_from(
        fps=fps,
        size=size,
        format=format,
        names=names,
        columns=columns,
        frame_column=frame_column,
        stride=stride,
        video=video,
        keep_ids=keep_ids,
        camera=camera,
    )
    return Loader(hints, detector, rate, threads)(path)


@dataclass(frozen=True)
class Loader:
    """The options of `load`, as a callable that loads any number of clips with them.

    It decides whether a source is footage, which goes to the detector and the cache, or detections, which go to a
    reader in `formats`. It can be compared, and pickled for a worker process.

    >>> loader = Loader(Hints(fps=25))
    >>> loader(Path("hall.csv"))
    >>> [read() for read in loader.parts(Path("cameras.csv")).values()]
    """

    hints: Hints = field(default_factory=Hints)
    detector: Detector = None
    rate: float | None = None
    threads: int | None = None
    demands_index: bool = False
    """Whether even a small clip is indexed, and a failure to store its index is an error."""

    @classmethod
    def of(cls, detector: Detector = None, rate: float | None = None, threads: int | None = None, **hints: Any) -> Self:  # noqa: ANN401
        """From the keyword arguments of `load`, which other functions pass on without listing them again."""
        return cls(hints_from(**hints), detector, rate, threads)

    def __call__(self, source: object) -> Clip:
        parts = self.parts(source)
        if len(parts) > 1:
            raise InputError(
                f"there are {len(parts)} videos in one source: {_first_few(parts)}; name one in that way, or take them "
                "all with `pysentrack search` (load_all in Python)"
            )
        return next(iter(parts.values()))()

    def parts(self, source: object) -> dict[str, Callable[[], Clip]]:
        """Maps the name of each clip in a source to a function that loads it. Most sources hold one clip."""
        if isinstance(source, str | os.PathLike):
            refuse_address(source)
        if data_frames.is_data_frame(source):
            name, wanted, hints = data_frames.NAME, None, self._hints_with_footage()
            parts = self._readers(partial(data_frames.read_data_frame, source), hints)
        elif not isinstance(source, str | os.PathLike):
            raise InputError(
                f"the clip is a {type(source).__name__}; give the path of a file or folder, or a DataFrame"
            )
        elif self.is_footage(Path(source)):
            return {str(source): partial(self._detected, Path(source))}
        else:
            file, wanted = split_name(Path(source))
            name, hints = Document(file).name, self._hints_with_footage()
            parts = self._indexed(Document(file), hints)
        if len(parts) == 1 and wanted is None:
            return {name: partial(self._clip_from, name, next(iter(parts.values())), hints)}
        chosen = _requested_videos(name, parts, wanted, hints.video)
        return {f"{name}#{video}": partial(self._clip_from, f"{name}#{video}", parts[video], hints) for video in chosen}

    def cached_video(self, footage: Path) -> "CachedVideo":
        # Imported here, so that a detections file needs neither OpenCV nor the ONNX runtime in memory.
        from pysentrack.vision.cached_clip import CachedVideo

        if self.hints.video:
            raise InputError(f"{footage} is footage itself; --video (video= in Python) goes with detections")
        rate, threads = checked_rate(self.rate), thread_count(self.threads)
        return CachedVideo(footage, self.detector, rate, self.fps_of(footage), threads)

    def is_footage(self, path: Path) -> bool:
        """Whether a path is a video or a folder of images, as opposed to detections."""
        path = split_name(path)[0]
        if is_video(path):
            return True
        if self.hints.format or (sniffing.suffix_of(path) in sniffing.SUFFIXES and not path.is_dir()):
            return False
        if path.is_dir():
            return not sniffing.format_of(Document(path), self.hints)
        return path.is_file() and sniffing.is_binary(path)

    def has_own_labels(self, path: Path) -> bool:
        """Whether a clip may have labels that the default detector does not know."""
        return bool(self.detector) or not self.is_footage(path)

    def inputs(self, *clips: Path) -> Iterator[Path]:
        """Every file that loading these clips may read, so that no output is allowed to overwrite one."""
        for path in (path for clip in (*clips, self.hints.video) if clip for path in files_of(clip)):
            yield from (
                (*images_in(path), *ultralytics.label_files(path), path / "classes.txt") if path.is_dir() else [path]
            )
        if any(split_name(clip)[0] == STANDARD_INPUT for clip in clips):
            yield Path("/dev/stdin")
        yield from filter(None, [self.hints.names_file])
        if isinstance(self.detector, str | os.PathLike):
            yield from model_files(Path(self.detector))

    def told(self, fps: float | None, size: tuple[int, int] | None) -> "Loader":
        """A copy with this frame rate and picture size in place of the current ones."""
        return replace(self, hints=replace(self.hints, fps=fps, size=size))

    def _detected(self, footage: Path) -> Clip:
        clip = self.cached_video(footage).clip()
        if clip.damage:
            _log.warning("%s %s", footage, clip.damage)
        is_indexed = (self.demands_index or len(clip.scores) >= _LEAST_INDEXED) and not callable(self.detector)
        return replace(clip, is_indexed=is_indexed).with_camera(self.hints.camera)

    def fps_of(self, footage: Path) -> float | None:
        """The frame rate that the user gave, or for images the one in seqinfo.ini. None means the video's own."""
        if self.hints.fps is None and not (footage.is_dir() and images_in(footage)):
            return None
        info = mot.info_of(footage) if self.hints.fps is None else None
        return frame_rate(mot.stated_in(info)[0] if info else self.hints.fps, str(footage))

    def _hints_with_footage(self) -> Hints:
        if not self.hints.video:
            return self.hints
        from pysentrack.vision.pairing import footage_of

        return replace(self.hints, footage=footage_of(self.hints.video))

    def _indexed(self, document: Document, hints: Hints) -> Readers:
        parse = partial(self._readers, partial(sniffing.read, document), hints)
        if document.path == STANDARD_INPUT:
            return parse()
        # A folder of images gives the frames' numbers and rate. Of a video, the hints have all that matters.
        images = hints.video if hints.video and hints.video.is_dir() else None
        files = dict.fromkeys(filter(Path.exists, Loader(Hints(video=images)).inputs(document.path)))
        return IndexedSource(document, list(files), hints, parse, is_demanded=self.demands_index).readers()

    def _readers(self, read: Callable[[Hints], Parts], hints: Hints) -> Readers:
        return {video: partial(self._read, contents, hints) for video, contents in read(hints).items()}

    def _read(self, read: Callable[[], Contents], hints: Hints, name: str) -> Clip:
        contents = read()
        if hints.video and hints.video.is_dir() and not contents.fps:
            hints = replace(hints, fps=self.fps_of(hints.video))
        return contents.clip(name, hints)

    def _clip_from(self, name: str, read: Callable[[str], Clip], hints: Hints) -> Clip:
        """Reads one clip's detections, and adds flow and colour from its footage if that was given."""
        clip = read(name)
        if hints.video:
            from pysentrack.vision.pairing import paired

            keeps_times = hints.fps is not None or hints.video.is_dir()
            clip = paired(clip, hints.video, thread_count(self.threads), keeps_times=keeps_times)
        clip = clip.with_camera(hints.camera)
        return clip.held_to_ids() if hints.keep_ids else clip


def checked_rate(rate: float | None) -> float | None:
    if rate is None:
        return None
    if not isinstance(rate, int | float) or not 0 < rate < math.inf:
        raise InputError(f"rate is {rate!r}; give the frames to look at in a second, as a number above 0")
    return float(rate)


def split_name(path: Path) -> tuple[Path, str | None]:
    """Splits "cameras.csv#north" into the file and the video's name. An existing path with a # is left whole."""
    text = str(path)
    if "#" in text and not os.path.lexists(text):
        for position in (position for position, character in enumerate(text) if character == "#" and position):
            if os.path.lexists(text[:position]) or text[:position] == "-":
                return Path(text[:position]), text[position + 1 :]
    return path, None


def files_of(clip: Path) -> list[Path]:
    """The files and folders that a clip may be read from."""
    clip = split_name(clip)[0]
    file = mot.file_of(clip) or clip
    others = file, mot.info_of(file), file.parent / "labels.txt", clip / "labels"
    return list(dict.fromkeys([clip, *(path for path in others if path and path.exists())]))


def _requested_videos(name: str, parts: Readers, wanted: str | None, footage: Path | None) -> list[str]:
    """The videos of a file that the user asked for, by name or by giving the footage of one."""
    if wanted is not None:
        rules: list[Callable[[Path], bool]] = [lambda video: video == Path(wanted), lambda video: video.stem == wanted]
    elif footage:
        # Label Studio puts a hash before an uploaded video's name, and a sequence's images are in a folder below it.
        rules = [
            lambda video: video.parts == footage.absolute().parts[-len(video.parts) :],
            lambda video: footage.stem in (video.stem, video.name),
            lambda video: video.name[9:] == footage.name or video.name == footage.absolute().parent.name,
        ]
    else:
        return list(parts)
    for rule in rules:
        if len(matching := [video for video in parts if rule(Path(video))]) == 1:
            return matching
    options = _first_few([f"{name}#{video}" if video else name for video in parts])
    raise InputError(f"{name} has no one video called {footage if wanted is None else wanted}; give one of {options}")


def _first_few(names: Collection[str]) -> str:
    return ", ".join(list(names)[:_MOST_NAMED]) + ", ..." * (len(names) > _MOST_NAMED)
