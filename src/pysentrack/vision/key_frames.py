"""Decides on which frames to run the detector, and at what size, as the frames arrive."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pysentrack.arrays import Flags, Floats
from pysentrack.validation import Detections, join
from pysentrack.vision.carrying import CHANGED, SURE, Bridge, DetectedFrame, areas, overlaps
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
_SHORTEST_SPLIT = 0.35
"""The shortest span that gets a detection within it, as a fraction of the gap."""
_LONGEST_REUSE = 3
"""Gaps for which a key frame's boxes are reused while the picture changes only slightly."""
_SURVEY = 10
"""Gaps after which the detector looks at full size again, for small things that nothing has pointed to."""
_SIZE_MEMORY = 2
"""Gaps for which a small thing keeps the size up, since it may be hidden for a moment."""
_MUTE = 10
"""Gaps for which change is ignored where the detector found nothing to explain it, as in leaves or a clock."""


class _Key(NamedTuple):
    found: DetectedFrame
    sides: Floats
    """(N,) the size at which each box was detected."""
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
    >>> for view, detections, colours in key_frames.run(sampled(frames, 10)):
    ...     print(view.frame.time, detections.labels)
    ...     key_frames.gap = 2.0 if is_behind() else 1.0
    """

    def __init__(self, detector: SizedDetector, gap: float = 1.0) -> None:
        self.gap, self._detector = gap, detector
        self._key: _Key | None = None
        self._waiting: list[View] = []
        self._last_used = dict.fromkeys(SIDES, -math.inf)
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
            self._key = self._detected(view, SHORT_SIDE, None)
            return [self._key.found]
        self._waiting.append(view)
        # The allowance keeps a frame that is due from being passed over for the rounding of its time.
        return self.flush() if frame.time - self._key.found.view.frame.time >= 0.96 * self.gap else []

    def flush(self) -> list[DetectedFrame]:
        """Makes the latest frame a key frame, and returns all that were waiting. More frames may follow."""
        if self._key is None or not self._waiting:
            return []
        first, (*views, view), self._waiting = self._key, self._waiting, []
        self._key = self._next_key(first, view)
        return [*self._between(first, views, self._key), self._key.found]

    def _next_key(self, previous: _Key, view: View) -> _Key:
        time, detections = view.frame.time, previous.found.detections
        changes = view.changes_from(previous.source)
        is_moving = (detections.scores >= SURE) & (view.changed_shares(changes, detections.boxes) >= CHANGED)
        strays = self._strays(view, changes, detections)
        is_stale = time - previous.source.frame.time >= _LONGEST_REUSE * self.gap and changes.any()
        last_survey = self._last_used[SHORT_SIDE]
        wants_survey = time - last_survey >= _SURVEY * self.gap
        # A scene that has come to rest gets one look at full size, and then none until it changes.
        is_unsurveyed = wants_survey and previous.source.frame.time > last_survey
        if not (is_moving.any() or len(strays.extents) or is_stale or is_unsurveyed):
            return previous._replace(found=previous.found._replace(view=view))

        self._last_needed[_side_for(np.sqrt(areas(detections.boxes[is_moving])), view)] = time
        remembered = (side for side, then in self._last_needed.items() if time - then <= _SIZE_MEMORY * self.gap)
        side = SHORT_SIDE if wants_survey else max(*remembered, _side_for(strays.extents, view))
        key = self._detected(view, side, previous)
        self._mute(strays, changes, key.found)
        return key

    def _between(self, first: _Key, views: Sequence[View], last: _Key) -> list[DetectedFrame]:
        """The frames between two key frames, with further detections where those two are not enough."""
        if not views:
            return []
        bridge = Bridge(first.found, views, last.found)
        frames, ends = bridge.frames(), (first.found.view, last.found.view)
        if ends[1].frame.time - ends[0].frame.time < _SHORTEST_SPLIT * self.gap:
            return frames
        side = int(min(first.sides.min(initial=SHORT_SIDE), last.sides.min(initial=SHORT_SIDE)))
        if bridge.is_disputed:
            index = len(views) // 2
            middle = self._detected(views[index], side, first)
        else:
            # What differs from both ends was not there at either, so neither end can have a box for it.
            changes = [view.changes_from(ends[0]) & view.changes_from(ends[1]) for view in views]
            strays = [self._strays(one.view, own, one.detections) for one, own in zip(frames, changes, strict=True)]
            index = int(np.argmax([own.extents.max(initial=0) for own in strays]))
            if not len(strays[index].extents):
                return frames
            middle = self._detected(views[index], _side_for(strays[index].extents, views[index]), first)
            self._mute(strays[index], changes[index], middle.found)
        before, after = views[:index], views[index + 1 :]
        return [*self._between(first, before, middle), middle.found, *self._between(middle, after, last)]

    def _detected(self, view: View, side: int, earlier: _Key | None) -> _Key:
        """Runs the detector. Things of an earlier key that are too small for this size stay, if they look the same."""
        detections = self._detector(view.frame, side)
        sides = np.full(len(detections.scores), float(side))
        self._last_used[side] = max(self._last_used[side], view.frame.time)
        if earlier:
            old = earlier.found.detections
            is_small = np.sqrt(areas(old.boxes)) < _least_extent(side, view)
            is_still = view.changed_shares(view.changes_from(earlier.source), old.boxes) < CHANGED
            held = (earlier.sides > side) & is_small & is_still
            fresh = overlaps(detections.boxes, old.boxes[held]).max(axis=1, initial=0) < 0.5
            detections = join([_taken(detections, fresh), _taken(old, held)])
            sides = np.append(sides[fresh], earlier.sides[held])
        return _Key(DetectedFrame.of(view, detections), sides, view)

    def _strays(self, view: View, changes: Flags, detections: Detections) -> Strays:
        """The changes that are neither muted nor accounted for by a box."""
        is_heard = view.frame.time - self._muted_at > _MUTE * self.gap
        # A person may move just a hand, but a table's box does not account for something that rolls across it.
        is_lively = (view.changed_shares(changes, detections.boxes) >= CHANGED) | (detections.labels == "person")
        return view.strays(changes & is_heard, detections.boxes[is_lively & (detections.scores >= _LIKELY)])

    def _mute(self, strays: Strays, changes: Flags, found: DetectedFrame) -> None:
        """Mutes the strays for which a detection has found no box."""
        unexplained = strays.cells & self._strays(found.view, changes, found.detections).cells
        self._muted_at = np.where(unexplained, found.view.frame.time, self._muted_at)


def _side_for(extents: Floats, view: View) -> int:
    """The least size at which the detector finds things of all these extents, or else its largest."""
    return next((side for side in SIDES if extents.min(initial=math.inf) >= _least_extent(side, view)), SHORT_SIDE)


def _least_extent(side: int, view: View) -> float:
    """`_LEAST_EXTENT` in the frame's pixels, when the detector runs at this size."""
    return _LEAST_EXTENT * max(view.size) / max(default_size(view.size, side))


def _taken(detections: Detections, chosen: Flags) -> Detections:
    return Detections(detections.boxes[chosen], detections.scores[chosen], detections.labels[chosen])
