"""`demo` and `info`."""

import json as json_text
from pathlib import Path
from typing import Annotated

from typer import Option

from pysentrack.cli.console import say
from pysentrack.cli.options import Json, Threads

_PACKAGES = ("numpy", "lark", "opencv-python-headless", "onnxruntime")


def demo(
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write to.")] = Path("demo"),
    *,
    threads: Threads = None,
) -> None:
    """Ask two questions of a simulated scene, and draw the answers. Needs no download."""
    import shlex

    from pysentrack.cli.reports import in_full
    from pysentrack.demo import DETECTIONS, run_demo

    matches, files = run_demo(output, threads)
    say("\n\n".join(map(in_full, matches)))
    say("\nWrote " + ", ".join(map(str, files)))
    say(f'Ask your own: pysentrack track {shlex.quote(str(output / DETECTIONS))} "A person carried the red backpack"')


def info(*, json: Json = False) -> None:
    """Report the build: compiler, kernel, threads and versions."""
    import platform
    from importlib.metadata import distributions

    from pysentrack.cli.reports import columns
    from pysentrack.lattice import build_info
    from pysentrack.vision.cache import root
    from pysentrack.vision.onnx_detector import gpu_providers

    versions = {one.name.lower().replace("_", "-"): one.version for one in distributions() if one.name}
    facts = {
        "pysentrack": versions.get("pysentrack"),
        "python": platform.python_version(),
        "machine": platform.machine(),
    }
    report = (
        facts
        | build_info()
        | {"detector_device": [*gpu_providers(), "CPU"][0].removesuffix("ExecutionProvider"), "cache": str(root())}
    )
    report |= {name: versions.get(name) for name in _PACKAGES}
    shown = {"openmp": "yes" if report["openmp"] else "no: built without it, so the engine uses one thread"}
    rows = [
        (name.replace("_", " "), shown.get(name) or (", ".join(value) if isinstance(value, list) else str(value)))
        for name, value in report.items()
    ]
    say(json_text.dumps(report) if json else "\n".join(columns(rows)))
