"""Smooth text and shapes on a picture, and the colours that they share."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from anyascii import anyascii
from numpy.typing import NDArray

Image = NDArray[np.uint8]
"""(height, width, 3) blue, green and red, as OpenCV has it."""
Colour = tuple[int, int, int]
"""Red, green and blue."""
Box = tuple[float, float, float, float]

PAPER, WELL, RULE, MUTED, INK = (22, 25, 33), (36, 41, 53), (66, 73, 90), (156, 164, 182), (244, 246, 250)
YES, NO = (110, 220, 140), (255, 190, 90)

_FACE = cv2.FontFace("sans")
_SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Font:
    size: int
    weight: int = 400

    def width(self, text: str) -> int:
        return int(cv2.getTextSize((0, 0), drawable(text), (0, 0), _FACE, self.size, self.weight)[2])

    def shortened(self, text: str, room: float) -> str:
        """The text, or as much of it as fits before an ellipsis, or nothing."""
        candidates = (text, *(text[:length].rstrip() + "…" for length in range(min(len(text), 200), 2, -1)))
        return next((candidate for candidate in candidates if self.width(candidate) <= room), "")

    def wrapped(self, text: str, room: float) -> list[list[str]]:
        """The words of each line."""
        lines: list[list[str]] = []
        for word in text.split():
            if not lines or self.width(" ".join([*lines[-1], word])) > room:
                lines.append([])
            lines[-1].append(self.shortened(word, room))
        return lines


def drawable(text: str) -> str:
    """The text, with whatever the font would draw as "?" spelled in Latin letters."""
    letters = unicodedata.normalize("NFC", text)
    return "".join(
        " " if not letter.isprintable() else letter if _in_font(letter) else anyascii(letter) for letter in letters
    )


@cache
def _in_font(letter: str) -> bool:
    def glyph(text: str) -> Image:
        image = np.zeros((32, 32, 3), np.uint8)
        cv2.putText(image, text, (8, 24), INK, _FACE, 16)
        return image

    return letter.isascii() or not np.array_equal(glyph(letter), glyph("?"))


def mixed(first: Colour, second: Colour, share: float) -> Colour:
    """`share` of the way from the first colour to the second."""
    red, green, blue = (round(one + share * (other - one)) for one, other in zip(first, second, strict=True))
    return red, green, blue


def blank(width: int, height: int, colour: Colour = PAPER) -> Image:
    return np.tile(np.array(colour[::-1], np.uint8), (height, width, 1))


def centred(image: Image, width: int) -> Image:
    wider = blank(width, len(image))
    left = (width - image.shape[1]) // 2
    wider[:, left : left + image.shape[1]] = image
    return wider


def write(image: Image, text: str, at: tuple[float, float], font: Font, colour: Colour) -> None:
    """`at` is the left end of the line through the middle of the letters."""
    shown = drawable(text)
    origin = round(at[0]), round(at[1] + 0.36 * font.size)
    # Without a stated alignment, OpenCV draws Arabic and Hebrew leftwards from the origin.
    flags = cv2.PUT_TEXT_ALIGN_LEFT
    cv2.putText(image, shown, origin, colour[::-1], _FACE, font.size, font.weight, flags)


def fill(image: Image, box: Box, colour: Colour, radius: float = 0) -> None:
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


def corners(box: Box) -> Sequence[tuple[float, float]]:
    """Clockwise from the top left, and back to it."""
    left, top, right, bottom = box
    return (left, top), (right, top), (right, bottom), (left, bottom), (left, top)
