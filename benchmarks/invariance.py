"""How many verdicts change when the same footage comes at another frame rate, with weaker scores, or with ghost boxes.

A verdict is whether a sentence has any hit in a clip. Every sentence of events.csv is put to every stored real clip.
"""

import argparse
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

import pysentrack as pst
from benchmarks import caviar, footage
from benchmarks.noise import ghost_boxes
from benchmarks.timing import table
from pysentrack.arrays import ranges

MEETING = caviar.BY_FRAME["interacting"]
GHOSTS_A_FRAME = (1, 3)
SEEDS = 3


def rebuilt(clip: pst.Clip, sources: np.ndarray, frames: np.ndarray, fps: float) -> pst.Clip:
    """A clip whose frame `frames[i]` has the boxes of the given clip's `sources[i]`th frame."""
    places, rows = ranges(clip.offsets[sources], clip.offsets[sources + 1])
    labels = np.array(clip.labels)[clip.classes[rows]]
    return pst.Clip.from_rows(
        frames[places], labels, clip.scores[rows], clip.boxes[rows], fps=fps, size=clip.size, frames=frames
    )


def halved(clip: pst.Clip, first: int) -> pst.Clip:
    kept = np.arange(first, len(clip.frames), 2)
    return rebuilt(clip, kept, clip.frames[kept], clip.fps)


def repeated(clip: pst.Clip) -> pst.Clip:
    stride = int(np.median(np.diff(clip.frames)))
    frames = (2 * clip.frames[:, None] + [0, stride]).ravel()
    return rebuilt(clip, np.arange(len(frames)) // 2, frames, 2 * clip.fps)


def with_ghosts(clip: pst.Clip, per_frame: float, seed: Sequence[int]) -> pst.Clip:
    """Adds simulated false "person" boxes, each for one frame, with the sizes of the clip's own boxes."""
    frames, _, scores, boxes = ghost_boxes(clip, per_frame, np.random.default_rng(seed))
    return pst.Clip.from_rows(
        np.append(np.repeat(clip.frames, np.diff(clip.offsets)), frames),
        np.append(np.array(clip.labels)[clip.classes], ["person"] * len(frames)),
        np.append(clip.scores, scores),
        np.vstack([clip.boxes, boxes]),
        fps=clip.fps,
        size=clip.size,
        frames=clip.frames,
    )


CHANGES: dict[str, Callable[[pst.Clip], pst.Clip]] = {
    "half the frame rate, even frames": lambda clip: halved(clip, 0),
    "half the frame rate, odd frames": lambda clip: halved(clip, 1),
    "each frame repeated": repeated,
    "scores times 0.7": lambda clip: replace(clip, scores=0.7 * clip.scores),
    "a ghost box a frame": lambda clip: with_ghosts(clip, 1, [0]),
}


def verdicts(clips: dict[str, pst.Clip], sentences: Sequence[str]) -> dict[tuple[str, str], bool]:
    """By clip and sentence. A sentence that is refused, as one about colour is without pixels, has no verdict."""
    found = {}
    for name, clip in clips.items():
        for sentence in sentences:
            with suppress(pst.InputError):
                found[name, sentence] = bool(pst.search(clip, sentence))
    return found


def print_changes(clips: dict[str, pst.Clip], *, lists_each: bool) -> None:
    sentences = sorted({sentence for _, sentence in footage.labelled()})
    before, rows = verdicts(clips, sentences), []
    for change, changed in CHANGES.items():
        after = verdicts({name: changed(clip) for name, clip in clips.items()}, sentences)
        lost, gained = ([key for key in before if before[key] == was != after[key]] for was in (True, False))
        rows.append([change, str(len(lost)), str(len(gained)), f"{len(lost + gained) / len(before):.1%}"])
        for key in lost + gained if lists_each else ():
            print(change, "loses" if before[key] else "gains", *key, sep=" | ")
    table([f"{len(before)} verdicts, {sum(before.values())} true", "lost", "gained", "changed"], rows)


def meetings(clips: Sequence[pst.Clip], per_frame: float, seed: int) -> int:
    return sum(len(pst.search(with_ghosts(clip, per_frame, [seed, n]), MEETING)) for n, clip in enumerate(clips))


def print_meetings(sets: dict[str, list[pst.Clip]]) -> None:
    rows = [
        [
            name,
            str(meetings(clips, 0, 0)),
            *(", ".join(str(meetings(clips, rate, seed)) for seed in range(SEEDS)) for rate in GHOSTS_A_FRAME),
        ]
        for name, clips in sets.items()
    ]
    table(["meetings, by seed", "no ghosts", *(f"{rate} a frame" for rate in GHOSTS_A_FRAME)], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--list", action="store_true", help="print each verdict that changes")
    lists_each = parser.parse_args().list
    logging.disable(logging.WARNING)
    clips = {row["clip"]: footage.clip(row["clip"], pixels=False) for row in footage.rows(footage.DATA / "clips.csv")}
    print_changes(clips, lists_each=lists_each)
    print_meetings({"real clips": list(clips.values()), "CAVIAR": [clip for clip, _ in caviar.lobby()]})


if __name__ == "__main__":
    main()
