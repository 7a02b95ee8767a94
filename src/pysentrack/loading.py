"""From a file or folder of any supported kind to a Clip."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pysentrack.clip import Clip
from pysentrack.detections import frame_rate
from pysentrack.errors import InputError
from pysentrack.files import IMAGES, PathLike, listed
from pysentrack.formats import mot, recognition
from pysentrack.formats.hints import Hints, NamesSource, names_from
from pysentrack.threads import thread_count

if TYPE_CHECKING:
    from pysentrack.vision.loading import Viewing

_VIDEOS = ".3gp .asf .avi .flv .gif .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .webm .wmv"


def load(
    path: PathLike,
    *,
    fps: float | None = None,
    size: tuple[int, int] | None = None,
    format: str | None = None,
    names: NamesSource | None = None,
    frame_column: str | None = None,
    video: PathLike | None = None,
    keep_ids: bool = False,
    detector: Callable[[Any], object] | PathLike | None = None,
    rate: float = 10,
    threads: int | None = None,
) -> Clip:
    """Reads detections, or detects in a video or a folder of images and caches the result.

    `fps` and `size` supply or overrule the file's frame rate and (width, height), `format` its format, `names` what its
    class numbers mean, and `frame_column` where its frames are. `video` is its footage, and `keep_ids` holds
    participants to its tracks. `detector` is an ONNX file, or a function from a blue-green-red frame to
    `(boxes, scores, labels)` or a `supervision.Detections`. It looks at about `rate` frames a second.
    """
    own = None if names is None else names_from(names)
    hints = Hints(fps, size, format, own, frame_column, None if video is None else Path(video), keep_ids)
    return Loader(hints, detector, rate, threads)(Path(path))


@dataclass(frozen=True)
class Loader:
    hints: Hints = field(default_factory=Hints)
    detector: Callable[[Any], object] | PathLike | None = None
    rate: float = 10
    threads: int | None = None

    def __call__(self, path: Path) -> Clip:
        if self.is_footage(path):
            return self.viewing(path).clip()
        clip = self._paired(path, self.hints.video) if self.hints.video else self._read(path)
        return clip.held_to_ids() if self.hints.keep_ids else clip

    def viewing(self, footage: Path) -> "Viewing":
        # Imported here, so that a detections file needs neither OpenCV nor the ONNX runtime in memory.
        from pysentrack.vision.loading import Viewing

        if self.hints.video:
            raise InputError(f"{footage} is footage itself; --video (video= in Python) goes with detections")
        rate, threads = checked_rate(self.rate), thread_count(self.threads)
        return Viewing(footage, self.detector, rate, self._fps_of(footage), threads)

    def is_footage(self, path: Path) -> bool:
        return is_video(path) or not (self.hints.format or holds_detections(path))

    def has_own_labels(self, path: Path) -> bool:
        """Whether they may be other than the default detector's."""
        return bool(self.detector) or not self.is_footage(path)

    def inputs(self, *clips: Path) -> list[Path]:
        """What an output must not write over: the clips, and any footage that goes with them."""
        return [*clips, *filter(None, [self.hints.video])]

    def _fps_of(self, footage: Path) -> float | None:
        """None if the video's own will do. Images have none."""
        if self.hints.fps is None and not (footage.is_dir() and listed(footage, *IMAGES)):
            return None
        info = mot.info_of(footage) if self.hints.fps is None else None
        return frame_rate(mot.stated_in(info)[0] if info else self.hints.fps, str(footage))

    def told(self, fps: float | None, size: tuple[int, int] | None) -> "Loader":
        return replace(self, hints=replace(self.hints, fps=fps, size=size))

    def _read(self, path: Path) -> Clip:
        return recognition.read(path, self.hints).clip(path, self.hints)

    def _paired(self, path: Path, video: Path) -> Clip:
        from pysentrack.vision.pairing import paired, picture_size_of

        size, contents = picture_size_of(video), recognition.read(path, self.hints)
        fps = contents.fps if self.hints.fps is None and contents.fps and video.is_dir() else self._fps_of(video)
        # The footage's own times take the place of any that a rate would give.
        clip = replace(contents, fps=1, size=contents.size or size).clip(path, self.hints)
        clip = paired(clip, video, thread_count(self.threads))
        return clip.retimed(fps) if fps else clip


def checked_rate(rate: float) -> float:
    if not isinstance(rate, int | float) or not 0 < rate < math.inf:
        raise InputError(f"rate is {rate!r}; give the frames to look at in a second, as a number above 0")
    return float(rate)


def holds_detections(path: Path) -> bool:
    return bool(recognition.format_of(path)) if path.is_dir() else path.suffix.lower() in recognition.SUFFIXES


def files_of(clip: Path) -> list[Path]:
    """All that it may be read from."""
    file = mot.file_of(clip) or clip
    others = file, mot.info_of(file), file.parent / "labels.txt", clip / "labels"
    return list(dict.fromkeys([clip, *(one for one in others if one and one.exists())]))


def is_video(path: Path) -> bool:
    return path.suffix.lower() in _VIDEOS.split()


def clips_in(folder: Path) -> list[Path]:
    """Those in a folder and below it, by name, less the hidden ones. Its images are a clip only if nothing else is."""
    return list(_clips(folder)) or ([folder] if listed(folder, *IMAGES) else [])


def _is_clip(path: Path) -> bool:
    if path.is_file() and (is_video(path) or path.suffix.lower() in recognition.TABLES):
        return True
    with suppress(InputError):
        return (path.is_dir() or (path.is_file() and holds_detections(path))) and bool(recognition.format_of(path))
    return False


def _clips(path: Path) -> Iterator[Path]:
    if _is_clip(path):
        yield path
    elif path.is_dir():
        for one in sorted(path.glob("[!.]*")):
            yield from () if one.is_symlink() and one.is_dir() else _clips(one)
