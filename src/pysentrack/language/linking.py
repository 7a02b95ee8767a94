"""Decides which noun or pronoun fills each argument of each word (Yu et al. 2015, Appendix A).

A word's first argument is the noun that governs it, and its others are the nouns that it governs. In "the dog near the
door", this gives near(dog, door). A word that a verb governs, such as an adverb, takes its first argument from the verb.
"""

from collections.abc import Callable
from dataclasses import replace

from pysentrack.errors import InputError
from pysentrack.language import modifiers, nouns, verbs
from pysentrack.language.clauses import Segment
from pysentrack.language.draft import Draft, Event, Fact, Mention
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
    "TIME": modifiers.link_time,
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
            _distribute(draft, mention, peer, is_one_clause=len(segments) == 1)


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


def _distribute(draft: Draft, first: Mention, peer: Mention, *, is_one_clause: bool) -> None:
    """Says of a peer what the sentence says of the first: in "a person and a dog ran", that the dog ran too."""
    phrase = first.node.parent if first.node else None

    def is_inside(position: float) -> bool:
        return phrase is not None and phrase.start <= position < phrase.end

    # The second of "two people with bags" needs a bag of its own.
    twins = {first: peer}
    for other in [other for other in draft.mentions if peer.original and is_inside(other.position)]:
        if other is not first and other not in first.peers and not other.original:
            twins[other] = replace(other, position=other.position + 0.01, original=other, peers=[])
            draft.mentions.append(twins[other])
    shared = [
        fact
        for fact in draft.facts
        if not twins.keys().isdisjoint(fact.arguments) and not any(one in fact.arguments for one in first.peers)
        if peer.original or not is_inside(fact.position)
    ]
    events: dict[Event, Event] = {}
    for event in [event for event in draft.events if event.head in shared]:
        is_apart = is_one_clause and not event.is_ongoing and not event.describes_noun and event.subject is first
        timings = event.timings if event.negated or event.describes_noun else ("ever",) if is_apart else ("while",)
        events[event] = replace(event, parent=event.parent or event, timings=timings, position=event.position + 0.01)
        events[event].is_twin_of, events[event].subject = event, twins.get(event.subject or first, event.subject)
        draft.events.append(events[event])
        shared += [
            fact
            for fact in draft.facts
            if fact.event is event and not fact.describes_noun and fact not in shared and peer not in fact.arguments
        ]
    for fact in shared:
        arguments = tuple(twins.get(argument, argument) for argument in fact.arguments)
        copy = Fact(
            fact.entry,
            arguments,
            events.get(fact.event, fact.event),
            fact.position + 0.0001,
            fact.typed,
            fact.amount,
            fact.describes_noun,
        )
        draft.facts.append(copy)
        if fact.event in events and fact is fact.event.head:
            copy.event.head = copy
    if moved := next((twin for event, twin in events.items() if not event.describes_noun or event.negated), None):
        # The peer's own adjectives belong to the clause that it takes part in.
        for fact in (fact for fact in draft.facts if fact.describes_noun and fact.arguments[0] is peer):
            fact.event = moved if not moved.negated or peer.event.negated else fact.event
        peer.event = moved if not moved.negated or peer.event.negated else peer.event
    elif first.event.subject is first and not any(
        peer in fact.arguments and not fact.describes_noun for fact in draft.facts
    ):
        # "A person and a dog" are there together.
        peer.event = Event(peer.position, first.event.sentence, first.event, subject=peer, is_twin_of=first.event)
        draft.events.append(peer.event)
        for fact in (fact for fact in draft.facts if fact.describes_noun and fact.arguments[0] is peer):
            fact.event = peer.event
