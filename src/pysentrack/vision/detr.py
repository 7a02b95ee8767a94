"""DETR-R50 (Carion et al., 2020) as an ONNX graph, assembled from its weights so that torch is not needed."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from pysentrack.vision.graph import Graph
from pysentrack.vision.hub import Weights

Peaks = Mapping[str, float]
"""The largest magnitude of each of the backbone's activations, by name, which sets its int8 scale."""

_INPUT: dict[str, list[int | str]] = {"pixel_values": [1, 3, "height", "width"]}
_BLOCKS = (3, 4, 6, 3)
"""The number of bottleneck blocks in each stage of ResNet-50."""
_LAYERS = 6
"""The depth of the transformer's encoder, and of its decoder."""
_WIDTH = 256
"""The transformer's embedding dimension."""
_FEATURES = 2048
"""The channels of the backbone's output."""
_HEADS = 8
_EPSILON = 1e-5
_LARGEST_WEIGHT = 63
"""Quantised weights use 7 bits, as with onnxruntime's `reduce_range`. A processor without VNNI adds pairs of products
of a uint8 and an int8 in 16 bits, which saturate beyond 32,767. With 7 bits the most is 2 * 255 * 63 = 32,130."""


def assemble(weights: Weights, peaks: Peaks | None = None) -> bytes:
    """The model from `pixel_values` to `logits` and `pred_boxes`. With `peaks`, it is in int8."""
    graph = Graph()
    features = _Backbone(graph, weights, peaks).features()
    logits, boxes = _Transformer(graph, weights, int8=peaks is not None).predict(features)
    return graph.serialise(_INPUT, {"logits": logits, "pred_boxes": boxes})


def assemble_probe(weights: Weights) -> bytes:
    """A calibration model: the backbone alone, whose outputs are the `Peaks` of its activations."""
    graph = Graph()
    backbone = _Backbone(graph, weights, None)
    backbone.features()
    peaks = {name: graph("ReduceMax", graph("Abs", x), keepdims=0) for name, x in backbone.activations.items()}
    return graph.serialise(_INPUT, peaks)


