"""Makes the mentions of a parse: what each noun stands for, how many there are, and what a person wears."""

from dataclasses import replace
from itertools import islice
from math import inf

from pysentrack.errors import InputError
from pysentrack.language.alternatives import is_denied
from pysentrack.language.draft import Draft, Event, Mention, MisparseError
from pysentrack.language.government import NOUN_PHRASES, Node, governed, head
from pysentrack.language.messages import quoted
from pysentrack.language.reading import Count
from pysentrack.language.tokens import Part
from pysentrack.vocabulary import Entry, normalise

MOST_COPIES = 3
"""The largest count that is checked on a participant other than the subject."""
VIEWPOINTS = (
    *("@left", "@right", "@top", "@bottom", "@middle", "@edge"),
    *("@foreground", "@background", "@far", "@camera", "@picture"),
)
"""The kinds of noun that name the picture, a part of it, or the camera. They are never participants."""


def is_checkable(noun: Node) -> bool:
    """Whether the lexicon has the noun or its kind. A part of the body is no object, though a hand shows a person."""
    token = noun.token
    if noun.label == "PRO" or token.terminal == "N_ONE":
        return True
    return token.entry is not None and not ("@body" in token.kinds and token.sense().is_partial)


def viewpoint(noun: Node) -> str | None:
    """Which part of the picture a noun names. "The left side of the road" and "its left" name none."""
    kind = next((kind for kind in VIEWPOINTS if kind in noun.token.kinds), None)
    if not kind or noun.token.entry or noun.siblings("OWNER") or _is_in_a_list(noun):
        return None
    if any(word.token.role == "possessive" and word.token.text not in ("my", "our") for word in noun.siblings("D")):
        return None
    if kind == "@picture" and any(word.token.terminal == "A_NOUN" for word in noun.siblings("A")):
        return None
    return kind if all(viewpoint(governed(phrase)[0]) for phrase in _wholes(noun)) else None


def _is_in_a_list(noun: Node) -> bool:
    return any(phrase.label == "NPS" for phrase in islice(noun.ancestors(), 2))


def _wholes(noun: Node) -> list[Node]:
    return [phrase for phrase in noun.siblings("PP") if phrase.children[0].token.terminal == "P_OF"]


def absorb(draft: Draft, noun: Node, used: Node | None = None) -> None:
    """Settles a noun phrase that another word has taken in, as "entered" takes in "the room". The rest is omitted."""
    assert noun.parent is not None
    draft.settled.add(noun.parent)
    for phrase in _wholes(noun):
        absorb(draft, governed(phrase)[0])
    for other in noun.parent.children:
        if other not in (noun, used, *_wholes(noun)) and other.label not in ("D", "AND"):
            draft.omit(other)


def mention(draft: Draft, noun: Node) -> Mention:
    """Returns the mention that a noun makes. A noun that the lexicon lacks widens to its kind, or to anything."""
    if noun in draft.mention_of:
        return draft.mention_of[noun]
    token, sense = noun.token, noun.token.sense()
    determiners = [word.token.text for word in noun.siblings("D", "ELSE")]
    determiner = determiners[-1] if determiners else token.text if token.terminal == "N_ONE" else ""
    found = draft.mention_of[noun] = Mention(token, token.entry, noun.start, draft.home(noun), noun, determiner)
    draft.mentions.append(found)
    if noun.label == "N" and token.terminal != "N_ONE":
        found.entry = token.entry or draft.glossary.noun("unknown thing") or draft.glossary.noun("object")
        if not found.entry or token.role == "unknown" or (viewpoint(noun) and "@thing" not in token.kinds):
            draft.meaningless.append(token)
        if sense.is_partial:
            draft.omit(noun, "noun", found, token.lemma)
        for part in sense.parts[1:]:
            _qualify(draft, found, part, noun)
    _count(draft, found, noun)
    assert noun.parent is not None
    if (phrase := noun.parent.parent) and phrase.label == "NPS" and head(phrase) is noun:
        others = [other for other in map(head, phrase.all("NP")[1:]) if other]
        if "person" in token.kinds and any(map(is_worn, others)):
            raise MisparseError(f"{quoted(draft.typed(phrase))} lists a person with clothes; say who wears them")
        for peer in (mention(draft, other) for other in others):
            found.peers += [peer, *peer.peers]
            peer.peers = []
        if len(found.peers) > MOST_COPIES or found.count:
            raise InputError(f"{quoted(draft.typed(phrase))} names too many at once; ask about fewer")
    return found


def _qualify(draft: Draft, found: Mention, part: Part, noun: Node) -> None:
    """Adds what a noun says besides its kind: a pedestrian is on foot, and a cyclist rides a bicycle."""
    if part.entry.category == "adjective":
        draft.add_fact(part.entry, (found,), found.event, noun).describes_noun = True
    else:
        describe(draft, found, part, noun)


def describe(draft: Draft, described: Mention, part: Part, word: Node) -> Event:
    """Adds a clause that says what a noun does, as for "a moving car" or "a cyclist"."""
    event = draft.add_event(word.start, described.event, describes_noun=True)
    others = [draft.add_unsaid(part.noun, word.start + 0.5, event)] if part.noun else []
    event.head = draft.add_fact(part.entry, (described, *others), event, word)
    event.subject = event.mover = described
    return event


