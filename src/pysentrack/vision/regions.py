"""What OWL-ViT sees in a video before any noun is named: boxes with embeddings, on frames where something changed."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from pysentrack.arrays import Floats, Singles
from pysentrack.errors import InputError
from pysentrack.formats.coco_classes import CONTIGUOUS
from pysentrack.system.progress import tracked
from pysentrack.vision import cache
from pysentrack.vision.colour import colours
from pysentrack.vision.encoders import OWLVIT
from pysentrack.vision.pixel_words import pixel_words
from pysentrack.vision.video import Frame, Picture, opencv_threads, read_frames

_VERSION = 1
"""Part of the cache's key. Increase it whenever a change here alters what is stored."""
_CHUNK = 600
"""The frames that are cached together, so that an interrupted scan resumes and part of a video can be scanned."""
_KEPT = 96
"""How many of a frame's 576 boxes are kept. Each takes 0.6 kB."""
_THUMBNAIL = 160
"""Pixels. The width at which frames are compared, which averages out sensor noise."""
_VISIBLE_CHANGE = 20
"""Grey levels out of 255. A thumbnail's pixel has changed if it differs by this much."""
_PACES = ((0.3, 0.01), (1.0, 0.0005))
"""A frame is looked at after so many seconds if so large a share of its pixels have changed since the last look."""


class Regions(NamedTuple):
    """The boxes of one frame that are likeliest to hold a thing of any kind."""

    span: NDArray[np.int64]
    """The frame's number, and that of the last frame that looks the same."""
    boxes: Floats
    """(N, 4) x1, y1, x2, y2, as fractions of the picture."""
    colours: Floats
    embeddings: NDArray[np.int8]
    gains: Singles
    biases: Singles

    def logits(self, texts: Singles) -> Singles:
        """(N, texts) how well each box fits each of some texts' embeddings."""
        return np.asarray((self.embeddings.astype(np.float32) @ texts.T) * self.gains + self.biases)


def common_things() -> list[str]:
    return [*CONTIGUOUS, *pixel_words()["things"]]


def noun_embeddings(nouns: Iterable[str], threads: int) -> Singles:
    return OWLVIT.read([f"a photo of a {noun}" for noun in nouns], threads)


def regions_of(video: Path, first: int, last: int, threads: int) -> Iterator[Regions]:
    """Yields the regions of the chunks that hold the frames `first` to `last`. Cached chunks need no decoding."""
    key = cache.key([video], OWLVIT.source.name, _VERSION)
    with closing(read_frames(video, threads=threads)) as frames, opencv_threads(threads):
        chunks = groupby(frames, lambda frame: frame.number // _CHUNK)
        for number in range(first // _CHUNK, last // _CHUNK + 1):
            if not (arrays := cache.read("regions", f"{key}-{number}")):
                if (chunk := next((chunk for at, chunk in chunks if at == number), None)) is None:
                    raise InputError(f"{video} ends before frame {last:,}; if it has changed, load it again")
                title = f"Looking for new nouns in {video.name} ({number + 1} of {last // _CHUNK + 1})"
                seen = _scanned(tracked(chunk, title, min(_CHUNK, last + 1 - number * _CHUNK)), threads)
                arrays = dict(zip(Regions._fields, map(np.array, zip(*seen, strict=True)), strict=True))
                cache.write("regions", f"{key}-{number}", arrays)
            yield from map(Regions, *(arrays[name] for name in Regions._fields))


def _scanned(frames: Iterable[Frame], threads: int) -> list[Regions]:
    things, seen = noun_embeddings(common_things(), threads), list[Regions]()
    last_look: tuple[float, Picture] | None = None
    for frame in frames:
        thumbnail = _thumbnail(frame.picture)
        if last_look:
            waited = frame.time - last_look[0] + 1e-3
            changed = (cv2.absdiff(thumbnail, last_look[1]) >= _VISIBLE_CHANGE).mean()
            if changed < min(share for _, share in _PACES):
                seen[-1].span[1] = frame.number
            if not any(waited >= seconds and changed >= share for seconds, share in _PACES):
                continue
        last_look = frame.time, thumbnail
        seen.append(_regions(frame, things, threads))
    return seen


def _thumbnail(picture: Picture) -> Picture:
    size = _THUMBNAIL, max(round(_THUMBNAIL * picture.shape[0] / picture.shape[1]), 1)
    return np.asarray(cv2.resize(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), size, interpolation=cv2.INTER_AREA))


def _regions(frame: Frame, things: Singles, threads: int) -> Regions:
    embeddings, shifts, scales, boxes = OWLVIT.see(frame.picture, threads)
    # The model has no score for being a thing at all, but a box that holds one scores a little for every noun.
    kept = np.argsort(-((embeddings @ things.T + shifts) * scales).mean(axis=1))[:_KEPT]
    centres, halves = boxes[kept, :2].astype(float), boxes[kept, 2:] / 2
    corners = np.hstack([centres - halves, centres + halves]).clip(0, 1)
    steps = np.abs(embeddings[kept]).max(axis=1, keepdims=True) / 127
    return Regions(
        np.array([frame.number] * 2),
        corners,
        colours(frame.picture, corners * np.tile(frame.picture.shape[1::-1], 2)),
        np.rint(embeddings[kept] / steps).astype(np.int8),
        scales[kept] * steps,
        (shifts * scales)[kept],
    )
