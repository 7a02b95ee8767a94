"""The assembled towers, with tiny random weights. benchmarks/assembled_models.py checks the real ones."""

import json
from dataclasses import replace

import numpy as np
import onnx
import pytest
from safetensors.numpy import save_file
from scipy.special import expit, softmax

from pysentrack.errors import InputError, ModelUnavailableError
from pysentrack.vision import siglip
from pysentrack.vision.encoders import OWLVIT
from pysentrack.vision.hub import HubModel
from pysentrack.vision.onnx_detector import open_session

WIDTH, LENGTH = 128, 6
LETTERS = "abcdefghijklmnopqrstuvwxyz"
TOKENS = ["!", *LETTERS, *(f"{letter}</w>" for letter in LETTERS), "ca", "cat</w>", "<|startoftext|>", "<|endoftext|>"]


def random_weights(towers, linear, norms, **others):
    """Two layers for each tower, with the named linear layers, layer norms and other tensors."""
    for layer in (f"{tower}.encoder.layers.{depth}" for tower in towers for depth in (0, 1)):
        parts = "mlp.fc1", "mlp.fc2", *(f"self_attn.{part}_proj" for part in ("q", "k", "v", "out"))
        linear |= {f"{layer}.{part}": WIDTH for part in parts}
        norms += [f"{layer}.layer_norm1", f"{layer}.layer_norm2"]
    shapes = {f"{name}.weight": (rows, WIDTH) for name, rows in linear.items()} | others
    shapes |= {f"{name}.bias": (rows,) for name, rows in (linear | dict.fromkeys(norms, WIDTH)).items()}
    random = np.random.default_rng(0)
    weights = {name: random.normal(0, WIDTH**-0.5, shape) for name, shape in shapes.items()}
    weights |= {f"{name}.weight": random.uniform(0.5, 1.5, WIDTH) for name in norms}
    return {name: value.astype(np.float32) for name, value in weights.items()}


def owlvit_weights():
    image, text = "owlvit.vision_model", "owlvit.text_model"
    heads = {"class_head.logit_shift": 1, "class_head.logit_scale": 1, "box_head.dense2": 4}
    heads |= dict.fromkeys(("class_head.dense0", "box_head.dense0", "box_head.dense1", "owlvit.text_projection"), WIDTH)
    norms = [f"{image}.pre_layernorm", f"{image}.post_layernorm", "layer_norm", f"{text}.final_layer_norm"]
    embeddings = {
        f"{image}.embeddings.class_embedding": (WIDTH,),
        f"{image}.embeddings.patch_embedding.weight": (WIDTH, 3, 4, 4),
        f"{image}.embeddings.position_embedding.weight": (10, WIDTH),
        f"{text}.embeddings.token_embedding.weight": (len(TOKENS), WIDTH),
        f"{text}.embeddings.position_embedding.weight": (LENGTH, WIDTH),
    }
    return random_weights((image, text), heads, norms, **embeddings)


def siglip_weights():
    head = "vision_model.head"
    others = {
        "vision_model.embeddings.patch_embedding.weight": (WIDTH, 3, 4, 4),
        "vision_model.embeddings.position_embedding.weight": (9, WIDTH),
        f"{head}.probe": (1, 1, WIDTH),
        f"{head}.attention.in_proj_weight": (3 * WIDTH, WIDTH),
        f"{head}.attention.in_proj_bias": (3 * WIDTH,),
    }
    linear = {f"{head}.{part}": WIDTH for part in ("attention.out_proj", "mlp.fc1", "mlp.fc2")}
    return random_weights(["vision_model"], linear, ["vision_model.post_layernorm", f"{head}.layernorm"], **others)


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    """OWL-ViT from a hub that is a folder, and the names of the files that are asked of it."""
    monkeypatch.setenv("PYSENTRACK_CACHE", str(tmp_path / "cache"))
    save_file(owlvit_weights(), tmp_path / "model.safetensors")
    (tmp_path / "vocab.json").write_text(json.dumps({token: number for number, token in enumerate(TOKENS)}))
    (tmp_path / "merges.txt").write_text("#version: 0.2\nc a\nca t</w>\n")
    asked = []
    monkeypatch.setattr(HubModel, "download", lambda _, name: asked.append(name) or tmp_path / name)
    return replace(OWLVIT, source=HubModel("nobody/tiny", "0" * 40, 1, "the tiny model")), asked


