"""Renders a scene's frames: a room, and flat figures that fill their ground-truth boxes."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from pysentrack.simulation.body import HEAD_RADIUS, Points, body
from pysentrack.simulation.camera import Footage
from pysentrack.simulation.props import COLOURS
from pysentrack.simulation.scene import Actor, Floats, Pose
from pysentrack.simulation.shapes import CRATE, SHAPES, arc, block

Image = NDArray[np.uint8]
Colour = tuple[int, int, int]

# The room's colours, as (red, green, blue).
WALL = (238, 235, 229)
FLOOR = (214, 202, 184)
SKY = (204, 224, 238)
TROUSERS = (58, 66, 86)
SKINS = ((226, 176, 138), (150, 102, 72), (242, 200, 168))
HAIR = (56, 42, 38)

SUBPIXEL_BITS = 4
_BATCH = 64
"""Frames whose outlines are computed together, since NumPy takes little longer over many than over one."""


class Painter:
    """Renders the frames of simulated footage as images.

    Args:
        footage: The scene and camera.

    >>> cv2.imwrite("first.png", Painter(footage).frame(0))
    """

    def __init__(self, footage: Footage) -> None:
        self._footage = footage
        self._room = _room(footage)
        self._batch: tuple[int, list[_Figure]] = -1, []

    def frame(self, number: int) -> Image:
        """Renders the frame with this number, from 0, as a (height, width, 3) blue-green-red image."""
        image, row = self._room.copy(), number % _BATCH
        figures = self._figures_from(number - row)
        for figure in figures:
            figure.shadow.draw(image, row)
        # Draw back to front. At equal depth people come first, so that what they hold is in front of them.
        for figure in sorted(figures, key=lambda one: (-round(one.parts.depths.item(row), 6), not one.is_person)):
            figure.parts.draw(image, row)
        return image

    def _figures_from(self, first: int) -> list["_Figure"]:
        """The figure of each actor over the batch of frames that starts at `first`. The latest batch is kept."""
        start, figures = self._batch
        if start != first:
            times, actors = self._footage.times[first : first + _BATCH], self._footage.scene.actors
            figures = [_figure(self._footage, actor, times, index) for index, actor in enumerate(actors)]
            self._batch = first, figures
        return figures


class _Stroke(NamedTuple):
    points: NDArray[np.int32]
    """(frames, points, 2) pixel coordinates, with `SUBPIXEL_BITS` bits of fraction."""
    ink: list[float]
    thickness: int
    """In pixels, or 0 for a filled polygon."""


class _Drawing:
    """Shapes given in metres, over a run of frames. All are at one depth in each frame.

    Points are given as a (points, frames) array, or as (points,) for a drawing of one frame.
    """

    def __init__(self, footage: Footage, depths: Floats) -> None:
        self._footage, self.depths = footage, depths
        self._strokes: list[_Stroke] = []

    def add(self, points: ArrayLike, colour: Colour, shade: float = 0, width: float = 0) -> None:
        """Adds a filled polygon, or a line of the given width in metres. `shade` is as in `Shape`."""
        pixels = self._footage.pixels(np.atleast_2d(np.asarray(points, np.complex128).T), self.depths[:, None])
        limit = 255 if shade > 0 else 0
        ink = [part + abs(shade) * (limit - part) for part in reversed(colour)]
        thickness = max(round(width * self._footage.scale), 1) if width else 0
        self._strokes.append(_Stroke(np.round(pixels * 2**SUBPIXEL_BITS).astype(np.int32, order="C"), ink, thickness))

    def draw(self, image: Image, row: int) -> None:
        """Draws the shapes as they are in one of the frames."""
        for points, ink, thickness in self._strokes:
            if thickness:
                cv2.polylines(image, [points[row]], False, ink, thickness, cv2.LINE_AA, SUBPIXEL_BITS)
            else:
                cv2.fillPoly(image, [points[row]], ink, cv2.LINE_AA, SUBPIXEL_BITS)


class _Figure(NamedTuple):
    shadow: _Drawing
    parts: _Drawing
    is_person: bool


def _room(footage: Footage) -> Image:
    width, height = footage.size
    back = max((key.depth for actor in footage.scene.actors for key in actor.keys), default=0) + 1.2
    drawing, right = _Drawing(footage, np.array([back])), footage.scene.width
    drawing.add(block(-1, 0, right + 1, height / footage.scale - min(back, 0)).points, WALL)
    drawing.add(block(-1, 0, right + 1, 0.1).points, WALL, 0.6)
    windows = max(round(right / 2.6), 1)
    for x in (np.arange(windows) + 0.5) * right / windows:
        drawing.add(block(x - 0.66, 0.84, x + 0.66, 2.06).points, WALL, 0.8)
        for left in (x - 0.6, x + 0.025):
            drawing.add(block(left, 0.9, left + 0.575, 2).points, SKY)
    image = np.full((height, width, 3), FLOOR[::-1], np.uint8)
    drawing.draw(image, 0)
    return image


def _figure(footage: Footage, actor: Actor, times: Floats, index: int) -> _Figure:
    pose = actor.poses(times)
    figure = _Figure(_Drawing(footage, pose.depth), _Drawing(footage, pose.depth), actor.label == "person")
    figure.shadow.add(_ellipse(pose.x, 0.75 * actor.size[0], 0.06), FLOOR, -0.12)
    if figure.is_person:
        _add_person(figure.parts, actor, pose, SKINS[index % len(SKINS)])
    else:
        _add_object(figure.parts, actor, pose)
    return figure


def _ellipse(middles: Points | Floats, across: float, up: float) -> Points:
    return np.add.outer(np.array(arc(0, across, up), np.complex128), middles)


def _add_object(drawing: _Drawing, actor: Actor, pose: Pose[Floats]) -> None:
    width, height = actor.size
    signed_width, foot = width * np.sign(pose.facing), pose.x + 1j * pose.lift
    for shape in SHAPES.get(actor.label, CRATE):
        in_square = np.array(shape.points, np.complex128)[:, None]
        points = foot + ((in_square.real - 0.5) * signed_width + 1j * in_square.imag * height)
        drawing.add(points, COLOURS[actor.colour], shape.shade, shape.stroke)


def _add_person(drawing: _Drawing, actor: Actor, pose: Pose[Floats], skin: Colour) -> None:
    height, shirt = actor.size[1], COLOURS[actor.colour]
    head, arms, legs = body(actor, pose)
    forwards, radius = pose.facing * height, HEAD_RADIUS * height
    hip, shoulder = legs[0][0], arms[0][0]

    def arm(joints: Points, shade: float) -> None:
        drawing.add(joints[1:], skin, shade / 2, 0.042 * height)
        drawing.add([*joints[:2], 0.7 * joints[1] + 0.3 * joints[2]], shirt, shade, 0.054 * height)

    arm(arms[0], -0.35)
    for leg, shade in zip(legs, (-0.3, 0), strict=True):
        drawing.add(leg, TROUSERS, shade, 0.072 * height)
        sole = leg[2] - 0.012j * height
        drawing.add([sole - 0.015 * forwards, sole + 0.055 * forwards], HAIR, shade, 0.04 * height)
    drawing.add([shoulder, head], skin, -0.12, 0.045 * height)
    drawing.add([0.85 * hip + 0.15 * shoulder, 0.1 * hip + 0.9 * shoulder], shirt, 0, 0.145 * height)
    drawing.add(_ellipse(head, 0.95 * radius, radius), HAIR)
    drawing.add(_ellipse(head + 0.017 * forwards - 0.2j * radius, 0.76 * radius, 0.82 * radius), skin)
    drawing.add(_ellipse(head + 0.042 * forwards - 0.05j * radius, 0.09 * radius, 0.09 * radius), HAIR)
    arm(arms[1], -0.16)
