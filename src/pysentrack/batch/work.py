"""The part of a batch that runs on the workers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from pysentrack.batch.manifest import Source
from pysentrack.batch.outcomes import Outcome, finding_of
from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.grounding.query import labelled_lexicon
from pysentrack.grounding.sight import is_seen_in_full
from pysentrack.inference.search import search
from pysentrack.inference.track import track
from pysentrack.lexicon import Lexicon
from pysentrack.loading import Loader
from pysentrack.system.workers import WorkerCached, cause_of

_SENTENCES_OF_A_TASK = 40
"""The most sentences in one task, and so the most that fail if a worker dies."""


@dataclass(frozen=True)
class TaskSettings:
    lexicon: WorkerCached[Lexicon]
    search: bool
    loader: Loader
    partial: bool


class Task(NamedTuple):
    clip: WorkerCached[Clip]
    sentences: Mapping[str, str]
    """Each sentence, by the key under which its outcome is journalled."""


def tasks_of(
    source: Source, digest: str, sentences: Mapping[str, str], settings: TaskSettings, threads: int
) -> Iterator[Task]:
    """Splits a clip's sentences into small tasks. They share one WorkerCached clip, so a worker loads it once."""
    clip, pairs = (
        WorkerCached(partial(_loaded, source, digest, replace(settings.loader, threads=threads))),
        list(sentences.items()),
    )
    for first in range(0, len(pairs), _SENTENCES_OF_A_TASK):
        yield Task(clip, dict(pairs[first : first + _SENTENCES_OF_A_TASK]))


def answer(settings: TaskSettings, task: Task, threads: int) -> dict[str, Outcome]:
    """Evaluates a task's sentences on its clip. An error in one sentence becomes that sentence's outcome."""
    clip, lexicon, outcomes = task.clip.content, settings.lexicon.content, {}
    for key, sentence in task.sentences.items():
        try:
            # This is asked first, so that a model that fails and then comes back cannot leave a stale outcome.
            is_provisional = not is_seen_in_full(clip, sentence, labelled_lexicon(lexicon, clip.labels), threads)
            best = track(clip, sentence, lexicon=lexicon, partial=settings.partial, threads=threads)
            hits = []
            if settings.search and (best.holds or best.is_possible):
                hits = search(clip, sentence, lexicon=lexicon, partial=settings.partial, threads=threads)
        except Exception as error:
            outcomes[key] = Outcome(cause_of(error))
        else:
            words, findings = [word.word for word in best.words], list(map(finding_of, hits))
            outcomes[key] = Outcome(None, finding_of(best), findings, words, clip.extent(), is_provisional)
    return outcomes


def _loaded(source: Source, digest: str, loader: Loader) -> Clip:
    """Loads a clip. `digest` is unused, but as part of the pickled call it stops a worker reusing an edited clip."""
    clip = loader.told(source.fps, source.size)(source.path)
    # A damaged clip is an error in a batch. A warning would be lost among thousands of rows, and "does not hold"
    # might only mean that the event was in the missing part.
    if clip.damage:
        raise InputError(f"{clip.name} {clip.damage}")
    return clip
