"""Several clips, from files, folders, and tables that hold more than one video."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, Self, TypeVar

from pysentrack.clip import Clip
from pysentrack.errors import InputError, NoHeaderError
from pysentrack.formats.document import STANDARD_INPUT
from pysentrack.formats.folders import clips_in
from pysentrack.loading import Loader, split_name

Item = TypeVar("Item")

_log = logging.getLogger(__name__)


def load_all(*sources: object, **options: Any) -> Iterator[Clip]:  # noqa: ANN401
    """Loads every clip in some files, folders or data frames, one at a time.

    Args:
        *sources: Anything that `load` takes. A folder is searched recursively for clips, and a warning names the files
            that are skipped. A table with a column of videos or cameras gives one clip for each.
        **options: The options of `load`, such as `fps`, `names` and `detector`. They apply to every clip.

    Returns:
        An iterator that loads each clip only when it is reached, so the clips need not all fit in memory.

    Raises:
        InputError: At once if a folder holds no clip, and during iteration if a clip cannot be loaded.

    >>> hits = pst.search(pst.load_all("cameras.csv", "archive/", fps=25), "A car stopped")
    """
    return ClipCollection(sources, Loader.of(**options))


class _SkippedError(InputError):
    """A table that was found in a folder does not hold detections."""


@dataclass(frozen=True)
class ClipSource:
    """One file, folder or data frame of a collection, with all that a worker needs to load its clips."""

    source: object
    loader: Loader
    is_named: bool
    """Whether the user named it directly, and not through its folder."""
    option_for_one: str | None = None
    """An option that was given, and that allows only one clip."""
    working_folder: Path = field(default_factory=Path.cwd)

    @property
    def is_portable(self) -> bool:
        """Whether another process can read it, which is not so of standard input or a pipe."""
        if not isinstance(self.source, Path):
            return True
        path = split_name(self.source)[0]
        is_stream = os.path.exists(path) and not path.is_file() and not path.is_dir()  # noqa: PTH110 (it never raises)
        return not (
            path == STANDARD_INPUT or is_stream or path.is_relative_to("/dev/fd") or path.parent == Path("/dev")
        )

    def clips(self) -> Iterator[Clip | InputError]:
        """Loads each clip in turn, and yields it or its error."""
        try:
            parts = self.loader.parts(self.source)
            _check_count(self.option_for_one, len(parts))
        except InputError as error:
            yield _SkippedError(str(error)) if isinstance(error, NoHeaderError) and not self.is_named else error
            return
        for read in parts.values():
            try:
                yield read()
            except InputError as error:
                yield error

    def on_worker(self, threads: int) -> Iterator[Clip | InputError]:
        """The same as `clips`, in a process that may have another working folder. The clips keep their given names."""
        loader = replace(self.loader, threads=threads)
        if not isinstance(self.source, Path) or Path.cwd() == self.working_folder:
            return replace(self, loader=loader).clips()
        video, path = loader.hints.video, self.working_folder / self.source
        detector = self.working_folder / loader.detector if isinstance(loader.detector, str | os.PathLike) else None
        loader = replace(
            loader,
            hints=replace(loader.hints, video=video and self.working_folder / video),
            detector=detector or loader.detector,
        )
        return (
            replace(clip, name=clip.name.replace(str(path), str(self.source), 1)) if isinstance(clip, Clip) else clip
            for clip in replace(self, source=path, loader=loader).clips()
        )


class ClipCollection:
    """An iterator over the clips in some files, folders and data frames, without duplicates.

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
        self._on_error = on_error
        distinct: dict[object, ClipSource] = {}
        for source in sources:
            if not isinstance(source, str | os.PathLike):
                distinct[id(source)] = ClipSource(source, loader, is_named=True)
                continue
            clip_paths = clips_in(Path(source), loader.hints) if Path(source).is_dir() else [Path(source)]
            if not clip_paths:
                raise InputError(f"the folder {source} holds no video, images or detections")
            for path in clip_paths:
                distinct.setdefault(os.path.realpath(path), ClipSource(path, loader, is_named=path == Path(source)))
        self._sources = list(distinct.values())
        self.paths = [one.source for one in self._sources if isinstance(one.source, Path)]
        self._clips: Iterator[Clip] | None = None
        if loader.hints.video:
            self.require_one("--video")

    def require_one(self, option: str) -> None:
        """Raises InputError, naming `option`, if there is more than one clip.

        A table that holds several videos is only caught later, when it is read.
        """
        self._sources = [replace(source, option_for_one=option) for source in self._sources]
        _check_count(option, len(self._sources))

    def sources(self) -> list[ClipSource]:
        return self._sources

    @property
    def is_started(self) -> bool:
        return self._clips is not None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Clip:
        self._clips = self._clips or self.sifted(source.clips() for source in self._sources)
        return next(self._clips)

    def sifted(self, outcomes: Iterable[Iterable[Item | InputError]]) -> Iterator[Item]:
        """Takes what came of each source's clips, deals with the errors, and yields the rest."""
        skipped = 0
        for outcome in chain.from_iterable(outcomes):
            if isinstance(outcome, _SkippedError):
                _log.warning("skipped %s", outcome)
                skipped += 1
            elif isinstance(outcome, InputError):
                self._fail(outcome)
            else:
                yield outcome
            # Otherwise this clip would stay in memory while the next is loaded.
            del outcome
        if skipped and skipped == len(self._sources):
            self._fail(InputError("none of the files holds detections that can be read"))

    def _fail(self, error: InputError) -> None:
        if not self._on_error:
            raise error
        self._on_error(error)


def _check_count(option_for_one: str | None, count: int) -> None:
    if option_for_one and count > 1:
        raise InputError(f"{option_for_one} is for one clip, and {count} are given")
