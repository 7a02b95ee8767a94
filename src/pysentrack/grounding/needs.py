"""Whether a clip has the columns that a word reads. A word that cannot be checked must not just come out false."""

from collections.abc import Sequence
from difflib import get_close_matches
from functools import lru_cache

import numpy as np

from pysentrack.clip import COLOUR, Clip
from pysentrack.lexicon import Lexicon
from pysentrack.predicates.formula import fields_of, needs_amount
from pysentrack.tracklets import FIELDS, Noun, column_name
from pysentrack.vocabulary import Entry, normalise

_NAMES_IT = 0.5
"""A label with less weight than this only carries a noun through a flicker."""
_GREY = 0.02
"""Footage counts as greyscale if no box's saturation exceeds this."""


def obstacle(clip: Clip, lexicon: Lexicon, entry: Entry, amount: float | None = None) -> str | None:
    """Why a word cannot be checked on a clip, as an error would say it. None if it can."""
    if amount is None and _takes_amount(lexicon, entry):
        return f'"{entry.word}" needs a number with its unit, as in "within 2 metres of" or "faster than 30 km/h"'
    for field in _column_fields(lexicon, entry):
        if field not in COLOUR and column_name(field) not in clip.columns:
            known = [*FIELDS, *clip.columns]
            nearest = get_close_matches(field, known)
            remedy = f"did you mean {' or '.join(nearest)}?" if nearest else "give a table that has it"
            where = lexicon.field_lines.get(field, lexicon.name)
            return f'{where}: "{entry.word}" reads {field}, which is no field and no column of {clip.name}; {remedy}'
    return lack_of_colour(clip, lexicon, entry)


def can_see(clip: Clip, noun: Noun) -> bool:
    """Whether the clip would show a noun if one were there: some box has its label, or the detector knows the label."""
    if noun.zone or noun.others:
        return True
    weights = dict(noun.weights)
    return any(weights.get(normalise(label), 0) >= _NAMES_IT for label in (*clip.labels, *clip.detector_labels))


def lack_of_colour(clip: Clip, lexicon: Lexicon, entry: Entry) -> str | None:
    """The `obstacle` of a word that reads colour, on a clip that has none."""
    colour = [field for field in _column_fields(lexicon, entry) if field in COLOUR]
    if colour and not shows_colour(clip, colour):
        return (
            f'"{entry.word}" needs colour, and {clip.name} has no {" or ".join(colour)}, so it cannot be checked; '
            "use footage that is not grey, or a file that `pysentrack detect` made from it"
        )
    return None


def shows_colour(clip: Clip, fields: Sequence[str]) -> bool:
    """Whether the clip has colour data. One field is enough, as a table may have only hue. An empty clip passes."""
    if not len(clip.scores):
        return True
    known = {name for name in COLOUR if name in clip.columns and not np.isnan(clip.columns[name]).all()}
    is_grey = "saturation" in known and not (clip.columns["saturation"] > _GREY).any()
    return not known.isdisjoint(fields) and (not is_grey or fields == ["brightness"])


@lru_cache(maxsize=1024)
def _takes_amount(lexicon: Lexicon, entry: Entry) -> bool:
    return needs_amount(lexicon.formulas(entry))


@lru_cache(maxsize=1024)
def _column_fields(lexicon: Lexicon, entry: Entry) -> list[str]:
    fields = fields_of(lexicon.formulas(entry))
    return sorted(field for field in fields if isinstance(field, str) and column_name(field))
