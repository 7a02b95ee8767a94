"""Which of a sentence's annotations it is a translation of (section 3.2)."""

from typing import Literal

from pysentrack.translation.bitext import Values, literal
from pysentrack.translation.corpus import Caption
from pysentrack.translation.text import lemmas, lowered

Matching = Literal["all", "last", "overlap", "predicted"]


def matched(caption: Caption, matching: Matching) -> list[Values]:
    """For all but "predicted", which takes a recogniser."""
    annotations = [row.values for row in caption.rows]
    if matching == "all" or len(annotations) == 1:
        return annotations
    if matching == "last":
        return annotations[-1:]
    said = {lemma for word in lowered(caption.sentence.replace("-", " ")) for lemma in (word, *lemmas(word))}
    return [max(reversed(annotations), key=lambda values: _overlap(values, said))]


def _overlap(values: Values, said: set[str]) -> float:
    words = [word for value in values for word in literal(value.replace("-", " ").replace("_", " "))]
    return sum(not said.isdisjoint((word, *lemmas(word))) for word in words) / max(len(words), 1)
