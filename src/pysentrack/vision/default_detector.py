"""facebook/detr-resnet-50 (Apache-2.0), downloaded once and kept as an ONNX model."""

from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from pysentrack.errors import InputError
from pysentrack.system.outputs import replacing
from pysentrack.validation import Detections
from pysentrack.vision import cache
from pysentrack.vision.onnx_detector import OnnxDetector, gpu_providers, open_session
from pysentrack.vision.preprocessing import Preprocessing, default_size
from pysentrack.vision.video import Frame, Picture

REPOSITORY, REVISION = "facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"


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
    return f"detr-resnet-50-{REVISION[:8]}-{'all-int8' if is_int8 else 'float32'}"


def model_file(threads: int, *, int8: bool | None = None) -> Path:
    """The path of the ONNX model in the cache. On first use, the weights are downloaded and converted."""
    path = cache.folder("models") / f"{name(int8=int8)}.onnx"
    if not path.is_file():
        model = _assemble(_download(), threads, int8=path.stem.endswith("int8"))
        with replacing(path, None) as scratch:
            scratch.write_bytes(model)
    return path


def _download() -> str:
    from huggingface_hub import constants, hf_hub_download

    # If the caller imported huggingface_hub first, it has already read the environment, so set its flag directly.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        return hf_hub_download(REPOSITORY, "model.safetensors", revision=REVISION)
    # The type of exception for a failed connection depends on the version of huggingface_hub.
    except Exception as error:
        raise InputError(
            f"cannot download the detector {REPOSITORY} (167 MB) from Hugging Face ({type(error).__name__}); "
            f"run once where there is a network and keep {cache.root()}, or give your own with --detector"
        ) from error


def _assemble(weights_file: str, threads: int, *, int8: bool) -> bytes:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    from pysentrack.vision import detr

    try:
        weights = load_file(weights_file)
    except SafetensorError:
        raise InputError(f"the detector's weights are damaged; delete {Path(weights_file).resolve()}") from None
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
