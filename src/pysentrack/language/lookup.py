"""Finds every token that can begin at each piece of the text: from the lexicon, the vocabulary and the dictionary."""

from collections.abc import Iterator

from pysentrack.language import dictionary, function_words
from pysentrack.language.glossary import Glossary, form_of
from pysentrack.language.quantities import quantity_tokens
from pysentrack.language.spelling import is_word
from pysentrack.language.text import PAUSE, STOP, Sentence
from pysentrack.language.thesaurus import VERB_SECTIONS, Line, kinds_of, lines_of, split_verbs, thesaurus
from pysentrack.language.tokens import DICTIONARY_COST, UNKNOWN_COST, VOCABULARY_COST, Choices, Form, Token, starting_at

_LONGEST_IDIOM = 7  # words
_NO_MEANING_COST = 2  # added for a preposition that checks nothing
_UNUSUAL_USE_COST = 5  # added for a noun that is taken as a verb, or for a word in -ing that is taken as a noun
_SIDES = (" the left", " the right", " the top", " the bottom", " the middle")
_SECTIONS = {
    "adjective": "A",
    "phrase": "A_PHRASE",
    "adverb": "ADV",
    "degree": "DEGREE",
    "preposition": "P",
    "path": "PM",
    "action": "ACTION",
}
_CLOSED_CLASSES = (
    "D",
    "PRO",
    "N_ONE",
    "NOT",
    "REL",
    "AND",
    "OR",
    "JOIN",
    "BY",
    "P",
    "PM",
    "P_OF",
    "BE",
    "COUNT",
    "TO",
    "",
)


def lexicon_tokens(text: Sentence, glossary: Glossary) -> Choices:
    """The tokens of the lexicon's words, of function words and of quantities."""
    choices = _spelt(text, glossary)
    _add(choices, list(quantity_tokens(text, choices, glossary)))
    return _with_rests(choices, text)


def english_tokens(text: Sentence, glossary: Glossary) -> Choices:
    """The lexicon's tokens, and those of the vocabulary and the dictionary where the lexicon has none like them."""
    choices = _spelt(text, glossary)
    _add(choices, [token for start in range(len(choices)) for token in _of_vocabulary(text, start, glossary)])
    _add(choices, list(quantity_tokens(text, choices, glossary)))
    _add(choices, [token for start, own in enumerate(choices) for token in _of_dictionary(text, start, own, glossary)])
    for own in choices:
        own[:] = [token for token in own if not _cuts_a_noun_short(token, choices)]
    return _with_rests(choices, text)


def _cuts_a_noun_short(token: Token, choices: Choices) -> bool:
    """Whether a phrase such as "on the left" is only the beginning of "on the left side" or "on the left lane"."""
    if token.terminal not in ("A", "A_PHRASE", "ADV_PHRASE") or not token.text.endswith(_SIDES):
        return False
    return any(
        not noun.kinds.isdisjoint(("@place", "@edge", "@body", "@abstract"))
        for noun in starting_at(choices, token.end, "N")
    )


def _add(choices: Choices, tokens: list[Token]) -> None:
    taken = {(token.start, token.end, token.terminal, token.rest) for own in choices for token in own}
    for token in tokens:
        if (token.start, token.end, token.terminal, token.rest) not in taken:
            choices[token.start].append(token)


def _phrases(text: Sentence, start: int, longest: int) -> Iterator[tuple[list[str], int]]:
    """Each run of words from `start`, with its end. A run may hold a full stop, as "St. Bernard" does."""
    words: list[str] = []
    for end, piece in enumerate(text.pieces[start:], start + 1):
        if len(words) == longest or piece.text == PAUSE or not (words or piece.text.isalnum()):
            return
        if piece.text.isalnum():
            words = [*words, piece.text]
            yield words, end


