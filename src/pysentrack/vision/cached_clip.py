"""A video as a Clip, from the cache if it has been seen before."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.formats.coco_classes import CONTIGUOUS
from pysentrack.system.files import PathLike
from pysentrack.vision import cache, default_detector
from pysentrack.vision.chunks import ResumableDetector, chunk_of
from pysentrack.vision.detect import detect_in_video, sampled_frames
from pysentrack.vision.model_files import model_files
from pysentrack.vision.onnx_detector import OnnxDetector
from pysentrack.vision.video import Picture, opencv_threads, read_frames

Detector = Callable[[Picture], object]
"""From a blue-green-red frame to `(boxes, scores, labels)` or a `supervision.Detections`."""


@dataclass(frozen=True)
class CachedVideo:
    """A video or folder of images, with the settings to detect objects in it and cache the result.

    The cache key covers the footage's content, the detector, `rate` (frames to sample in a second) and `fps` (which
    overrides the footage's frame rate). An interrupted detection resumes from the chunks that it had saved.

    >>> CachedVideo(Path("hall.mp4"), detector=None, rate=10, fps=None, threads=4).clip()
    """

    video: Path
    detector: Detector | PathLike | None
    rate: float
    fps: float | None
    threads: int

    def clip(self) -> Clip:
        """The video's detections, from the cache if they are there.

        A detector that is a Python function is never cached, since there is no way to tell when its code has changed.
        """
        # Decode one frame first, so that a file that is not a video is rejected before the model is downloaded.
        next(read_frames(self.video, threads=1))
        with opencv_threads(self.threads):
            if callable(function := self.detector):
                # Pass a copy of the picture, since a detector may draw on it.
                return detect_in_video(
                    self.video, lambda frame: function(frame.picture.copy()), self.rate, self.fps, self.threads
                )
            if clip := cache.fetch(self._key, self.video):
                return self._with_labels(clip)
            detector = ResumableDetector(self._key, self._open)
            clip = detect_in_video(self.video, detector, self.rate, self.fps, self.threads)
        cache.store(self._key, clip)
        detector.forget()
        return self._with_labels(clip)

    def detect_ahead(self, chunks: range) -> None:
        """Caches the detector's output for these chunks, for `clip` to reuse. Workers call it to split a long video.

        Sampling starts from the video's first frame, so that it picks exactly the frames that `clip` will.
        """
        if cache.fetch(self._key, self.video):
            return
        detector = ResumableDetector(self._key, self._open)
        with opencv_threads(self.threads):
            samples = sampled_frames(self.video, self.rate, self.fps, self.threads)
            for frame, _, is_new in takewhile(lambda sample: chunk_of(sample.frame) < chunks.stop, samples):
                if is_new and chunk_of(frame) in chunks:
                    detector(frame)
        detector.keep()

    @cached_property
    def _key(self) -> str:
        if self._model is None:
            return cache.key([self.video], default_detector.name(), float(self.rate), self.fps)
        return cache.key([self.video, *model_files(self._model)], float(self.rate), self.fps)

    @property
    def _model(self) -> Path | None:
        if not isinstance(self.detector, str | os.PathLike | None):
            raise InputError(
                f"detector is a {type(self.detector).__name__}; give a function of a frame, or an ONNX file"
            )
        return None if self.detector is None else Path(self.detector)

    def _with_labels(self, clip: Clip) -> Clip:
        return clip if self._model else replace(clip, detector_labels=CONTIGUOUS)

    def _open(self) -> OnnxDetector:
        return OnnxDetector(self._model or default_detector.model_file(self.threads), self.threads)
