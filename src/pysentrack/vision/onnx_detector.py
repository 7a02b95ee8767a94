"""Any ONNX model with DETR-style outputs, as a detector."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pysentrack.errors import InputError
from pysentrack.formats.coco_classes import CONTIGUOUS
from pysentrack.validation import Detections
from pysentrack.vision.class_scores import class_scores
from pysentrack.vision.model_settings import read_settings, rt_detr_preprocessing
from pysentrack.vision.preprocessing import ModelInput, Preprocessing, Size
from pysentrack.vision.runtime import import_onnxruntime
from pysentrack.vision.video import Picture

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

THRESHOLD = 0.1
"""The least score kept. It is low, so that the sentence can choose among many boxes (Yu et al., section 2.1)."""
_GPUS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "ROCMExecutionProvider", "DmlExecutionProvider")
_LOGITS_NAMES = ("logits", "pred_logits", "labels")
_BOXES_NAMES = ("pred_boxes", "boxes", "dets")
"""Optimum calls the outputs `logits` and `pred_boxes`, and RF-DETR calls them `labels` and `dets`."""
_OTHER_MODELS = "Wrap any other model in a function and pass it as detector= in Python"

_log = logging.getLogger(__name__)


def gpu_providers() -> list[str]:
    return [name for name in _GPUS if name in import_onnxruntime().get_available_providers()]


def open_session(model: Path | bytes, threads: int) -> "InferenceSession":
    onnxruntime = import_onnxruntime()
    # If the caller's program imported onnxruntime first, ORT_DISABLE_TELEMETRY came too late. This stops later events.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    # Stop idle threads from spinning, since decoding and optical flow need the cores between frames.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, [*gpu_providers(), "CPUExecutionProvider"])


class OnnxDetector:
    """A DETR-style ONNX model, called on a BGR frame to give boxes in the frame's pixels, scores and labels.

    The model takes (1, 3, height, width). It gives logits (1, queries, classes) and boxes (1, queries, 4) of centre and
    size, as fractions of its input. `model_settings` reads how to prepare the input and what the logits mean.

    >>> boxes, scores, labels = OnnxDetector(Path("model.onnx"), threads=4)(cv2.imread("frame.png"))
    """

    def __init__(self, path: Path, threads: int) -> None:
        self._path = path
        try:
            self._session = open_session(path, threads)
        # onnxruntime's exceptions have no common base class but Exception.
        except Exception as error:
            raise InputError(f"{path} is not an ONNX model that can run here: {_first_line(error)}") from None
        inputs = {node.name: node.shape for node in self._session.get_inputs()}
        pictures = [name for name in inputs if name != "pixel_mask"]
        if len(pictures) != 1:
            raise InputError(
                f"{path} takes {', '.join(inputs) or 'nothing'}; expected a picture, and at most a pixel_mask. "
                + _OTHER_MODELS
            )
        self._picture_name, self._mask_shape = pictures[0], inputs.get("pixel_mask")
        self._required_size = _fixed_size(inputs[self._picture_name])
        self._output_names = [output.name for output in self._session.get_outputs()]
        self._settings = read_settings(path, self._output_names, self._session.get_modelmeta().custom_metadata_map)
        self._preprocessing = self._settings.preprocessing or self._likely_preprocessing()

    def __call__(self, picture: Picture, size: Size | None = None) -> Detections:
        """`size` is the input's width and height, if they are to be other than the model's settings say."""
        model_input = self._preprocessing(picture, self._required_size or size)
        logits, boxes = self._run(model_input)
        scores, names = class_scores(logits.astype(np.float64), self._settings, self._path)
        centres, halves = boxes[:, :2], boxes[:, 2:] / 2
        # The model's boxes are fractions of the padded input. Rescale them to fractions of the frame.
        corners = np.hstack([centres - halves, centres + halves]) * np.tile(
            np.divide(model_input.size, model_input.filled), 2
        )
        is_in_padding = (corners[:, :2] >= 1).any(axis=1)
        kept = (scores.max(axis=1) >= THRESHOLD) & ~is_in_padding
        labels = np.array(names, dtype=object)[scores[kept].argmax(axis=1)]
        return Detections(corners[kept].clip(0, 1) * np.tile(picture.shape[1::-1], 2), scores[kept].max(axis=1), labels)

    def _likely_preprocessing(self) -> Preprocessing:
        """Guesses the preprocessing of a model that states neither that nor its `model_type`.

        Of the models released for COCO, RT-DETR and D-FINE have 80 logits, and do not normalise their input. The other
        DETRs have 91 or 92, and do.
        """
        rt_detr = rt_detr_preprocessing(self._path)
        outputs = self._session.get_outputs()
        count = next((out.shape[-1] for out in outputs if out.name in _LOGITS_NAMES and out.shape), None)
        if not isinstance(count, int):
            blank = np.zeros((1, 1, 3), np.uint8)
            count = self._run(rt_detr(blank, self._required_size))[0].shape[1]
        if count == len(CONTIGUOUS):
            return rt_detr
        if self._settings.names:
            _log.warning(
                "%s has no preprocessor_config.json and no known model_type, so frames are normalised as for DETR. "
                "That is wrong for RT-DETR and D-FINE",
                self._path,
            )
        return Preprocessing()

    def _run(self, model_input: ModelInput) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Logits (queries, classes) and boxes (queries, 4)."""
        feeds: dict[str, NDArray[Any]] = {self._picture_name: model_input.pixel_values}
        if self._mask_shape is not None:
            feeds["pixel_mask"] = model_input.pixel_mask(_fixed_size(self._mask_shape) or model_input.size)
        try:
            values = self._session.run(None, feeds)
        except Exception as error:
            raise InputError(
                f"{self._path} cannot take a picture of shape {model_input.pixel_values.shape}: {_first_line(error)}"
            ) from None
        outputs = dict(zip(self._output_names, map(np.asarray, values), strict=True))
        logits, boxes = _logits_and_boxes({name: output.shape for name, output in outputs.items()}, self._path)
        return outputs[logits][0], outputs[boxes][0]


def _logits_and_boxes(shapes: dict[str, tuple[int, ...]], model: Path) -> tuple[str, str]:
    """Finds the outputs that hold the logits and the boxes. Names come before shapes, as 4 logits look like a box."""
    for_logits = [name for name in shapes if name in _LOGITS_NAMES] or [n for n in shapes if n not in _BOXES_NAMES]
    for_boxes = [name for name in shapes if name in _BOXES_NAMES] or [n for n in shapes if n not in _LOGITS_NAMES]
    pairs = [
        (logits, boxes)
        for logits in for_logits
        for boxes in for_boxes
        if logits != boxes and len(shapes[logits]) == 3 and shapes[boxes] == (*shapes[logits][:2], 4)
    ]
    if len(pairs) == 1:
        return pairs[0]
    listing = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
    if pairs:
        raise InputError(
            f"{model} gives {listing}, and which are the logits and the boxes cannot be told; "
            "export it with the output names logits and pred_boxes"
        )
    raise InputError(
        f"{model} gives {listing}; expected logits (1, queries, classes) and boxes (1, queries, 4). {_OTHER_MODELS}"
    )


def _fixed_size(shape: list[int | str | None]) -> Size | None:
    """The width and height of an input, if the graph fixes them. A dynamic axis has a name or None."""
    match shape:
        case [*_, int(height), int(width)]:
            return width, height
    return None


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rpartition(" : ")[2]
