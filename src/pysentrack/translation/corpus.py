"""Reads a table of slot values and sentences, with the videos or feature vectors that they describe."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pysentrack.arrays import Floats
from pysentrack.errors import InputError
from pysentrack.formats.cells import key_of
from pysentrack.formats.table import Column, Table, read_table
from pysentrack.system.files import beside
from pysentrack.system.media import is_video
from pysentrack.translation.bitext import Values, literal
from pysentrack.translation.text import MARKS, words_of

MOST_SLOTS = 48
"""The most slots in a table. The decoder keeps a set of slots as a bit mask, which must be exact in a float64."""
MOST_WORDS = 400
"""The limit on a sentence's words, counting punctuation marks."""
WHOLE = (-math.inf, math.inf)
"""The time span that stands for a whole video."""
_CLIP_COLUMNS = (
    Column("clip", ("video",), required=False),
    *(Column(name, (), True, False) for name in ("start", "end")),
)
_FEATURE = re.compile(r"features?\d*")
_NULLS = frozenset({"NULL", "null", "NA", "N/A", "#N/A", "NaN", "nan"})
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0")


class Snippet(NamedTuple):
    """Part of a video, from a start to an end in seconds."""

    video: Path
    span: tuple[float, float] = WHOLE


class Row(NamedTuple):
    """One row of the table: an annotation of a clip, or of a time span in it."""

    where: str
    """The row's position in the file, for error messages."""
    values: Values
    sentence: str
    clip: str
    span: tuple[float, float]
    view: Snippet | Floats | None
    """The visual input: part of a video, a precomputed feature vector, or None."""


@dataclass(frozen=True)
class Caption:
    """A sentence and its annotations, in time order."""

    rows: list[Row]

    @property
    def sentence(self) -> str:
        return self.rows[0].sentence

    @property
    def span(self) -> tuple[float, float]:
        return min(row.span[0] for row in self.rows), max(row.span[1] for row in self.rows)

    @property
    def view(self) -> Snippet | Floats | None:
        """The visual input for the whole caption: the video over all of its rows, or the mean of their vectors."""
        first = self.rows[0].view
        if isinstance(first, np.ndarray):
            return np.asarray(np.mean([np.asarray(row.view) for row in self.rows], axis=0))
        return first and Snippet(first.video, self.span)

    @property
    def subject(self) -> Hashable:
        """A key for the input that the caption describes. Captions with equal keys are references for each other."""
        first = self.rows[0]
        if first.clip:
            return first.clip, self.span
        return first.view.tobytes() if isinstance(first.view, np.ndarray) else tuple(map(literal, first.values))


@dataclass(frozen=True)
class Corpus:
    path: Path
    slots: tuple[str, ...]
    rows: list[Row]

    def captions(self) -> list[Caption]:
        """Groups the rows that share a clip and a sentence. A row without a clip is a caption by itself."""
        groups: dict[Hashable, list[Row]] = defaultdict(list)
        for row in self.rows:
            groups[(row.clip, row.sentence) if row.clip else row.where].append(row)
        return [Caption(sorted(rows, key=lambda row: row.span)) for rows in groups.values()]


def read_corpus(path: Path) -> Corpus:
    """Reads a training table. Any column but the sentence, clip, times, features and row numbers is a slot."""
    table = _read(path, [Column("sentence")])
    slots = tuple(name for name in table.others if not _is_feature(name) and not _is_index(table, name))
    if not 0 < len(slots) <= MOST_SLOTS:
        raise InputError(
            f"{path} has {len(slots)} columns of slots; give from 1 to {MOST_SLOTS}, such as activity and object, and "
            "name the numbers of a vector feature1, feature2 and so on"
        )
    corpus = Corpus(path, slots, _rows(table, slots, has_views=True))
    if not any(any(row.values) for row in corpus.rows):
        raise InputError(f"{path}: every slot is empty; give each sentence the values that it describes")
    return _check_sentences(corpus)


def read_inputs(path: Path, slots: Sequence[str], *, has_recogniser: bool, is_test: bool = False) -> Corpus:
    """Reads a table of inputs for a model with these slots. A test table must also have sentences.

    If the model has a recogniser, clips or features may replace all the slot columns. The result's `slots` is then
    empty.
    """
    wanted = [Column("sentence", required=is_test), *(Column(slot, required=not has_recogniser) for slot in slots)]
    table = _read(path, wanted)
    missing = [slot for slot in slots if slot not in table.texts]
    rows = _rows(table, slots, has_views=has_recogniser and (is_test or bool(missing)))
    if missing and (len(missing) < len(slots) or rows[0].view is None):
        raise InputError(f"{path} has no column {', '.join(missing)}; give all of the model's slots, or only videos")
    corpus = Corpus(path, () if missing else tuple(slots), rows)
    return _check_sentences(corpus) if is_test else corpus


