"""The cost of a first look at raw video, and whether the labelled events survive wherever the key frames fall.

`--against PYTHON` times another version too, which may take ten minutes. Name parts to run only those.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

import av
import cv2

from benchmarks import events, footage
from benchmarks.side_by_side import outcome, pythons
from benchmarks.timing import machine, table
from pysentrack.system import cache_space
from pysentrack.vision import cached_clip, default_detector
from pysentrack.vision.carrying import DetectedFrame
from pysentrack.vision.key_frames import KeyFrames, SizedDetector
from pysentrack.vision.video import Frame, read_frames

VIDEOS = footage.DATA / "video"
OFFSETS = (0.0, 0.3, 0.7)
"""Seconds by which the key frames are shifted."""

_LOAD = """
import json, sys, time
from pysentrack import load
start = time.process_time()
clip = load(sys.argv[1], threads=1)
print(json.dumps([time.process_time() - start, clip.times[-1]]))
"""


@contextmanager
def empty_cache() -> Iterator[None]:
    """A cache that has the usual one's models, and no detections."""
    models = default_detector.model_file(1).parent
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, PYSENTRACK_CACHE=folder):
        (cache_space.root() / "models").symlink_to(models)
        yield


def speed() -> None:
    """CPU seconds of `load` on one thread, opening the model included."""
    rows = []
    for name in filter(None, (row["video"] for row in footage.rows(footage.DATA / "clips.csv"))):
        with empty_cache():
            costs, lengths = zip(*(outcome(python, _LOAD, VIDEOS / name) for python in pythons()), strict=True)
        rows.append((name, lengths[0], *costs))
    rows.append(("all", *map(sum, list(zip(*rows, strict=True))[1:])))
    cells = [
        (name, f"{length:.1f} s", f"{cost:.1f} s", *(f"{other:.1f} s, {other / cost:.1f}x" for other in others))
        for name, length, cost, *others in rows
    ]
    table(["video", "length", "CPU time", *pythons()[1:]], cells)


class Shifted(KeyFrames):
    """Makes one key frame early, which shifts all that follow."""

    def __init__(self, offset: float, detector: SizedDetector) -> None:
        super().__init__(detector)
        self._offset, self._start = offset, float("inf")

    def update(self, frame: Frame) -> list[DetectedFrame]:
        finished, self._start = super().update(frame), min(self._start, frame.time)
        if self._offset and frame.time - self._start >= self._offset - 0.04:
            self._offset, finished = 0, finished + self.flush()
        return finished


def offsets() -> None:
    rows = []
    for offset in OFFSETS:
        footage.clip.cache_clear()
        with empty_cache(), patch.object(cached_clip, "KeyFrames", partial(Shifted, offset)):
            score = events.score(pixels=True)
        found = f"{score.events - len(score.missed)} of {score.events}"
        rows.append(
            (
                f"{offset} s",
                found,
                len(score.held),
                len(score.extra),
                "; ".join(score.missed + score.held + score.extra),
            )
        )
    table(["offset", "events found", "false sentences that hold", "extra hits", "errors"], rows)


def searched(video: Path) -> tuple[float, float]:
    """The wall and CPU seconds of a whole `search` command on two threads."""
    command = [sys.executable, "-m", "pysentrack", "search", str(video), "A person entered", "--threads", "2"]
    with empty_cache():
        start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def command() -> None:
    table(
        ["search of visitors.mp4", "CPU time"], [[f"{seconds:.1f} s" for seconds in searched(VIDEOS / "visitors.mp4")]]
    )


def full_hd() -> None:
    """The first 30 s of visitors.mp4, enlarged to 1080p and with each frame thrice, as H.264 at 30 fps and 4 Mbit/s."""
    with tempfile.TemporaryDirectory() as folder:
        with av.open(str(video := Path(folder, "1080p.mp4")), "w") as file:
            stream = file.add_stream(
                "libx264", 30, {"preset": "superfast"}, width=1920, height=1080, bit_rate=4_000_000
            )
            for frame, _ in zip(read_frames(VIDEOS / "visitors.mp4"), range(300), strict=False):
                planes = cv2.cvtColor(cv2.resize(frame.picture, (1920, 1080)), cv2.COLOR_BGR2YUV_I420)
                for _ in range(3):
                    file.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
            file.mux(stream.encode())
        start = time.process_time()
        sum(1 for _ in read_frames(video, threads=1, rate=10))
        decoding = time.process_time() - start
        with empty_cache():
            cost, length = outcome(sys.executable, _LOAD, video)
    table(["1080p30", "CPU time", "decoding's share"], [(f"{length:.1f} s", f"{cost:.1f} s", f"{decoding / cost:.0%}")])


def main() -> None:
    parts = {part.__name__: part for part in (speed, offsets, command, full_hd)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--against", metavar="PYTHON")
    print(machine(), end="\n\n")
    for name in parser.parse_args().parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
