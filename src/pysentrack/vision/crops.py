"""SigLIP's embeddings of boxes in a video, which are cached."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from pysentrack.arrays import Floats, Singles
from pysentrack.errors import InputError
from pysentrack.system.progress import tracked
from pysentrack.vision import cache
from pysentrack.vision.encoders import SIGLIP
from pysentrack.vision.video import Picture, read_some_frames

_VERSION = 1
"""Part of the cache's key. Increase it whenever a change here alters a crop."""
_MARGIN = 0.05
"""The share of a box's width and height that is added on each side, since a detector often cuts off a hat."""


def crop_embeddings(video: Path, frames: Sequence[int], boxes: Floats, threads: int) -> Singles:
    """The unit embedding of each box in its frame. Boxes are x1, y1, x2, y2 as fractions of the picture."""
    key = cache.key([video], SIGLIP.source.name, _VERSION)
    known = cache.read("crops", key) or {"crops": np.zeros((0, 5)), "embeddings": []}
    embeddings = dict(zip(map(tuple, known["crops"].tolist()), known["embeddings"], strict=True))
    crops = list(map(tuple, np.column_stack([frames, boxes.round(4)]).tolist()))
    missing = defaultdict(list)
    for crop in set(crops) - set(embeddings):
        missing[int(crop[0])].append(crop)
    if missing:
        # Fail now if the model cannot be had, and not after decoding.
        SIGLIP.files()
        try:
            with closing(read_some_frames(video, set(missing), threads)) as decoded:
                for frame in tracked(decoded, f"Looking closely at {video.name}", len({0, *missing})):
                    for crop in missing.pop(frame.number, ()):
                        (embedding,) = SIGLIP.see(_cropped(frame.picture, np.array(crop[1:])), threads)
                        embeddings[crop] = embedding[0].astype(np.float16)
                    if not missing:
                        break
                else:
                    raise InputError(f"{video} ends before frame {max(missing):,}; if it has changed, load it again")
        finally:
            if embeddings:
                cache.write("crops", key, {"crops": list(embeddings), "embeddings": list(embeddings.values())})
    return np.array([embeddings[crop] for crop in crops], np.float32)


def _cropped(picture: Picture, box: Floats) -> Picture:
    size, margin = np.array(picture.shape[1::-1]), _MARGIN * (box[2:] - box[:2])
    low = np.floor((box[:2] - margin) * size).clip(0, size - 1).astype(int)
    high = np.ceil((box[2:] + margin) * size).clip(low + 1, size).astype(int)
    return picture[low[1] : high[1], low[0] : high[0]]
