"""A clip: detections by frame, with time, motion and colour."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pysentrack import validation
from pysentrack._ordering import canonical_order
from pysentrack.arrays import Array
from pysentrack.errors import InputError
from pysentrack.match import Match, Origin
from pysentrack.picture_bounds import as_displayed, require_inside

COLOUR = ("hue", "saturation", "brightness")
"""The names of the columns that hold a box's colour."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Clip:
    """All the detections of one piece of footage: N boxes in F frames, as flat arrays sorted by frame.

    Every reader and detector makes one, and every task takes one. It is never changed once made, so whatever is
    computed from it can be cached. Boxes are in pixels of the picture as displayed, with y downwards. A frame that is
    not listed was either not looked at or held nothing.

    >>> clip = pst.load("hall.csv", fps=25)
    >>> rows = slice(*clip.offsets[:2])  # the detections of the first frame
    >>> clip.boxes[rows], [clip.labels[label] for label in clip.classes[rows]]
    """

    name: str
    fps: float
    """The footage's frame rate, even if only some of its frames were sampled."""
    frames: NDArray[np.int64]
    """(F,) the input's own frame numbers, ascending."""
    times: NDArray[np.float64]
    """(F,) seconds, strictly ascending."""
    offsets: NDArray[np.int64]
    """(F + 1,) frame i holds the detections offsets[i]:offsets[i + 1]."""
    boxes: NDArray[np.float64]
    """(N, 4) x1, y1, x2, y2: finite, and with some area."""
    scores: NDArray[np.float64]
    """(N,) from 0 to 1."""
    classes: NDArray[np.int64]
    """(N,) indices into `labels`."""
    labels: tuple[str, ...]
    """The distinct labels, as the input spells them."""
    flow: NDArray[np.float64] | None = None
    """(N, 2) motion against the background, in pixels a frame. NaN where unknown. Read it through `optical_flow`."""
    measure_flow: Callable[["Clip"], NDArray[np.float64]] | None = None
    """What measures the flow from the footage, for a clip that has none yet."""
    columns: Mapping[str, NDArray[np.float64]] = field(default_factory=dict)
    """Any further (N,) numbers, by name, with NaN where unknown. A lexicon reads them as `a.name`.

    Colour is three of them: `hue` in degrees, and `saturation` and `brightness` from 0 to 1.
    """
    appearances: NDArray[np.float32] | None = None
    """(K, D) unit embeddings of how some tracklets look, if a sentence needed them. A column gives each box's row."""
    ids: NDArray[np.int64] | None = None
    """(N,) track ids from the input, or -1 for a detection that has none."""
    keeps_ids: bool = False
    """Whether each participant of a sentence must stay on a single one of those track ids."""
    first_frame: int = 0
    """The number that the input gives to the footage's first frame, such as 1 in MOTChallenge."""
    camera: NDArray[np.float64] | None = None
    """(F, 3) zoom, x, y of the camera: `zoom * point + (x, y)` maps a point of each frame into the first frame."""
    camera_mode: str | None = None
    """The camera's motion as the user stated it: "fixed" or "moving". If None, motion may be inferred from boxes."""
    size: tuple[int, int] | None = None
    """The picture's width and height."""
    video: Path | None = None
    """The video or folder of images that the detections came from, if known. Results are drawn on it."""
    detector_labels: tuple[str, ...] = ()
    """Every label that the detector can give, where that is known. Any of them that no box has was truly not seen."""
    damage: str | None = None
    """What is missing from the footage, as in "ends after 3.0 s, but its header says 9.0 s; is it cut short?"."""
    is_indexed: bool = False
    """Whether its tracklets and columns are kept in the cache, as they are for a large clip that comes from a file."""

    @classmethod
    def from_detections(
        cls,
        per_frame: Iterable[object],
        fps: float,
        *,
        size: tuple[int, int] | None = None,
        name: str = "detections",
        frames: ArrayLike | None = None,
        keep_ids: bool = False,
    ) -> Self:
        """Makes a clip from a detector's output for each frame.

        Args:
            per_frame: For each frame, a `supervision.Detections`, `(boxes, scores, labels)`, or None if it is empty.
                Boxes are rows of x1, y1, x2, y2 in pixels.
            fps: The footage's frame rate.
            size: The picture's (width, height), which helps "entered" and "exited".
            name: What matches and errors call the clip.
            frames: The frames' numbers, if only some were looked at. By default they count from 0.
            keep_ids: Whether each participant is held to one `tracker_id`.

        >>> clip = pst.Clip.from_detections([([(10, 20, 60, 120)], [0.9], ["person"]), None], fps=25)
        """
        unpacked, ids = [], list[float]()
        for index, item in enumerate(per_frame):
            unpacked.append(validation.unpack(item, f"{name}, item {index}"))
            tracks = getattr(item, "tracker_id", None)
            ids.extend([-1] * len(unpacked[-1].scores) if tracks is None else tracks)
        numbers = np.arange(len(unpacked)) if frames is None else validation.numbers(frames, name, "frames")
        if numbers.shape != (len(unpacked),):
            raise InputError(f"{name}: {numbers.size} frame numbers for {len(unpacked)} frames; give one each")
        frame = np.repeat(numbers, [len(item.scores) for item in unpacked])
        boxes, scores, labels = validation.join(unpacked)
        clip = cls.from_rows(
            frame,
            labels,
            scores,
            boxes,
            fps=fps,
            size=size,
            name=name,
            frames=numbers,
            where=lambda row: f"{name}, frame {frame[row]:.15g}",
            ids=ids,
        )
        clip = replace(clip, size=as_displayed(clip.boxes, clip.size, name))
        require_inside(clip.boxes, clip.size, name)
        return clip.held_to_ids() if keep_ids else clip

    @classmethod
    def from_rows(
        cls,
        frame: ArrayLike,
        label: validation.Coded | ArrayLike | None,
        score: ArrayLike,
        box: ArrayLike,
        *,
        fps: float,
        size: tuple[int, int] | None = None,
        name: str = "detections",
        frames: ArrayLike = (),
        where: Callable[[int], str] | None = None,
        ids: ArrayLike | None = None,
        flow: ArrayLike | None = None,
        columns: Mapping[str, ArrayLike] | None = None,
    ) -> Self:
        """Validates detections given as one row each, in any order, and makes a clip of them.

        A frame's time is its number divided by `fps`. `frames` lists further frames that were sampled, so that those
        with no detections are kept. `where` turns a row's index into its location for error messages, such as
        "boxes.csv, line 7".
        """
        where = where or (lambda row: f"{name}, row {row}")
        fps = validation.frame_rate(fps, name)
        frame = validation.frame_numbers(validation.numbers(frame, name, "frames").ravel(), where)
        extra_frames = validation.frame_numbers(validation.numbers(frames, name, "frames").ravel(), lambda _: name)
        boxes, scores, labels = validation.rows_of(box, score, label, name)
        if len(frame) != len(scores):
            raise InputError(f"{name}: {len(frame)} frame numbers for {len(scores)} boxes; give one each")
        motion = validation.flow(flow, len(frame), name)
        extra_columns = validation.columns(columns or {}, len(frame), name, where)

        rows = validation.usable_rows(boxes, scores, name, where)
        if len(rows) < len(frame):
            extra_frames, boxes, scores = np.append(extra_frames, frame), boxes[rows], scores[rows]
            labels = labels._replace(codes=labels.codes[rows])
        names, classes = validation.classes(labels)
        scores = validation.probabilities(scores, classes, lambda row: where(int(rows[row])))
        order = canonical_order(frame[rows], scores, classes, np.ascontiguousarray(boxes))
        rows = rows[order]
        sorted_frames = frame[rows]
        is_last_of_frame = np.append(sorted_frames[:-1] != sorted_frames[1:], True)[: len(rows)]
        looked_at = np.union1d(sorted_frames[is_last_of_frame], extra_frames)
        offsets = np.append(np.searchsorted(sorted_frames, looked_at), len(rows)).astype(np.int64)
        validation.require_few_enough(looked_at, np.diff(offsets), name)
        return cls(
            name=name,
            fps=fps,
            frames=looked_at,
            times=looked_at / fps,
            offsets=offsets,
            boxes=boxes.take(order, axis=0),
            scores=scores[order],
            classes=classes[order],
            labels=names,
            flow=None if motion is None else motion[rows],
            columns={key: column[rows] for key, column in extra_columns.items()},
            ids=None if ids is None else validation.track_ids(ids, len(frame), rows, name),
            size=validation.picture_size(size, name),
        )

    @cached_property
    def optical_flow(self) -> NDArray[np.float64] | None:
        """`flow`, or else the flow in the clip's footage, which takes a pass over the video the first time."""
        return self.measure_flow(self) if self.flow is None and self.measure_flow and len(self.boxes) else self.flow

    def held_to_ids(self) -> Self:
        """A copy in which each participant must stay on one of the input's track ids."""
        if self.ids is None and len(self.scores):
            raise InputError(f"{self.name} has no track ids to keep; leave out --keep-ids (keep_ids= in Python)")
        return replace(self, keeps_ids=self.ids is not None)

    def with_camera(self, mode: str | None) -> Self:
        """A copy whose camera is known to be "fixed" or "moving". A fixed one loses any motion that was measured."""
        mode = validation.camera_mode(mode)
        return replace(self, camera_mode=mode, camera=None if mode == "fixed" else self.camera)

    def extent(self) -> tuple[int, int]:
        """The picture's (width, height). If that is unknown, a size that encloses the boxes, or else 640x360."""
        width, height = self.size or np.ceil(1.03 * self.boxes[:, 2:].max(axis=0, initial=0)).astype(int).tolist()
        return (width, height) if min(width, height) > 0 else (640, 360)

    def stamped(self, matches: Iterable[Match]) -> list[Match]:
        """Gives matches of this clip their `origin`, so that they can draw themselves after the clip is freed."""
        if not len(self.frames):
            return list(matches)
        ends = (int(self.frames[0]), int(self.frames[-1])), (float(self.times[0]), float(self.times[-1]))
        origin = Origin(self.extent(), self.fps, self.video and self.video.absolute(), self.first_frame, *ends)
        return [replace(match, origin=origin) for match in matches]

    def keeping(self, rows: NDArray[np.int64]) -> Self:
        """A copy with the same frames but only the detections at the indices `rows`, which must ascend."""
        names = ("boxes", "scores", "classes", "ids", "flow")
        arrays = {name: array[rows] for name in names if (array := getattr(self, name)) is not None}
        columns = {name: column[rows] for name, column in self.columns.items()}
        return replace(self, offsets=np.searchsorted(rows, self.offsets), columns=columns, **arrays)

    def frames_of(self, rows: Array) -> NDArray[np.int64]:
        """The index among `frames` of each of some detections."""
        return np.asarray(np.searchsorted(self.offsets, rows, "right") - 1)

    def adding(
        self,
        label: str,
        frames: NDArray[np.int64],
        boxes: NDArray[np.float64],
        scores: NDArray[np.float64],
        columns: Mapping[str, NDArray[np.float64]],
    ) -> Self:
        """A copy with the boxes of a label that was looked for afterwards, of which there may be none.

        `frames` are indices into the clip's. The new boxes have no flow and no id, and only the given columns.
        """
        labels = self.labels if label in self.labels or not len(frames) else (*self.labels, label)
        owners = np.append(np.repeat(np.arange(len(self.frames)), np.diff(self.offsets)), frames)
        order = np.lexsort((-np.append(self.scores, scores), owners))

        def joined(old: Array, new: ArrayLike) -> Array:
            return np.concatenate([old, np.broadcast_to(new, (len(frames), *old.shape[1:]))], dtype=old.dtype)[order]

        return replace(
            self,
            offsets=np.searchsorted(owners[order], np.arange(len(self.offsets))),
            boxes=joined(self.boxes, boxes),
            scores=joined(self.scores, scores),
            classes=joined(self.classes, labels.index(label) if len(frames) else 0),
            labels=labels,
            flow=None if self.flow is None else joined(self.flow, np.nan),
            ids=None if self.ids is None else joined(self.ids, -1),
            columns={name: joined(column, columns.get(name, np.nan)) for name, column in self.columns.items()},
            detector_labels=(*self.detector_labels, label),
            is_indexed=False,
        )

    def between(self, start: float, end: float) -> Self:
        """A copy with only the frames from `start` to `end` seconds, inclusive."""
        first, last = np.searchsorted(self.times, start), np.searchsorted(self.times, end, side="right")
        kept, camera = self.keeping(np.arange(self.offsets[first], self.offsets[last])), self.camera
        kept_frames = slice(first, last)
        return replace(
            kept,
            frames=self.frames[kept_frames],
            times=self.times[kept_frames],
            offsets=kept.offsets[first : last + 1],
            camera=None if camera is None else camera[kept_frames],
            is_indexed=False,
        )

    def retimed(self, fps: float) -> Self:
        """A copy with the frame rate `fps`, and its times rescaled to match."""
        fps = validation.frame_rate(fps, self.name)
        return replace(self, fps=fps, times=self.times * (self.fps / fps))

    def commonest_labels(self) -> list[str]:
        """The labels, sorted by the total score of their detections, highest first."""
        totals = np.bincount(self.classes, self.scores, len(self.labels))
        return [self.labels[index] for index in np.argsort(-totals, kind="stable")]

    def __repr__(self) -> str:
        facts = [f"{len(self.scores):,} detections in {len(self.frames):,} frames", f"{self.fps:.5g} fps"]
        if len(self.times):
            facts.append(f"{self.times[0]:.1f}-{self.times[-1]:.1f} s")
        if self.size:
            facts.append("{}x{}".format(*self.size))
        top_labels = self.commonest_labels()[:5] + ["..."] * (len(self.labels) > 5)
        return f"<Clip {self.name!r}: {', '.join(facts)}; {', '.join(top_labels) or 'nothing seen'}>"
