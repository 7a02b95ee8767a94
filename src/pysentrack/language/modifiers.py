"""Links adjectives, adverbs and prepositions to the noun or the verb that governs them."""

from dataclasses import replace

from pysentrack.errors import InputError
from pysentrack.language import nouns
from pysentrack.language.draft import Draft, Event, Mention, MisparseError
from pysentrack.language.function_words import FIRST, ORDINALS, PEOPLE
from pysentrack.language.government import Node, governed, governor
from pysentrack.language.messages import quoted
from pysentrack.language.thesaurus import is_listed
from pysentrack.language.tokens import Part, Sense, Token

_AMONG = ("in", "inside", "into", "through", "out of")
_MOTIONS = ("adverb", "motion preposition")


class Host:
    """What a modifier describes: a participant, within an event."""

    def __init__(self, draft: Draft, phrase: Node, word: Node) -> None:
        assert phrase.parent is not None
        self.event = draft.home(phrase)
        self.is_noun = phrase.parent.label == "NP"
        noun = governor(word) if self.is_noun else None
        first = nouns.mention(draft, noun) if noun else self.event.mover
        assert first is not None, "the grammar puts every modifier under a noun or a verb"
        self.first: Mention = first
        self.tags = set(first.kinds)
        self.tags |= {
            tag for tag in ("@travelling", "@leaving") if not self.is_noun and is_listed(tag, self.event.verb)
        }
        if (first.count or first.peers) and nouns.is_pair(first):
            self.tags.add("@pair")
        elif nouns.is_pair(first):
            self.tags.add("@plural")
        self.tags.add("@noun" if self.is_noun else "@verb" if self.event.verb else "@state")


def link_word(draft: Draft, word: Node) -> None:
    """Links an adjective or an adverb."""
    host, token = Host(draft, word, word), word.token
    sense = token.sense(host.tags)
    if "@verb" in host.tags:
        # A word such as "on foot" is an adjective and an adverb, and with a verb it is the adverb.
        sense = sense._replace(parts=tuple(_as_adverb(draft, part) for part in sense.parts))
    if token.terminal == "A_NOUN" or any(
        other.token.role == "group"
        for other in word.siblings("COUNT", "N")
        if other.start > word.start and host.is_noun
    ):
        draft.omit(word, "appearance", host.first)
    elif token.terminal == "A_VERB":
        _link_participle(draft, word, host, sense)
    else:
        needs_partner = any(len(part.entry.roles) == 2 and not part.noun for part in sense.parts)
        _apply(draft, word, host, sense, [nouns.partner(draft, host.first, word)] if needs_partner else [])
        if sense.is_partial:
            draft.omit(word, "appearance" if host.is_noun and token.terminal == "A" else "other", host.first)


def _as_adverb(draft: Draft, part: Part) -> Part:
    adverb = part.entry.category == "adjective" and draft.glossary.entry(part.entry.word, 1, "adverb")
    return part._replace(entry=adverb) if adverb and adverb.category == "adverb" else part


def _link_participle(draft: Draft, word: Node, host: Host, sense: Sense) -> None:
    """Links the verb of "a moving car" or of "an abandoned bag"."""
    verb, agent = sense.parts[0] if sense.parts else None, draft.glossary.noun("someone")
    is_passive = word.token.form == "passive"
    if not verb or len(verb.entry.roles) != 1 + (is_passive or bool(verb.noun)) or (is_passive and not agent):
        draft.omit(word, "appearance", host.first)
        draft.gaps[-1].verbs += [word.token] if word.token.form == "ing" and not verb else []
        return
    if word.token.form == "past" and (state := draft.glossary.rewrite("@lasting", verb.entry.word)):
        verb = state.parts[0]
    elif state := draft.glossary.rewrite("@describing", verb.entry.word):
        _apply(draft, word, host, state, [])
        return
    event = nouns.describe(draft, host.first, verb._replace(noun=agent) if is_passive else verb, word)
    assert event.head is not None
    if is_passive:
        event.head.arguments, event.timings = event.head.arguments[::-1], ("ever",)
    for part in sense.parts[1:]:
        draft.add_fact(part.entry, (host.first,), event, word)