def _spelt(text: Sentence, glossary: Glossary) -> Choices:
    choices: Choices = [[] for _ in text.pieces]
    for start, piece in enumerate(text.pieces):
        own = choices[start]
        if piece.text == PAUSE:
            own.append(Token("", PAUSE, start, start + 1, 0))
        if piece.text in (PAUSE, STOP, "&"):
            own.append(Token("AND", piece.text, start, start + 1))
        for words, end in _phrases(text, start, glossary.longest):
            tokens = list(glossary.spellings.get(" ".join(words), ()))
            if not any(token.terminal == "N" for token in tokens):
                singulars = (" ".join([*words[:-1], stem]) for stem in dictionary.regular_stems(words[-1], "noun"))
                nouns = (token for singular in singulars for token in glossary.spellings.get(singular, ()))
                tokens += [
                    token._replace(text=" ".join(words), form="plural") for token in nouns if token.terminal == "N"
                ]
            if words == ["people"] and not tokens:
                tokens = [
                    token._replace(text="people", form="plural") for token in glossary.spellings.get("person", ())
                ]
            # "Who" and "what" ask a question only at the start. Later they begin a relative clause.
            is_late = start > 0 and not any(
                one.terminal == "OPENER" and one.end == start for own in choices for one in own
            )
            own += [token._replace(start=start, end=end) for token in tokens if not (token.role == "who" and is_late)]
        if any(token.terminal == "V_ALONE" and " " in token.text for token in own):
            # The lexicon's own "started moving" comes before the start of "moving".
            own[:] = [
                token._replace(cost=token.cost + _UNUSUAL_USE_COST * (token.terminal == "ASPECT")) for token in own
            ]
    return choices


def _of_vocabulary(text: Sentence, start: int, glossary: Glossary) -> Iterator[Token]:
    known, word = thesaurus().words, text.word(start)
    stems = dictionary.lemmas(word, "verb")
    for words, end in _phrases(text, start, _LONGEST_IDIOM):
        if end - start > len(words):
            break
        token = Token("", " ".join(words), start, end, VOCABULARY_COST, lemma=" ".join(words))
        yield from _modifiers(token, glossary)
        yield from _nouns(token, words, glossary)
        for stem in stems:
            lemma = " ".join([stem, *words[1:]])
            lines = [*known.get(lemma, ()), *known.get(" ".join([stem, "_", *words[1:]]), ())]
            lines = [line for line in lines if line.section in VERB_SECTIONS]
            lines = [line for line in lines if line.relation == "~" or " Y" not in line.target]
            yield from _verbs(token._replace(lemma=lemma, form=form_of(word, is_base=word == stem)), lines, glossary)
    for stem in stems:
        for rest in split_verbs().get(stem, ()):
            token = Token("", word, start, start + 1, VOCABULARY_COST, lemma=f"{stem} _ {rest}", rest=rest)
            yield from _verbs(token._replace(form=form_of(word, is_base=word == stem)), known[token.lemma], glossary)


def _modifiers(token: Token, glossary: Glossary) -> Iterator[Token]:
    lines = thesaurus().words.get(token.text, ())
    for section in dict.fromkeys(line.section for line in lines if line.section in _SECTIONS):
        senses = glossary.senses(lines_of(token.text, section))
        is_empty = section == "preposition" and not any(sense.parts for sense in senses)
        # A phrase or a particle must follow its verb, so that "cars in left" is not "cars left, going in".
        follows = " " in token.text or any(line.section == "preposition" for line in lines)
        terminal = "ADV_PHRASE" if section == "adverb" and follows else _SECTIONS[section]
        yield token._replace(terminal=terminal, senses=senses, cost=token.cost + _NO_MEANING_COST * is_empty)


def _nouns(token: Token, words: list[str], glossary: Glossary) -> Iterator[Token]:
    for stem in dictionary.lemmas(words[-1], "noun"):
        lemma = " ".join([*words[:-1], stem])
        if lines_of(lemma, "noun") or (lemma != token.text and glossary.noun(lemma)):
            sense, kinds = glossary.noun_sense(lemma), kinds_of(lemma)
            # With a zone named "area", "the restricted area" is that zone.
            is_zone = any("@place" in one.kinds for one in glossary.spellings.get(stem, ()))
            if sense or "@place" not in kinds or not is_zone:
                form: Form = "plural" if lemma != token.text or "@plural" in kinds else ""
                yield token._replace(
                    terminal="N", lemma=lemma, senses=(sense,) if sense else (), kinds=kinds, form=form
                )
            return


