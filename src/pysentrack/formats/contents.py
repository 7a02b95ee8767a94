"""The common result of every format's reader, and its conversion to a Clip with the help of the user's hints."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from pysentrack.arrays import Floats
from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.formats.hints import Hints
from pysentrack.picture_bounds import as_displayed, require_inside
from pysentrack.validation import Coded, Where, frame_rate, picture_size

LARGEST_SHARE = 1.5
"""Coordinates are taken as normalised (fractions of the picture) if none is above this."""
_REMEDIES = {
    "frame rate": "the footage's rate with --fps (fps= in Python)",
    "picture size": "the size of which its boxes are shares with --size WxH (size=)",
    "class names": "names with --names (names=), as in coco, person,car or data.yaml",
}


@dataclass(frozen=True, kw_only=True)
class Contents:
    """One clip's detections as a reader parsed them, with a row for each box, before validation.

    A reader fills in only what its format states. `clip` takes the rest (frame rate, picture size and class names) from
    the user's hints, and reports in one error all that is still missing.

    >>> Contents(frame=frames, label=classes, score=scores, boxes=corners, where=cells.where).clip("a.txt", hints)
    """

    frame: Floats
    label: Coded | Floats | None
    """Text, or class numbers, or None if the file has neither."""
    score: Floats
    boxes: Floats
    """Left, top, right and bottom."""
    where: Where
    ids: Floats | None = None
    id_names: Sequence[str] = ()
    """Where the file's ids are text, such as "p1", the text of each id from 1."""
    flow: Floats | None = None
    columns: Mapping[str, Floats] = field(default_factory=dict)
    frames: ArrayLike = ()
    """The numbers of further frames that the detector processed, which may have no detections."""
    fps: float | None = None
    size: tuple[int, int] | None = None
    in_shares: bool = False
    """Whether the boxes are normalised, as fractions of the picture's width and height."""
    in_sizes: bool = False
    """Whether the file gave each box's top-left corner, width and height."""
    first_frame: int = 0
    """The format's number for the footage's first frame."""
    ends_stride: bool = False
    """Whether the program that wrote the file samples the last of every `stride` frames, and not the first."""
    first_class: int = 0
    """The class number that the format gives to the first of a list of names."""
    names: Mapping[int, str] | None = None
    """The class names that the file or its format gives. The user's names override them."""
    finish: Callable[[Clip], Clip] = lambda clip: clip
    """A last step on the clip, with which a reader adds per-frame data such as times."""

    def clip(self, name: str, hints: Hints) -> Clip:
        size, fps = self._size(name, hints), self.fps or hints.fps
        fps = hints.footage.fps if fps is None and hints.footage else fps
        names = hints.names.by_number(self.first_class) if hints.names else self.names
        has_words = not len(self.frame) or isinstance(self.label, Coded)
        known = fps is not None, size or not self.in_shares, names or has_words
        if lacks := [fact for fact, is_known in zip(_REMEDIES, known, strict=True) if not is_known]:
            advice = ", and ".join(_REMEDIES[fact] for fact in lacks)
            raise InputError(f"{name} does not say its {' or '.join(lacks)}; give {advice}")
        clip = Clip.from_rows(
            self.frame,
            self._named(name, names) if names and not has_words else self.label,
            self.score,
            self.boxes.clip(-1e30, 1e30) * np.tile(size, 2) if size and self.in_shares else self.boxes,
            fps=frame_rate(fps, name),
            size=size,
            name=name,
            frames=self.frames,
            where=self.where,
            ids=self.ids,
            flow=self.flow,
            columns=self.columns,
        )
        if not hints.footage:
            clip = replace(clip, size=as_displayed(clip.boxes, size, name))
        require_inside(clip.boxes, clip.size, name, in_sizes=self.in_sizes and not self.in_shares)
        first, stride = int(clip.frames.min(initial=self.first_frame)), hints.stride or 1
        elapsed = (clip.frames - first) * stride + (stride - 1) * self.ends_stride
        clip = self.finish(replace(clip, frames=first + elapsed, first_frame=first, times=elapsed / clip.fps))
        return clip if hints.fps is None else clip.retimed(hints.fps)

    def _size(self, name: str, hints: Hints) -> tuple[int, int] | None:
        if (stated := picture_size(hints.size, name) or self.size) or not (footage := hints.footage):
            return stated
        # With non-square pixels, boxes are normally in the stored size. They are taken to be in the displayed size if
        # they are normalised, or if at least 1% of them extend well past the stored one.
        beyond = (self.boxes[:, 2:] > 1.05 * np.array(footage.stored_size)).any(axis=1)
        was_stretched = self.in_shares or 100 * beyond.sum() >= len(beyond)
        return footage.size if was_stretched else footage.stored_size

    def _named(self, name: str, names: Mapping[int, str]) -> Coded:
        """Replaces class numbers with names. A file with no classes takes a single name for all its boxes."""
        if self.label is None:
            if len(names) > 1:
                raise InputError(f"{name} has no classes to tell {len(names)} names apart; give one, for all its boxes")
            return Coded(np.zeros(len(self.frame), np.int64), [*names.values()])
        numbers, codes = np.unique(np.asarray(self.label), return_inverse=True)
        words = [names.get(number, "") for number in numbers.tolist()]
        if "" in words:
            row = int(np.argmax(np.array([not word for word in words])[codes]))
            raise InputError(
                f"{self.where(row)}: class {numbers[codes[row]]:g} has no name among the {len(names)} for classes "
                f"{min(names)} to {max(names)}; give the detector's own with --names (names= in Python)"
            )
        return Coded(codes, words)


Parts = Mapping[str, Callable[[], Contents]]
"""Maps the name of each video in a file to a function that reads it. A file's only clip may be named ""."""


def alone(contents: Contents) -> Parts:
    """The Parts of a file that holds a single clip."""
    return {"": lambda: contents}


def are_whole(values: Floats) -> bool:
    """Whether all the values are non-negative whole numbers."""
    return bool(((values >= 0) & (values == np.rint(values))).all())


def or_ones(scores: Floats) -> Floats:
    """The scores, or all ones if every one is missing."""
    return np.ones(len(scores)) if np.isnan(scores).all() else scores