def link_phrase(draft: Draft, phrase: Node) -> None:
    """Links a preposition and its object."""
    word, (noun,) = phrase.children[0], governed(phrase)
    host = Host(draft, phrase, word)
    sense = word.token.sense(host.tags | ({"@place"} & noun.token.kinds))
    is_denied = any(part.is_negated for part in sense.parts)
    is_predicate = not host.is_noun and not host.event.head
    if word.token.text in ("in", "with", "without") and nouns.is_worn(noun):
        nouns.dress(draft, host.first, noun, phrase, host.event)
    elif word.token.text == "in" and "@worn" in noun.token.kinds and (wore := draft.glossary.parts("wore X")):
        _add_clause(draft, word, host, wore[0], [nouns.mention(draft, noun)])
    elif (part := nouns.viewpoint(noun)) and (rewritten := _rewritten(draft, part, word, sense, host)):
        _apply(draft, phrase, host, rewritten, [])
        nouns.absorb(draft, noun)
        if rewritten.is_partial:
            draft.omit(word, "other", host.first)
    elif not (nouns.is_checkable(noun) or (is_predicate and _is_a_thing(noun))):
        draft.omit(phrase, "noun", host.first, noun.token.lemma)
        if word.token.text == "without":
            # A noun that is no label of the clip cannot be checked, so its absence cannot be either.
            draft.gaps[-1].event = replace(host.event, negated=True)
    elif word.token.text in _AMONG and ("@mass" in noun.token.kinds or noun.token.role == "group"):
        draft.omit(phrase, "other", host.first)
    elif not sense.parts or (_is_with(sense) and "@motor" in host.tags and "@verb" in host.tags and not is_denied):
        # "Drove down the street with cars on both sides" describes the street.
        draft.omit(phrase, "other", host.first)
    else:
        _link_objects(draft, phrase, host, sense)


def _is_a_thing(noun: Node) -> bool:
    return noun.token.kinds.isdisjoint(("@place", "@body", "@abstract", *nouns.VIEWPOINTS))


def _is_with(sense: Sense) -> bool:
    return sense.parts[0].entry.word == "with"


def _link_objects(draft: Draft, phrase: Node, host: Host, sense: Sense) -> None:
    word, (noun,), first = phrase.children[0], governed(phrase), sense.parts[0]
    if _is_with(sense) and not first.is_negated and (relation := _relation(draft, noun)):
        # "A car with a bus ahead" says where the bus is, and not that they keep company.
        sense = relation
    elif _is_with(sense) and host.is_noun:
        event = draft.event_of[phrase] = draft.add_event(word.start, host.event, describes_noun=True)
        event.timings, event.negated, event.subject = ("ever",), first.is_negated, host.first
        event.head = draft.add_fact(
            first.entry, (host.first, *nouns.objects_of(draft, host.first, [noun])), event, word
        )
        return
    if first.is_negated:
        is_predicate = not host.is_noun and not host.event.head
        event = host.event if is_predicate else draft.add_event(word.start, host.event, describes_noun=True)
        draft.event_of[phrase], event.negated, event.subject = event, not event.negated, host.first
        objects = nouns.objects_of(draft, host.first, [noun])
        event.head = draft.add_fact(sense.parts[0].entry, (host.first, *objects), event, word)
        return
    objects = nouns.objects_of(draft, host.first, [noun])
    if len(first.entry.roles) == 3:
        objects.append(nouns.partner(draft, objects[0], word))
    _apply(draft, word, host, sense, objects)
    if sense.is_partial:
        draft.omit(word, "other", host.first)


def _relation(draft: Draft, noun: Node) -> Sense | None:
    """What "with a bus ahead", "with a bus behind it" or "with a bus within 3 m" says of the bus's place."""
    for other in (other for other in noun.siblings("A", "PP") if other.start > noun.start):
        token = other.leaves()[0].token
        is_back_reference = all(one.label == "PRO" and one.token.role != "each other" for one in governed(other))
        sense = draft.glossary.rewrite("@with", token.text) if is_back_reference else None
        if other.label == "A" and (parts := token.sense().parts) and any(part.amount for part in parts):
            relations = [(draft.glossary.rewrite("@with", part.entry.word), part.amount) for part in parts]
            related = tuple(one.parts[0]._replace(amount=amount) for one, amount in relations if one)
            sense = Sense(related) if len(related) == len(parts) else None
        if sense:
            draft.settled.add(other)
            return sense
    return None


def _rewritten(draft: Draft, section: str, word: Node, sense: Sense, host: Host) -> Sense | None:
    """The one-place sense of a preposition whose object is the picture, a part of it, or the camera."""
    if by_spelling := draft.glossary.rewrite(section, word.token.text, host.tags):
        return by_spelling
    parts: list[Part] = []
    for part in sense.parts:
        if part.is_negated or not (rewritten := draft.glossary.rewrite(section, part.entry.word, host.tags)):
            return None
        parts += [one._replace(amount=part.amount) for one in rewritten.parts]
    return Sense(tuple(parts), sense.is_partial) if sense.parts else None


