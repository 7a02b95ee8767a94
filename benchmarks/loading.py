"""How long an hour's table of 2 million simulated boxes takes to load, imports included, and a small one.

A first load has an empty cache, and writes the table's index there. A later one opens that index.

python -m benchmarks.loading [--against OTHER/bin/python]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.side_by_side import outcome, pythons
from benchmarks.timing import duration, machine, table

_SCRIPT = """
import os, re, sys, time
os.environ["PYSENTRACK_CACHE"] = sys.argv[2]
start = time.perf_counter()
import pysentrack
clip = pysentrack.load(sys.argv[1], fps=30)
seconds, peak = time.perf_counter() - start, re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1]
print([seconds, int(peak) // 1024, len(clip.scores)])
"""
_HEADER = "frame,label,score,x1,y1,x2,y2"
_ROW = "{},{},{:.2f},{:.1f},{:.1f},{:.1f},{:.1f}"
_TABLES = {
    "Plain CSV": (2_000_000, _HEADER, _ROW),
    "With track ids, in full precision": (2_000_000, _HEADER + ",track_id", "{},{},{},{},{},{},{},{}"),
    "Semicolons and decimal commas": (2_000_000, _HEADER.replace(",", ";"), _ROW.replace(",", ";")),
    "MOT": (2_000_000, "", "{0},{7},{3:.1f},{4:.1f},40.0,90.0,{2:.2f},-1,-1,-1"),
    "Plain CSV of a minute": (33_000, _HEADER, _ROW),
}


def _write(path: Path, count: int, header: str, row: str) -> None:
    random = np.random.default_rng(0)
    frames = 1 + np.sort(random.integers(count * 108_000 // 2_000_000, size=count))
    corners = random.uniform(0, 1000, (count, 2))
    labels = np.array(["person", "car", "backpack"])[random.integers(3, size=count)]
    columns = frames, labels, random.uniform(0.1, 1, count), *corners.T, *(corners + 50).T, np.arange(count) % 500
    text = "\n".join([header, *map(row.format, *(column.tolist() for column in columns))])
    path.write_text(text.replace(".", ",") if ";" in header else text)


def main() -> None:
    print(machine())
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "seqinfo.ini").write_text("[Sequence]")
        for name, (count, header, row) in _TABLES.items():
            _write(path := Path(folder, "boxes.csv"), count, header, row)
            caches = [tempfile.mkdtemp(dir=folder) for _ in range(2)]
            turns = [[outcome(python, _SCRIPT, path, cache) for python in pythons()] for cache in caches]
            later = min(outcome(sys.executable, _SCRIPT, path, cache)[0] for cache in caches)
            best = [min(runs) for runs in zip(*turns, strict=True)]
            assert {boxes for _, _, boxes in best} == {count}
            cells = [f"{duration(seconds)}, {megabytes:,} MB" for seconds, megabytes, _ in best]
            rows.append([name, duration(later), *cells, *(f"{other[0] / best[0][0]:.1f}x" for other in best[1:])])
    table(["table", "a later load", "the first", *["the other", "ratio"] * (len(pythons()) - 1)], rows)


if __name__ == "__main__":
    main()
