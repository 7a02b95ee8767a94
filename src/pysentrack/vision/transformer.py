"""The transformer encoder of CLIP and its relatives as ONNX nodes, which is most of both OWL-ViT and SigLIP."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from pysentrack.vision.graph import Graph
from pysentrack.vision.hub import Weights

HEAD_WIDTH = 64
"""The channels in each attention head."""
_LARGEST_WEIGHT = 63
"""Weights use 7 bits: without VNNI, pairs of products are added in 16 bits, which 8-bit weights overflow."""


@dataclass(frozen=True)
class Layers:
    """Adds layers to a graph, with weights named as in transformers. Tensors are (tokens, channels), with no batch."""

    graph: Graph
    weights: Weights
    epsilon: float
    activation: Callable[[Graph, str], str]
    int8: bool
    """Whether the encoder's linear layers, which are nearly all of the work, multiply in integers."""

    def patches(self, tower: str, side: int) -> str:
        """The tokens of the input `pixel_values`, which is (1, 3, side, side), before their positions are added."""
        name = f"{tower}.embeddings.patch_embedding"
        kernel = self.weights[f"{name}.weight"]
        patch = kernel.shape[-1]
        grid = self.graph("Reshape", "pixel_values", [3, side // patch, patch, side // patch, patch])
        rows = self.graph("Reshape", self.graph("Transpose", grid, perm=[1, 3, 0, 2, 4]), [-1, kernel[0].size])
        bias = self.weights.get(f"{name}.bias", np.zeros(len(kernel)))
        return self.graph("Gemm", rows, kernel.reshape(len(kernel), -1), bias, transB=1)

    def words(self, tower: str) -> str:
        """The tokens of the input `input_ids`, before their positions are added."""
        ids = self.graph("Cast", "input_ids", to=TensorProto.INT64)
        return self.graph("Gather", self.weights[f"{tower}.embeddings.token_embedding.weight"], ids)

    def positioned(self, tower: str, x: str) -> str:
        return self.graph("Add", x, self.weights[f"{tower}.embeddings.position_embedding.weight"])

    def encode(self, tower: str, x: str, mask: NDArray[np.floating] | None = None) -> str:
        """Every layer of a tower's encoder. `mask` is added to the attention logits."""
        depth = 0
        while f"{(layer := f'{tower}.encoder.layers.{depth}')}.mlp.fc1.weight" in self.weights:
            y, attention = self.normalise(f"{layer}.layer_norm1", x), f"{layer}.self_attn"
            queries, keys, values = self._projections(y, *(f"{attention}.{part}_proj" for part in "qkv"))
            mixed = self.attend(queries, keys, values, len(self.weights[f"{attention}.q_proj.bias"]), mask)
            x = self.graph("Add", x, *self._projections(mixed, f"{attention}.out_proj"))
            (y,) = self._projections(self.normalise(f"{layer}.layer_norm2", x), f"{layer}.mlp.fc1")
            x = self.graph("Add", x, *self._projections(self.activation(self.graph, y), f"{layer}.mlp.fc2"))
            depth += 1
        return x

    def attend(self, queries: str, keys: str, values: str, width: int, mask: NDArray[np.floating] | None = None) -> str:
        graph = self.graph

        def by_head(x: str, order: list[int]) -> str:
            return graph("Transpose", graph("Reshape", x, [-1, width // HEAD_WIDTH, HEAD_WIDTH]), perm=order)

        logits = graph("MatMul", by_head(graph("Mul", queries, HEAD_WIDTH**-0.5), [1, 0, 2]), by_head(keys, [1, 2, 0]))
        shares = graph("Softmax", logits if mask is None else graph("Add", logits, mask), axis=-1)
        mixed = graph("MatMul", shares, by_head(values, [1, 0, 2]))
        return graph("Reshape", graph("Transpose", mixed, perm=[1, 0, 2]), [-1, width])

    def linear(self, name: str, x: str) -> str:
        weight = self.weights[f"{name}.weight"]
        return self.graph("Gemm", x, weight, self.weights.get(f"{name}.bias", np.zeros(len(weight))), transB=1)

    def normalise(self, name: str, x: str) -> str:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.graph("LayerNormalization", x, weight, bias, epsilon=self.epsilon)

    def unit(self, x: str) -> str:
        return self.graph("LpNormalization", x, axis=-1)

    def _projections(self, x: str, *names: str) -> list[str]:
        """Linear layers that share an input."""
        if not self.int8:
            return [self.linear(name, x) for name in names]
        graph, outputs = self.graph, []
        # Each token has its own scale, since a few tokens have activations a hundred times those of the rest.
        low, high = graph("ReduceMin", x, axes=[1]), graph("ReduceMax", x, axes=[1])
        step = graph("Div", graph("Max", graph("Sub", high, low), 1e-6), 255.0)
        whole = graph("QuantizeLinear", graph("Div", graph("Sub", x, low), step), 1.0, np.uint8(0))
        for name in names:
            weight = self.weights[f"{name}.weight"].T
            weight_step = np.abs(weight).max(axis=0) / _LARGEST_WEIGHT + 1e-12
            whole_weight = np.ascontiguousarray(np.rint(weight / weight_step), np.int8)
            products = graph("Cast", graph("MatMulInteger", whole, whole_weight), to=TensorProto.FLOAT)
            scaled = graph("Mul", graph("Mul", products, weight_step), step)
            # This puts back what subtracting `low` took away, and adds the bias.
            sums = (whole_weight.sum(axis=0) * weight_step)[None]
            outputs.append(graph("Add", scaled, graph("Gemm", low, sums, self.weights[f"{name}.bias"])))
        return outputs


def gelu(graph: Graph, x: str) -> str:
    return graph("Mul", graph("Mul", x, graph("Add", graph("Erf", graph("Div", x, 2**0.5)), 1.0)), 0.5)


def quick_gelu(graph: Graph, x: str) -> str:
    return graph("Mul", x, graph("Sigmoid", graph("Mul", x, 1.702)))


def tanh_gelu(graph: Graph, x: str) -> str:
    """GELU's approximation by tanh, in the form that onnxruntime fuses into one step."""
    inner = graph("Mul", graph("Add", x, graph("Mul", graph("Pow", x, 3.0), 0.044715)), (2 / np.pi) ** 0.5)
    return graph("Mul", graph("Mul", x, 0.5), graph("Add", graph("Tanh", inner), 1.0))
