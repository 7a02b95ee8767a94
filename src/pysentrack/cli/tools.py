"""The `demo` and `info` commands."""

import json as json_text
from pathlib import Path
from typing import Annotated

from typer import Option

from pysentrack.cli.console import say
from pysentrack.cli.options import Json, Threads


def demo(
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write to.")] = Path("demo"),
    *,
    threads: Threads = None,
) -> None:
    """Ask two questions of a simulated scene, and draw the answers. Needs no download."""
    import shlex

    from pysentrack.cli.printing import in_full
    from pysentrack.experiments.demo import DETECTIONS, run_demo

    matches, files = run_demo(output, threads)
    say("\n\n".join(map(in_full, matches)))
    say("\nWrote " + ", ".join(map(str, files)))
    say(f'Ask your own: pysentrack track {shlex.quote(str(output / DETECTIONS))} "A person carried the red backpack"')


def info(*, json: Json = False) -> None:
    """Report the build: compiler, kernel, threads, cache and versions."""
    import platform
    from importlib.metadata import version

    from pysentrack.cli.printing import columns
    from pysentrack.lattice import build_info
    from pysentrack.system.cache_space import cache_use, root

    use = cache_use()
    report = {
        "pysentrack": version("pysentrack"),
        "python": platform.python_version(),
        "machine": platform.machine(),
        **build_info(),
        "detector_device": _detector_device(),
        "cache": str(root()),
        "cache_bytes": use.indexes + use.detections,
        "cache_limit_bytes": use.limit,
        **_libraries(),
    }
    shown = {name: ", ".join(value) if isinstance(value, list) else value for name, value in report.items()}
    shown["openmp"] = "yes" if report["openmp"] else "no: built without it, so the engine uses one thread"
    shown["onnxruntime"] = report["onnxruntime"] or "not installed, so objects cannot be detected in video"
    shown["cache"] = (
        f"{root()}, with {use.indexes / 1e6:,.0f} MB of indexes and {use.detections / 1e6:,.0f} MB from videos, "
        f"of at most {use.limit / 1e6:,.0f} MB"
    )
    del shown["cache_bytes"], shown["cache_limit_bytes"]
    rows = [(name.replace("_", " "), str(value or "none")) for name, value in shown.items()]
    say(json_text.dumps(report) if json else "\n".join(columns(rows)))


def _detector_device() -> str | None:
    from pysentrack.vision.runtime import has_onnxruntime

    if not has_onnxruntime():
        return None
    from pysentrack.vision.onnx_detector import gpu_providers

    return [*gpu_providers(), "CPU"][0].removesuffix("ExecutionProvider")


def _libraries() -> dict[str, str | list[str] | None]:
    """The versions of the modules that are really imported.

    Several packages provide `cv2`, and several `onnxruntime`. If two are listed, one has overwritten the other's files.
    """
    from importlib.metadata import packages_distributions

    import cv2
    import lark
    import numpy

    from pysentrack.vision.runtime import has_onnxruntime, import_onnxruntime

    packages = packages_distributions()
    return {
        "numpy": numpy.__version__,
        "lark": lark.__version__,
        "opencv": cv2.__version__,
        "opencv_packages": sorted(set(packages.get("cv2", []))),
        "onnxruntime": import_onnxruntime().__version__ if has_onnxruntime() else None,
        "onnxruntime_packages": sorted(set(packages.get("onnxruntime", []))),
    }
