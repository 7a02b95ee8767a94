"""A frame as a detector's input: resized, rescaled, normalised and padded, as transformers' image processors do it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from pysentrack.errors import InputError
from pysentrack.vision.video import Picture

Size = tuple[int, int]
"""Width and height, in pixels."""

IMAGENET_MEAN = (0.485, 0.456, 0.406)
"""ImageNet's mean red, green and blue, on a scale of 0 to 1."""
IMAGENET_STD = (0.229, 0.224, 0.225)
SHORT_SIDE = 480
"""Pixels. The smallest short side that DETR was trained on. Below it, small things are lost first."""
_LONGEST_SIDE = 960
"""The limit on the input's longer side, in pixels. It bounds the cost of a very wide frame."""
_LEAST_SIDE = 32
"""The least side of the input, in pixels. It is the stride of a ResNet's last feature map."""


def default_size(frame: Size, short_side: int = SHORT_SIDE) -> Size:
    """The input size for a frame, for the default detector and any model that states no size."""
    scale = min(SHORT_SIDE / min(frame), _LONGEST_SIDE / max(frame)) * (short_side / SHORT_SIDE)
    return max(round(frame[0] * scale), _LEAST_SIDE), max(round(frame[1] * scale), _LEAST_SIDE)


def size_by_edges(frame: Size, shortest_edge: int, longest_edge: int, multiple: int = 1) -> Size:
    """The short side is `shortest_edge`, or less if the long one would pass `longest_edge`.

    It rounds as transformers' `get_size_with_aspect_ratio` does, and then down to a multiple of `multiple`.
    """
    short, long = sorted(frame)
    exact = longest_edge * short / long if long / short * shortest_edge > longest_edge else shortest_edge
    if round(exact) != short:
        short, long = round(exact), int(exact * long / short)
    short, long = (max(side - side % multiple, multiple) for side in (short, long))
    return (short, long) if frame[0] < frame[1] else (long, short)


def size_within(frame: Size, bounds: Size) -> Size:
    """The largest size with the frame's aspect ratio that fits."""
    scale = min(bounds[0] / frame[0], bounds[1] / frame[1])
    return max(int(frame[0] * scale), 1), max(int(frame[1] * scale), 1)


class ModelInput(NamedTuple):
    pixel_values: NDArray[np.float32]
    """(1, 3, height, width) red, green and blue."""
    filled: Size
    """The top-left part that the frame takes up. The rest is padding."""

    @property
    def size(self) -> Size:
        return self.pixel_values.shape[3], self.pixel_values.shape[2]

    def pixel_mask(self, size: Size) -> NDArray[np.int64]:
        """(1, height, width) at any size: 1 on the frame and 0 on the padding."""
        columns, rows = (np.arange(size[axis]) * self.size[axis] < self.filled[axis] * size[axis] for axis in (0, 1))
        return np.outer(rows, columns).astype(np.int64)[None]


@dataclass(frozen=True)
class Preprocessing:
    """A pixel becomes `(value / divisor - mean) / std`. The defaults are the default detector's.

    For example, with `resized=partial(size_within, bounds=(640, 640))` and `padded=(640, 640)`, a frame of 1280x720
    fills the top 360 rows of a square, and the rest is zeros.
    """

    resized: Callable[[Size], Size] = default_size
    """From the frame's size to its size in the input, before padding."""
    antialias: bool = True
    divisor: float = 255
    mean: tuple[float, ...] = IMAGENET_MEAN
    std: tuple[float, ...] = IMAGENET_STD
    padded: Size | None = None

    def __call__(self, picture: Picture, required: Size | None = None) -> ModelInput:
        """Prepares a frame. If the model needs the size `required` and these settings give another, it is stretched."""
        frame = picture.shape[1], picture.shape[0]
        size = self.resized(frame)
        canvas = self.padded or size
        if required not in (None, canvas):
            size = canvas = required
        if size[0] > canvas[0] or size[1] > canvas[1]:
            raise InputError(
                f"the detector's settings resize a frame to {size[0]}x{size[1]}, which does not fit their pad_size of "
                f"{canvas[0]}x{canvas[1]}; mend its preprocessor_config.json"
            )
        # OpenCV's bilinear filter does not antialias. INTER_AREA is the closest to the filter of transformers.
        is_averaged = self.antialias and size[0] < frame[0]
        resized = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if is_averaged else cv2.INTER_LINEAR)
        pixel_values = np.zeros((1, 3, canvas[1], canvas[0]), np.float32)
        levels = np.arange(256, dtype=np.float32) / np.float32(self.divisor)
        for channel, plane in enumerate(cv2.split(resized)[::-1]):
            table = (levels - np.float32(self.mean[channel])) / np.float32(self.std[channel])
            pixel_values[0, channel, : size[1], : size[0]] = cv2.LUT(plane, table)
        return ModelInput(pixel_values, size)
