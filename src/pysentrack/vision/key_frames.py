"""Decides on which frames to run the detector, and at what size, as the frames arrive."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pysentrack.arrays import Flags, Floats
from pysentrack.geometry import areas
from pysentrack.validation import Detections
from pysentrack.vision.carrying import CHANGED, SURE, Bridge, DetectedFrame
from pysentrack.vision.changes import Strays, View
from pysentrack.vision.preprocessing import SHORT_SIDE, default_size
from pysentrack.vision.video import Frame

SizedDetector = Callable[[Frame, int], Detections]
"""From a frame, and the short side in pixels at which to look at it, to boxes in the frame's own pixels."""

SIDES = (256, 320, 384, SHORT_SIDE)
"""The short sides that the detector is run at. Its cost goes with their square."""
_LEAST_EXTENT = 40
"""Pixels of the detector's input. It often misses a thing whose box has less than the square of this for its area."""
_LIKELY = 0.5
"""The score from which a box accounts for the change around it."""
_STARK = 24
"""Grey levels out of 255. A fainter change with no box, as from a shadow or the codec, is not worth a detection."""
_SPLITS = ((0.7, SHORT_SIDE), (0.35, 320))
"""A span of at least this fraction of the gap may get a detection within it, at up to this size. It bounds the cost."""
# The next four times are in gaps. A gap is the time between two key frames, which is usually a second.
_LONGEST_REUSE = 3
"""Gaps for which a key frame's boxes are reused while the picture changes only slightly."""
_SURVEY = 15
"""Gaps after which the detector looks at full size again, for small things that nothing has pointed to."""
_SIZE_MEMORY = 2
"""Gaps for which a small thing keeps the size up, since it may be hidden for a moment."""
_MUTE = 10
"""Gaps for which change is ignored where the detector found nothing to explain it, as in leaves or a clock."""


class _Key(NamedTuple):
    found: DetectedFrame
    source: View
    """The view that the detector ran on. It is an earlier one if the boxes were reused."""


