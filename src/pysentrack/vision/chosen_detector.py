"""The detector that the user chose, behind one interface: the default, an ONNX file, or a Python function."""

import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from pysentrack.errors import InputError
from pysentrack.system.files import PathLike
from pysentrack.validation import unpack
from pysentrack.vision import default_detector
from pysentrack.vision.key_frames import SizedDetector
from pysentrack.vision.onnx_detector import OnnxDetector
from pysentrack.vision.video import Picture

Choice = Callable[[Picture], object] | PathLike | None
"""None is the default. A function maps a blue-green-red frame to `(boxes, scores, labels)` or supervision's type."""


def sized_detector(choice: Choice, footage: str, threads: int) -> SizedDetector:
    """The detector, which opens its model at its first call. Only the default runs at the size that it is given.

    `footage` is the name by which errors call the frames' source.
    """
    if callable(function := choice):
        # Pass a copy of the picture, since a detector may draw on it.
        return lambda frame, _: unpack(function(frame.picture.copy()), f"{footage}, frame {frame.number}")
    if (model := model_path(choice)) is None:
        return default_detector.DefaultDetector(threads)
    opened = lru_cache(lambda: OnnxDetector(model, threads))
    return lambda frame, _: opened()(frame.picture)


def model_path(choice: Choice) -> Path | None:
    """The ONNX file of a choice that is not a function, or None for the default."""
    if not isinstance(choice, str | os.PathLike | None):
        raise InputError(f"detector is a {type(choice).__name__}; give a function of a frame, or an ONNX file")
    return None if choice is None else Path(choice)


def has_key_frames(choice: Choice, rate: float | None) -> bool:
    """Whether the detector runs on key frames, and not at a steady rate."""
    return choice is None and rate is None
