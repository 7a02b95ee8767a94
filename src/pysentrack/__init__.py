"""Ask a video a question in plain English and get an exact, explained answer."""

from importlib import import_module
from typing import TYPE_CHECKING

from pysentrack.errors import InputError

if TYPE_CHECKING:
    from pysentrack import formats, lattice, render, simulation, translation
    from pysentrack.batch.evaluation import evaluate, merge
    from pysentrack.clip import Clip
    from pysentrack.collection import load_all
    from pysentrack.formats.hit_table import to_dataframe
    from pysentrack.generation.describe import describe
    from pysentrack.inference.ask import Answer, ask
    from pysentrack.inference.parse import parse
    from pysentrack.inference.search import search
    from pysentrack.inference.track import track
    from pysentrack.learning.learn import learn
    from pysentrack.lexicon import Lexicon, load_lexicon
    from pysentrack.live.watch import watch
    from pysentrack.loading import load
    from pysentrack.match import Match

__all__ = [
    "Answer",
    "Clip",
    "InputError",
    "Lexicon",
    "Match",
    "ask",
    "describe",
    "evaluate",
    "formats",
    "lattice",
    "learn",
    "load",
    "load_all",
    "load_lexicon",
    "merge",
    "parse",
    "render",
    "search",
    "simulation",
    "to_dataframe",
    "track",
    "translation",
    "watch",
]

# Each name is imported on first use, so that `import pysentrack` and `--help` load no heavy dependency.
_HOMES = {
    "Answer": "inference.ask",
    "Clip": "clip",
    "Lexicon": "lexicon",
    "Match": "match",
    "ask": "inference.ask",
    "describe": "generation.describe",
    "evaluate": "batch.evaluation",
    "merge": "batch.evaluation",
    "learn": "learning.learn",
    "load": "loading",
    "load_all": "collection",
    "load_lexicon": "lexicon",
    "parse": "inference.parse",
    "search": "inference.search",
    "to_dataframe": "formats.hit_table",
    "track": "inference.track",
    "watch": "live.watch",
}


def __getattr__(name: str) -> object:
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name in __all__ and name not in _HOMES:
        return import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