def is_main_subject(noun: Node) -> bool:
    *inner, sentence, root = noun.ancestors()
    return len(inner) == 1 and head(sentence) is noun and sentence is root.child("S")


def _count(draft: Draft, counted: Mention, noun: Node) -> None:
    word = next((word for word in (*noun.siblings("COUNT"), noun) if word.token.bounds), None)
    if word is None or (bounds := word.token.bounds) is None:
        return
    is_group = word.token.role == "group"
    if is_main_subject(noun):
        counted.count = Count(bounds, 0 if is_group else None, is_group)
    elif bounds.most == 0:
        _deny(draft, noun)
    elif bounds.most < inf or is_denied(noun):
        raise InputError(
            f"{draft.text.located(word.start, word.end)}: only the subject's count can have a limit or be denied; "
            "make this noun the subject"
        )
    elif is_group or bounds.least > MOST_COPIES:
        draft.omit(word, "other", counted)
    else:
        for _ in range(int(bounds.least) - 1):
            add_copy(draft, counted)


def _deny(draft: Draft, noun: Node) -> None:
    """Negates the clause of which "no bag" or "nobody" is the subject or the object."""
    phrase = next(phrase for phrase in noun.ancestors() if phrase.label not in NOUN_PHRASES)
    if phrase.label == "S":
        event = draft.event_of.get(phrase.children[-1])
    elif phrase.label == "PP" and phrase.parent and phrase.parent.label == "VP" and not phrase.parent.child("V"):
        event = draft.event_of[phrase.parent]
    else:
        event = draft.event_of.get(phrase)
    if event is None or event.negated:
        raise InputError(f'{quoted(draft.typed(phrase))} cannot be denied here; use "not" or "without", and only once')
    event.negated = True


def add_copy(draft: Draft, original: Mention) -> Mention:
    """Adds another object of which the sentence says the same, as for "two bags"."""
    copy = replace(original, position=original.position + 0.1 * (len(original.peers) + 1), original=original)
    copy.peers, copy.count, copy.determiner, copy.apart_from = [], None, "", [original, *original.peers]
    original.peers.append(copy)
    draft.mentions.append(copy)
    return copy


def is_pair(subject: Mention) -> bool:
    if subject.count:
        return subject.count.bounds == (2, inf)
    return len(subject.peers) == 1 or (subject.token.form == "plural" and not subject.peers)


def partner(draft: Draft, subject: Mention, word: Node) -> Mention:
    """Returns the second participant of "two people met" or "near each other"."""
    if subject.peers:
        return subject.peers[0]
    if is_pair(subject):
        subject.count = None
        return add_copy(draft, subject)
    if not subject.count or not subject.entry:
        raise MisparseError(
            f"{draft.text.located(word.start, word.end)} needs two participants; "
            'name the other, or use a plural, as in "two people met"'
        )
    # "Three people met" means that three people each met someone, in one group.
    if subject.count.bounds.least > 2:
        subject.count = Count(subject.count.bounds, 0, is_group=True)
    other = draft.add_unsaid(subject.entry, word.start + 0.5, draft.home(word))
    other.apart_from = [subject]
    return other


def objects_of(draft: Draft, subject: Mention, nouns: list[Node]) -> list[Mention]:
    for noun in nouns:
        if noun.token.role == "each other" and noun.parent:
            draft.settled.add(noun.parent)
    return [
        partner(draft, subject, noun) if noun.token.role == "each other" else mention(draft, noun) for noun in nouns
    ]


def is_worn(noun: Node) -> bool:
    """Whether a noun is something worn that no label shows."""
    return "@worn" in noun.token.kinds and (noun.token.entry is None or noun.token.entry.word == "clothing")


def dress(draft: Draft, wearer: Mention, clothes: Node, phrase: Node, event: Event) -> None:
    """Links "in black" or "wearing a hat", to the colour of a whole outfit or to an adjective for these clothes."""
    colours = [word for word in clothes.siblings("A") if word.token.entry]
    is_denied = phrase.leaves()[0].token.text == "without"
    is_outfit = "clothing" in clothes.token.kinds and not _is_in_a_list(clothes) and not is_denied
    worn = phrase.child(*NOUN_PHRASES) or clothes
    adjective = normalise(f"{'without' if is_denied else 'wearing'} {draft.typed(worn)}")
    if is_outfit and len(colours) == 1 and (colour := colours[0].token.entry):
        is_person = "person" in wearer.kinds or not wearer.entry
        if entry := draft.glossary.entry(f"dressed in {colour.word}" if is_person else colour.word, 1, "adjective"):
            _add_dress(draft, entry, wearer, phrase, event)
            if colours[0].token.sense().is_partial:
                draft.omit(colours[0], "appearance", wearer)
            absorb(draft, clothes, colours[0])
            return
    if entry := draft.glossary.entry(adjective, 1, "adjective"):
        _add_dress(draft, entry, wearer, phrase, event)
        draft.settled.add(worn)
        return
    draft.omit(worn if phrase.label == "VP" else phrase, "appearance", wearer)
    draft.gaps[-1].adjective = adjective
    if is_denied:
        draft.gaps[-1].event = replace(event, negated=True)


def _add_dress(draft: Draft, entry: Entry, wearer: Mention, phrase: Node, event: Event) -> None:
    fact = draft.add_fact(entry, (wearer,), event, phrase)
    if phrase.label == "VP" or (phrase.parent and phrase.parent.label == "VP"):
        event.head = event.head or fact
