"""Keeps the lexicon that was learned from the marks, and those before it, so that learning can be undone."""

from pathlib import Path

from pysentrack.errors import InputError
from pysentrack.lexicon import Lexicon, load_lexicon
from pysentrack.lexicon.storage import LEXICON
from pysentrack.system.outputs import make_folder, require_writable
from pysentrack.web.folder import ServedFolder


class LearnedFiles:
    def __init__(self, folder: ServedFolder) -> None:
        self._folder = folder

    @property
    def path(self) -> Path:
        return self._folder.own("learned.json")

    def latest(self) -> Lexicon | None:
        return load_lexicon(self.path) if self.path.exists() else None

    def save(self, lexicon: Lexicon) -> None:
        with self._folder.editing():
            if earlier := self.latest():
                make_folder(self._folder.own("earlier"))
                earlier.save(self._earlier(self._last_number() + 1))
            lexicon.save(self.path)

    def undo(self) -> None:
        with self._folder.editing():
            if not self.path.exists():
                raise InputError("nothing has been learned, so there is nothing to undo")
            require_writable(self.path, LEXICON)
            if number := self._last_number():
                self._earlier(number).replace(self.path)
            else:
                self.path.unlink()

    def _earlier(self, number: int) -> Path:
        return self._folder.own("earlier", f"{number}.json")

    def _last_number(self) -> int:
        stems = (path.stem for path in self._folder.own("earlier").glob("*.json"))
        return max((int(stem) for stem in stems if stem.isdecimal()), default=0)
