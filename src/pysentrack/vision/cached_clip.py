"""A video as a Clip, from the cache if it has been seen before."""

from collections import deque
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby, takewhile
from pathlib import Path

from pysentrack.clip import Clip
from pysentrack.formats.coco_classes import CONTIGUOUS
from pysentrack.system.stamps import Snapshot
from pysentrack.vision import cache, default_detector, growing
from pysentrack.vision.chosen_detector import Choice, has_key_frames, model_path, sized_detector
from pysentrack.vision.chunks import ResumableDetector, chunk_of
from pysentrack.vision.detect import USUAL_RATE, Pass, Schedule, detect_in_video, on_every_frame, sampled_frames
from pysentrack.vision.flow import measured_flow
from pysentrack.vision.key_frames import KeyFrames, SizedDetector
from pysentrack.vision.model_files import model_files
from pysentrack.vision.seeking import Seeker
from pysentrack.vision.video import opencv_threads, read_frames


@dataclass(frozen=True)
class CachedVideo:
    """A video or folder of images, with the settings to detect objects in it and cache the result.

    `rate` is the frames to detect on in a second. If it is None, the default detector runs on key frames, and any other
    at `USUAL_RATE`. `fps` overrides the footage's frame rate. The cache key covers those two, the footage's content and
    the detector. An interrupted detection resumes from the chunks that it had saved, and one of a video that has
    grown from near where the last ended.

    >>> CachedVideo(Path("hall.mp4"), detector=None, rate=None, fps=None, threads=4).clip()
    """

    video: Path
    detector: Choice
    rate: float | None
    fps: float | None
    threads: int

    def clip(self) -> Clip:
        """The video's detections, from the cache if they are there.

        A detector that is a Python function is never cached, since there is no way to tell when its code has changed.
        """
        # Decode one frame first, so that a file that is not a video is rejected before the model is downloaded.
        next(read_frames(self.video, threads=1))
        if callable(self.detector):
            clip = self._detected(Pass(Seeker(self.video)), self._schedule(self._sized_detector()))
        elif cached := cache.fetch(self._key, self.video):
            clip = cached
        else:
            clip = self._detected_and_stored()
        labels = CONTIGUOUS if self.detector is None else ()
        return replace(clip, detector_labels=labels, measure_flow=partial(measured_flow, threads=self.threads))

    def detect_ahead(self, chunks: range) -> None:
        """Caches the detector's output for these chunks, for `clip` to reuse. Workers call it to split a long video.

        Sampling starts from the video's first frame, so that it picks exactly the frames that `clip` will.
        """
        if cache.fetch(self._key, self.video) or growing.earlier_pass(self._path_key, self.video):
            return
        detector = ResumableDetector(self._key, self._sized_detector())
        frames = sampled_frames(Seeker(self.video), self.rate or USUAL_RATE, self.fps, self.threads)
        with opencv_threads(self.threads), closing(frames):
            for chunk, run in takewhile(lambda group: group[0] < chunks.stop, groupby(frames, chunk_of)):
                if chunk in chunks:
                    deque(self._schedule(detector)(run), maxlen=0)
        detector.keep()

    def _detected_and_stored(self) -> Clip:
        before, key = Snapshot.of(self.video), self._key_of([self.video])
        done = growing.earlier_pass(self._path_key, self.video) or Pass(Seeker(self.video))
        detector = ResumableDetector(self._key, self._sized_detector())
        clip = self._detected(done, self._schedule(detector))
        after = Snapshot.of(self.video)
        # If the file changed meanwhile, the clip is not that of the content which was hashed for the key.
        key = key if after == before else cache.key([], key, after)
        cache.store(key, clip)
        if before and after and (after == before or before.begins(self.video)):
            growing.keep_place(self._path_key, done, after, key)
        if after == before:
            done.seeker.keep()
        detector.forget()
        return clip

    def _detected(self, done: Pass, schedule: Schedule) -> Clip:
        with opencv_threads(self.threads):
            return detect_in_video(done, schedule, self.rate or USUAL_RATE, self.fps, self.threads)

    def _schedule(self, detector: SizedDetector) -> Schedule:
        if has_key_frames(self.detector, self.rate):
            return lambda frames: KeyFrames(detector).run(frames)
        return partial(on_every_frame, detector)

    @cached_property
    def _key(self) -> str:
        return self._key_of([self.video])

    @cached_property
    def _path_key(self) -> str:
        """A key for whatever file is at the video's path, as it grows."""
        return self._key_of([], str(self.video.absolute()))

    def _key_of(self, footage: list[Path], *more: str) -> str:
        rate = "key frames" if has_key_frames(self.detector, self.rate) else self.rate or USUAL_RATE
        if (model := model_path(self.detector)) is None:
            return cache.key(footage, default_detector.name(), rate, self.fps, *more)
        return cache.key([*footage, *model_files(model)], rate, self.fps, *more)

    def _sized_detector(self) -> SizedDetector:
        return sized_detector(self.detector, str(self.video), self.threads)
