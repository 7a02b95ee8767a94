"""Writes images to a video file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pysentrack.errors import InputError
from pysentrack.render.canvas import Image
from pysentrack.render.encoders import CODECS, H264Encoder, OpenCvEncoder, encoder_for
from pysentrack.system.outputs import Kind, replacing
from pysentrack.vision.video import read_frames

DRAWING = Kind("a drawing", (*CODECS, ".png", ".jpg", ".jpeg"))
"""The kind of file that `render` writes. Its `suffixes` are the accepted video and image suffixes."""
CUT = Kind("a cut", tuple(CODECS))


@contextmanager
def filming(path: Path, fps: float, kind: Kind | None) -> Iterator[Callable[[Image, float], None]]:
    """Opens a video file, and yields a function to call with each image and its time in seconds."""
    with replacing(path, kind) as scratch:
        video_file = _VideoFile(scratch, fps)
        try:
            yield video_file.show
        finally:
            video_file.close()
        if not video_file.is_complete():
            raise InputError(f"cannot write {path}: the video is incomplete; is the disk full?")


class _VideoFile:
    """Writes timestamped images at a constant frame rate, by repeating or dropping images where times are uneven."""

    def __init__(self, path: Path, fps: float) -> None:
        self._path, self._fps = path, fps
        self._encoder: H264Encoder | OpenCvEncoder | None = None
        self._count, self._origin = 0, 0.0
        self._last: Image | None = None

    def show(self, image: Image, time: float) -> None:
        # Encoders need an even width and height.
        height, width = (side - side % 2 for side in image.shape[:2])
        image = image[:height, :width]
        if self._encoder is None or self._last is None:
            self._encoder = encoder_for(self._path, self._fps, (width, height))
            self._origin, self._last = time, image
        frame_number = round((time - self._origin) * self._fps)
        while self._count <= frame_number:
            self._encoder.write(image if self._count == frame_number else self._last)
            self._count += 1
        self._last = image

    def close(self) -> None:
        if self._encoder:
            self._encoder.close()

    def is_complete(self) -> bool:
        """Reads the file back and counts its frames, since OpenCV does not report a failed write."""
        try:
            return sum(1 for _ in read_frames(self._path)) == self._count
        except InputError:
            return False
