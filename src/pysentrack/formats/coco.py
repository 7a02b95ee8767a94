"""COCO's JSON: a bare list of results, or images and annotations, with frames and tracks if they are of a video."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from pysentrack.detections import frame_rate, picture_size
from pysentrack.errors import InputError
from pysentrack.files import read_json
from pysentrack.formats.coco_classes import BY_CATEGORY_ID, CONTIGUOUS
from pysentrack.formats.contents import Contents, from_corner
from pysentrack.formats.hints import Category, Hints

Record = dict[str, Any]
_FRAME_KEYS = ("frame_id", "frame_index", "frame")
_LAST_NUMBER = re.compile(r"(?<!\d)\d{1,12}(?=(?:\.\w{3,4})?$)")


class _Box(msgspec.Struct):
    image_id: int | str
    category_id: float
    bbox: tuple[float, float, float, float]
    score: float | None = None
    instance_id: float | None = None
    track_id: float | None = None
    iscrowd: bool | int = False


class _Image(msgspec.Struct):
    id: int | str
    video_id: int | str | None = None
    width: int | None = None
    height: int | None = None


class _Video(msgspec.Struct):
    id: int | str
    name: str = ""
    file_name: str = ""
    fps: float | None = None


class _File(msgspec.Struct):
    annotations: list[_Box]
    images: list[_Image] = []
    videos: list[_Video] = []
    categories: list[Category] = []


def read(path: Path, hints: Hints) -> Contents:
    content = read_json(path)
    content = {"annotations": content} if isinstance(content, list) else content
    try:
        file = msgspec.convert(content, _File, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{path} is not COCO's JSON ({str(error)[:160]}); mend it, or give --format") from None
    video = _chosen(path, file, hints.video)
    if file.images:
        pairs = zip(file.images, content["images"], strict=True)
        records = {image.id: record for image, record in pairs if image.video_id == video.id or not video.id}
    else:
        records = {box.image_id: record for box, record in zip(file.annotations, content["annotations"], strict=True)}
    frames, first_frame = _frames(path, list(records.values()), hints.frame_column)
    frame_of, known = dict(zip(records, frames, strict=True)), {*records, *(image.id for image in file.images)}
    for stray in (box for box in file.annotations if box.image_id not in known):
        raise InputError(f"{path}: a box is of image {stray.image_id!r}, which is not among its images")
    places = [place for place, box in enumerate(file.annotations) if box.image_id in records and not box.iscrowd]
    boxes = [file.annotations[place] for place in places]
    kinds = {box.category_id for box in boxes}
    sizes = {(one.width, one.height) for one in file.images if one.id in records}
    width, height = sizes.pop() if len(sizes) == 1 else (None, None)

    def where(row: int) -> str:
        return f"{path}, box {places[row] + 1}"

    label = np.array([box.category_id for box in boxes])
    if hints.names and hints.names.words == CONTIGUOUS and kinds <= {n for n, one in enumerate(BY_CATEGORY_ID) if one}:
        label = np.array(BY_CATEGORY_ID, object)[label.astype(int)]
    return Contents(
        frame=np.array([frame_of[box.image_id] for box in boxes], float),
        label=label,
        score=np.array([1 if box.score is None else box.score for box in boxes], float),
        boxes=from_corner(np.array([box.bbox for box in boxes]).reshape(-1, 4), where),
        where=where,
        ids=np.array([box.instance_id if box.track_id is None else box.track_id for box in boxes], float),
        frames=frames,
        fps=frame_rate(video.fps, str(path)) if video.fps else None,
        size=picture_size((width, height), str(path)) if width and height else None,
        first_frame=first_frame,
        first_class=int(0 not in kinds),
        names={one.id: one.name for one in file.categories},
    )


def _chosen(path: Path, file: _File, footage: Path | None) -> _Video:
    listed = {one.id: one for one in file.videos}
    videos = [listed.get(own, _Video(own)) for own in {one.video_id for one in file.images} if own is not None]
    named = [
        one
        for one in videos
        if footage and Path(one.name or one.file_name).stem in (footage.stem, footage.absolute().parent.name)
    ]
    if len(videos) > 1 and len(named) != 1:
        raise InputError(f"{path} has {len(videos)} videos; choose one by its name with --video (video= in Python)")
    return (named or videos or [_Video("")])[0]


def _frames(path: Path, images: Sequence[Record], column: str | None) -> tuple[list[int], int]:
    """The images' frames, and the number of the first. Ids and names count as frames only if they run as frames do."""
    keys = [column] if column else [*_FRAME_KEYS, "file_name", "image_id"]
    key = next((key for key in keys if all(key in one for one in images)), None)
    found = [_LAST_NUMBER.search(str(one[key]).removesuffix(".0")) for one in images] if key else []
    frames = [int(one[0]) for one in found if one]
    steps = np.diff(np.unique(frames))
    is_steady = not len(steps) or np.median(steps) == np.gcd.reduce(steps)
    if len(set(frames)) != len(images) or not (column or key in _FRAME_KEYS or is_steady):
        raise InputError(
            f"{path} does not say which frame each image is; name the key that does with --frame-column "
            "(frame_column= in Python), as in image_id"
        )
    return frames, int(1 in frames)
