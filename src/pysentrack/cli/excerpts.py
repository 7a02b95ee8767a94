"""Names and writes the files of `--render` and `--cut`, one for each hit."""

from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

from pysentrack import render
from pysentrack.cli.console import Failures, complain
from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.match import Match
from pysentrack.system.media import IMAGES, VIDEOS
from pysentrack.system.outputs import Kind, make_folder, require_writable


def prepare(out: Path, kind: Kind = render.DRAWING) -> None:
    """Checks `out` before any slow work. It is a folder, which is created, or a pattern for numbered file names."""
    if _is_file_name(out):
        require_writable(out, None)
        require_writable(_unused_name(out), kind)
    else:
        make_folder(out)


def draw(hits: Sequence[tuple[Clip, Match]], out: Path, failures: Failures) -> None:
    """Renders each hit to its own file, numbered in the order printed. Existing files are never overwritten."""
    _write_each(hits, out, render.render_excerpts, ".webm", failures)


def cut(hits: Sequence[tuple[Clip, Match]], out: Path, failures: Failures) -> None:
    """Cuts each hit out of its footage, to files named as `draw` names them."""
    _write_each(hits, out, render.cut, ".mp4", failures)


def _write_each(
    hits: Sequence[tuple[Clip, Match]],
    out: Path,
    write: Callable[[Clip, dict[Path, Match]], None],
    suffix: str,
    failures: Failures,
) -> None:
    """A clip that cannot be written, such as one with no footage to cut, is reported, and the others still are."""
    digits = len(str(len(hits)))
    for clip, numbered in groupby(enumerate(hits, 1), key=lambda hit: hit[1][0]):
        targets = {}
        for number, (_, match) in numbered:
            name = (
                out.with_stem(f"{out.stem}-{number:0{digits}}")
                if _is_file_name(out)
                else out / f"{number:0{digits}}-{Path(clip.name).stem}{suffix}"
            )
            targets[_unused_name(name)] = match
        try:
            write(clip, targets)
        except InputError as error:
            failures.report(error)
        for target in filter(Path.exists, targets):
            complain(f"wrote {target}")


def _is_file_name(out: Path) -> bool:
    return out.suffix.lower() in (*VIDEOS, *IMAGES) and not out.is_dir()


def _unused_name(name: Path) -> Path:
    path, copy = name, 1
    while path.exists() or path.is_symlink():
        copy += 1
        path = name.with_stem(f"{name.stem} ({copy})")
    return path
