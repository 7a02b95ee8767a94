"""A trained translator."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pysentrack.arrays import Floats, Integers
from pysentrack.errors import InputError
from pysentrack.formats.cells import key_of
from pysentrack.system.files import PathLike
from pysentrack.system.media import is_video
from pysentrack.system.threads import on_threads, thread_count
from pysentrack.translation import archive
from pysentrack.translation.bitext import Values
from pysentrack.translation.classifiers import Recogniser, View
from pysentrack.translation.corpus import Snippet, read_inputs
from pysentrack.translation.decoder import Decoder

_MOST_SENTENCES = 1000


@dataclass(frozen=True)
class TrainingSet:
    """The training sentences and their values. `evaluate` and `Phrasing` use them, but translation does not."""

    values: list[Values]
    sentences: list[str]
    firsts: Integers
    """For each distinct input, the index of its first sentence."""
    vectors: Floats | None
    """The feature vector of each distinct input, or None if training had no visual input."""


@dataclass(frozen=True, eq=False, repr=False)
class Translator:
    """A trained model that predicts slot values from video, and translates slot values into sentences.

    Get one from `train` or `load_model`. `see` is the first half, `say` the second, and `translate` both. A model
    trained without videos or feature vectors has no recogniser, and accepts only slot values.

    >>> model = load_model("captions.model")
    >>> [values] = model.see("hall.mp4")
    >>> model.say(values)
    """

    slots: tuple[str, ...]
    is_neutral: bool
    """Whether gendered subjects in the training sentences were replaced by "the person"."""
    speaker: Decoder
    """The decoder. Model files store each field under its name, so the names are part of the format."""
    recogniser: Recogniser | None
    memory: TrainingSet

    def say(self, values: Mapping[str, object]) -> str:
        """Translates slot values into the best sentence.

        Args:
            values: Values by slot name. A slot that is omitted or None is empty. A value that training never saw is
                copied into the sentence.

        Returns:
            The sentence, with capitals and punctuation.

        Raises:
            InputError: If the model has no slot of some name.

        >>> model.say({"activity": "carried", "object": "umbrella"})
        """
        return self.best(values, 1)[0]

    def best(self, values: Mapping[str, object], count: int) -> list[str]:
        """Translates slot values into several different sentences.

        Args:
            values: Values by slot name, as for `say`.
            count: The most sentences to return, from 1 to 1000.

        Returns:
            The sentences, best first.

        >>> model.best({"activity": "ran"}, 3)
        """
        if not 1 <= count <= _MOST_SENTENCES:
            raise InputError(f"{count} sentences are asked for; ask for 1 to {_MOST_SENTENCES}")
        given = {key_of(slot): "" if value is None else str(value) for slot, value in values.items()}
        if unknown := [slot for slot in values if key_of(slot) not in map(key_of, self.slots)]:
            raise InputError(f"the model has no slot {unknown[0]!r}; it has {', '.join(self.slots)}")
        return self.speaker.say(tuple(given.get(key_of(slot), "") for slot in self.slots), count)

    def see(self, *paths: PathLike, threads: int | None = None) -> list[dict[str, str]]:
        """Predicts slot values from videos or feature vectors.

        Args:
            paths: Videos, or tables of clips or feature vectors. A table that has the slot columns is read as it is.
            threads: By default, as many as this job is allowed.

        Returns:
            Values by slot name for each video and each table row, in order, with "" for an empty slot.

        >>> model.see("hall.mp4")
        [{'activity': 'carried', 'object': 'suitcase', 'manner': '', 'direction': 'leftwards'}]
        """
        inputs, threads = list[Values](), thread_count(threads)
        videos = [Snippet(Path(path)) for path in paths if is_video(Path(path))]
        video_values = iter(self._recognised(videos, str(videos[0].video), threads) if videos else ())
        for path in map(Path, paths):
            if is_video(path):
                inputs.append(next(video_values))
            elif (corpus := read_inputs(path, self.slots, has_recogniser=self.recogniser is not None)).slots:
                inputs += [row.values for row in corpus.rows]
            else:
                inputs += self._recognised([row.view for row in corpus.rows], str(path), threads)
        return [dict(zip(self.slots, values, strict=True)) for values in inputs]

    def translate(self, *paths: PathLike, threads: int | None = None) -> list[str]:
        """Describes videos or table rows, by `see` and then `say`.

        Args:
            paths: Videos, or tables of slots, clips or feature vectors.
            threads: By default, as many as this job is allowed.

        Returns:
            A sentence for each video and each table row, in order.

        >>> model.translate("hall.mp4", "yard.mp4")
        """
        return [n_best[0] for n_best in self.best_of_each(self.see(*paths, threads=threads), 1, threads)]

    def best_of_each(self, inputs: Iterable[Mapping[str, object]], count: int, threads: int | None) -> list[list[str]]:
        """Runs `best` on many inputs in parallel, decoding each distinct input once."""
        keys = [tuple(values.items()) for values in inputs]
        distinct = list(dict.fromkeys(keys))
        n_bests = on_threads(partial(self.best, count=count), map(dict, distinct), thread_count(threads))
        return list(map(dict(zip(distinct, n_bests, strict=True)).__getitem__, keys))

    def save(self, path: PathLike) -> None:
        """Writes the model to a file for `load_model`. The file includes the training sentences.

        >>> model.save("captions.model")
        """
        archive.write(self, Path(path))

    def _recognised(self, views: Sequence[View], where: str, threads: int) -> list[Values]:
        if not (recogniser := self.recogniser):
            raise InputError(f"{where}: the model was trained without video; give a table of slots, or train on clips")
        return recogniser.jointly(recogniser.attributes(recogniser.vectors(views, where, threads)))

    def __repr__(self) -> str:
        return f"<Translator of {', '.join(self.slots)}, from {len(self.memory.sentences):,} sentences>"