def _apply(draft: Draft, word: Node, host: Host, sense: Sense, objects: list[Mention]) -> None:
    event = host.event
    for part in sense.parts:
        arguments = (host.first, *objects)[: len(part.entry.roles)]
        if not host.is_noun and event.head and _fuse(draft, event, part, arguments, word):
            continue
        if part.entry.category == "verb" or (part.is_negated and event.head):
            _add_clause(draft, word, host, part, objects)
        elif part.entry.category in _MOTIONS and (host.is_noun or not event.verb):
            # "A car from the left" moves from there.
            if moved := draft.glossary.parts("moved"):
                draft.add_fact(part.entry, arguments, nouns.describe(draft, host.first, moved[0], word), word)
            else:
                draft.omit(word, "other", host.first)
        else:
            is_result = not host.is_noun and event.verb == "put down" and draft.uses_vocabulary
            if is_result and part.entry.category == "preposition":
                # "Put it on the table" says where it ends up.
                _add_clause(draft, word, host, part, objects)
                continue
            fact = draft.add_fact(part.entry, arguments, event, word, part.amount)
            fact.describes_noun = host.is_noun
            if not host.is_noun and not event.head:
                event.head = fact


def _fuse(draft: Draft, event: Event, part: Part, arguments: tuple[Mention, ...], word: Node) -> bool:
    """Makes one verb of the event's verb and a modifier, if they have one: "went" and "into X" are "entered X"."""
    assert event.head is not None
    verb = event.head
    if len(verb.arguments) > 1 or not event.verb:
        return False
    fused = draft.glossary.rewrite("@fused", f"{event.verb} & {part.entry.word}")
    if fused and len(arguments) == 1:
        verb.entry = fused.parts[0].entry
        for manner in fused.parts[1:]:
            draft.add_fact(manner.entry, arguments, event, word)
    elif part.entry.category == "verb" and event.verb in ("moved", part.entry.word) and not event.duration:
        verb.entry, verb.arguments = part.entry, arguments
    else:
        return False
    verb.typed += f" {draft.typed(word)}"
    return True


def _add_clause(draft: Draft, word: Node, host: Host, part: Part, objects: list[Mention]) -> None:
    """Adds the clause that a modifier stands for, as "into the yard" stands for "entered the yard"."""
    is_path = part.entry.category == "verb" and not host.is_noun and part.entry.word != "wore"
    departures = [
        other for other in draft.events if host.event in (other, other.parent) and is_listed("@departing", other.verb)
    ]
    event = draft.add_event(word.start, host.event, describes_noun=not is_path or host.event.describes_noun)
    event.subject, event.negated = host.first, part.is_negated
    event.head = draft.add_fact(part.entry, (host.first, *objects)[: len(part.entry.roles)], event, word, part.amount)
    if is_path and departures and not event.describes_noun and is_listed("@arriving", event.verb):
        event.timings = ("then",)


def link_owner(draft: Draft, phrase: Node) -> None:
    """Links "a person's bag" as a bag that is at some time with a person."""
    (owner,), host = governed(phrase), Host(draft, phrase, phrase)
    if not nouns.is_checkable(owner) or not (has := draft.glossary.parts("with X")):
        draft.omit(phrase, "other", host.first)
        return
    event = draft.event_of[phrase] = draft.add_event(phrase.end, host.event, describes_noun=True)
    event.timings, event.subject = ("ever",), host.first
    event.head = draft.add_fact(has[0].entry, (nouns.mention(draft, owner), host.first), event, phrase.children[-1])


def link_determiner(draft: Draft, word: Node) -> None:
    """Ownership cannot be seen, so "her" is unchecked. So is "the second", unless it follows a first."""
    if word.token.role == "possessive" or (word.token.text in ORDINALS and _is_a_rank(draft, word)):
        draft.omit(word, "other", Host(draft, word, word).first)


def _is_a_rank(draft: Draft, word: Node) -> bool:
    """Whether an ordinal ranks the clip's objects, and does not tell two of the sentence's nouns apart."""
    *_, root = word.ancestors()
    if word.token.text == FIRST and any(opener.token.role == "when" for opener in root.all("OPENER")):
        # The answer to "when" is the first time.
        return False
    own = Host(draft, word, word).first.node
    others = [leaf.token for leaf in root.leaves() if leaf.label == "N" and leaf is not own]
    return own is not None and not any(
        "N_ONE" in (other.terminal, own.token.terminal) or _kind_of(other) == _kind_of(own.token) for other in others
    )


def _kind_of(noun: Token) -> str:
    word = noun.entry.word if noun.entry else noun.lemma
    return "person" if word in PEOPLE else word


def check_agent(draft: Draft, phrase: Node) -> None:
    if not any(verb.token.form == "passive" for verb in phrase.siblings("V")):
        raise MisparseError(f'{quoted(draft.typed(phrase))} names an agent, but its verb is not passive; use "near"')


def check_choice(draft: Draft, word: Node) -> None:
    """An "or" that is left is under a negation, where it may join only nouns or verbs."""
    if word.parent and word.parent.label not in ("NPS", "START"):
        raise InputError(
            f'{draft.text.located(word.start, word.end)} is under a negation; repeat "not" for each choice'
        )
