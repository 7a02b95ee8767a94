"""Refuses what cannot be answered, naming every word in the way and what to do about it."""

from difflib import get_close_matches
from math import inf

from pysentrack.errors import InputError, UnknownWordError
from pysentrack.language.clauses import Segment
from pysentrack.language.dictionary import lemmas
from pysentrack.language.draft import Draft, Event, MisparseError
from pysentrack.language.function_words import UNSUPPORTED
from pysentrack.language.glossary import Glossary
from pysentrack.language.government import Node
from pysentrack.language.messages import ZONE_ADVICE, listed, quoted
from pysentrack.language.nouns import VIEWPOINTS
from pysentrack.language.ranking import Ranking
from pysentrack.language.reading import Omission, Question
from pysentrack.language.text import Sentence
from pysentrack.language.thesaurus import VERB_SECTIONS, is_place, thesaurus
from pysentrack.language.tokens import Choices, Token
from pysentrack.vocabulary import Entry

_MOST_SUGGESTIONS = 4
_LIKENESS = 0.8  # the least similarity of spelling, from 0 to 1, at which a word is suggested
_TEACHING = "To teach a verb, give examples of it (docs/learning.md) or define it (docs/lexicons.md)"
_EXPECTED = {
    "NOMINAL": "a noun",
    "V_ALONE": "a verb",
    "A_PHRASE": "an adjective",
    "P": "a preposition",
    "JOIN": '"and then"',
}


class RefusedOmissionError(UnknownWordError):
    """A phrase can be neither checked nor left out. Another clip's labels, or a clip's pixels, may check it."""

    def __init__(self, message: str, omissions: tuple[Omission, ...] = ()) -> None:
        super().__init__(message)
        self.omissions = omissions


def require_meanings(draft: Draft, segments: list[Segment]) -> None:
    """Refuses a sentence whose main verb has no meaning, or one of whose participants is not even a word."""
    words = list(draft.meaningless)
    if len(segments) == 1 and not segments[0].node.child("VP"):
        # With no other verb, that of "a man who is waving" is the main one.
        words += [verb for gap in draft.gaps for verb in gap.verbs]
    if not words:
        return
    words += [leaf.token for segment in segments for leaf in segment.node.leaves() if leaf.token.role == "unknown"]
    words = sorted({word.start: word for word in words}.values(), key=lambda word: word.start)
    message = ". ".join(_fault(word, draft.text, draft.glossary) for word in words)
    if any(word.terminal != "N" and word.role != "unknown" for word in words):
        raise InputError(f"{message}. {_TEACHING}")
    raise UnknownWordError(f"{message}. `pysentrack words` lists the words that have a meaning")


def _fault(word: Token, text: Sentence, glossary: Glossary) -> str:
    place = text.located(word.start, word.end)
    if word.role == "unknown":
        similar = get_close_matches(word.text, sorted(glossary.single_words), _MOST_SUGGESTIONS, _LIKENESS)
        return f"unknown word {place}" + (f"; did you mean {listed(map(quoted, similar))}?" if similar else "")
    if not word.kinds.isdisjoint(VIEWPOINTS):
        return f'{place} is not an object in the picture; say what is seen, as in "a car ahead of us"'
    if word.terminal == "N":
        return f"{place} is neither a noun of the lexicon nor a label of the clip"
    if word.role == "object":
        return f"{place} is a pose or an action that boxes do not show"
    nearest = [quoted(_with_objects(entry)) for entry in _nearest_verbs(word, glossary)[:_MOST_SUGGESTIONS]]
    return f"{place} has no meaning in this lexicon" + (f"; the nearest in sense: {listed(nearest)}" if nearest else "")


def _nearest_verbs(word: Token, glossary: Glossary) -> list[Entry]:
    """The verbs that the vocabulary lists as near, and then the lexicon's other uses of the same verb."""
    lines = thesaurus().words.get(word.lemma, []) + thesaurus().words.get(word.lemma.replace(" ", " _ ", 1), [])
    targets = [target for line in lines if line.section in VERB_SECTIONS for target in line.target.split(", ")]
    near = [parts[0].entry for target in targets if (parts := glossary.parts(target))]
    stems = set(lemmas(word.text.partition(" ")[0], "verb"))
    verbs = [entry for entry in glossary.entries if entry.category == "verb" and entry.forms]
    same = [verb for verb in verbs if verb.forms[0].partition(" ")[0] in stems and not near and " " not in word.lemma]
    return list(dict.fromkeys([*near, *same]))


def _with_objects(entry: Entry) -> str:
    return (
        entry.word.replace(" ", " X ", 1) + " Y"
        if len(entry.roles) == 3
        else entry.word + " X" * (len(entry.roles) - 1)
    )


