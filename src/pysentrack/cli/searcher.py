"""The clips of one `search`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pysentrack.cli.console import complain
from pysentrack.errors import InputError, NoHeaderError, UnknownWordError
from pysentrack.loading import Loader, clips_in
from pysentrack.match import Match
from pysentrack.tasks.search import search


@dataclass
class Searcher:
    """As grep does, it reports a clip that it cannot read and goes on to the next."""

    given: Sequence[Path]
    loader: Loader
    failed: bool = False
    paths: dict[Path, bool] = field(default_factory=dict)
    """Whether each was named, and not just found in a folder."""
    clip_sizes: dict[Path, tuple[int, int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        distinct: dict[Path, tuple[Path, bool]] = {}
        for path in self.given:
            inside = clips_in(path) if path.is_dir() else [path]
            if not inside:
                raise InputError(f"the folder {path} holds no video, images or detections")
            for one in inside:
                distinct.setdefault(one.resolve(), (one, one == path))
        self.paths = dict(distinct.values())
        if self.loader.hints.video:
            self.require_one("--video")

    def require_one(self, option: str) -> None:
        if len(self.paths) > 1:
            raise InputError(f"{option} is for one clip, and {len(self.paths)} are given")

    def hits(self, sentence: str, lexicon: str, min_confidence: float) -> Iterator[tuple[Path, Match]]:
        unknown, searched = None, False
        for path, is_named in self.paths.items():
            try:
                clip = self.loader(path)
                self.clip_sizes[path] = clip.extent()
                matches = search(
                    clip, sentence, lexicon=lexicon, min_confidence=min_confidence, threads=self.loader.threads
                )
            except UnknownWordError as error:
                # It may be a label of another clip, and is then merely never detected in this one.
                unknown = error
                continue
            except InputError as error:
                is_stray = isinstance(error, NoHeaderError) and not is_named
                complain(f"skipped {error}" if is_stray else str(error))
                self.failed |= not is_stray
                continue
            searched = True
            yield from ((path, match) for match in matches)
        if unknown and not searched:
            raise unknown
        self.failed |= not searched
