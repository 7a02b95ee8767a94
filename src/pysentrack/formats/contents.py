"""What a file of any format holds, and how the user's hints complete it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pysentrack.clip import Clip
from pysentrack.detections import Floats, Where, frame_rate, picture_size
from pysentrack.errors import InputError
from pysentrack.formats.hints import Hints

LARGEST_SHARE = 1.5
"""Of the picture, that a box may reach."""
_LACKS = {
    "frame rate": "the footage's rate with --fps (fps= in Python)",
    "picture size": "the size of which its boxes are shares with --size WxH (size=)",
    "class names": "names with --names (names=), as in coco, person,car or data.yaml",
}


@dataclass(frozen=True, kw_only=True)
class Contents:
    """A row for each box."""

    frame: Floats
    label: NDArray[Any] | None
    """Text, or class numbers, or None if the file has neither."""
    score: Floats
    boxes: Floats
    where: Where
    ids: Floats | None = None
    measures: Mapping[str, ArrayLike | None] = field(default_factory=dict)
    frames: ArrayLike = ()
    """Others that were looked at."""
    fps: float | None = None
    size: tuple[int, int] | None = None
    in_shares: bool = False
    """Whether the boxes are in shares of the picture."""
    first_frame: int = 0
    first_class: int = 0
    names: Mapping[int, str] | None = None
    finish: Callable[[Clip], Clip] = lambda clip: clip

    def clip(self, path: Path, hints: Hints) -> Clip:
        size = picture_size(hints.size, str(path)) or self.size
        names = hints.names.by_number(self.first_class) if hints.names else self.names
        has_words = not len(self.frame) or (self.label is not None and self.label.dtype == object)
        known = self.fps or hints.fps is not None, size or not self.in_shares, names or has_words
        if lacks := [name for name, is_known in zip(_LACKS, known, strict=True) if not is_known]:
            advice = ", and ".join(_LACKS[name] for name in lacks)
            raise InputError(f"{path} does not say its {' or '.join(lacks)}; give {advice}")
        clip = Clip.from_rows(
            self.frame,
            self._named(path, names) if names and not has_words else self.label,
            self.score,
            self.boxes.clip(-1e30, 1e30) * np.tile(size, 2) if size and self.in_shares else self.boxes,
            fps=frame_rate(self.fps or hints.fps, str(path)),
            size=size,
            name=str(path),
            frames=self.frames,
            where=self.where,
            ids=self.ids,
            **self.measures,
        )
        first = int(clip.frames.min(initial=self.first_frame))
        clip = self.finish(replace(clip, first_frame=first, times=(clip.frames - first) / clip.fps))
        return clip if hints.fps is None else clip.retimed(hints.fps)

    def _named(self, path: Path, names: Mapping[int, str]) -> list[str]:
        if self.label is None:
            if len(names) > 1:
                raise InputError(f"{path} has no classes to tell {len(names)} names apart; give one, for all its boxes")
            return [*names.values()] * len(self.frame)
        labels = [names.get(number, "") for number in self.label.tolist()]
        if "" in labels:
            row = labels.index("")
            raise InputError(
                f"{self.where(row)}: class {self.label[row]:g} has no name among the {len(names)} for classes "
                f"{min(names)} to {max(names)}; give the detector's own with --names (names= in Python)"
            )
        return labels


def from_corner(boxes: Floats, where: Where) -> Floats:
    """From left, top, width and height."""
    for row in np.flatnonzero((boxes[:, 2:] < 0).any(axis=1)):
        raise InputError(f"{where(int(row))}: the box is {boxes[row, 2]:g} by {boxes[row, 3]:g}; give sides above 0")
    with np.errstate(all="ignore"):
        return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def from_centre(boxes: Floats, where: Where) -> Floats:
    with np.errstate(all="ignore"):
        return from_corner(np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, 2:]]), where)


def are_whole(values: Floats) -> bool:
    return bool(((values >= 0) & (values == np.rint(values))).all())
