"""Draws anti-aliased text and rectangles on an image, and defines the colour palette."""

from collections.abc import Sequence

import cv2
import numpy as np
import PIL.Image
import PIL.ImageDraw
from numpy.typing import NDArray

from pysentrack.render.font import Font, drawable

Image = NDArray[np.uint8]
"""(height, width, 3) blue, green and red, as OpenCV has it."""
Colour = tuple[int, int, int]
"""Red, green and blue."""
Box = tuple[float, float, float, float]

PAPER = (22, 25, 33)  # The dark background.
WELL = (36, 41, 53)  # The empty bar of a timeline row.
RULE = (66, 73, 90)  # Axes and ticks.
MUTED = (156, 164, 182)  # Secondary text.
INK = (244, 246, 250)  # Main text.
YES = (110, 220, 140)  # A sentence or word that holds.
MAYBE = (150, 190, 255)  # A sentence that is only possible, since some of its words are unchecked.
NO = (255, 190, 90)  # A sentence or word that fails.

_HALF_CAP_HEIGHT = 0.36
"""Half the height of a capital letter, as a fraction of the font size. DejaVu Sans has capitals of 0.73 em."""
_SUBPIXEL_BITS = 4


def mixed(first: Colour, second: Colour, share: float) -> Colour:
    """Interpolates between two colours: a `share` of 0 gives the first, and 1 the second."""
    red, green, blue = (round(start + share * (end - start)) for start, end in zip(first, second, strict=True))
    return red, green, blue


def blank(width: int, height: int, colour: Colour = PAPER) -> Image:
    # Repeating whole rows is many times faster than repeating pixels.
    return np.tile(np.array(colour[::-1], np.uint8), (1, width, 1)).repeat(height, axis=0)


def centred(image: Image, width: int) -> Image:
    """Pads an image on both sides to `width`."""
    wider = blank(width, len(image))
    left = (width - image.shape[1]) // 2
    wider[:, left : left + image.shape[1]] = image
    return wider


def write(image: Image, text: str, at: tuple[float, float], font: Font, colour: Colour) -> None:
    """Draws text in place, clipped to the image. `at` is its left edge, at half the height of a capital."""
    shown = drawable(text)
    x, baseline = round(at[0]), round(at[1] + _HALF_CAP_HEIGHT * font.size)
    left, top, right, bottom = (
        np.add(font.face.getbbox(shown, anchor="ls"), (x, baseline, x, baseline)).clip(0).tolist()
    )
    # Only the pixels under the text are copied to Pillow and back.
    region = image[top:bottom, left:right]
    if region.size:
        patch = PIL.Image.fromarray(region)
        PIL.ImageDraw.Draw(patch).text((x - left, baseline - top), shown, colour[::-1], font.face, anchor="ls")
        region[:] = np.asarray(patch)


def fill(image: Image, box: Box, colour: Colour, radius: float = 0) -> None:
    """Draws a filled rectangle in place, with corners rounded to `radius` pixels."""
    left, top, right, bottom = (round(edge) for edge in box)
    radius = min(radius, (right - left) / 2, (bottom - top) / 2)
    if radius < 1:
        cv2.rectangle(image, (left, top), (right, bottom), colour[::-1], cv2.FILLED)
        return
    middles = np.array(corners((left + radius, top + radius, right - radius, bottom - radius))[:4])
    angles = np.pi * (1 + (np.arange(4)[:, None] + np.linspace(0, 1, 7)) / 2)
    outline = middles[:, None] + radius * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    points = np.round(outline.reshape(-1, 2) * 2**_SUBPIXEL_BITS).astype(np.int32)
    cv2.fillConvexPoly(image, points, colour[::-1], cv2.LINE_AA, _SUBPIXEL_BITS)


def outline(image: Image, points: NDArray[np.float64], colour: Colour) -> None:
    """Draws a line between two points in place, or a polygon through more."""
    # Limit the coordinates so that they fit OpenCV's 32-bit fixed point. OpenCV itself clips lines to the image.
    fixed = np.round(points.clip(-1e6, 1e6) * 2**_SUBPIXEL_BITS).astype(np.int32)
    cv2.polylines(image, [fixed], len(points) > 2, colour[::-1], 2, cv2.LINE_AA, _SUBPIXEL_BITS)


def corners(box: Box) -> Sequence[tuple[float, float]]:
    """A box's outline as five points, clockwise from the top left and back to it."""
    left, top, right, bottom = box
    return (left, top), (right, top), (right, bottom), (left, bottom), (left, top)
