"""Decides which noun or pronoun fills each argument of each word (Yu et al. 2015, Appendix A).

A word's first argument is the noun that governs it, and its others are the nouns that it governs. In "the dog near the
door", this gives near(dog, door). A word that a verb governs, such as an adverb, takes its first from the verb.
"""

from collections.abc import Callable

from pysentrack.errors import InputError
from pysentrack.language import modifiers, nouns, times, verbs
from pysentrack.language.clauses import Segment
from pysentrack.language.distribution import distribute
from pysentrack.language.draft import Draft, Event, Mention
from pysentrack.language.function_words import THEY
from pysentrack.language.government import Node, head
from pysentrack.language.tokens import Token

OMITTED = Token("PRO", "(same subject)")


def _link_noun(draft: Draft, noun: Node) -> None:
    nouns.mention(draft, noun)


_LINKERS: dict[str, Callable[[Draft, Node], None]] = {
    "N": _link_noun,
    "PRO": _link_noun,
    "D": modifiers.link_determiner,
    "OWNER": modifiers.link_owner,
    "A": modifiers.link_word,
    "ADV": modifiers.link_word,
    "DEGREE": Draft.omit,
    "PURPOSE": Draft.omit,
    "PP": modifiers.link_phrase,
    "PPM": modifiers.link_phrase,
    "BYP": modifiers.check_agent,
    "OR": modifiers.check_choice,
    "TIME": times.link_time,
    "VP": verbs.link_verb_phrase,
}


def link(draft: Draft, segments: list[Segment]) -> None:
    """Fills the draft with the mentions, facts and events of each clause, and with what has to be left out."""
    for number, segment in enumerate(segments):
        sentence, predicate = segment.node, segment.node.child("VP")
        for node in filter(None, (sentence, predicate)):
            draft.event_of[node] = Event(node.start, sentence)
            draft.events.append(draft.event_of[node])
        earlier = [one for one in segments[:number] if one.node not in draft.settled]
        if predicate:
            inherits = segment.join == "or" and draft.home(earlier[-1].node.children[-1]).negated
            draft.event_of[predicate].negated = inherits or segment.join == "without" or bool(sentence.child("NOT"))
        subjects, noun = _open_subjects(draft, earlier), head(sentence)
        if not noun and not subjects:
            raise InputError("the sentence has no subject; say who or what does it")
        kinds = noun.token.kinds if noun else subjects[0].kinds
        if (
            (noun.token.form == "plural" or noun.token.text in THEY or sentence.child("NPS"))
            if noun
            else subjects[0].is_several
        ):
            kinds |= {"@plural"}
        if predicate and segment.is_subordinate and not verbs.use_of(draft, predicate, kinds):
            draft.omit(sentence)
            draft.gaps[-1].event = draft.event_of[predicate]
            draft.gaps[-1].event.negated |= bool(predicate.child("NOT"))
            draft.events = [event for event in draft.events if event.sentence is not sentence]
            continue
        draft.event_of[sentence].subject = _subject(draft, sentence, subjects)
        _visit(draft, sentence)
    for mention in list(draft.mentions):
        for peer in mention.peers:
            distribute(draft, mention, peer, is_one_clause=len(segments) == 1)


def _visit(draft: Draft, node: Node) -> None:
    if node not in draft.settled and (linker := _LINKERS.get(node.label)):
        linker(draft, node)
    for child in node.children if node not in draft.settled else ():
        _visit(draft, child)


def _open_subjects(draft: Draft, earlier: list[Segment]) -> list[Mention]:
    """Returns the earlier subjects that an omitted subject may refer to.

    In "A stood while B ran and then left", both B and A may be the one who left.
    """
    subjects = []
    for segment in reversed(earlier):
        if subject := draft.event_of[segment.node].subject:
            subjects.append(subject)
        if segment.timings != ("while",) and not segment.join.endswith("after"):
            break
    return subjects


def _subject(draft: Draft, sentence: Node, subjects: list[Mention]) -> Mention:
    noun = head(sentence)
    several = next((subject for subject in subjects if subject.is_several), None)
    if noun and not (several and noun.token.text in THEY):
        return nouns.mention(draft, noun)
    if noun or subjects[0].is_several:
        # All that is said of several objects must be said of one mention, to be shared out among them.
        draft.mention_of[noun or sentence] = several or subjects[0]
    else:
        position = max(sentence.start - 0.5, subjects[0].position + 0.9)
        draft.mention_of[sentence] = Mention(OMITTED, None, position, draft.event_of[sentence], antecedents=subjects)
        draft.mentions.append(draft.mention_of[sentence])
    return draft.mention_of[noun or sentence]
