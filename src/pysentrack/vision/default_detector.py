"""facebook/detr-resnet-50 (Apache-2.0), downloaded once and kept as an ONNX model."""

from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from pysentrack.validation import Detections
from pysentrack.vision.hub import HubModel, Weights
from pysentrack.vision.onnx_detector import OnnxDetector, gpu_providers, open_session
from pysentrack.vision.preprocessing import Preprocessing, default_size
from pysentrack.vision.video import Frame, Picture

REPOSITORY, REVISION = "facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"
SOURCE = HubModel(REPOSITORY, REVISION, 167, "the detector", ", or give your own with --detector")


class DefaultDetector:
    """The default detector, at a size of the caller's choice. The model is opened, or made, at the first call.

    >>> boxes, scores, labels = DefaultDetector(threads=2)(frame, 320)
    """

    def __init__(self, threads: int) -> None:
        self._threads = threads

    def __call__(self, frame: Frame, short_side: int) -> Detections:
        height, width = frame.picture.shape[:2]
        return self._model(frame.picture, default_size((width, height), short_side))

    @cached_property
    def _model(self) -> OnnxDetector:
        return OnnxDetector(model_file(self._threads), self._threads)


def name(*, int8: bool | None = None) -> str:
    """The model's name in the cache. By default it is int8 on a CPU, for speed, and float32 on a GPU."""
    is_int8 = not gpu_providers() if int8 is None else int8
    return f"{SOURCE.name}-{'all-int8' if is_int8 else 'float32'}"


def model_file(threads: int, *, int8: bool | None = None) -> Path:
    """The path of the ONNX model in the cache. On first use, the weights are downloaded and converted."""
    chosen = name(int8=int8)
    return SOURCE.kept(f"{chosen}.onnx", lambda: _assemble(SOURCE.weights(), threads, int8=chosen.endswith("int8")))


def _assemble(weights: Weights, threads: int, *, int8: bool) -> bytes:
    from pysentrack.vision import detr

    if not int8:
        return detr.assemble(weights)
    probe = open_session(detr.assemble_probe(weights), threads)
    peaks = probe.run(None, {"pixel_values": Preprocessing()(_dead_leaves()).pixel_values})
    names = [output.name for output in probe.get_outputs()]
    return detr.assemble(weights, dict(zip(names, map(float, peaks), strict=True)))


def _dead_leaves() -> Picture:
    """A synthetic "dead leaves" image of overlapping shapes, for calibrating the int8 activation ranges.

    Its statistics are close to those of photographs, and it needs no download.
    """
    random, picture = np.random.default_rng(0), np.zeros((480, 640, 3), np.uint8)
    for radius in np.sort(3 / random.uniform(0.01, 1, 3000))[::-1]:
        x, y = int(random.integers(640)), int(random.integers(480))
        colour = (random.uniform(0, 255) + random.normal(0, 35, 3)).clip(0, 255).tolist()
        if random.random() < 0.5:
            cv2.circle(picture, (x, y), int(radius), colour, cv2.FILLED, cv2.LINE_AA)
        else:
            width, height = (radius * random.uniform(0.1, 3, 2)).astype(int).tolist()
            cv2.rectangle(picture, (x, y), (x + width, y + height), colour, cv2.FILLED)
    return picture
