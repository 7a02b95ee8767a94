"""The participants' boxes and names, drawn on one frame."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from pysentrack.clip import Clip
from pysentrack.match import Match
from pysentrack.match_text import ROLE_COLOURS, tags, timestamp
from pysentrack.render import canvas
from pysentrack.render.backdrop import Backdrop
from pysentrack.render.canvas import INK, PAPER, Box, Colour, Image
from pysentrack.render.font import Font
from pysentrack.render.tracks import InterpolatedTrack
from pysentrack.vision.video import Frame

TAG = Font(13, bold=True)  # For the participants' names and the timestamp.
LABEL = Font(12)  # For the detections' labels.
TAG_HEIGHT = 20  # Pixels.
DASH = 7  # Pixels in a dash, where a box is dashed because the detector missed it.
SMALL = 4 * TAG_HEIGHT  # No tag is put over a box with a side shorter than this, in pixels, if there is room elsewhere.
UNCHOSEN = (120, 128, 146)  # The colour of the raw detections.


def fitted(size: tuple[float, float], room: tuple[float, float]) -> tuple[int, int]:
    """Scales a (width, height) to fit `room` at the same aspect ratio, but with no side under 64 pixels."""
    scale = min(room[0] / size[0], room[1] / size[1])
    return max(round(scale * size[0]), 64), max(round(scale * size[1]), 64)


class Overlay:
    """Draws a match's boxes and name tags. Frames are resized to `size` first, so that lines and text stay sharp."""

    def __init__(self, clip: Clip, match: Match, backdrop: Backdrop, size: tuple[int, int]) -> None:
        self._clip, self.size, self._every_box = clip, size, backdrop.every_box
        self._scale = np.tile(np.divide(size, backdrop.size), 2)
        self._participants = [
            (name, ROLE_COLOURS[participant.role], InterpolatedTrack(participant.track), participant.outline)
            for name, participant in zip(tags(match), match.participants, strict=True)
        ]

    def draw(self, frame: Frame) -> Image:
        shrinking = frame.picture.shape[1] > self.size[0]
        method = cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
        image = np.asarray(cv2.resize(frame.picture, self.size, interpolation=method), np.uint8)
        if self._every_box:
            self._draw_detections(image, frame.number)
        present = [
            (name, colour, self._scaled(tracked.box), tracked, outline)
            for name, colour, track, outline in self._participants
            if (tracked := track.at(frame.number))
        ]
        for index, (_, colour, box, tracked, outline) in enumerate(present):
            if outline:
                canvas.outline(image, _placed(outline, tracked.box) * self._scale[:2], colour)
                continue
            # Two participants may have the same box, so enlarge the later one to keep both visible.
            repeats = sum(earlier[2] == box for earlier in present[:index])
            left, top, right, bottom = np.add(box, 4 * repeats * np.array([-1, -1, 1, 1])).tolist()
            _draw_box(image, (left, top, right, bottom), colour, tracked.seen)
        taken = [_draw_tag(image, timestamp(frame.time), (6, 6), PAPER, INK)]
        small = [box for _, _, box, _, outline in present if not outline and min(_sides(box)) < SMALL]
        for name, colour, bounds, tracked, outline in present:
            box = bounds
            if outline:
                # The corner of a slanted zone's box may be far from the zone, so its tag goes at its highest point.
                x, y = min(_placed(outline, tracked.box).tolist(), key=lambda point: point[::-1])
                box = self._scaled(np.array([x, y, x, y]))
            text = TAG.shortened(name, self.size[0] / 2)
            position = self._tag_position(box, _tag_width(text), [*taken, *small])
            taken.append(_draw_tag(image, text, position, colour, PAPER))
        return image

    def _scaled(self, box: NDArray[np.float64]) -> Box:
        """Converts a box to output pixels, and clips it to the image so that all four sides are visible."""
        left, top, right, bottom = (box * self._scale).clip(1, np.tile(self.size, 2) - 2).tolist()
        return left, top, right, bottom

    def _draw_detections(self, image: Image, number: int) -> None:
        """Draws the detections of the latest frame that the detector ran on. Higher scores are more opaque."""
        clip = self._clip
        index = int(np.searchsorted(clip.frames, number, side="right")) - 1
        if index < 0 or number - clip.frames[index] > max(clip.fps / 2, 1):
            return
        for row in range(clip.offsets[index], clip.offsets[index + 1]):
            box = self._scaled(clip.boxes[row])
            left, top, right, bottom = (round(edge) for edge in box)
            region = image[top : bottom + 1, left : right + 1]
            marked = region.copy()
            cv2.rectangle(marked, (0, 0), (right - left, bottom - top), UNCHOSEN[::-1])
            label = clip.labels[clip.classes[row]]
            if clip.scores[row] >= 0.5 and LABEL.width(label) < right - left - 4:
                canvas.write(marked, label, (4, bottom - top - 10), LABEL, UNCHOSEN)
            opacity = 0.35 + 0.65 * clip.scores[row]
            region[:] = cv2.addWeighted(marked, opacity, region, 1 - opacity, 0)

    def _tag_position(self, box: Box, width: int, taken: list[Box]) -> tuple[float, float]:
        """The top left corner for a box's name tag: at the box, in the image, and over the least of what is `taken`."""
        left, top, right, bottom = box
        rows = top - TAG_HEIGHT - 1, bottom + 1, top, top + TAG_HEIGHT + 1, bottom - TAG_HEIGHT
        places = [
            *((x, y) for y in rows for x in (left - 1, right + 1 - width)),
            *((x, y) for y in rows for x in (right + 2, left - width - 2)),
        ]
        candidates = [
            (min(max(x, 0), self.size[0] - width - 1), y) for x, y in places if 0 <= y < self.size[1] - TAG_HEIGHT
        ] or [(0, 0)]
        corners, positions = np.array(taken), np.array(candidates)[:, None]
        low = np.maximum(corners[:, :2], positions)
        high = np.minimum(corners[:, 2:], np.add(positions, (width, TAG_HEIGHT)))
        hidden_shares = (high - low).clip(0).prod(axis=2) / (corners[:, 2:] - corners[:, :2] + 1).prod(axis=1)
        return candidates[int(hidden_shares.sum(axis=1).argmin())]


