"""The detections of the recent past, from which a clip is cut for each search."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pysentrack.arrays import Array, Floats
from pysentrack.clip import Clip
from pysentrack.tracklets import STEP

_STILL_CAMERA = (1.0, 0.0, 0.0)


class Window:
    """An unbroken run of frames, which grows at one end and is trimmed at the other.

    Its labels are all those that it has ever been given, so that a sentence does not lose a noun when the last box of
    that kind is forgotten.

    >>> window.add(piece)
    >>> window.between(window.latest - 30, window.latest)
    """

    def __init__(self, labels: tuple[str, ...] = ()) -> None:
        self.labels = labels
        self.origin = math.inf
        """The time of the first frame that it was ever given."""
        self.latest = -math.inf
        self._pieces: list[Clip] = []

    def add(self, piece: Clip) -> None:
        """Appends frames, which must be later than all those before."""
        if len(piece.times):
            self.labels += tuple(label for label in piece.labels if label not in self.labels)
            self.origin, self.latest = min(self.origin, float(piece.times[0])), float(piece.times[-1])
            self._pieces.append(piece)

    def forget(self, time: float) -> None:
        """Drops the frames before the last one that is at or before `time`."""
        whole = self._whole()
        self._pieces = [frames_of(whole, _frame_at(whole.times, time), len(whole.times))]

    def frame_time(self, time: float) -> float:
        """The time of the first frame that is at or after `time`, or else of the last."""
        if time >= self.latest:
            return self.latest
        times = self._whole().times
        return float(times[np.searchsorted(times, time)])

    def between(self, start: float, end: float) -> Clip:
        """The frames from the last one at or before `start`, until `end`."""
        whole = self._whole()
        clip = frames_of(whole, _frame_at(whole.times, start), _frame_at(whole.times, end) + 1)
        # A search counts its steps from the first frame. If those fell at other moments in each window, a doubtful hit
        # would get many chances.
        first = self.origin + STEP * math.floor((clip.times[0] - self.origin) / STEP + 1e-6)
        return replace(clip, times=np.append(min(first, clip.times[0]), clip.times[1:]))

    def _whole(self) -> Clip:
        if len(self._pieces) > 1 or self._pieces[0].labels != self.labels:
            self._pieces = [_joined(self._pieces, self.labels)]
        return self._pieces[0]


def frames_of(clip: Clip, first: int, stop: int) -> Clip:
    """Some of a clip's frames, by their indices. It shares the clip's arrays, so its cost does not depend on them."""
    frames, rows = slice(first, stop), slice(clip.offsets[first], clip.offsets[stop])
    of_rows = {name: getattr(clip, name) for name in ("boxes", "scores", "classes", "ids", "flow")}
    return replace(
        clip,
        is_indexed=False,
        measure_flow=None,
        frames=clip.frames[frames],
        times=clip.times[frames],
        offsets=clip.offsets[first : stop + 1] - rows.start,
        camera=None if clip.camera is None else clip.camera[frames],
        columns={name: column[rows] for name, column in clip.columns.items()},
        **{name: array[rows] for name, array in of_rows.items() if array is not None},
    )


def _frame_at(times: Floats, time: float) -> int:
    return max(int(np.searchsorted(times, time, "right")) - 1, 0)


def _joined(pieces: Sequence[Clip], labels: tuple[str, ...]) -> Clip:
    rows, frames = [len(piece.scores) for piece in pieces], [len(piece.times) for piece in pieces]
    number_of = {label: number for number, label in enumerate(labels)}
    classes = [np.array([number_of[label] for label in piece.labels], np.int64)[piece.classes] for piece in pieces]
    offsets = [piece.offsets[:-1] + before for piece, before in zip(pieces, np.cumsum([0, *rows]), strict=False)]
    names = dict.fromkeys(name for piece in pieces for name in piece.columns)
    columns = {name: _filled([piece.columns.get(name) for piece in pieces], rows, np.nan) for name in names}
    return replace(
        pieces[-1],
        labels=labels,
        classes=np.concatenate(classes),
        offsets=np.concatenate([*offsets, [sum(rows)]]),
        ids=_filled([piece.ids for piece in pieces], rows, -1),
        keeps_ids=any(piece.keeps_ids for piece in pieces),
        flow=_filled([piece.flow for piece in pieces], rows, (np.nan, np.nan)),
        camera=_filled([piece.camera for piece in pieces], frames, _STILL_CAMERA),
        columns={name: column for name, column in columns.items() if column is not None},
        frames=np.concatenate([piece.frames for piece in pieces]),
        times=np.concatenate([piece.times for piece in pieces]),
        boxes=np.concatenate([piece.boxes for piece in pieces]),
        scores=np.concatenate([piece.scores for piece in pieces]),
    )


def _filled(arrays: Sequence[Array | None], lengths: Sequence[int], filler: float | tuple[float, ...]) -> Array | None:
    """The arrays end to end, with rows of `filler` for each that is None. None if they all are."""
    if all(array is None for array in arrays):
        return None
    return np.concatenate(
        [
            np.full((length, *np.shape(filler)), filler) if array is None else array
            for array, length in zip(arrays, lengths, strict=True)
        ]
    )
