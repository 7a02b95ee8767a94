"""Estimates the dominant colour inside each box."""

import cv2
import numpy as np

from pysentrack.arrays import Flags, Floats, Singles
from pysentrack.vision.video import Picture

_INSET = 0.2
"""The fraction of a box that is ignored on each side, where the background tends to show."""
_SAMPLES = 16
"""The pixels sampled along each axis of a box."""
_LEAST_SATURATION = 0.25
"""From 0 to 1. A less saturated pixel does not vote for a hue."""
_LEAST_BRIGHTNESS = 0.15
"""From 0 to 1. A darker pixel does not vote for a hue."""
_HUES = np.exp(1j * np.radians(np.arange(0, 360, 10))).astype(np.complex64).view(np.float32).reshape(-1, 2)
"""(36, 2) the cosine and sine of each hue that may be the commonest."""
_ALIKE = float(np.cos(np.radians(25)))
"""The cosine of the largest angle between two hues that count as the same."""
_LEAST_SHARE = 0.3
"""The fraction of the sampled pixels that the commonest hue must cover to be the box's colour."""
_CHROMA = 12
"""How much a pixel's channels must differ, out of 255, for it to count as coloured. Codecs tint grey a little."""
_CAPTIONS = 0.005
"""The fraction of a greyscale picture that may be coloured by an overlay, such as a camera's timestamp."""


def colours(picture: Picture, boxes: Floats) -> Floats:
    """(N, 3) each box's hue in degrees, and its saturation and brightness from 0 to 1.

    A mean would make a red car with dark windows brown. So this uses the pixels of the commonest hue in the middle of
    the box if there are enough of them, and otherwise the remaining pixels. All values are NaN in a greyscale picture,
    as from an infrared camera at night, where the true colours are unknown.
    """
    if not len(boxes):
        return np.empty((0, 3))
    hsv = _dominant(_patches(picture, boxes))
    shows_colour = (255 * hsv[:, 1] * hsv[:, 2] > _CHROMA).any()
    return hsv if shows_colour or not _is_grey(picture) else np.full_like(hsv, np.nan)


def _is_grey(picture: Picture) -> bool:
    step = max(picture.shape) // 160 + 1
    return bool((np.ptp(picture[::step, ::step], axis=2) > _CHROMA).mean() < _CAPTIONS)


def _patches(picture: Picture, boxes: Floats) -> Singles:
    """(N, pixels, 3) the hue, saturation and brightness of a grid of pixels in the middle of each box."""
    boxes = np.nan_to_num(boxes).clip(0, max(picture.shape))
    steps = np.linspace(_INSET, 1 - _INSET, _SAMPLES)[:, None]
    points = boxes[:, None, :2] + steps * (boxes[:, None, 2:] - boxes[:, None, :2])
    columns, rows = points.clip(0, np.subtract(picture.shape[1::-1], 1)).astype(int).transpose(2, 0, 1)
    pixels = picture[rows[:, :, None], columns[:, None]].reshape(len(boxes), -1, 3)
    return np.asarray(cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_BGR2HSV), np.float32)


def _dominant(patches: Singles) -> Floats:
    hue, saturation, brightness = patches.transpose(2, 0, 1)
    directions = np.stack([np.cos(np.radians(hue)), np.sin(np.radians(hue))], axis=1)
    vivid = (saturation > _LEAST_SATURATION) & (brightness > _LEAST_BRIGHTNESS)
    alike = _HUES @ (directions * vivid[:, None]) > _ALIKE
    commonest = alike[np.arange(len(patches)), np.count_nonzero(alike, axis=2).argmax(axis=1)]
    chosen = commonest == (commonest.mean(axis=1, keepdims=True) >= _LEAST_SHARE)
    cosine, sine = (directions * (saturation * chosen)[:, None]).sum(axis=2, dtype=np.float64).T
    mean_hue = np.degrees(np.arctan2(sine, cosine)) % 360
    return np.column_stack([mean_hue, _medians(saturation, chosen), _medians(brightness, chosen)])


def _medians(values: Singles, chosen: Flags) -> Singles:
    """The median of the chosen values of each row."""
    ordered, counts = np.sort(np.where(chosen, values, np.inf), axis=1), chosen.sum(axis=1, keepdims=True)
    return np.asarray(np.take_along_axis(ordered, np.hstack([(counts - 1) // 2, counts // 2]), axis=1).mean(axis=1))
