"""SigLIP (Zhai et al., 2023) as two ONNX graphs, assembled from its weights so that torch is not needed."""

import numpy as np

from pysentrack.vision.graph import Graph
from pysentrack.vision.hub import HubModel, Weights
from pysentrack.vision.transformer import Layers, tanh_gelu

_EPSILON = 1e-6


def image_tower(weights: Weights, *, int8: bool) -> bytes:
    """From `pixel_values` to the picture's `embedding`."""
    graph, tower, head = Graph(), "vision_model", "vision_model.head"
    layers = Layers(graph, weights, _EPSILON, tanh_gelu, int8)
    count, width = weights[f"{tower}.embeddings.position_embedding.weight"].shape
    side = round(count**0.5) * weights[f"{tower}.embeddings.patch_embedding.weight"].shape[-1]
    x = layers.encode(tower, layers.positioned(tower, layers.patches(tower, side)))
    x = layers.normalise(f"{tower}.post_layernorm", x)

    # One learned query pools the patches by attention.
    matrices, biases = (np.split(weights[f"{head}.attention.in_proj_{part}"], 3) for part in ("weight", "bias"))
    inputs = zip((weights[f"{head}.probe"][0], x, x), matrices, biases, strict=True)
    query, keys, values = (graph("Gemm", *operands, transB=1) for operands in inputs)
    x = layers.linear(f"{head}.attention.out_proj", layers.attend(query, keys, values, width))
    y = layers.linear(f"{head}.mlp.fc1", layers.normalise(f"{head}.layernorm", x))
    x = graph("Add", x, layers.linear(f"{head}.mlp.fc2", tanh_gelu(graph, y)))
    return graph.serialise({"pixel_values": [1, 3, side, side]}, {"embedding": layers.unit(x)})


def text_tower(weights: Weights) -> bytes:
    """From one text's padded `input_ids` to its `embedding`, which is that of the last token of the padding."""
    graph, tower = Graph(), "text_model"
    layers = Layers(graph, weights, _EPSILON, tanh_gelu, int8=False)
    length = len(weights[f"{tower}.embeddings.position_embedding.weight"])
    x = layers.encode(tower, layers.positioned(tower, layers.words(tower)))
    x = layers.normalise(f"{tower}.final_layer_norm", graph("Gather", x, [length - 1]))
    return graph.serialise({"input_ids": [length]}, {"embedding": layers.unit(layers.linear(f"{tower}.head", x))})


def tokenizer(source: HubModel) -> bytes:
    return source.download("tokenizer.json").read_bytes()