def _verbs(token: Token, lines: list[Line], glossary: Glossary) -> Iterator[Token]:
    """A token for each way of using the verb: with an object or without, and in each section that lists it."""
    uses: dict[tuple[str, str], list[Line]] = {}
    for line in lines:
        takes_object = " X" in line.target and line.section != "mutual verb"
        terminals = ("V_ALONE", "V_OBJECT") if line.relation == "~" else ("V_OBJECT" if takes_object else "V_ALONE",)
        for terminal in ("V_SPLIT",) if token.rest else terminals:
            uses.setdefault((terminal, line.section.removesuffix("verb").strip()), []).append(line)
    for (terminal, role), own in uses.items():
        senses = glossary.senses(own)
        is_plain = not senses and " " not in token.lemma
        yield token._replace(
            terminal=terminal, role=role, senses=senses, cost=DICTIONARY_COST if is_plain else token.cost
        )


def _of_dictionary(text: Sentence, start: int, own: list[Token], glossary: Glossary) -> Iterator[Token]:
    """Tokens that have a category and no meaning."""
    word, single = text.word(start), {token.terminal for token in own if token.end == start + 1}
    token = Token("", word, start, start + 1, DICTIONARY_COST, lemma=word)
    if word[0].isdigit() or ("COUNT" in single and word != "no"):
        yield from (token._replace(terminal=terminal, cost=token.cost + _UNUSUAL_USE_COST) for terminal in ("A", "N"))
        return
    if not word.isalnum() or word in function_words.UNSUPPORTED or not single.isdisjoint(_CLOSED_CLASSES):
        return
    categories = dictionary.look_up(word)
    if not categories and not is_word(word, glossary) and not (categories := dictionary.compound_noun(word)):
        token = token._replace(cost=UNKNOWN_COST, role="unknown")
        is_verb = word.endswith(("ed", "ing", "s"))
        categories = dict.fromkeys(["noun", "adj", *["verb"] * is_verb, *["adv"] * word.endswith("ly")], (word,))
    is_inflected_verb = word not in categories.get("verb", (word,))
    for category, (lemma, *_) in categories.items():
        if category == "noun":
            cost = token.cost + _UNUSUAL_USE_COST * (word.endswith("ing") and is_inflected_verb)
            yield token._replace(terminal="N", lemma=lemma, cost=cost, form="plural" if lemma != word else "")
        elif category == "verb" and not any(one.terminal.startswith("ADV") and one.entry for one in own):
            form = form_of(word, is_base=word == lemma and token.role != "unknown")
            cost = token.cost + _UNUSUAL_USE_COST * ("N" in single or ("A" in single and form == "base"))
            yield from (
                token._replace(terminal=name, lemma=lemma, form=form, cost=cost) for name in ("V_ALONE", "V_OBJECT")
            )
        elif category in ("adj", "adv") and not (category == "adj" and is_inflected_verb):
            # A participle is left to the verb, so that "is smoking" is never passed over as an adjective.
            yield token._replace(terminal="A" if category == "adj" else "ADV")


def _with_rests(choices: Choices, text: Sentence) -> Choices:
    """Adds the second parts of split verbs, and drops the split verbs whose second part never comes."""
    for own in choices:
        for token in [token for token in own if token.rest]:
            terminal = "PRT" if token.rest in function_words.PARTICLES else "PRT_PREPOSITION"
            rests = [
                Token(terminal, token.rest, start, found[1], 0)
                for start in range(token.end + 1, len(choices))
                if text.word(start) in token.rest and (found := text.phrase_at(start, {token.rest: None}))
            ]
            for rest in rests:
                if rest not in choices[rest.start]:
                    choices[rest.start].append(rest)
            if not rests:
                own.remove(token)
    return choices
