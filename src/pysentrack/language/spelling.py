"""Corrects plain typing slips. A word of English, or of the lexicon, is never taken for a slip."""

from collections.abc import Iterator
from string import ascii_lowercase

from pysentrack.language.dictionary import look_up, regular_stems
from pysentrack.language.function_words import UNSUPPORTED
from pysentrack.language.glossary import Glossary
from pysentrack.language.quantities import QUANTITY_WORDS
from pysentrack.language.text import Sentence
from pysentrack.language.thesaurus import single_words

_KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm"
_VOWELS = "aeiou"
_SHORTEST_SLIP = 3  # letters
_SHORTEST_WRONG_LETTER = 4  # letters; a shorter word is one letter away from too many others
_LONGEST_SLIP = 16  # letters


def corrected(text: Sentence, glossary: Glossary) -> tuple[Sentence, tuple[tuple[str, str], ...]]:
    """Returns the text with its slips corrected, and each slip with the word that it was read as."""
    pieces, corrections = list(text.pieces), []
    for index, piece in enumerate(pieces):
        word, typed = piece.text, text.typed(index, index + 1)
        is_name = index > 0 and typed.istitle()
        if is_name or not word.isalpha() or not _SHORTEST_SLIP <= len(word) <= _LONGEST_SLIP or is_word(word, glossary):
            continue
        edits = list(_edits(word))
        meant = next((edit for edit in edits if edit in glossary.single_words), None)
        if meant := meant or next((edit for edit in edits if _is_in_vocabulary(edit)), None):
            pieces[index] = piece._replace(text=meant)
            corrections.append((typed, meant))
    return Sentence(text.source, tuple(pieces)), tuple(corrections)


def is_word(word: str, glossary: Glossary) -> bool:
    known = (glossary.single_words, single_words(), QUANTITY_WORDS, UNSUPPORTED)
    forms = (word, *regular_stems(word, "noun"))
    return bool(look_up(word)) or any(form in words for words in known for form in forms)


def _is_in_vocabulary(word: str) -> bool:
    forms = (word, *(lemma for lemmas in look_up(word).values() for lemma in lemmas))
    return word in QUANTITY_WORDS or not single_words().isdisjoint(forms)


def _edits(word: str) -> Iterator[str]:
    """The words that one slip would turn into this one, with the commonest kinds of slip first."""
    cuts = [(word[:index], word[index], word[index + 1 :]) for index in range(len(word))]
    yield from (before + after[0] + letter + after[1:] for before, letter, after in cuts if after)
    yield from (before + after for before, letter, after in cuts if after.startswith(letter))
    yield from (before + letter * 2 + after for before, letter, after in cuts if before)
    if len(word) < _SHORTEST_WRONG_LETTER:
        return
    for before, letter, after in cuts:
        key = _KEYBOARD.find(letter)
        others = _KEYBOARD[max(key - 1, 0) : key + 2].strip() + _VOWELS * (letter in _VOWELS)
        yield from (before + other + after for other in others if before)
    yield from (before + letter + other + after for before, letter, after in cuts for other in ascii_lowercase)
    yield from (before + after for before, _, after in cuts if before and len(word) > _SHORTEST_WRONG_LETTER + 1)