def _sides(box: Box) -> tuple[float, float]:
    return box[2] - box[0], box[3] - box[1]


def _placed(outline: Sequence[tuple[float, float]], box: NDArray[np.float64]) -> NDArray[np.float64]:
    """A zone's outline in one frame, fitted to its `box` there, which camera motion may have shifted and scaled."""
    points = np.array(outline)
    low, high = points.min(axis=0), points.max(axis=0)
    zoom = (box[2:] - box[:2]).max() / max((high - low).max(), 1)
    return np.asarray((points - (low + high) / 2) * zoom + (box[:2] + box[2:]) / 2)


def _draw_box(image: Image, box: Box, colour: Colour, solid: bool) -> None:
    for start, end in pairwise(np.array(canvas.corners(box))):
        # Split the side into an odd number of alternating dashes and gaps, so that both corners get a dash.
        pieces = 1 if solid else 2 * int(np.abs(end - start).max() / DASH / 2) + 1
        for (x1, y1), (x2, y2) in np.sort(np.linspace(start, end, pieces + 1).reshape(-1, 2, 2), axis=1):
            canvas.fill(image, (x1 - 1, y1 - 1, x2 + 1, y2 + 1), colour)


def _tag_width(text: str) -> int:
    return TAG.width(text) + 10


def _draw_tag(image: Image, text: str, position: tuple[float, float], background: Colour, text_colour: Colour) -> Box:
    x, y = position
    box = x, y, x + _tag_width(text), y + TAG_HEIGHT
    canvas.fill(image, box, background)
    canvas.write(image, text, (x + 5, y + TAG_HEIGHT / 2), TAG, text_colour)
    return box
