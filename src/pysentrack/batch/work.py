"""The part of a batch that runs on the workers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from pysentrack.batch.manifest import Source
from pysentrack.batch.outcomes import Outcome, finding_of
from pysentrack.clip import Clip
from pysentrack.lexicon import Lexicon
from pysentrack.loading import load
from pysentrack.tasks.search import search
from pysentrack.tasks.track import track
from pysentrack.workers import Parcel, cause_of

_SENTENCES_OF_A_TASK = 40


@dataclass(frozen=True)
class Method:
    lexicon: Parcel[Lexicon]
    search: bool
    detector: str | None
    rate: float


class Task(NamedTuple):
    clip: Parcel[Clip]
    sentences: Mapping[str, str]
    """By key."""


def tasks_of(source: Source, digest: str, sentences: Mapping[str, str], method: Method, threads: int) -> Iterator[Task]:
    """Each is small, so that little is lost with it. They share the clip, which a worker loads once."""
    clip, pairs = (
        Parcel(partial(_loaded, source, digest, method.detector, method.rate, threads)),
        list(sentences.items()),
    )
    for first in range(0, len(pairs), _SENTENCES_OF_A_TASK):
        yield Task(clip, dict(pairs[first : first + _SENTENCES_OF_A_TASK]))


def answer(method: Method, task: Task, threads: int) -> dict[str, Outcome]:
    clip, lexicon, outcomes = task.clip.content, method.lexicon.content, {}
    for key, sentence in task.sentences.items():
        try:
            best = track(clip, sentence, lexicon=lexicon, threads=threads)
            hits = search(clip, sentence, lexicon=lexicon, threads=threads) if method.search and best else []
        except Exception as error:
            outcomes[key] = Outcome(cause_of(error))
        else:
            words = [word.word for word in best.words]
            outcomes[key] = Outcome(None, finding_of(best), list(map(finding_of, hits)), words, clip.extent())
    return outcomes


def _loaded(source: Source, digest: str, detector: str | None, rate: float, threads: int) -> Clip:
    """`digest` only makes the parcel of an edited file a different one."""
    return load(source.path, fps=source.fps, size=source.size, detector=detector, rate=rate, threads=threads)
