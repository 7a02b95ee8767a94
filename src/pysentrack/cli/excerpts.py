"""Where `search --render` puts each hit."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from pysentrack import render
from pysentrack.cli.console import complain
from pysentrack.files import make_folder
from pysentrack.loading import Loader
from pysentrack.match import Match


def prepare(out: Path) -> None:
    if _is_file_name(out):
        render.require_drawable(out, [])
    else:
        make_folder(out)


def draw(hits: Sequence[tuple[Path, Match]], loader: Loader, out: Path) -> None:
    """Hits are numbered as they were printed. A name that is taken is never written over."""
    digits = len(str(len(hits)))
    for path, own in groupby(enumerate(hits, 1), key=lambda hit: hit[1][0]):
        targets = {}
        for number, (_, match) in own:
            name = (
                out.with_stem(f"{out.stem}-{number:0{digits}}")
                if _is_file_name(out)
                else out / f"{number:0{digits}}-{path.stem}.webm"
            )
            targets[_free(name)] = match
        render.render_excerpts(loader(path), targets)
        for target in targets:
            complain(f"wrote {target}")


def _is_file_name(out: Path) -> bool:
    return out.suffix.lower() in render.SUFFIXES and not out.is_dir()


def _free(name: Path) -> Path:
    path, copy = name, 1
    while path.exists():
        copy += 1
        path = name.with_stem(f"{name.stem} ({copy})")
    return path