class KeyFrames:
    """An online step from frames to their detections, which runs the detector on only a few of them.

    Give it frames in order, about ten a second. Every `gap` seconds it makes a key frame, carries the boxes of that one
    and the one before across the frames between (`carrying.Bridge`), and hands all of those frames back. So a frame
    waits for at most a gap, and no more frames than that are held. A key frame in which next to nothing has changed
    costs no detection. Up to three more go between two key frames that disagree, or where something came and went with
    no box. The detector runs at the least size that suits the smallest thing that moves. Small things at rest are kept
    from its last look at full size. `gap` may be changed at any time, as by a caller that is falling behind a camera.

    >>> key_frames = KeyFrames(default_detector.DefaultDetector(threads=2))
    >>> for view, detections, *_ in key_frames.run(sampled(frames, 10)):
    ...     print(view.frame.time, detections.labels)
    ...     key_frames.gap = 2.0 if is_behind() else 1.0
    """

    def __init__(self, detector: SizedDetector, gap: float = 1.0) -> None:
        self.gap, self._detector = gap, detector
        self._key: _Key | None = None
        self._waiting: list[View] = []
        self._last_survey = -math.inf
        self._last_needed = dict.fromkeys(SIDES, -math.inf)
        self._muted_at: Floats = np.array(-math.inf)

    def run(self, frames: Iterable[Frame]) -> Iterator[DetectedFrame]:
        """Yields each frame with its detections, in order, as soon as it is finished."""
        for frame in frames:
            yield from self.update(frame)
        yield from self.flush()

    def update(self, frame: Frame) -> list[DetectedFrame]:
        """Takes the next frame, and returns the frames that are now finished. Usually there are none."""
        view = View.of(frame)
        if self._key is None:
            self._key = _Key(self._detected(view, SHORT_SIDE, None), view)
            return [self._key.found]
        self._waiting.append(view)
        # The allowance keeps a frame that is due from being passed over for the rounding of its time.
        return self.flush() if frame.time - self._key.found.view.frame.time >= 0.96 * self.gap else []

    def flush(self) -> list[DetectedFrame]:
        """Makes the latest frame a key frame, and returns all that were waiting. More frames may follow."""
        if self._key is None or not self._waiting:
            return []
        first, (*views, view), self._waiting = self._key, self._waiting, []
        self._key = self._next_key(first, views, view)
        return [*self._between(first.found, views, self._key.found), self._key.found]

    def _next_key(self, previous: _Key, views: Sequence[View], view: View) -> _Key:
        """The key frame at `view`, which has the previous one's boxes if nothing has moved in it or in `views`."""
        time, detections = view.frame.time, previous.found.detections
        changes = view.changes_from(previous.source)
        all_changes = np.logical_or.reduce([changes, *(other.changes_from(previous.source) for other in views)])
        is_moving = (detections.scores >= SURE) & (view.changed_shares(all_changes, detections.boxes) >= CHANGED)
        stark = view.changes_from(previous.source, _STARK)
        strays = self._strays(view, stark, detections)
        is_stale = time - previous.source.frame.time >= _LONGEST_REUSE * self.gap and changes.any()
        wants_survey = time - self._last_survey >= _SURVEY * self.gap
        # A scene that has come to rest gets one look at full size, and then none until it changes.
        is_unsurveyed = wants_survey and previous.source.frame.time > self._last_survey
        if not (is_moving.any() or len(strays.extents) or is_stale or is_unsurveyed):
            return previous._replace(found=previous.found._replace(view=view))

        self._last_needed[_side_for(np.sqrt(areas(detections.boxes[is_moving])), view)] = time
        remembered = (side for side, then in self._last_needed.items() if time - then <= _SIZE_MEMORY * self.gap)
        side = SHORT_SIDE if wants_survey else max(*remembered, _side_for(strays.extents, view))
        is_still = view.changed_shares(changes, detections.boxes) < CHANGED
        found = self._detected(view, side, previous.found.keeping(is_still))
        self._mute(strays, stark, found)
        return _Key(found, view)

    def _between(self, first: DetectedFrame, views: Sequence[View], last: DetectedFrame) -> list[DetectedFrame]:
        """The frames between two key frames, with further detections where those two are not enough."""
        if not views:
            return []
        bridge, span = Bridge(first, views, last), last.view.frame.time - first.view.frame.time
        frames, largest = bridge.frames(), next((side for least, side in _SPLITS if span >= least * self.gap), 0)
        if not largest:
            return frames
        # Tiny things come and go from one detection to the next, so another detection would not settle them.
        disputed, renamed = (
            extents[extents >= _least_extent(largest, first.view)]
            for extents in (np.sqrt(areas(bridge.disputed)), np.sqrt(areas(bridge.renamed)))
        )
        if len(disputed) or len(renamed):
            # Labels are surest at the size for which the detector was trained.
            index, side = len(views) // 2, largest if len(renamed) else _side_for(disputed, first.view)
            middle = self._detected(views[index], side, frames[index])
        else:
            # What differs from both ends was not there at either, so neither end can have a box for it.
            changes = [view.changes_from(first.view, _STARK) & view.changes_from(last.view, _STARK) for view in views]
            strays = [self._strays(one.view, own, one.detections) for one, own in zip(frames, changes, strict=True)]
            index = int(np.argmax([own.cells.sum() for own in strays]))
            if not len(strays[index].extents) or (side := _side_for(strays[index].extents, first.view)) > largest:
                return frames
            middle = self._detected(views[index], side, frames[index])
            self._mute(strays[index], changes[index], middle)
        return [*self._between(first, views[:index], middle), middle, *self._between(middle, views[index + 1 :], last)]

    def _detected(self, view: View, side: int, known: DetectedFrame | None) -> DetectedFrame:
        """Runs the detector. Of the boxes that are `known` to be there, it keeps those too small for this size."""
        if side == SHORT_SIDE:
            self._last_survey = max(self._last_survey, view.frame.time)
        found = DetectedFrame.of(view, self._detector(view.frame, side), side)
        if known is None:
            return found
        is_small = np.sqrt(areas(known.detections.boxes)) < _least_extent(side, view)
        return found.joined(known.keeping(is_small & (known.sides > side)))

    def _strays(self, view: View, changes: Flags, detections: Detections) -> Strays:
        """The changes that are neither muted nor accounted for by a box."""
        is_heard = view.frame.time - self._muted_at > _MUTE * self.gap
        # A person may move just a hand, but a table's box does not account for something that rolls across it.
        is_lively = (view.changed_shares(changes, detections.boxes) >= CHANGED) | (detections.labels == "person")
        return view.strays(changes & is_heard, detections.boxes[is_lively & (detections.scores >= _LIKELY)])

    def _mute(self, strays: Strays, changes: Flags, found: DetectedFrame) -> None:
        """Ignores change for a while wherever a detection has just found no box to explain it."""
        unexplained = strays.cells & self._strays(found.view, changes, found.detections).cells
        self._muted_at = np.where(unexplained, found.view.frame.time, self._muted_at)


def _side_for(extents: Floats, view: View) -> int:
    """The least size at which the detector finds things of all these extents, or else its largest."""
    return next((side for side in SIDES if extents.min(initial=math.inf) >= _least_extent(side, view)), SHORT_SIDE)


def _least_extent(side: int, view: View) -> float:
    """`_LEAST_EXTENT` in the frame's pixels, when the detector runs at this size."""
    return _LEAST_EXTENT * max(view.size) / max(default_size(view.size, side))
