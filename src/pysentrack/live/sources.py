"""Tells what kind of source a watch was given, and opens it as a feed."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.formats import data_frames
from pysentrack.formats.document import PARQUET_MAGIC, STANDARD_INPUT, Document
from pysentrack.live.addresses import Address, may_hold_password
from pysentrack.live.feed import Feed
from pysentrack.live.following import Blocks, followed, is_finished, warn_of_finish
from pysentrack.live.iterables import iterable_feed
from pysentrack.live.tables import table_feed
from pysentrack.loading import Loader, split_name
from pysentrack.system.files import GZIP_MAGIC, reading
from pysentrack.system.media import is_video

if TYPE_CHECKING:
    from pysentrack.vision.video import Frame

_SNIFFED = 16
"""The fewest bytes from which a video is told from a table."""
_MP4_HEAD = 2**16
"""The bytes within which a fragmented MP4 says that it is one."""

OnFrame = Callable[["Frame"], None] | None


class LiveSource(NamedTuple):
    """A source that has been recognised, but is not read until `open` is called and its feed is iterated."""

    open: Callable[[OnFrame], Feed]
    is_footage: bool = False
    """Whether it is already known to be pictures. A pipe or an empty file may turn out to be."""
    is_camera: bool = False


def source_of(given: object, loader: Loader, idle: float | None) -> LiveSource:
    if isinstance(given, int) and not isinstance(given, bool):
        given = f"/dev/video{given}"
    if isinstance(given, Clip) or data_frames.is_data_frame(given):
        clip = given if isinstance(given, Clip) else loader(given)
        return LiveSource(lambda _: iterable_feed([clip], loader.hints))
    if not isinstance(given, str | os.PathLike):
        if not isinstance(given, Iterable) or isinstance(given, bytes):
            raise InputError(f"the source is a {type(given).__name__}; give an address, a path, or detections by frame")
        items = given
        return LiveSource(lambda _: iterable_feed(items, loader.hints))
    text = os.fspath(given)
    if not os.path.isfile(text) and (address := Address.of(text)):  # noqa: PTH113 (it never raises on a long address)
        return LiveSource(
            lambda on_frame: _stream(address, [None], loader, idle, on_frame), is_footage=True, is_camera=True
        )
    path = Path(text)
    if path != STANDARD_INPUT and not os.path.exists(split_name(path)[0]):  # noqa: PTH110
        shown = "by that name" if may_hold_password(text) else text
        raise InputError(
            f"there is no file {shown}; give a file, an address such as rtsp://host/path, or a webcam's number"
        )
    is_footage = path != STANDARD_INPUT and (path.is_file() or path.is_dir()) and loader.is_footage(path)
    return LiveSource(lambda on_frame: _file(path, loader, idle, on_frame), is_footage)


def _file(path: Path, loader: Loader, idle: float | None, on_frame: OnFrame) -> Feed:
    if split_name(path)[1] is not None or is_finished(path, idle) or _is_plain_mp4(path):
        if loader.is_footage(path):
            from pysentrack.live.footage import FootageFeed

            yield from FootageFeed(str(path), loader, on_frame).of_file(path, loader.fps_of(path))
        else:
            yield loader(path)
        if idle is None and not loader.is_footage(path):
            warn_of_finish(path)
        return
    with closing(followed(path, idle)) as blocks:
        head = _head(blocks)
        if is_video(path) or (not loader.hints.format and _is_picture_data(head)):
            yield from _stream(Address(Document(path).name, ""), _each_file(head, blocks), loader, idle, on_frame)
        else:
            yield from table_feed(path, chain([head], blocks), loader.hints)


def _head(blocks: Blocks) -> bytes:
    """Waits for the first few bytes of a file. There are fewer only if the watch ends first."""
    head = b""
    for block in blocks:
        head = b"" if block is None else head + block
        if len(head) >= _SNIFFED:
            break
    return head


def _each_file(head: bytes, blocks: Blocks) -> Iterator[Iterable[bytes]]:
    """The bytes of each video that has the watched name in turn, since each needs a decoder of its own."""
    yield chain([head], iter(blocks.__next__, None))
    while head := _head(blocks):
        yield chain([head], iter(blocks.__next__, None))


def _stream(
    address: Address, files: Iterable[Iterable[bytes] | None], loader: Loader, idle: float | None, on_frame: OnFrame
) -> Feed:
    """Decodes the bytes of some growing videos, one after another, or for None what the address serves."""
    # Imported here, so that detections need neither OpenCV nor the ONNX runtime in memory.
    from pysentrack.live.decoder import PIPE, Request
    from pysentrack.live.footage import FootageFeed
    from pysentrack.live.receiver import Receiver

    feed = FootageFeed(address.name, loader, on_frame)
    for blocks in files:
        # Each further thread of a decoder holds back one more frame.
        source, threads = address.secret if blocks is None else PIPE, min(feed.threads, 2)
        request = Request(source, feed.rate, loader.hints.fps, threads)
        yield from feed.of_stream(Receiver(address.name, request, blocks, idle))


def _is_picture_data(head: bytes) -> bool:
    if head.startswith((GZIP_MAGIC, PARQUET_MAGIC, b"\xff\xfe", b"\xfe\xff")):
        return False
    return b"\0" in head[:4096] or head.startswith((b"YUV4MPEG", b"\x1aE\xdf\xa3"))


def _is_plain_mp4(path: Path) -> bool:
    """An MP4 that is not in fragments has its index written last, so it can be read only whole."""
    if path == STANDARD_INPUT or not path.is_file():
        return False
    with reading(path) as file:
        head = file.read(_MP4_HEAD)
    is_begun = b"mdat" in head or len(head) == _MP4_HEAD
    return head[4:8] == b"ftyp" and is_begun and b"mvex" not in head
