"""Searching long, simulated footage (30 fps, 20 boxes a frame), beside the time that ByteTrack takes to track it."""

import argparse
import time
from dataclasses import replace

from trackers import ByteTrackTracker

import pysentrack as pst
from benchmarks import bytetrack
from benchmarks.timing import best_time, duration, machine, table
from pysentrack.simulation import Footage, Noise, detect, plaza

SENTENCES = (
    "A person to the left of a chair picked up a backpack.",
    "A person carried a backpack towards a chair.",
    "A person near a trash can approached another person.",
)


def footage(minutes: float) -> pst.Clip:
    return detect(Footage(plaza(60 * minutes), 30, (1920, 1080)), Noise(fleeting_ghosts=2))


def tracking_time(clip: pst.Clip) -> float:
    tracker, spent = ByteTrackTracker(frame_rate=clip.fps), 0.0
    for detections in bytetrack.frames_of(clip):
        start = time.perf_counter()
        tracker.update(detections)
        spent += time.perf_counter() - start
    return spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60)
    minutes = parser.parse_args().minutes
    short, long = footage(minutes / 10), footage(minutes)
    tracking, rows = tracking_time(long), []
    for sentence in SENTENCES:
        # A copy of the clip has nothing worked out yet, so linking the boxes is timed too.
        (brief, _), (whole, hits) = (
            best_time(lambda clip=clip, text=sentence: pst.search(replace(clip), text, threads=1))
            for clip in (short, long)
        )
        rows.append([sentence, len(hits), duration(whole), f"1/{tracking / whole:.0f}", f"{whole / brief:.1f}x"])
    print(machine(), end="\n\n")
    print(f"ByteTrack: {duration(tracking)} for {len(long.scores):,} boxes in {len(long.frames):,} frames\n")
    table(
        ["sentence", "hits", f"{minutes:g} minutes", "of ByteTrack's time", f"against {minutes / 10:g} minutes"], rows
    )


if __name__ == "__main__":
    main()
