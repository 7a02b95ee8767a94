"""A folder that Ultralytics' `save_txt` wrote: for each frame a file of class, centre and size, in shares."""

from collections import defaultdict
from pathlib import Path
from string import digits

import numpy as np

from pysentrack.detections import Floats
from pysentrack.errors import InputError
from pysentrack.files import IMAGES, listed
from pysentrack.formats.contents import LARGEST_SHARE, Contents, are_whole, from_centre
from pysentrack.formats.delimited import first_row, read_bare_table
from pysentrack.formats.hints import Hints, names_from
from pysentrack.formats.table import Column

WIDTHS = (5, 6, 7)
_COLUMNS = [Column(name, numeric=True) for name in ("class", "x", "y", "width", "height")]
_COLUMNS += [Column(name, numeric=True, required=False) for name in ("confidence", "id")]


def is_label_folder(folder: Path) -> bool:
    first = next((row for file in _files(folder) if (row := first_row(file))), None)
    return first is not None and len(first.cells) in WIDTHS and first.separator != ","


def read(path: Path, hints: Hints) -> Contents:
    if not path.is_dir():
        raise InputError(f"{path} is at most one frame's labels; give the folder that has a file for each frame")
    folder = path if _files(path) else path / "labels"
    frames, first_frame = _frames(folder, hints.video)
    files, tables = list(frames), [read_bare_table(file, _COLUMNS) for file in frames]
    rows, owners = [one.stacked([column.name for column in _COLUMNS]) for one in tables], np.arange(len(files))
    owners, lines = owners.repeat(list(map(len, rows))), np.concatenate([one.lines for one in tables])
    kind, boxes, extras = np.hsplit(np.vstack(rows), (1, 5))
    score, ids = _scores_and_ids(*extras.T)

    def where(row: int) -> str:
        return f"{files[owners[row]]}, line {lines[row]}"

    for row in np.flatnonzero((boxes > LARGEST_SHARE).any(axis=1)):
        raise InputError(f"{where(int(row))}: the box is {boxes[row].tolist()}; give it in shares of the picture")
    return Contents(
        frame=np.array(list(frames.values()), float)[owners],
        label=kind.ravel(),
        score=score,
        boxes=from_centre(boxes, where),
        where=where,
        ids=ids,
        frames=list(frames.values()),
        in_shares=True,
        first_frame=first_frame,
        names=names_from(classes).by_number(0) if (classes := folder / "classes.txt").is_file() else None,
    )


def _files(folder: Path) -> list[Path]:
    return [one for one in listed(folder, ".txt") if one.stem[-1] in digits]


def _frames(folder: Path, video: Path | None) -> tuple[dict[Path, int], int]:
    """Each file's frame, and the first's number. A video's count from 1, and an image's file is named after it."""
    files, videos = _files(folder), defaultdict[str, dict[Path, int]](dict)
    images = {one.stem: place for place, one in enumerate(listed(video, *IMAGES))} if video else {}
    if files and all(file.stem in images for file in files):
        return {file: images[file.stem] for file in files}, 0
    for file in files:
        name = file.stem.rstrip(digits)
        videos[name.rstrip("_-")][file] = int(file.stem.removeprefix(name))
    if video and video.stem in videos:
        return videos[video.stem], 1
    if len(videos) > 1:
        raise InputError(
            f"{folder} has the labels of {len(videos)} videos, such as {' and '.join(map(repr, list(videos)[:2]))}; "
            "choose one with --video (video= in Python), or give each a folder"
        )
    if not videos:
        raise InputError(f"{folder} has no file of labels, such as clip_1.txt")
    return videos.popitem()[1], 1


def _scores_and_ids(sixth: Floats, seventh: Floats) -> tuple[Floats, Floats]:
    """Each is saved only on request, and a box that no track has taken has no id."""
    if np.isnan(seventh).all() and are_whole(sixth[~np.isnan(sixth)]):
        return np.ones(len(sixth)), sixth
    return sixth, seventh