def require_soundness(draft: Draft, events: list[Event], root: Node, question: Question | None) -> None:
    """Refuses a reading whose hits could be wrong: leaving a word out is safe only where that can only add hits."""
    is_limited = any(mention.count and mention.count.bounds.most < inf for mention in draft.mentions)
    if gaps := [gap for gap in draft.gaps if is_limited or gap.event.is_under_negation]:
        words = listed((quoted(word) for gap in gaps for word in draft.text.typed_words(gap.pieces)), "and")
        reason = "the count has an upper limit" if is_limited else "it is under a negation"
        message = _cannot_leave_out(words, reason)
        if any(is_place(gap.noun) for gap in gaps):
            message += f". {ZONE_ADVICE}"
        if any(gap.kind != "other" for gap in gaps):
            raise RefusedOmissionError(message, draft.omissions({}))
        raise InputError(message)
    for event in events:
        if event.parent and event.parent.is_under_negation and event.is_twin_of is not event.parent:
            raise InputError(
                f"{quoted(draft.typed(event.sentence))} denies two things together; "
                'deny one plain verb, as in "did not enter the yard"'
            )
    linked = {event.subject for event in events} | {one for fact in draft.facts for one in fact.arguments}
    # A pronoun or an omitted subject names nobody new, so its whole clause may be unchecked: "entered wearing a hat".
    linked |= {gap.mention for gap in draft.gaps if gap.mention and not gap.mention.entry}
    if stray := next((mention for mention in draft.mentions if mention not in linked), None):
        raise MisparseError(f"{quoted(stray.token.text)} has no part in the sentence; say what it does or where it is")
    is_statement = not question and not root.child("OPENER") and any(one.child("VP") for one in root.all("S"))
    for every in (leaf for leaf in root.leaves() if is_statement and leaf.token.role == "every"):
        if not any(gap.start <= every.start < gap.end for gap in draft.gaps):
            raise InputError(
                f"{draft.text.located(every.start, every.end)}: what holds of all cannot be searched for; "
                'leave it out to find each one, or look for an exception, as in "a car that did not stop"'
            )


def require_clauses(draft: Draft, segments: list[Segment], events: list[Event]) -> None:
    """Refuses to leave out a whole clause that another is timed from, or that limits a negation. Hits could be lost."""
    main = segments[0]
    for segment in segments[1:]:
        main = main if segment.is_subordinate else segment
        if any(event.sentence is segment.node for event in events):
            continue
        if any(event.sentence is main.node and event.negated and not event.parent for event in events):
            reason = "it is under a negation"
        elif segment is main and segment is not segments[-1]:
            reason = "the next clause is timed from it"
        else:
            continue
        raise RefusedOmissionError(_cannot_leave_out(quoted(draft.typed(segment.node)), reason), draft.omissions({}))


def _cannot_leave_out(words: str, reason: str) -> str:
    return f"{words} cannot be checked, and cannot be left out because {reason}; remove or replace it"


def unparsed(text: Sentence, choices: Choices, ranking: Ranking, glossary: Glossary) -> InputError:
    """Returns the error for a sentence that has no parse."""
    covered = {index for own in choices for token in own for index in range(token.start, token.end)}
    faults = []
    for index, piece in enumerate(text.pieces):
        if piece.text in UNSUPPORTED and (index not in covered or (index and piece.text in ("if", "whether"))):
            faults.append(f"{text.located(index, index + 1)} is not supported: {UNSUPPORTED[piece.text]}")
        elif not piece.text.isalnum() and index not in covered:
            faults.append(f"{text.located(index, index + 1)} is not a word; write it out or remove it")
    if not faults:
        faults.append(_ungrammatical(text, ranking))
    unknown = {token.start: token for own in choices for token in own if token.role == "unknown"}
    faults += [_fault(token, text, glossary) for token in unknown.values()]
    return (UnknownWordError if unknown else InputError)(". ".join(faults))


def _ungrammatical(text: Sentence, ranking: Ranking) -> str:
    if ranking.is_exhausted:
        return "the sentence can be taken in too many ways; use a shorter one"
    position, terminals = ranking.obstacle()
    expected = listed([name for terminal, name in _EXPECTED.items() if terminal in terminals] or ["the end"])
    if position == len(text.pieces):
        return f"the sentence stops short after {text.located(position - 1, position)}; expected {expected}"
    place = f"follow {quoted(text.typed(position - 1, position))}" if position else "begin the sentence"
    return f"{text.located(position, position + 1)} cannot {place}; expected {expected}"
