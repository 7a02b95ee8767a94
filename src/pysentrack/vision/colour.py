"""The colour of what a box holds."""

import cv2
import numpy as np

from pysentrack.detections import Floats
from pysentrack.vision.video import Picture

_INSET, _SAMPLES = 0.2, 16
_LEAST_SATURATION, _LEAST_BRIGHTNESS = 0.25, 0.15
_ALIKE = np.cos(np.radians(25))
_LEAST_SHARE = 0.3


def colours(picture: Picture, boxes: Floats) -> Floats:
    """(N, 3) hue in degrees, saturation and brightness.

    A mean would make a red car with dark windows brown, so this is the commonest hue in the middle of the box
    if it covers enough, and otherwise the median of the rest.
    """
    return np.array([_colour(picture, box) for box in boxes]).reshape(-1, 3)


def _colour(picture: Picture, box: Floats) -> tuple[float, float, float]:
    steps = np.linspace(_INSET, 1 - _INSET, _SAMPLES)[:, None]
    places = (box[:2] + steps * (box[2:] - box[:2])).clip(0, np.subtract(picture.shape[1::-1], 1)).astype(int)
    patch = picture[np.ix_(places[:, 1], places[:, 0])].astype(np.float32) / 255
    hue, saturation, brightness = cv2.cvtColor(patch, cv2.COLOR_BGR2HSV).reshape(-1, 3).T
    angles = np.radians(hue)
    vivid = (saturation > _LEAST_SATURATION) & (brightness > _LEAST_BRIGHTNESS)
    alike = (np.cos(angles - np.radians(np.arange(0, 360, 10))[:, None]) > _ALIKE) & vivid
    commonest = alike[alike.sum(axis=1).argmax()]
    chosen = commonest if commonest.mean() >= _LEAST_SHARE else ~commonest
    mean_hue = np.angle(np.sum(saturation[chosen] * np.exp(1j * angles[chosen])), deg=True) % 360
    return float(mean_hue), float(np.median(saturation[chosen])), float(np.median(brightness[chosen]))
