"""OWL-ViT (Minderer et al., 2022) as two ONNX graphs and a tokenizer, assembled so that torch is not needed."""

import json

import numpy as np

from pysentrack.vision.graph import Graph
from pysentrack.vision.hub import HubModel, Weights
from pysentrack.vision.transformer import Layers, gelu, quick_gelu

_EPSILON = 1e-5
_START, _END = "<|startoftext|>", "<|endoftext|>"


def image_tower(weights: Weights, *, int8: bool) -> bytes:
    """From `pixel_values` to one row for each patch: its box's `embeddings`, and `boxes` of centre and size.

    The logit of a box for a text is (embedding @ text's embedding + shift) * scale, with its `shifts` and `scales`.
    """
    graph, tower = Graph(), "owlvit.vision_model"
    layers = Layers(graph, weights, _EPSILON, quick_gelu, int8)
    count = len(weights[f"{tower}.embeddings.position_embedding.weight"]) - 1
    across = round(count**0.5)
    side = across * weights[f"{tower}.embeddings.patch_embedding.weight"].shape[-1]
    x = graph("Concat", weights[f"{tower}.embeddings.class_embedding"][None], layers.patches(tower, side), axis=0)
    x = layers.encode(tower, layers.normalise(f"{tower}.pre_layernorm", layers.positioned(tower, x)))
    x = layers.normalise(f"{tower}.post_layernorm", x)
    x = layers.normalise("layer_norm", graph("Mul", graph("Slice", x, [1], [count + 1]), graph("Slice", x, [0], [1])))

    boxes = gelu(graph, layers.linear("box_head.dense1", gelu(graph, layers.linear("box_head.dense0", x))))
    # Each box is predicted as an offset, in logits, from one that is the size of its patch and at that patch's corner.
    rows, columns = np.divmod(np.arange(count), across)
    priors = np.column_stack([columns + 1, rows + 1, np.ones(count), np.ones(count)]) / across
    bias = np.log(priors + 1e-4) - np.log1p(1e-4 - priors)
    outputs = {
        "embeddings": layers.unit(layers.linear("class_head.dense0", x)),
        "shifts": layers.linear("class_head.logit_shift", x),
        "scales": graph("Add", graph("Elu", layers.linear("class_head.logit_scale", x)), 1.0),
        "boxes": graph("Sigmoid", graph("Add", layers.linear("box_head.dense2", boxes), bias)),
    }
    return graph.serialise({"pixel_values": [1, 3, side, side]}, outputs)


def text_tower(weights: Weights) -> bytes:
    """From one text's padded `input_ids` to its `embedding`, which is that of its last token."""
    graph, tower = Graph(), "owlvit.text_model"
    layers = Layers(graph, weights, _EPSILON, quick_gelu, int8=False)
    length = len(weights[f"{tower}.embeddings.position_embedding.weight"])
    causal = np.triu(np.full((length, length), -1e9), 1)
    x = layers.encode(tower, layers.positioned(tower, layers.words(tower)), causal)
    # The token that ends a text has the highest id.
    end = graph("ArgMax", "input_ids")
    x = layers.normalise(f"{tower}.final_layer_norm", graph("Gather", x, end))
    embedding = layers.unit(layers.linear("owlvit.text_projection", x))
    return graph.serialise({"input_ids": [length]}, {"embedding": embedding})


def tokenizer(source: HubModel) -> bytes:
    """CLIP's byte-pair encoding. It is a tokenizer.json, for which the model's repository has only the tables."""
    vocabulary = json.loads(source.download("vocab.json").read_bytes())
    _, *merges = source.download("merges.txt").read_text("utf-8").splitlines()
    pieces = {"Regex": r"'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+"}
    splitters = [
        {"type": "Split", "pattern": pieces, "behavior": "Removed", "invert": True},
        {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False},
    ]
    ends = {"cls": [_START, vocabulary[_START]], "sep": [_END, vocabulary[_END]]}
    description = {
        "version": "1.0",
        "normalizer": {"type": "Sequence", "normalizers": [{"type": "NFC"}, {"type": "Lowercase"}]},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": splitters},
        "model": {"type": "BPE", "vocab": vocabulary, "merges": merges, "end_of_word_suffix": "</w>"},
        "post_processor": {"type": "BertProcessing", **ends},
    }
    return json.dumps(description).encode()
