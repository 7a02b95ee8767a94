"""The two ways to encode a video: H.264 by the optional PyAV, and other codecs by OpenCV."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path

import cv2

from pysentrack.errors import InputError
from pysentrack.render.canvas import Image
from pysentrack.vision.video import opencv_silenced

CODECS = {".webm": "VP80", ".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "mp4v"}
"""OpenCV's FourCC for each suffix. Its wheel has no encoder for H.264."""
_HOLDS_H264 = (".mp4", ".mov", ".mkv")
_H264_OPTIONS = {"crf": "20", "preset": "veryfast"}
_LARGEST_DENOMINATOR = 1001
"""Of a frame rate as a fraction. NTSC's is 30000/1001."""


def encoder_for(path: Path, fps: float, size: tuple[int, int]) -> "H264Encoder | OpenCvEncoder":
    """Opens a video file for images of the given width and height, which must be even."""
    if path.suffix.lower() in _HOLDS_H264 and find_spec("av"):
        return H264Encoder(path, fps, size)
    return OpenCvEncoder(path, fps, size)


class H264Encoder:
    def __init__(self, path: Path, fps: float, size: tuple[int, int]) -> None:
        import av

        self._frame_of = av.VideoFrame.from_ndarray
        self._container = av.open(str(path.absolute()), "w")
        rate, (width, height) = Fraction(fps).limit_denominator(_LARGEST_DENOMINATOR), size
        self._stream = self._container.add_stream(
            "libx264", rate, dict(_H264_OPTIONS), width=width, height=height, pix_fmt="yuv420p"
        )

    def write(self, image: Image) -> None:
        self._container.mux(self._stream.encode(self._frame_of(image, format="bgr24")))

    def close(self) -> None:
        with self._container:
            self._container.mux(self._stream.encode(None))


class OpenCvEncoder:
    def __init__(self, path: Path, fps: float, size: tuple[int, int]) -> None:
        codec = cv2.VideoWriter.fourcc(*CODECS[path.suffix.lower()])
        with _stderr_silenced():
            self._writer = cv2.VideoWriter(str(path.absolute()), cv2.CAP_FFMPEG, codec, fps, size)
        if not self._writer.isOpened():
            raise InputError(f"OpenCV cannot write {path.name}; try another of {', '.join(CODECS)}")

    def write(self, image: Image) -> None:
        with opencv_silenced():
            self._writer.write(image)

    def close(self) -> None:
        with opencv_silenced():
            self._writer.release()


@contextmanager
def _stderr_silenced() -> Iterator[None]:
    """Discards stderr, where OpenCV wrongly prints that VP8 "is not supported" at any log level."""
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
