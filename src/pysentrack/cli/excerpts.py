"""Names and writes the files of `--render` and `--cut`, one for each hit."""

from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

from pysentrack import render
from pysentrack.cli.console import complain
from pysentrack.clip import Clip
from pysentrack.match import Match
from pysentrack.system.outputs import Kind, make_folder, require_writable


def prepare(out: Path, kind: Kind = render.DRAWING) -> None:
    """Checks `out` before any slow work. It is a folder, which is created, or a pattern for numbered file names."""
    if _is_file_name(out):
        require_writable(out, None)
        require_writable(_unused_name(out), kind)
    else:
        make_folder(out)


def draw(hits: Sequence[tuple[Clip, Match]], out: Path) -> None:
    """Renders each hit to its own file, numbered in the order printed. Existing files are never overwritten."""
    _write_each(hits, out, render.render_excerpts, ".webm")


def cut(hits: Sequence[tuple[Clip, Match]], out: Path) -> None:
    """Cuts each hit out of its footage, to files named as `draw` names them."""
    _write_each(hits, out, render.cut, ".mp4")


def _write_each(
    hits: Sequence[tuple[Clip, Match]], out: Path, write: Callable[[Clip, dict[Path, Match]], None], suffix: str
) -> None:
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
        write(clip, targets)
        for target in targets:
            complain(f"wrote {target}")


def _is_file_name(out: Path) -> bool:
    return out.suffix.lower() in render.DRAWING.suffixes and not out.is_dir()


def _unused_name(name: Path) -> Path:
    path, copy = name, 1
    while path.exists() or path.is_symlink():
        copy += 1
        path = name.with_stem(f"{name.stem} ({copy})")
    return path
