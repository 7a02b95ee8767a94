"""What the plots share."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pysentrack.errors import InputError
from pysentrack.files import replacing, require_writable

SUFFIXES = (".png", ".svg", ".pdf")


def require_plottable(path: Path) -> None:
    require_writable(path)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot plot to {path}; end its name with one of {', '.join(SUFFIXES)}")


def save(figure: Figure, path: Path) -> None:
    require_plottable(path)
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=90)


def plain(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def literal(text: str) -> str:
    """Matplotlib would take dollar signs for mathematics."""
    return text.replace("$", r"\$")