def text_by_numpy(weights, ids):
    def linear(name, x):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    tower = "owlvit.text_model"
    tokens, positions = (weights[f"{tower}.embeddings.{kind}_embedding.weight"] for kind in ("token", "position"))
    x = tokens[ids] + positions[: len(ids)]
    for layer in (f"{tower}.encoder.layers.{depth}" for depth in (0, 1)):
        y = norm(f"{layer}.layer_norm1", x)
        heads = zip(*(np.hsplit(linear(f"{layer}.self_attn.{part}_proj", y), 2) for part in "qkv"), strict=True)
        mixed = [softmax(np.where(np.tri(len(ids)), q @ k.T / 8, -np.inf), axis=1) @ v for q, k, v in heads]
        x = x + linear(f"{layer}.self_attn.out_proj", np.hstack(mixed))
        y = linear(f"{layer}.mlp.fc1", norm(f"{layer}.layer_norm2", x))
        x = x + linear(f"{layer}.mlp.fc2", y * expit(1.702 * y))
    embedding = linear("owlvit.text_projection", norm(f"{tower}.final_layer_norm", x[-1]))
    return embedding / np.linalg.norm(embedding)


@pytest.mark.parametrize(
    ("text", "pieces"), [("A  Cat", "a</w> cat</w>"), ("a b c d e f g", "a</w> b</w> c</w> d</w>")]
)
def test_a_text_is_tokenized_cut_short_and_embedded_as_numpy_does_it(tiny, text, pieces):
    ids = [TOKENS.index(token) for token in ("<|startoftext|>", *pieces.split(), "<|endoftext|>")]
    assert tiny[0].read([text], 1)[0] == pytest.approx(text_by_numpy(owlvit_weights(), ids), abs=1e-5)


@pytest.mark.parametrize(("parts", "weights"), [(OWLVIT.parts, owlvit_weights), (siglip, siglip_weights)])
def test_int8_agrees_with_float32_and_cannot_overflow_without_vnni(parts, weights):
    feed = {"pixel_values": np.random.default_rng(1).normal(size=(1, 3, 12, 12)).astype(np.float32)}
    exact, quantised = (parts.image_tower(weights(), int8=int8) for int8 in (False, True))
    expected, found = (open_session(model, 1).run(None, feed)[0] for model in (exact, quantised))
    assert (expected * found).sum(axis=1).min() > 0.995
    constants = map(onnx.numpy_helper.to_array, onnx.load_from_string(quantised).graph.initializer)
    largest = max(int(np.abs(values).max()) for values in constants if values.dtype == np.int8)
    assert 2 * 255 * largest < 2**15


def test_a_model_is_downloaded_once_and_its_size_is_said(tiny, caplog, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    model, asked = tiny
    for _ in range(2):
        assert model.see(np.zeros((20, 30, 3), np.uint8), 1)[3].shape == (9, 4)
        model.read(["cat"], 1)
    assert asked == ["model.safetensors", "vocab.json", "merges.txt"]
    assert caplog.text.count("downloading the tiny model nobody/tiny (1 MB)") == 1


def test_a_damaged_model_is_named(tiny):
    tiny[0].files().image_tower.write_bytes(b"half")
    with pytest.raises(InputError, match=r"tiny-00000000-image-\w+\.onnx is damaged; delete it"):
        tiny[0].see(np.zeros((20, 30, 3), np.uint8), 1)


def test_a_failed_download_says_how_to_fetch(monkeypatch):
    def refuse(*_, **__):
        raise OSError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    with pytest.raises(ModelUnavailableError, match=r"613 MB.*pysentrack fetch"):
        OWLVIT.source.download("model.safetensors")
