"""Several clips, from files, folders, and tables that hold more than one video."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from pysentrack.clip import Clip
from pysentrack.errors import InputError, NoHeaderError
from pysentrack.formats.folders import clips_in
from pysentrack.formats.hints import hints_from
from pysentrack.loading import Detector, Loader

_log = logging.getLogger(__name__)


def load_all(
    *sources: object,
    detector: Detector = None,
    rate: float | None = None,
    threads: int | None = None,
    **options: Any,  # noqa: ANN401
) -> Iterator[Clip]:
    """Loads every clip in some files, folders or data frames, one at a time.

    Args:
        *sources: Anything that `load` takes. A folder is searched recursively for clips, and a warning names the files
            that are skipped. A table with a column of videos or cameras gives one clip for each.
        detector: An ONNX file or a function, as for `load`. By default DETR.
        rate: About how many frames a second the detector looks at. By default DETR looks at key frames, about one a
            second, and boxes are tracked between them. Any other detector looks at ten.
        threads: By default, as many as this job is allowed.
        **options: The other options of `load`, such as `fps` and `names`. They apply to every clip.

    Returns:
        An iterator that loads each clip only when it is reached, so the clips need not all fit in memory.

    Raises:
        InputError: At once if a folder holds no clip, and during iteration if a clip cannot be loaded.

    >>> hits = pst.search(pst.load_all("cameras.csv", "archive/", fps=25), "A car stopped")
    """
    return iter(ClipCollection(sources, Loader(hints_from(**options), detector, rate, threads)))


class ClipCollection:
    """An iterable over the clips in some files, folders and data frames, without duplicates.

    Folders are listed when it is made, and each clip is loaded when iteration reaches it.

    >>> for clip in ClipCollection(["archive/"], Loader(), on_error=print):
    ...     print(clip.name)
    """

    def __init__(
        self, sources: Iterable[object], loader: Loader, on_error: Callable[[InputError], None] | None = None
    ) -> None:
        """If `on_error` is given, a clip's loading error is passed to it and iteration goes on.

        Otherwise it is raised.
        """
        self._loader, self._on_error = loader, on_error
        # Each value is a source, and whether the user named it directly and not through its folder.
        distinct: dict[object, tuple[object, bool]] = {}
        for source in sources:
            if not isinstance(source, str | os.PathLike):
                distinct[id(source)] = source, True
                continue
            clip_paths = clips_in(Path(source), loader.hints) if Path(source).is_dir() else [Path(source)]
            if not clip_paths:
                raise InputError(f"the folder {source} holds no video, images or detections")
            for path in clip_paths:
                distinct.setdefault(os.path.realpath(path), (path, path == Path(source)))
        self._sources = list(distinct.values())
        self.paths = [source for source, _ in self._sources if isinstance(source, Path)]
        self._option_for_one: str | None = None
        if loader.hints.video:
            self.require_one("--video")

    def require_one(self, option: str) -> None:
        """Raises InputError, naming `option`, if there is more than one clip.

        A table that holds several videos is only caught later, when it is read.
        """
        self._option_for_one = option
        self._check_count(len(self._sources))

    def __iter__(self) -> Iterator[Clip]:
        skipped = 0
        for source, is_named in self._sources:
            try:
                parts = self._loader.parts(source)
            except InputError as error:
                if isinstance(error, NoHeaderError) and not is_named:
                    _log.warning("skipped %s", error)
                    skipped += 1
                else:
                    self._fail(error)
                continue
            self._check_count(len(parts))
            for read in parts.values():
                try:
                    clip = read()
                except InputError as error:
                    self._fail(error)
                else:
                    yield clip
        if skipped and skipped == len(self._sources):
            self._fail(InputError("none of the files holds detections that can be read"))

    def _check_count(self, count: int) -> None:
        if self._option_for_one and count > 1:
            raise InputError(f"{self._option_for_one} is for one clip, and {count} are given")

    def _fail(self, error: InputError) -> None:
        if not self._on_error:
            raise error
        self._on_error(error)
