"""Does `watch` give the hits of `search`, how soon, at what cost, and in how much memory?

python -m benchmarks.watching [agreement] [videos] [crowd] [stream] [day]
"""

import json
import logging
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from subprocess import PIPE

import cv2
import numpy as np

import pysentrack as pst
from benchmarks import caviar, footage
from benchmarks.labelled_events import labelled_set
from benchmarks.timing import table
from pysentrack.batch.pairing import pair_off
from pysentrack.live.window import frames_of

IN_TIME = 3.0
"""Seconds of footage after a hit's end by which it should have been told."""
OF_EVERY_CLIP = (
    "A person entered",
    "A person exited",
    "A person walked",
    "A person stood",
    "A person stopped",
    "A person sat down",
    "A person stood up",
    "A person approached something",
    "A person is near another person",
    "A person waited for more than 5 seconds",
    "A person stopped walking",
    "A person entered and then exited",
    "A person picked up a bottle and then put it down",
    "Two people entered",
    "A car moved",
    "A dog ran",
)

OF_A_LOBBY = (
    *caviar.BY_FRAME.values(),
    *caviar.BY_EVENT.values(),
    "A person entered",
    "A person exited",
    "A person disappeared",
    "A person waited",
    "A person did not stop",
    "Nobody is walking for 3 seconds",
    "More than two people are walking",
)
STREAMS = {
    "visitors.mp4": (0, 50, 1, ["A person entered", "A person exited", "A person stood"]),
    "dog.mp4": (0, 60, 3, ["A dog approached a person", "A dog moved away from a person", "A dog ran"]),
}
"""For each video, the seconds from and until which it is served, how many times over, and the sentences."""


class Replay:
    """A clip's frames one at a time. `now` is the time of the last that has been taken."""

    def __init__(self, clip: pst.Clip) -> None:
        self.clip, self.now = clip, 0.0

    def __iter__(self) -> Iterator[pst.Clip]:
        for frame, moment in enumerate(self.clip.times.tolist()):
            self.now = moment
            yield frames_of(self.clip, frame, frame + 1)


def is_same(first: pst.Match, second: pst.Match) -> bool:
    """Whether two hits of a sentence overlap in time, and their first participants do in some frame."""
    if first.sentence != second.sentence or first.start > second.end or second.start > first.end:
        return False
    boxes = {point.frame: point.box for point in first.participants[0].track}
    return not boxes or any(
        np.all(np.minimum(point.box, boxes[point.frame])[2:] > np.maximum(point.box, boxes[point.frame])[:2])
        for participant in second.participants[:2]
        for point in participant.track
        if point.frame in boxes
    )


def pairs_of(searched: Sequence[pst.Match], watched: Sequence[pst.Match]) -> dict[int, int]:
    is_pair = [[is_same(one, other) for other in watched] for one in searched]
    return dict(pair_off(np.reshape(is_pair, (len(searched), len(watched)))))


def compared(clip: pst.Clip, sentences: Sequence[str]) -> tuple[list[tuple[pst.Match, float]], list, list]:
    """The hits of `search` that `watch` told, each with its delay; those that it missed; and its extra ones."""
    searched, replay = pst.search(clip, list(sentences), partial=True), Replay(clip)
    watched = [(hit, replay.now) for hit in pst.watch(replay, sentences, partial=True)]
    pairs = pairs_of(searched, [hit for hit, _ in watched])
    return (
        [(searched[row], watched[column][1] - searched[row].end) for row, column in pairs.items()],
        [hit for row, hit in enumerate(searched) if row not in pairs],
        [hit for column, (hit, _) in enumerate(watched) if column not in pairs.values()],
    )


def _cases() -> dict[str, list[tuple[pst.Clip, Sequence[str]]]]:
    names = [row["clip"] for row in footage.rows(footage.DATA / "clips.csv")]
    labelled = [
        (footage.clip(name, pixels=False), [text for own, text in footage.labelled() if own == name]) for name in names
    ]
    of_meva = [row["sentence"] for row in footage.rows(footage.DATA / "meva" / "sentences.csv")]
    return {
        "nine clips, their labelled sentences": labelled,
        "the same, further sentences": [
            (clip, [text for text in OF_EVERY_CLIP if f"{text}." not in own]) for clip, own in labelled
        ],
        "CAVIAR, every fourth clip": [(clip, OF_A_LOBBY) for clip, _ in caviar.lobby()[::4]],
        "MEVA, every 120th clip": [(clip, of_meva) for clip in labelled_set("meva").clips[::120]],
    }


def agreement() -> None:
    """Replays stored detections a frame at a time, and lists each hit that differs or is late."""
    rows, notes = [], []
    for title, cases in _cases().items():
        delays, missed, extra, seconds, began = [], 0, 0, 0.0, time.process_time()
        for clip, sentences in cases:
            told, lost, added = compared(clip, sentences)
            late = [(f"{delay:.1f} s late", hit) for hit, delay in told if delay > IN_TIME]
            for fault, hit in [*late, *(("missed", hit) for hit in lost), *(("extra", hit) for hit in added)]:
                when = f"{hit.start:.1f}-{hit.end:.1f}"
                notes.append([Path(clip.name).name, hit.sentence, when, f"{hit.confidence:.2f}", fault])
            delays += [delay for _, delay in told]
            missed, extra = missed + len(lost), extra + len(added)
            seconds += len(sentences) * np.ptp(clip.times)
        cost = f"{1000 * (time.process_time() - began) / seconds:.1f}"
        in_time = sum(delay <= IN_TIME for delay in delays)
        rows.append([title, len(delays) + missed, len(delays), in_time, extra, cost])
    table(["", "hits of search", "told", "within 3 s of their end", "extra", "CPU ms a sentence and second"], rows)
    table(["clip", "sentence", "time", "confidence", "fault"], notes)


