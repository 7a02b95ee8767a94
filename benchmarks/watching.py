"""Does `watch` give the hits of `search`, how soon, at what cost, and in how much memory?

python -m benchmarks.watching [agreement] [stream] [day]
"""

import logging
import sys
import time
from collections.abc import Iterator, Sequence

import numpy as np

import pysentrack as pst
from benchmarks import footage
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


def compared(clip: pst.Clip, sentences: Sequence[str]) -> tuple[list[tuple[pst.Match, float]], list, list]:
    """The hits of `search` that `watch` told, each with its delay; those that it missed; and its extra ones."""
    searched, replay = pst.search(clip, list(sentences), partial=True), Replay(clip)
    watched = [(hit, replay.now) for hit in pst.watch(replay, sentences, partial=True)]
    is_pair = [[is_same(one, other) for other, _ in watched] for one in searched]
    pairs = dict(pair_off(np.reshape(is_pair, (len(searched), len(watched)))))
    return (
        [(searched[row], watched[column][1] - searched[row].end) for row, column in pairs.items()],
        [hit for row, hit in enumerate(searched) if row not in pairs],
        [hit for column, (hit, _) in enumerate(watched) if column not in pairs.values()],
    )


def agreement() -> None:
    """Replays the stored detections of each clip, and lists each hit that differs or is late."""
    names, rows, notes = [row["clip"] for row in footage.rows(footage.DATA / "clips.csv")], [], []
    for title in ("labelled", "further"):
        delays, missed, extra, seconds, searches, began = [], 0, 0, 0.0, 0, time.process_time()
        for name in names:
            clip, own = footage.clip(name, pixels=False), [text for own, text in footage.labelled() if own == name]
            sentences = own if title == "labelled" else [text for text in OF_EVERY_CLIP if f"{text}." not in own]
            told, lost, added = compared(clip, sentences)
            late = [(f"{delay:.1f} s late", hit) for hit, delay in told if delay > IN_TIME]
            for fault, hit in [*late, *(("missed", hit) for hit in lost), *(("extra", hit) for hit in added)]:
                notes.append([name, hit.sentence, f"{hit.start:.1f}-{hit.end:.1f}", f"{hit.confidence:.2f}", fault])
            delays += [delay for _, delay in told]
            missed, extra, searches = missed + len(lost), extra + len(added), searches + len(sentences)
            seconds += len(sentences) * np.ptp(clip.times)
        cost = f"{1000 * (time.process_time() - began) / seconds:.1f}"
        in_time = sum(delay <= IN_TIME for delay in delays)
        rows.append([title, searches, len(delays) + missed, len(delays), in_time, f"{max(delays):.1f}", extra, cost])
    header = ["sentences", "pairs", "hits of search", "told", "within 3 s", "latest, s", "extra"]
    table([*header, "CPU ms for a sentence and a second"], rows)
    table(["clip", "sentence", "time", "confidence", "fault"], notes)


if __name__ == "__main__":
    logging.getLogger("pysentrack").setLevel(logging.ERROR)
    for part in sys.argv[1:] or ("agreement", "stream", "day"):
        globals()[part]()
