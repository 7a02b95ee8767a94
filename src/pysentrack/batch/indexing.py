"""Builds clips' indexes before they are asked anything."""

from collections.abc import Iterator
from typing import NamedTuple

from pysentrack.batch.detection import detect_all
from pysentrack.clip import Clip
from pysentrack.collection import ClipCollection
from pysentrack.errors import InputError
from pysentrack.inference.each_clip import each_result
from pysentrack.lexicon import load_lexicon
from pysentrack.loading import Loader
from pysentrack.system import index_entries
from pysentrack.system.workers import Workers
from pysentrack.tracklets import Noun, index_of

_USUAL_FIELDS = (
    *("support", "size", "wobble", "rivals", "seen", "headway", "relative_score", "usual_size", "looming", "turned"),
    *("own_left", "own_top", "own_right", "own_bottom", "camera_speed", "slope_x", "slope_y"),
    *("room_left", "room_top", "room_right", "room_bottom"),
)
"""The columns that most verbs read. Any other is stored by the first search that needs it."""
_USUAL_NOUN = "person"


class Indexed(NamedTuple):
    """What one clip's index holds."""

    clip: str
    seconds: float
    boxes: int
    tracklets: int


def index_all(collection: ClipCollection, loader: Loader, workers: Workers) -> Iterator[Indexed | InputError]:
    """Indexes each clip, and yields its summary or the reason that its index cannot be stored."""
    if len(collection.paths) < workers.count():
        # With workers to spare, each video is split among them. Any error is met again when it is loaded.
        detect_all({path: (path.absolute(), loader) for path in collection.paths}, workers)
    return each_result(_indexed, collection, workers)


def _indexed(clip: Clip, threads: int) -> Indexed | InputError:
    meanings = load_lexicon().meanings
    nouns = (meanings[entry] for entry in meanings if entry.word == _USUAL_NOUN)
    fields: list[str | Noun] = [*_USUAL_FIELDS, *(noun for noun in nouns if isinstance(noun, Noun))]
    try:
        with index_entries.demanding():
            index = index_of(clip, threads=threads)
            for field in fields:
                index.column(field)
            _ = index.graph
    except InputError as error:
        return InputError(f"{clip.name}: {error}")
    seconds = float(clip.times[-1] - clip.times[0]) if len(clip.times) else 0
    return Indexed(clip.name, seconds, len(clip.scores), len(index.counts))