def videos() -> None:
    """The labelled sentences again, with the default detector run on each video by both."""
    rows = []
    for row in (row for row in footage.rows(footage.DATA / "clips.csv") if row["video"]):
        sentences = [text for own, text in footage.labelled() if own == row["clip"]]
        searched = pst.search(footage.clip(row["clip"], pixels=True), sentences)
        watched = list(pst.watch(footage.DATA / "video" / row["video"], sentences))
        told = len(pairs_of(searched, watched))
        rows.append([row["video"], len(searched), told, len(watched) - told])
    table(["video", "hits of search", "told", "extra"], rows)


def crowd() -> None:
    """The cost of a second in a busy street, after six minutes of it, so that the longest window is nearly full."""
    clip, rows = labelled_set("ucy").clips[1], []
    first, stop = np.searchsorted(clip.times, (360, 380))
    for sentence in ("A person exited", "A person walked with another person", "A person entered and then exited"):
        marks = []

        def pieces(marks: list[float] = marks) -> Iterator[pst.Clip]:
            yield frames_of(clip, 0, first)
            marks.append(time.process_time())
            yield from Replay(frames_of(clip, first, stop))
            marks.append(time.process_time())

        hits = sum(1 for _ in pst.watch(pieces(), sentence))
        searched = pst.search(frames_of(clip, 0, stop), sentence)
        rows.append([sentence, len(searched), hits, f"{1000 * (marks[1] - marks[0]) / 20:.0f}"])
    table([clip.name, "hits of search", "of watch", "CPU ms a second"], rows)


def stream() -> None:
    """Serves real footage on loopback in real time, as 720p H.264, to the whole command with the default detector."""
    from pysentrack.vision.video import read_frames
    from tests.live_scenes import as_transport_stream, camera

    rows = []
    for name, (start, end, repeats, sentences) in STREAMS.items():
        frames = (
            frame for _ in range(repeats) for frame in _between(read_frames(footage.DATA / "video" / name), start, end)
        )
        fps = round(footage.clip(Path(name).stem, pixels=False).fps)
        blocks = list(as_transport_stream((cv2.resize(frame.picture, (1280, 720)) for frame in frames), fps))
        with camera([blocks], 1 / fps) as (host, requests):
            command = [sys.executable, "-m", "pysentrack", "watch", f"http://{host}/", *sentences]
            before = os.times()
            with subprocess.Popen(
                [*command, "--json", "--idle", "3", "--threads", "2"], stdout=PIPE, stderr=PIPE, text=True
            ) as process:
                while not requests and process.poll() is None:
                    time.sleep(0.01)
                began = time.time()
                output, warnings = process.communicate()
        hits, seconds, after = list(map(json.loads, output.splitlines())), len(blocks) / fps, os.times()
        delays = [datetime.fromisoformat(hit["clock"]).timestamp() - began - hit["end"] for hit in hits]
        work = after.children_user + after.children_system - before.children_user - before.children_system
        is_behind = "behind" in warnings or "lost" in warnings
        rows.append([name, f"{seconds:.0f}", f"{work / seconds:.2f}", len(hits), f"{max(delays):.1f}", is_behind])
    table(["footage", "seconds", "CPU s a second", "hits", "latest by the clock, s", "fell behind"], rows)


def _between(frames: Iterator, start: float, end: float) -> Iterator:
    return (frame for frame in takewhile(lambda frame: frame.time < end, frames) if frame.time >= start)


def day() -> None:
    """Simulated: someone visits every ten minutes, at ten frames a second, fed as fast as they are taken."""
    import psutil

    from tests.live_scenes import FPS, SIZE, detections, visit

    period, sizes = list(detections([visit(100, stay=8)], 600)), []

    def frames() -> Iterator[object]:
        for _ in range(24):
            yield from period * 6
            sizes.append(psutil.Process().memory_info().rss / 1e6)

    sentences = ["A person entered", "A person waited for more than 5 seconds", "A person entered and then exited"]
    began, hits = time.process_time(), sum(1 for _ in pst.watch(frames(), sentences, fps=FPS, size=SIZE))
    row = [f"{hits} of {24 * 6 * len(sentences)}", f"{time.process_time() - began:.0f}"]
    table(
        ["hits", "CPU s", "MB after 1 h", "2 h", "12 h", "24 h"], [[*row, *(f"{sizes[n]:.1f}" for n in (0, 1, 11, 23))]]
    )


if __name__ == "__main__":
    logging.getLogger("pysentrack").setLevel(logging.ERROR)
    for part in sys.argv[1:] or ("agreement", "videos", "crowd", "stream", "day"):
        globals()[part]()
