"""How the cost grows from a usual input to one of ten times its size."""

import json
import os
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np

import pysentrack as pst
from benchmarks.timing import best_time, duration, machine, table

Work = Callable[[], object]
Row = tuple[int, int, float, float, int, int]
"""Frame, id, left, top, width and height."""


def walkers(frames: int, count: int) -> list[Row]:
    """Each paces a place of its own."""
    sway = 100 * np.sin(np.arange(frames)[:, None] / 15 + np.arange(count))
    return [(t, n, 200 + n % 50 * 400 + sway[t, n].item(), n // 50 * 200, 40, 90) for t, n in np.ndindex(sway.shape)]


def written(path: Path, kind: str, rows: list[Row]) -> Path:
    if kind == "ultralytics":
        path.mkdir()
        for frame, own in groupby(rows, lambda row: row[0]):
            (path / f"a_{frame}.txt").write_text("".join(f"0 {row[2] / 1e4} 0.5 0.004 0.1 0.9\n" for row in own))
    elif kind == "coco":
        path.write_text(json.dumps([{"image_id": row[0], "category_id": 1, "bbox": row[2:]} for row in rows]))
    elif kind == "cvat":
        boxes = (f'<box frame="{t}" xtl="{x}" ytl="{y}" xbr="{x + w}" ybr="{y + h}"/>' for t, _, x, y, w, h in rows)
        path.write_text(f'<annotations><track label="person">{"".join(boxes)}</track></annotations>')
    else:
        header = "frame,id,x,y,w,h,score\n" if kind == "csv" else ""
        path.write_text(header + "".join(f"{','.join(map(str, row))},0.9\n" for row in rows))
    return path


def reading(folder: Path, kind: str, frames: int) -> Work:
    path = written(folder / f"{kind}-{frames}", kind, walkers(frames, 20))

    def read() -> pst.Clip:
        os.environ["PYSENTRACK_CACHE"] = tempfile.mkdtemp(dir=folder)  # Or else only the index would be opened.
        return pst.load(path, format=kind, fps=10, size=(10_000, 900), names="person")

    return read


def asking(sentence: str, frames: int, count: int, lexicon: Path | None = None) -> Work:
    rows = np.array(walkers(frames, count))
    boxes = np.hstack([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:]])
    clip = pst.Clip.from_rows(rows[:, 0], ["person"] * len(rows), np.ones(len(rows)), boxes, fps=10)
    return lambda: pst.track(replace(clip), sentence, lexicon=lexicon, threads=1)


def with_states(folder: Path, states: int) -> Work:
    (path := folder / f"{states}.lexicon").write_text(f'verb "stayed" (a) during "staying": (a.x > 0){{{states},}}')
    return asking("A person stayed", 600, 20, path)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, kinds = Path(name), ("csv", "mot", "coco", "ultralytics", "cvat")
        jobs: dict[str, tuple[Callable[[int], Work], int]] = {
            **{f"Frames of 20 boxes, read as {one}": (partial(reading, folder, one), 3000) for one in kinds},
            "Frames, in `track`": (lambda frames: asking("A person walked", frames, 20), 3000),
            "States of a word": (partial(with_states, folder), 39),
        }
        print(machine(), end="\n\n")
        rows = []
        for title, (job, size) in jobs.items():
            usual, large = (best_time(job(size * times), 1)[0] for times in (1, 10))
            rows.append([title, f"{size:,}", duration(usual), f"{large / usual:.1f}x"])
        table(["size", "usual", "time", "at ten times the size"], rows)


if __name__ == "__main__":
    main()