def _read(path: Path, columns: Sequence[Column]) -> Table:
    table = read_table(path, [*columns, *_CLIP_COLUMNS], others=True)
    if not len(table.lines):
        raise InputError(f"{path} has a header and no rows; give it a row for each sentence")
    return table


def _is_feature(name: str) -> bool:
    return bool(_FEATURE.fullmatch(key_of(name)))


def _is_index(table: Table, name: str) -> bool:
    """Whether a column holds row numbers or ids, and so is not a slot."""
    cells = table.texts[name]
    is_named = key_of(name) in ("index", "id", "row", "no") or (name == table.others[0] and len(cells) > 20)
    return is_named and len(set(cells)) == len(cells) and all(cell.removesuffix(".0").isdecimal() for cell in cells)


def _rows(table: Table, slots: Sequence[str], *, has_views: bool) -> list[Row]:
    count = len(table.lines)
    columns = [_values(table.texts.get(slot, [""] * count)) for slot in slots]
    spans = [table.span(row) or WHOLE for row in range(count)]
    views = _views(table, spans) if has_views else [None] * count
    return [
        Row(table.where(row), values, table.text("sentence", row), table.text("clip", row), spans[row], views[row])
        for row, values in enumerate(zip(*columns, strict=True))
    ]


def _values(cells: Sequence[str]) -> list[str]:
    """Turns the usual spellings of null into "", and "5.0" back into the "5" that a data frame may have converted."""
    cleaned = {cell: integer[1] if (integer := _WHOLE_NUMBER.fullmatch(cell)) else cell for cell in set(cells)}
    return ["" if cell in _NULLS else cleaned[cell] for cell in cells]


def _views(table: Table, spans: Sequence[tuple[float, float]]) -> Sequence[Snippet | Floats | None]:
    """Each row's feature vector if the table has features, otherwise its video snippet, otherwise None."""
    if features := sorted(filter(_is_feature, table.others), key=lambda name: (len(key_of(name)), key_of(name))):
        vectors = [_vector(table, features, row) for row in range(len(spans))]
        if uneven := [row for row, vector in enumerate(vectors) if len(vector) != len(vectors[0])]:
            row = uneven[0]
            raise InputError(
                f"{table.where(row)}: {len(vectors[row])} features, but the first row has {len(vectors[0])}"
            )
        return vectors
    clips = table.texts.get("clip", [])
    paths = {clip: beside(table.path, clip) for clip in set(clips)}
    # If no cell of the clip column names a video, that column only groups rows and gives no visual input.
    if not any(map(is_video, paths.values())):
        return [None] * len(spans)
    if missing := [row for row, clip in enumerate(clips) if not (clip and paths[clip].exists())]:
        row = missing[0]
        raise InputError(f"{table.where(row)}: there is no video {clips[row]!r}; paths are relative to the table")
    return [Snippet(paths[clip], span) for clip, span in zip(clips, spans, strict=True)]


def _vector(table: Table, names: Sequence[str], row: int) -> Floats:
    cells = [table.texts[name][row] for name in names]
    numbers = (
        re.split(r"[\s,;]+", cells[0].strip("[] ")) if len(cells) == 1 else [cell.replace(",", ".") for cell in cells]
    )
    try:
        vector = np.array(numbers, np.float64)
    except ValueError as error:
        raise InputError(f"{table.where(row)}: a feature is not a number ({str(error)[:80]})") from None
    if not (np.abs(vector) < 1e30).all():
        raise InputError(f"{table.where(row)}: a feature is missing or infinite; give a plain number")
    return vector


def _check_sentences(corpus: Corpus) -> Corpus:
    for row in corpus.rows:
        words = words_of(row.sentence)
        if MARKS.issuperset(words) or len(words) > MOST_WORDS:
            problem = f"has {len(words):,} words" if len(words) > MOST_WORDS else "is missing"
            raise InputError(f"{row.where}: the sentence {problem}; give one of at most {MOST_WORDS} words")
    return corpus
