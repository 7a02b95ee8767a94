"""The `fetch` command."""

from enum import StrEnum
from typing import Annotated

from typer import Argument

from pysentrack.cli.console import say
from pysentrack.cli.options import Threads


class ModelName(StrEnum):
    DETECTOR = "detector"
    NOUNS = "nouns"
    APPEARANCE = "appearance"


def fetch(
    models: Annotated[
        list[ModelName] | None,
        Argument(metavar="MODEL", help="detector (167 MB), nouns (613 MB) or appearance (813 MB). Default: all."),
    ] = None,
    *,
    threads: Threads = None,
) -> None:
    """Download the pretrained models now, for a machine or a cluster that will have no network."""
    from pysentrack.system.threads import thread_count
    from pysentrack.vision import default_detector
    from pysentrack.vision.encoders import OWLVIT, SIGLIP

    for model in dict.fromkeys(models or ModelName):
        if model is ModelName.DETECTOR:
            path = default_detector.model_file(thread_count(threads))
        else:
            path = (OWLVIT if model is ModelName.NOUNS else SIGLIP).files().image_tower
        say(f"{model}: ready in {path.parent}")