class _Backbone:
    """ResNet-50, with each frozen batch norm folded into its convolution."""

    def __init__(self, graph: Graph, weights: Weights, peaks: Peaks | None) -> None:
        prefix = "model.backbone.conv_encoder.model."
        self.graph, self.peaks = graph, peaks
        self.weights = {name.removeprefix(prefix): value for name, value in weights.items()}
        self.activations: dict[str, str] = {}
        self.steps: dict[str, float] = {}

    def features(self) -> str:
        x = self._quantised_activation("picture", "pixel_values", signed=True)
        x = self._quantised_activation("stem", self.graph("Relu", self._convolve(x, "conv1", "bn1", 2)))
        x = self._quantised_activation(
            "stem", self.graph("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        )
        for layer, blocks in enumerate(_BLOCKS, 1):
            for block in range(blocks):
                x = self._bottleneck(x, f"layer{layer}.{block}", 2 if layer > 1 and block == 0 else 1)
        return x

    def _bottleneck(self, x: str, block: str, stride: int) -> str:
        y = x
        for index in (1, 2, 3):
            y = self._convolve(y, f"{block}.conv{index}", f"{block}.bn{index}", stride if index == 2 else 1)
            y = self._quantised_activation(
                f"{block}.{index}", y if index == 3 else self.graph("Relu", y), signed=index == 3
            )
        if f"{block}.downsample.0.weight" in self.weights:
            x = self._convolve(x, f"{block}.downsample.0", f"{block}.downsample.1", stride)
            x = self._quantised_activation(f"{block}.shortcut", x, signed=True)
        return self._quantised_activation(block, self.graph("Relu", self.graph("Add", x, y)))

    def _convolve(self, x: str, convolution: str, norm: str, stride: int) -> str:
        gain = self.weights[f"{norm}.weight"] / np.sqrt(self.weights[f"{norm}.running_var"] + _EPSILON)
        kernel = self.weights[f"{convolution}.weight"] * gain[:, None, None, None]
        bias = self.weights[f"{norm}.bias"] - self.weights[f"{norm}.running_mean"] * gain
        shape = {"strides": [stride] * 2, "pads": [kernel.shape[-1] // 2] * 4}
        if self.peaks is None:
            return self.graph("Conv", x, kernel, bias, **shape)
        # The least step keeps the bias within 32 bits for a dead channel, whose kernel is nearly zero.
        least_step = np.abs(bias) / self.steps[x] / 2**24 + 1e-12
        step = np.maximum(np.abs(kernel).max(axis=(1, 2, 3)) / _LARGEST_WEIGHT, least_step)
        return self.graph(
            "Conv",
            x,
            self._quantised_weights(kernel, step, np.int8),
            self._quantised_weights(bias, step * self.steps[x], np.int32),
            **shape,
        )

    def _quantised_weights(self, values: NDArray[np.float32], step: NDArray[np.float32], kind: type[np.integer]) -> str:
        whole = np.rint(values.T / step).T.astype(kind)
        return self.graph("DequantizeLinear", np.ascontiguousarray(whole), step, np.zeros(len(step), kind), axis=0)

    def _quantised_activation(self, name: str, x: str, *, signed: bool = False) -> str:
        """Records an activation and, given peaks, adds the quantise/dequantise pair that onnxruntime fuses to int8."""
        self.activations[name] = x
        if self.peaks is None:
            return x
        step, zero = self.peaks[name] / (127 if signed else 255), np.uint8(128 if signed else 0)
        x = self.graph("DequantizeLinear", self.graph("QuantizeLinear", x, step, zero), step, zero)
        self.steps[x] = step
        return x


class _Transformer:
    """DETR's encoder, decoder and heads. Tensors are (tokens, channels), since the batch size is always 1."""

    def __init__(self, graph: Graph, weights: Weights, *, int8: bool) -> None:
        self.graph, self.int8 = graph, int8
        self.weights = {name.removeprefix("model."): value for name, value in weights.items()}

    def predict(self, features: str) -> tuple[str, str]:
        graph = self.graph
        tokens = graph("Reshape", graph("Transpose", features, perm=[0, 2, 3, 1]), [-1, _FEATURES])
        memory, positions = self._linear("input_projection", tokens), self._position_encoding(features)
        for index in range(_LAYERS):
            layer = f"encoder.layers.{index}"
            with_positions = graph("Add", memory, positions)
            memory = self._feed_forward(
                layer, self._attend(f"{layer}.self_attn", memory, with_positions, with_positions, memory)
            )

        keys = graph("Add", memory, positions)
        queries = self.weights["query_position_embeddings.weight"]
        x = graph("Identity", np.zeros_like(queries))
        for index in range(_LAYERS):
            layer = f"decoder.layers.{index}"
            with_positions = graph("Add", x, queries)
            x = self._attend(f"{layer}.self_attn", x, with_positions, with_positions, x)
            x = self._attend(f"{layer}.encoder_attn", x, graph("Add", x, queries), keys, memory)
            x = self._feed_forward(layer, x)
        x = self._normalise("decoder.layernorm", x)

        boxes = x
        for index, activation in enumerate(("Relu", "Relu", "Sigmoid")):
            boxes = graph(activation, self._linear(f"bbox_predictor.layers.{index}", boxes))
        return graph("Unsqueeze", self._linear("class_labels_classifier", x), [0]), graph("Unsqueeze", boxes, [0])

    def _position_encoding(self, grid: str) -> str:
        """DETR's sine position encoding. The first half of the channels encodes the row, and the second the column."""
        graph, half = self.graph, _WIDTH // 2
        frequencies = 2 * np.pi / 10_000 ** (np.arange(half) // 2 * 2 / half)
        quarter_turns = np.arange(half) % 2 * np.pi / 2
        shape = graph("Shape", grid, start=2)
        halves = []
        for axis in (0, 1):
            counted = graph("CumSum", graph("Expand", 1.0, shape), axis)
            share = graph("Div", counted, graph("Cast", graph("Gather", shape, axis), to=TensorProto.FLOAT))
            angles = graph("Mul", graph("Reshape", share, [-1, 1]), frequencies)
            halves.append(graph("Sin", graph("Add", angles, quarter_turns)))
        return graph("Concat", *halves, axis=1)

    def _attend(self, name: str, x: str, queries: str, keys: str, values: str) -> str:
        graph = self.graph

        def by_head(projected: str, order: list[int]) -> str:
            return graph("Transpose", graph("Reshape", projected, [-1, _HEADS, _WIDTH // _HEADS]), perm=order)

        queries = by_head(self._linear(f"{name}.q_proj", queries, (_WIDTH // _HEADS) ** -0.5), [1, 0, 2])
        keys = by_head(self._linear(f"{name}.k_proj", keys), [1, 2, 0])
        values = by_head(self._linear(f"{name}.v_proj", values), [1, 0, 2])
        mixed = graph("MatMul", graph("Softmax", graph("MatMul", queries, keys), axis=-1), values)
        mixed = graph("Reshape", graph("Transpose", mixed, perm=[1, 0, 2]), [-1, _WIDTH])
        return self._normalise(f"{name}_layer_norm", graph("Add", x, self._linear(f"{name}.out_proj", mixed)))

    def _feed_forward(self, layer: str, x: str) -> str:
        y = self._linear(f"{layer}.fc2", self.graph("Relu", self._linear(f"{layer}.fc1", x)))
        return self._normalise(f"{layer}.final_layer_norm", self.graph("Add", x, y))

    def _linear(self, name: str, x: str, gain: float = 1.0) -> str:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        graph, weight = self.graph, weight.reshape(len(weight), -1) * gain
        # The heads cost little, and rounding in them would go straight into the boxes and scores.
        if not self.int8 or name.startswith(("bbox_predictor", "class_labels_classifier")):
            return graph("Gemm", x, weight, bias * gain, transB=1)
        step = np.abs(weight).max(axis=1) / _LARGEST_WEIGHT + 1e-12
        whole = np.ascontiguousarray(np.rint(weight.T / step), np.int8)
        # The activations' range is measured on each picture. onnxruntime fuses these nodes into one.
        x, x_step, x_zero = graph.several("DynamicQuantizeLinear", 3, x)
        products = graph("Cast", graph("MatMulInteger", x, whole, x_zero, np.int8(0)), to=TensorProto.FLOAT)
        return graph("Add", graph("Mul", products, graph("Mul", x_step, step)), bias * gain)

    def _normalise(self, name: str, x: str) -> str:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.graph("LayerNormalization", x, weight, bias, epsilon=_EPSILON)
