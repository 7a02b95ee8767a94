"""MOTChallenge's text: frame, id, left, top, width, height, confidence, and then a class or a place in the world."""

import configparser
import logging
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from pysentrack.clip import Clip
from pysentrack.detections import frame_rate, size_from
from pysentrack.errors import InputError
from pysentrack.files import PathLike, open_text, replacing
from pysentrack.formats.contents import Contents, are_whole, from_corner
from pysentrack.formats.delimited import read_bare_table
from pysentrack.formats.hints import Hints, names_from
from pysentrack.formats.table import Column
from pysentrack.match import Match, identified

_BOX = ("left", "top", "width", "height")
_COLUMNS = [Column(name, numeric=True) for name in ("frame", "id", *_BOX)]
_COLUMNS += [Column(name, numeric=True, required=False) for name in ("confidence", "class", "visibility", "z")]
# Of the ground truth since MOT16. The rest are distractors, occluders, reflections and crowds.
_THINGS = {1: "person", 2: "person", 3: "car", 4: "bicycle", 5: "motorcycle", 6: "vehicle", 7: "person"}
_IN_A_SEQUENCE = ("det/det.txt", "gt/gt.txt")

_log = logging.getLogger(__name__)


def read(path: Path, hints: Hints) -> Contents:
    file = file_of(path) or path
    table, info, labels = read_bare_table(file, _COLUMNS), info_of(file), file.with_name("labels.txt")
    confidence, kind, visibility, z = (table.column(one.name) for one in _COLUMNS[6:])
    # A place in the world has the same columns as a class does, and the truth has a flag for its confidence.
    has_classes = are_whole(kind) and not ((np.abs(visibility) > 1) | (z >= 0)).any()
    is_truth = has_classes and bool((np.isin(confidence, (0, 1)) & (visibility >= 0)).all())
    names = names_from(labels).by_number(1) if labels.is_file() else _THINGS if is_truth else None
    if names is _THINGS and not hints.names:
        table = table.rows(np.flatnonzero(np.isin(kind, list(_THINGS))))
    if not (has_classes or info or hints.names) and (hints.fps or hints.video):
        _log.warning("%s has no classes, so its boxes are people, as in MOTChallenge; --names says otherwise", path)
    fps, size = stated_in(info) if info else (None, None)
    return Contents(
        frame=table.column("frame"),
        label=table.column("class") if has_classes else None,
        score=np.ones(len(table.lines)) if is_truth else table.column("confidence", 1),
        boxes=from_corner(table.stacked(_BOX), table.where),
        where=table.where,
        ids=table.column("id"),
        fps=fps,
        size=size,
        first_frame=1,
        first_class=int(is_truth),
        names=names if has_classes else {0: "person"},
    )


def file_of(path: Path) -> Path | None:
    """The boxes of a sequence, from its folder or its seqinfo.ini."""
    sequence = path.parent if path.name == "seqinfo.ini" else path
    return next((sequence / one for one in _IN_A_SEQUENCE if (sequence / one).is_file()), None)


def info_of(path: Path) -> Path | None:
    """The seqinfo.ini of a sequence's detections, ground truth or folder of images."""
    folders = [path.parent, *([path.absolute().parent.parent] if path.absolute().parent.name in ("det", "gt") else [])]
    return next((one / "seqinfo.ini" for one in folders if (one / "seqinfo.ini").is_file()), None)


def stated_in(info: Path) -> tuple[float | None, tuple[int, int] | None]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_file(open_text(info))
        facts = {key: value for section in parser.values() for key, value in section.items() if value}
        fps = float(facts["framerate"].replace(",", ".")) if "framerate" in facts else None
    except (configparser.Error, ValueError) as error:
        raise InputError(f"cannot read {info} ({' '.join(str(error).split())[:120]}); mend or remove it") from None
    sides = [facts[key] for key in ("imwidth", "imheight") if key in facts]
    return (
        None if fps is None else frame_rate(fps, str(info)),
        size_from("x".join(sides), f"{info}: the size") if sides else None,
    )


def write_mot(clip: Clip, matches: Match | Iterable[Match], path: PathLike) -> None:
    """The participants' tracks. The footage's first frame is 1."""
    with replacing(path) as scratch, scratch.open("w", encoding="ascii", newline="") as file:
        for one in identified(matches):
            left, top, right, bottom = one.box
            box = ",".join(f"{value:.2f}" for value in (left, top, right - left, bottom - top))
            file.write(f"{one.frame - clip.first_frame + 1},{one.track_id},{box},{one.score:.4f},-1,-1,-1\n")
