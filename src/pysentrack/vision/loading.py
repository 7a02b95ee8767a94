"""A video as a Clip, from the cache if it has been seen before."""

import os
from pathlib import Path

import cv2

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.vision import cache, default_detector
from pysentrack.vision.onnx_detector import OnnxDetector, settings_files
from pysentrack.vision.video import read_frames
from pysentrack.vision.watching import Detector, watch


def load_video(
    video: Path, detector: Detector | str | os.PathLike[str] | None, *, rate: float, fps: float | None, threads: int
) -> Clip:
    """What a function detects is not cached, since nothing tells when the function has changed."""
    # A file that is no video is refused before any download.
    next(read_frames(video, threads=1))
    if callable(detector):
        return _watch(video, detector, rate, fps, threads)
    if detector is None:
        key = cache.key([video], default_detector.name(), float(rate), fps)
    elif isinstance(detector, str | os.PathLike):
        key = cache.key([video, Path(detector), *settings_files(Path(detector))], float(rate), fps)
    else:
        raise InputError(f"detector is a {type(detector).__name__}; give a function of a frame, or an ONNX file")
    if clip := cache.fetch(key, video):
        return clip
    model = default_detector.model_file(threads) if detector is None else Path(detector)
    clip = _watch(video, OnnxDetector(model, threads), rate, fps, threads)
    cache.store(key, clip)
    return clip


def _watch(video: Path, detector: Detector, rate: float, fps: float | None, threads: int) -> Clip:
    usual = cv2.getNumThreads()
    cv2.setNumThreads(threads)
    try:
        return watch(video, detector, rate=rate, fps=fps, threads=threads)
    finally:
        cv2.setNumThreads(usual)
