"""BLEU and accuracy by slot, for a translator and its baselines."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pysentrack.arrays import Floats
from pysentrack.system.files import PathLike
from pysentrack.system.threads import thread_count
from pysentrack.translation.baselines import by_ngrams, nearest_by_slots, nearest_by_vector
from pysentrack.translation.bitext import Values, literal
from pysentrack.translation.corpus import Caption, read_inputs
from pysentrack.translation.matching import matched
from pysentrack.translation.model import Translator
from pysentrack.translation.text import find, lowered
from pysentrack.translation.training import captions_of

ALL_SLOTS = "all slots"
_MAX_READER_SENTENCES = 20_000
"""The most training sentences that `_SlotReader` is fitted to."""


class Score(NamedTuple):
    """One system's results, each from 0 to 1. BLEU is None for a system that predicts slots and writes no sentence."""

    bleu_1: float | None
    bleu_4: float | None
    accuracy: dict[str, float]
    """Accuracy by slot name, and under "all slots" for all at once. A text classifier reads a sentence's values."""


@dataclass(frozen=True)
class Trial:
    """A test set. Each field has an entry for each distinct input."""

    references: list[list[str]]
    truth: list[Values] | None
    """The annotated values, or None if the table has no slot columns."""
    vectors: Floats | None
    """The feature vectors, or None if the table has no visual input or the model no recogniser."""


def evaluate(model: Translator, table: PathLike, *, threads: int | None = None) -> dict[str, Score]:
    """Scores a translator and its baselines on a test table.

    Args:
        model: A translator from `train` or `load_model`.
        table: The path of a table with sentences, laid out as for `train`. Slots are predicted from its videos or
            feature vectors if it has any and the model has a recogniser.
        threads: By default, as many as this job is allowed.

    Returns:
        BLEU and slot accuracy by the name of the system. The model itself is "translation".

    >>> evaluate(model, "test.csv")["translation"].bleu_4
    """
    trial, threads = trial_of(model, Path(table), threads), thread_count(threads)
    values, sentences = outputs_of(model, trial, threads)
    reader, values = (_SlotReader(model), values) if trial.truth else (None, {})
    scores = {
        name: Score(None, None, accuracy(model.slots, predicted, trial.truth)) for name, predicted in values.items()
    }
    for name, outputs in sentences.items():
        read = reader.read(outputs, trial.truth) if reader and trial.truth else []
        scores[name] = Score(*bleu(outputs, trial.references), accuracy(model.slots, read, trial.truth))
    return scores


def trial_of(model: Translator, table: Path, threads: int | None) -> Trial:
    """Reads a test table, and groups its sentences as references for each input."""
    recogniser, groups = model.recogniser, defaultdict[object, list[Caption]](list)
    corpus = read_inputs(table, model.slots, has_recogniser=recogniser is not None, is_test=True)
    for caption in captions_of(corpus, neutral=model.is_neutral):
        groups[caption.subject].append(caption)
    views = [group[0].view for group in groups.values()]
    return Trial(
        [[caption.sentence for caption in group] for group in groups.values()],
        [matched(group[0], "overlap")[0] for group in groups.values()] if corpus.slots else None,
        recogniser.vectors(views, str(table), thread_count(threads)) if recogniser and views[0] is not None else None,
    )


def outputs_of(model: Translator, trial: Trial, threads: int) -> tuple[dict[str, list[Values]], dict[str, list[str]]]:
    """Runs every system. Returns the recognisers' values and the generators' sentences, each by system name."""
    recogniser, training, inputs = model.recogniser, model.memory, trial.truth or []
    values, sentences = {}, {}
    if recogniser and training.vectors is not None and trial.vectors is not None:
        attributes = recogniser.attributes(trial.vectors)
        values = {
            "separate classifiers": recogniser.separately(attributes),
            "CRF": (inputs := recogniser.jointly(attributes)),
        }
        sentences["retrieval by features"] = nearest_by_vector(training, training.vectors, trial.vectors)
        sentences["retrieval by attributes"] = nearest_by_vector(
            training, recogniser.attributes(training.vectors), attributes
        )
    sentences["retrieval by slots"] = nearest_by_slots(training, inputs)
    sentences["n-gram generation"] = by_ngrams(model.speaker, inputs)
    sentences["translation"] = said(model, inputs, threads)
    if values and trial.truth:
        sentences["translation of the true slots"] = said(model, trial.truth, threads)
    return values, sentences


def said(model: Translator, inputs: Sequence[Values], threads: int) -> list[str]:
    """The model's best sentence for each input."""
    named = (dict(zip(model.slots, values, strict=True)) for values in inputs)
    return [n_best[0] for n_best in model.best_of_each(named, 1, threads)]


def bleu(sentences: Sequence[str], references: Sequence[Sequence[str]]) -> tuple[float, float]:
    """Corpus BLEU@1 and BLEU@4 from 0 to 1, lower-cased, with sacrebleu's 13a tokeniser and all references."""
    from sacrebleu.metrics.bleu import BLEU

    streams = list(zip_longest(*references))
    bleu_1, bleu_4 = (BLEU(True, force=True, max_ngram_order=n).corpus_score(sentences, streams).score for n in (1, 4))
    return bleu_1 / 100, bleu_4 / 100


def accuracy(slots: Sequence[str], predicted: Sequence[Values], truth: Sequence[Values] | None) -> dict[str, float]:
    if not truth:
        return {}
    right = np.array(
        [[literal(a) == literal(b) for a, b in zip(*pair, strict=True)] for pair in zip(predicted, truth, strict=True)]
    )
    return dict(zip(slots, right.mean(axis=0).tolist(), strict=True)) | {ALL_SLOTS: float(right.all(axis=1).mean())}


class _SlotReader:
    """Predicts the values that a sentence expresses, with word n-gram classifiers fitted to the training sentences."""

    def __init__(self, model: Translator) -> None:
        from sklearn.feature_extraction.text import HashingVectorizer
        from sklearn.linear_model import RidgeClassifier

        step, self._vocabulary = 1 + len(model.memory.sentences) // _MAX_READER_SENTENCES, model.speaker.vocabulary
        self._words = HashingVectorizer(tokenizer=lowered, token_pattern=None, ngram_range=(1, 3), n_features=2**17)
        words, columns = (
            self._words.transform(model.memory.sentences[::step]),
            zip(*model.memory.values[::step], strict=True),
        )
        self._classifiers = [
            None if is_name or len(set(column)) == 1 else RidgeClassifier(tol=1e-2).fit(words, column)
            for column, is_name in zip(columns, self._vocabulary.is_name, strict=True)
        ]
        self._defaults = model.memory.values[0]

    def read(self, sentences: Sequence[str], truth: Sequence[Values]) -> list[Values]:
        """The values in each sentence. A name or an unseen value has no classifier, so it must appear verbatim."""
        words, columns = self._words.transform(sentences), []
        for slot, classifier in enumerate(self._classifiers):
            guesses = classifier.predict(words).tolist() if classifier else [self._defaults[slot]] * len(sentences)
            for row, value in enumerate(values[slot] for values in truth):
                if self._vocabulary.is_name[slot] or (value and self._vocabulary.token(slot, value) is None):
                    guesses[row] = value if find(lowered(sentences[row]), literal(value)) >= 0 else ""
            columns.append(guesses)
        return list(zip(*columns, strict=True))
