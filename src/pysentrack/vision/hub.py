"""Pretrained models: downloaded from Hugging Face at a pinned revision, and kept in the cache in ONNX form."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pysentrack.errors import InputError, ModelUnavailableError
from pysentrack.system import cache_space
from pysentrack.system.outputs import replacing

Weights = Mapping[str, NDArray[np.float32]]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class HubModel:
    """One revision of a model on the hub. What is made from it is kept in the cache, so it is downloaded only once.

    >>> model = HubModel("facebook/detr-resnet-50", "1d5f47bd...", 167, "the detector")
    >>> model.kept("detr.onnx", lambda: assemble(model.weights()))
    """

    repository: str
    revision: str
    megabytes: int
    purpose: str
    """What messages call it, such as "the detector"."""
    remedy: str = ""
    """What a user can do without it, worded to end an error message."""

    @property
    def name(self) -> str:
        return f"{self.repository.partition('/')[2]}-{self.revision[:8]}"

    def kept(self, name: str, make: Callable[[], bytes]) -> Path:
        """The path of a file among the cache's models, which `make` gives the content of if it is not there yet."""
        path = cache_space.folder("models") / name
        if not path.is_file():
            content = make()
            with replacing(path, None) as scratch:
                scratch.write_bytes(content)
        return path

    def weights(self) -> Weights:
        from huggingface_hub import constants, try_to_load_from_cache
        from safetensors import SafetensorError
        from safetensors.numpy import load_file

        is_at_hand = try_to_load_from_cache(self.repository, "model.safetensors", revision=self.revision)
        if not is_at_hand and not constants.HF_HUB_OFFLINE:
            _log.warning("downloading %s %s (%d MB), which is done once", self.purpose, self.repository, self.megabytes)
        file = self.download("model.safetensors")
        try:
            return load_file(file)
        except SafetensorError:
            raise InputError(f"{self.purpose}'s weights are damaged; delete {file.resolve()}") from None

    def download(self, name: str) -> Path:
        """The path of one of the model's files. huggingface_hub shows a progress bar if it has to download it."""
        from huggingface_hub import constants, hf_hub_download

        # If the caller imported huggingface_hub first, it has already read the environment, so set its flag directly.
        constants.HF_HUB_DISABLE_TELEMETRY = True
        try:
            return Path(hf_hub_download(self.repository, name, revision=self.revision))
        # The type of exception for a failed connection depends on the version of huggingface_hub.
        except Exception as error:
            cause = "HF_HUB_OFFLINE is set" if constants.HF_HUB_OFFLINE else type(error).__name__
            raise ModelUnavailableError(
                f"cannot download {self.purpose} {self.repository} ({self.megabytes} MB) from Hugging Face ({cause}); "
                f"run `pysentrack fetch` on a machine with a network, and copy its cache's folder models to "
                f"{cache_space.root()}{self.remedy}"
            ) from error
