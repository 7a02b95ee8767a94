"""The folder's clips: finds them, indexes them in the background, and keeps the latest used in memory."""

import logging
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import filterfalse
from pathlib import Path
from threading import Event, Lock, Thread

from pysentrack.clip import Clip
from pysentrack.errors import InputError, NoHeaderError
from pysentrack.formats.folders import clips_in
from pysentrack.loading import Loader
from pysentrack.system import warned
from pysentrack.system.media import VIDEOS, is_video
from pysentrack.system.progress import listening
from pysentrack.web.film import Film, film_of
from pysentrack.web.folder import ServedFolder

_MOST_BOXES = 10_000_000
"""The clips in memory hold about this many boxes at most, which is some four hours of a busy scene."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Shelved:
    """What is known of an indexed clip, whether or not it is in memory."""

    name: str
    """Its path from the folder, followed by "#north" if it is one video of a table."""
    file: Path
    source: str
    """The name by which it is loaded."""
    span: tuple[float, float]
    size: tuple[int, int]
    fps: float
    labels: tuple[str, ...]
    film: Film | None
    version: str
    """Its file's version when it was read."""
    has_pixels: bool
    """Whether words can be checked in its footage. A video that only shares its name is shown, but not looked at."""


class _StoppedError(Exception):
    pass


