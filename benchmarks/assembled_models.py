"""Compares the assembled OWL-ViT and SigLIP with transformers, on frames of a video and on some phrases.

    python -m venv reference && reference/bin/pip install torch transformers pillow sentencepiece protobuf
    python -m benchmarks.assembled_models VIDEO reference/bin/python

Each side does its own resizing and tokenizing. The reference runs in its own environment, as the product has no torch.
"""

import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np

TEXTS = ["a hand", "a photo of a door", "a person in a grey t-shirt", "an SUV", "a person wearing a hard hat", "a café"]
FRAMES = 2
BEST_BOXES = 20
"""OWL-ViT is compared on this many of each frame's best boxes, since nothing reads the rest."""


def reference(folder: Path, owlvit: str, siglip: str) -> None:
    """Saves what transformers gives. Each model is named as REPOSITORY@REVISION."""
    import torch
    import transformers
    from PIL import Image

    torch.set_grad_enabled(False)
    pictures, results = [Image.fromarray(frame[..., ::-1]) for frame in np.load(folder / "frames.npy")], {}
    for name, kind in ((owlvit, transformers.OwlViTForObjectDetection), (siglip, transformers.SiglipModel)):
        repository, revision = name.split("@")
        processor = transformers.AutoProcessor.from_pretrained(repository, revision=revision)
        model = kind.from_pretrained(repository, revision=revision)
        if name == owlvit:
            output = model(**processor(text=[TEXTS] * FRAMES, images=pictures, return_tensors="pt"))
            results |= {"owlvit_texts": output.text_embeds[0], "logits": output.logits, "boxes": output.pred_boxes}
        else:
            output = model(**processor(text=TEXTS, images=pictures, padding="max_length", return_tensors="pt"))
            results |= {"siglip_texts": output.text_embeds, "pictures": output.image_embeds}
    np.savez(folder / "reference.npz", **results)


def main(video: str, python: str) -> None:
    from pysentrack.vision.encoders import OWLVIT, SIGLIP
    from pysentrack.vision.onnx_detector import open_session
    from pysentrack.vision.video import read_frames, read_header

    gap = (read_header(video).frames or FRAMES + 1) // (FRAMES + 1)
    frames = [frame.picture for frame in islice(read_frames(video, threads=1), gap, gap * FRAMES + 1, gap)]
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "frames.npy"), frames)
        names = [f"{model.source.repository}@{model.source.revision}" for model in (OWLVIT, SIGLIP)]
        subprocess.run([python, "-P", __file__, "--reference", folder, *names], check=True)
        expected = dict(np.load(Path(folder, "reference.npz")))

    for model in (OWLVIT, SIGLIP):
        texts, weights = model.read(TEXTS, 1), model.source.weights()
        least = (texts * expected[f"{model.architecture}_texts"]).sum(axis=1).min()
        print(f"{model.source.repository}\n  text     least cosine {least:.6f}")
        for int8 in (False, True):
            session = open_session(model.parts.image_tower(weights, int8=int8), 1)
            side, start = session.get_inputs()[0].shape[-1], time.process_time()
            rows = [session.run(None, {"pixel_values": model.pixel_values(frame, side)}) for frame in frames]
            seconds, outputs = (time.process_time() - start) / FRAMES, list(map(np.array, zip(*rows, strict=True)))
            if model is SIGLIP:
                agreement = f"least cosine {(outputs[0][:, 0] * expected['pictures']).sum(axis=1).min():.6f}"
            else:
                embeddings, shifts, scales, boxes = outputs
                best = np.arange(FRAMES)[:, None], np.argsort(-expected["logits"].max(axis=2))[:, :BEST_BOXES]
                logits = np.abs((embeddings @ texts.T + shifts) * scales - expected["logits"])[best].mean()
                sides = np.abs(boxes - expected["boxes"])[best].mean()
                agreement = f"mean error of logits {logits:.4f}, and of boxes {sides:.5f} of the picture"
            print(f"  {'int8' if int8 else 'float32':8} {agreement}; {seconds:.3f} CPU s a picture")


if __name__ == "__main__":
    if sys.argv[1] == "--reference":
        reference(Path(sys.argv[2]), *sys.argv[3:])
    else:
        main(*sys.argv[1:])
