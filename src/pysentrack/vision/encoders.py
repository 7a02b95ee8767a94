"""The two models that put pictures and words in one space: OWL-ViT finds any noun, and SigLIP judges appearance."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from PIL import Image
from tokenizers import Tokenizer

from pysentrack.arrays import Singles
from pysentrack.errors import InputError
from pysentrack.vision import cache
from pysentrack.vision.hub import HubModel
from pysentrack.vision.onnx_detector import gpu_providers, open_session
from pysentrack.vision.video import Picture

if TYPE_CHECKING:
    from onnxruntime import InferenceSession


class EncoderFiles(NamedTuple):
    image_tower: Path
    text_tower: Path
    tokenizer: Path


@dataclass(frozen=True)
class DualEncoder:
    """An image tower and a text tower. Nothing is downloaded, assembled or opened until it has to run.

    >>> (embedding,) = SIGLIP.see(cv2.imread("crop.png"), threads=4)
    >>> SIGLIP.read(["a red car", "a blue car"], threads=4) @ embedding[0]
    """

    source: HubModel
    architecture: str
    """The module of this package that assembles it. It is imported late, since onnx is slow to import."""
    mean: tuple[float, float, float]
    deviation: tuple[float, float, float]
    """`mean` and `deviation` normalise red, green and blue, each of which is from 0 to 1."""
    padding: int
    """The id of the token that fills a text out to the text tower's length."""

    def see(self, picture: Picture, threads: int) -> list[Singles]:
        """The image tower's outputs for a picture, which is stretched to a square."""
        session = _session(self.files().image_tower, threads)
        return list(session.run(None, {"pixel_values": self.pixel_values(picture, session.get_inputs()[0].shape[-1])}))

    def pixel_values(self, picture: Picture, side: int) -> Singles:
        resized = Image.fromarray(picture).resize((side, side), Image.Resampling.BICUBIC)
        planes = np.asarray(resized).transpose(2, 0, 1)[::-1].astype(np.float32, order="C") / 255
        mean, deviation = (np.array(values, np.float32)[:, None, None] for values in (self.mean, self.deviation))
        return np.asarray(((planes - mean) / deviation)[None], np.float32)

    def read(self, texts: Sequence[str], threads: int) -> Singles:
        """The unit embedding of each text. Each is cached, so the text tower runs only for new ones."""
        return np.array([self._embedding(text, threads) for text in texts])

    def _embedding(self, text: str, threads: int) -> Singles:
        key = cache.key([], self.source.name, text)
        if not (arrays := cache.read("texts", key)):
            files = self.files()
            session = _session(files.text_tower, threads)
            (length,) = session.get_inputs()[0].shape
            *ids, end = _tokenizer(files.tokenizer).encode(text).ids
            padded = [*ids[: length - 1], end] + [self.padding] * (length - 1 - len(ids))
            arrays = {"embedding": session.run(None, {"input_ids": np.array(padded, np.float32)})[0][0]}
            cache.write("texts", key, arrays)
        return np.asarray(arrays["embedding"])

    def files(self) -> EncoderFiles:
        """The model in the cache, where it is put on first use. The image tower is int8 on a CPU, for speed."""
        source, int8, weights = self.source, not gpu_providers(), functools.cache(self.source.weights)
        precision = "int8" if int8 else "float32"
        return EncoderFiles(
            source.kept(f"{source.name}-image-{precision}.onnx", lambda: self.parts.image_tower(weights(), int8=int8)),
            source.kept(f"{source.name}-text.onnx", lambda: self.parts.text_tower(weights())),
            source.kept(f"{source.name}-tokenizer.json", lambda: self.parts.tokenizer(source)),
        )

    @property
    def parts(self) -> ModuleType:
        return import_module(f"pysentrack.vision.{self.architecture}")


OWLVIT = DualEncoder(
    HubModel("google/owlvit-base-patch32", "cbc355fb364588351c5d51c7f74465e8e7ec6f72", 613, "the noun model"),
    "owlvit",
    mean=(0.48145466, 0.4578275, 0.40821073),
    deviation=(0.26862954, 0.26130258, 0.27577711),
    padding=0,
)
SIGLIP = DualEncoder(
    HubModel("google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed", 813, "the appearance model"),
    "siglip",
    mean=(0.5, 0.5, 0.5),
    deviation=(0.5, 0.5, 0.5),
    padding=1,
)


@functools.cache
def _tokenizer(description: Path) -> Any:  # noqa: ANN401
    tokenizer = Tokenizer.from_file(str(description))
    # From tokenizers 1.0 on, only a compiled one encodes. Earlier versions must work too, as transformers pins them.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


@functools.lru_cache(maxsize=4)
def _session(model: Path, threads: int) -> "InferenceSession":
    try:
        return open_session(model, threads)
    # onnxruntime's exceptions have no common base class but Exception.
    except Exception as error:
        raise InputError(f"the model {model} is damaged; delete it") from error
