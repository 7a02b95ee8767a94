"""An n-gram model of clause structure, by which the decoder scores each sentence.

It sees only a sentence's "joints": verbs, conjunctions, pronouns and punctuation. So it can penalise "is a pub
near the river serves tea", whose two verbs are too far apart for the word n-gram model.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from pysentrack.translation.bitext import END, Bitext
from pysentrack.translation.ngrams import Ngrams, estimate
from pysentrack.translation.text import MARKS, lemmas

_ORDER = 3
_JOINING = MARKS | {"that", "which", "who", "and", "but", "it", "they", "he", "she", "are", "were", "have"}
_OPENERS = MARKS | {"and", "but", "that", "which", "who", "where", "while", "then"}
_OPENERS |= {"at", "by", "for", "from", "in", "into", "near", "on", "onto", "towards", "with", "without"}


@dataclass(frozen=True)
class ClauseModel:
    joints: frozenset[int]
    """The ids of the verbs, conjunctions, pronouns and punctuation that are modelled. Others are skipped."""
    ngrams: Ngrams

    @staticmethod
    def learn(bitext: Bitext) -> "ClauseModel":
        words = bitext.vocabulary.words
        joints = frozenset(
            number for number, word in enumerate(words) if word in _JOINING or _is_verb_form(word, ("s", "ing"))
        )
        skeletons = [[word for word in target if word in joints] for target in bitext.targets]
        return ClauseModel(joints, estimate(skeletons, len(words), _ORDER))

    def joints_of(self, words: Iterable[int]) -> list[int]:
        return [word for word in words if word in self.joints]

    def score(self, joints: list[int]) -> float:
        """The log probability of a sentence's sequence of verbs, conjunctions, pronouns and punctuation."""
        return self.ngrams.model.fluency([*joints, END])


def opens_constituent(word: str) -> bool:
    """Whether the word begins a part that a sentence could end without, as "near", "which" and "serving" do."""
    return word in _OPENERS or _is_verb_form(word, ("ing", "ed"))


def _is_verb_form(word: str, endings: tuple[str, ...]) -> bool:
    """Whether the word can be an inflected verb with one of these endings, as "serves" and "was" are with "s"."""
    return word.endswith(endings) and bool(lemmas(word, "verb") - {word})
