"""A lexicon as the parser sees it: the tokens that its spellings make, and what the vocabulary means in its terms."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache

from pysentrack.language import function_words
from pysentrack.language.reading import Bounds
from pysentrack.language.thesaurus import Line, kinds_of, lines_of, thesaurus
from pysentrack.language.tokens import Form, Part, Sense, Token, fitting
from pysentrack.vocabulary import Category, Entry, normalise

_TERMINALS = {"noun": "N", "adjective": "A", "adverb": "ADV", "preposition": "P", "motion preposition": "PM"}
_CATEGORIES: dict[str, Category] = {
    "adjective": "adjective",
    "phrase": "adjective",
    "adverb": "adverb",
    "@describing": "adjective",
}
# Requiring an earlier vowel tells a participle such as "carrying" from a verb such as "bring".
_ING = re.compile(r"\w*[aeiouy]\w*ing\b")
_PART = re.compile(r"(?P<not>not )?(?P<word>.+?)(?P<objects>(?: [XY])*)(?: <(?P<noun>.+)>)?")
_WIDER_NOUNS = {"someone": "person", "something": "object"}


class Glossary:
    def __init__(self, entries: tuple[Entry, ...]) -> None:
        self.entries = tuple(dict.fromkeys(entries))
        self._by_word: dict[tuple[str, int], list[Entry]] = {}
        for entry in self.entries:
            self._by_word.setdefault((entry.word, len(entry.roles)), []).append(entry)

        self.spellings: dict[str, list[Token]] = {}
        """Tokens of the lexicon and of function words, which have no position yet."""
        tokens = [
            Token(terminal, text, role=role)
            for (terminal, role), texts in function_words.FUNCTION_WORDS.items()
            for text in texts
        ]
        # An entry whose main spelling is this word comes before entries that list it only as another form.
        content = (token for entry in self.entries for token in _tokens_of(entry))
        for token in (*tokens, *sorted(content, key=lambda token: token.text != token.lemma)):
            self.spellings.setdefault(token.text, []).append(token)
        for text, (meant, role) in function_words.STAND_INS.items():
            if not self.noun(text) and (noun := self.noun(meant) or self.noun(_WIDER_NOUNS[meant])):
                token = _tokens_of(noun)[0]._replace(terminal="N_INDEFINITE", text=text, role=role)
                self.spellings.setdefault(text, []).append(
                    token._replace(bounds=Bounds(0, 0) if role == "no" else None)
                )
        self.longest = max(spelling.count(" ") + 1 for spelling in self.spellings)

    @cached_property
    def single_words(self) -> frozenset[str]:
        rests = (token.rest for tokens in self.spellings.values() for token in tokens)
        return frozenset(" ".join((*self.spellings, *rests)).split())

    def noun(self, spelling: str) -> Entry | None:
        return next(
            (token.entry for token in self.spellings.get(spelling, ()) if token.terminal in ("N", "N_INDEFINITE")), None
        )

    def entry(self, word: str, arity: int, category: Category = "verb") -> Entry | None:
        """The word that is not a noun and has this main spelling, in the given category if there is a choice."""
        entries = [entry for entry in self._by_word.get((word, arity), ()) if entry.category != "noun"]
        return min(entries, key=lambda entry: entry.category != category, default=None)

    def parts(self, target: str, category: Category = "verb") -> tuple[Part, ...] | None:
        """Resolves a target such as "walked + approached X". Returns None if the lexicon lacks one of its words."""
        parts = []
        for text in target.split(" + ") if target != "-" else ():
            found = _PART.fullmatch(text)
            assert found
            noun = self.noun(found["noun"]) if found["noun"] else None
            entry = self.entry(found["word"], 1 + len(found["objects"].split()) + bool(noun), category)
            if not entry or (found["noun"] and not noun):
                return None
            parts.append(Part(entry, noun, is_negated=bool(found["not"])))
        return tuple(parts)

    def senses(self, lines: Iterable[Line]) -> tuple[Sense, ...]:
        """The senses that these lines give, without those whose targets the lexicon lacks."""
        return tuple(
            Sense(parts, line.relation == ">", line.condition)
            for line in lines
            if line.relation != "~"
            and (parts := self.parts(line.target, _CATEGORIES.get(line.section, "verb"))) is not None
        )

    def noun_sense(self, noun: str) -> Sense | None:
        """The lexicon's nearest noun, going up from kind to kind: a minivan is a van, or else a vehicle."""
        if entry := self.noun(noun):
            return Sense((Part(entry),))
        senses = []
        for line in lines_of(noun, "noun"):
            wider, _, more = line.target.partition(" + ")
            if sense := self.noun_sense(wider):
                parts = self.parts(more, "adjective") if more else ()
                is_partial = sense.is_partial or line.relation == ">" or parts is None
                senses.append(Sense((*sense.parts, *(parts or ())), is_partial))
        return min(senses, key=lambda sense: sense.is_partial, default=None)

    def rewrite(self, section: str, word: str, tags: Collection[str] = ()) -> Sense | None:
        """What a word becomes in some context, as "entered X" becomes "entered" where X is the "@picture"."""
        return fitting(self.senses(thesaurus().rewrites.get((section, word), ())), tags)


@lru_cache(maxsize=32)
def glossary_of(entries: tuple[Entry, ...]) -> Glossary:
    return Glossary(entries)


def form_of(verb: str, *, is_base: bool) -> Form:
    if is_base:
        return "base"
    return "ing" if _ING.match(verb) else "third" if verb.partition(" ")[0].endswith("s") else "past"


@lru_cache(maxsize=4096)
def _tokens_of(entry: Entry) -> tuple[Token, ...]:
    tokens = []
    for text in filter(None, dict.fromkeys(map(normalise, (entry.word, *entry.forms)))):
        token = Token(_TERMINALS.get(entry.category, ""), text, senses=(Sense((Part(entry),)),), lemma=entry.word)
        if entry.category == "verb":
            is_base = text in entry.forms[:1] and text not in (entry.word, *entry.forms[3:])
            token = token._replace(form=form_of(text, is_base=is_base))
            stem, _, rest = text.partition(" ")
            if len(entry.roles) < 3:
                tokens.append(token._replace(terminal="V_OBJECT" if len(entry.roles) == 2 else "V_ALONE"))
            if len(entry.roles) > 1 and rest:
                tokens.append(token._replace(terminal="V_SPLIT", text=stem, rest=rest))
        elif entry.category == "noun":
            # A zone is a place whatever it is called, and a label is never one of the picture's own parts.
            kinds = frozenset([entry.word, "@place"]) if "zone" in entry.gloss.split() else kinds_of(entry.word)
            terminal = "N_INDEFINITE" if text in function_words.INDEFINITE_NOUNS else "N"
            tokens.append(token._replace(terminal=terminal, kinds=kinds, form="plural" if "@plural" in kinds else ""))
        elif entry.category == "adverb" and " " in text:
            # A multi-word adverb must follow its verb, so that "the person to the left ran" does not mean "ran
            # leftwards".
            tokens.append(token._replace(terminal="ADV_PHRASE"))
        else:
            tokens.append(token)
    return tuple(tokens)