class Shelf:
    """Requests name a clip only as a key of `clips`, so none can make the server open a path of its choosing."""

    def __init__(self, folder: ServedFolder, loader: Loader, prepare: Callable[[Clip], None]) -> None:
        """`prepare` is called with each new clip, to do ahead of time what its first search would."""
        self._folder, self._loader, self._prepare = folder, loader, prepare
        if not folder.path.is_dir():
            raise InputError(f"{folder.path} is not a folder; give the folder that holds the clips")
        self._waiting = self._files()
        if not self._waiting:
            raise InputError(f"the folder {folder.path} holds no video, images or detections")
        self.clips: dict[str, Shelved] = {}
        self._errors: dict[Path, str] = {}
        self._indexed_at: dict[Path, str] = {}
        """The version of each file that has been indexed."""
        self._loaded: OrderedDict[Shelved, Clip] = OrderedDict()
        self._task, self._share = "", 0.0
        self._lock, self._stop, self._indexer = Lock(), Event(), Thread()

    def __getitem__(self, name: str) -> Shelved:
        if name not in self.clips:
            raise InputError(f"the folder has no indexed clip called {name!r}")
        return self.clips[name]

    def current(self, name: str) -> Shelved:
        """A clip as its file is now. One that has changed is indexed again, and one that has gone is an error."""
        if (shelved := self[name]).version != _version_of(shelved.file):
            self._index(shelved.file)
        return self[name]

    def all(self) -> list[Shelved]:
        return list(self.clips.values())

    def load(self, shelved: Shelved) -> Clip:
        clip = self._loaded.get(shelved)
        if clip is None:
            self._require_inside(shelved.file)
            clip = self._loader(shelved.source)
        self._keep(shelved, clip)
        return clip

    def film(self, shelved: Shelved) -> Film | None:
        """A clip's footage. It is checked each time, since a file may have been replaced by a link."""
        if shelved.film:
            self._require_inside(shelved.film.path)
        return shelved.film

    def progress(self) -> dict[str, object]:
        return {
            "is_running": self._indexer.is_alive(),
            "is_stopped": self._stop.is_set(),
            "waiting": len(self._waiting),
            "task": self._task,
            "share": self._share,
            "errors": list(self._errors.values()),
        }

    def forget_deleted(self) -> None:
        for file in filterfalse(_version_of, [*self._indexed_at, *self._errors]):
            self._forget(file)

    def start_indexing(self) -> None:
        """Indexes the files that are new or have changed."""
        with self._lock:
            self._stop.clear()
            if not self._indexer.is_alive():
                self._indexer = Thread(target=self._index_all, daemon=True)
                self._indexer.start()

    def stop_indexing(self, wait: float = 0) -> None:
        self._stop.set()
        if self._indexer.is_alive():
            self._indexer.join(wait)

    def _files(self) -> list[Path]:
        """Detections come first, since footage may take minutes."""
        with warned.recording(hold=True):
            return sorted(clips_in(self._folder.path, self._loader.hints), key=is_video)

    def _index_all(self) -> None:
        self._waiting = [file for file in self._files() if self._indexed_at.get(file) != _version_of(file)]
        with listening(self._note_progress):
            while self._waiting:
                file, version = self._waiting[0], _version_of(self._waiting[0])
                try:
                    self._note_progress(f"Reading {file.name}", 0, None)
                    self._errors.pop(file, None)
                    self._index(file)
                    self._indexed_at[file] = version
                except _StoppedError:
                    return
                except NoHeaderError as error:
                    _log.warning("skipped %s", error)
                    self._indexed_at[file] = version
                except InputError as error:
                    self._errors[file] = str(error)
                # Whatever goes wrong with one file, the others can still be indexed.
                except Exception as error:
                    self._errors[file] = f"{file}: {error!r}"
                self._waiting = self._waiting[1:]

    def _note_progress(self, task: str, done: int, total: int | None) -> None:
        if self._stop.is_set():
            raise _StoppedError
        self._task, self._share = task, min(done / total, 1) if total else 0

    def _forget(self, file: Path) -> None:
        """Takes out a file that has gone. A video that only showed its detections is then a clip of its own."""
        gone = [one for one in self.all() if one.file == file]
        for path in (file, *(one.film.path for one in gone if one.film)):
            self._indexed_at.pop(path, None)
        self._errors.pop(file, None)
        for one in gone:
            self.clips.pop(one.name, None)

    def _index(self, file: Path) -> None:
        self._require_inside(file)
        if any(one.film and one.film.path == file != one.file for one in self.all()):
            return
        version, parts = _version_of(file), self._loader.parts(file)
        for source, read in parts.items():
            clip = read()
            if not len(clip.times):
                raise InputError(f"{source} has no frames")
            self._prepare(clip)
            path = file.relative_to(self._folder.path).as_posix() + source.removeprefix(str(file))
            name = path.encode(errors="replace").decode()
            span = float(clip.times[0]), float(clip.times[-1])
            film = self._film_of(clip, file if len(parts) == 1 else None)
            facts = span, clip.extent(), clip.fps, clip.labels
            shelved = Shelved(name, file, source, *facts, film, version, has_pixels=bool(clip.video))
            self._keep(shelved, clip)
            self.clips[name] = shelved

    def _film_of(self, clip: Clip, file: Path | None) -> Film | None:
        """The clip's own footage, or else a MOT sequence's images, or a video with the name of its detections."""
        film = partial(film_of, clip, is_retimed=self._loader.hints.fps is not None)
        if clip.video or not file:
            return film(clip.video) if clip.video else None
        stem = Path(file.name.removesuffix(".gz")).stem
        videos = (file.parent / f"{stem}{suffix}" for suffix in (*VIDEOS, *map(str.upper, VIDEOS)))
        for footage in filter(Path.exists, (file / "img1", *videos)):
            try:
                self._require_inside(footage)
                return film(footage)
            except InputError as error:
                _log.warning("%s", error)
        return None

    def _require_inside(self, file: Path) -> None:
        self._folder.inside(file)
        for path in Loader().inputs(file):
            self._folder.inside(path)

    def _keep(self, shelved: Shelved, clip: Clip) -> None:
        with self._lock:
            self._loaded[shelved] = clip
            self._loaded.move_to_end(shelved)
            while len(self._loaded) > 1 and sum(len(one.scores) for one in self._loaded.values()) > _MOST_BOXES:
                self._loaded.popitem(last=False)


def _version_of(file: Path) -> str:
    """The time of a change of status shows an edit even if the time of modification is put back."""
    try:
        status = file.stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
