"""Links a verb to its subject and its objects, and records its negation and its aspect."""

from typing import Literal, NamedTuple

from pysentrack.language import nouns
from pysentrack.language.draft import Draft, Mention, MisparseError
from pysentrack.language.function_words import PEOPLE
from pysentrack.language.government import NOUN_PHRASES, Node, governed, governor
from pysentrack.language.messages import quoted
from pysentrack.language.reading import Bounds
from pysentrack.language.tokens import Part

KEEPS = Bounds(2)  # seconds for which "keeps running" must last
# The penalty for an inanimate actor. It ranks "(a person near the door) carrying a bag" above "a person near (the door
# carrying a bag)".
_INANIMATE_ACTOR = 8
_ASPECTS: dict[str, Literal["start", "end"]] = {"start": "start", "end": "end"}
_GOES_INTO = ("run into", "drive into")
_WEARS = ("wear", "wore", "dress in", "have", "have on", "have _ on", "sport")


class Use(NamedTuple):
    """What a verb checks with the objects that it has."""

    parts: tuple[Part, ...]
    objects: list[Node]
    dropped: Node | None = None
    """An object that is no participant, because it is the picture or a place that has no zone."""
    is_taken_in: bool = False
    """Whether the parts check that object too, as "entered" checks all of "entered the room"."""


def use_of(draft: Draft, phrase: Node, kinds: frozenset[str]) -> Use | None:
    """Returns what a verb phrase checks of a subject of these kinds, or None if it has no meaning."""
    verb, objects = phrase.child("V"), governed(phrase)
    if verb is None or (objects and verb.token.lemma in _WEARS and nouns.is_worn(objects[0])):
        return Use((), objects)
    parts = verb.token.sense(kinds).parts
    if not parts or (verb.token.role == "mutual" and "@plural" not in kinds):
        return None
    if objects:
        is_plain = nouns.is_checkable(objects[0]) or (len(objects) > 1 and "@abstract" not in objects[0].token.kinds)
        return Use(parts, objects) if is_plain else _use_with_unknown(draft, parts, objects[0])
    contexts = {
        "@motor": draft.uses_vocabulary and "@motor" in kinds,
        "@lasting": verb.token.form == "past" and phrase.child("BE") is not None,
        "@describing": verb.token.form == "ing" and phrase.parent is not None and phrase.parent.label == "RELATIVE",
    }
    for section in (section for section, applies in contexts.items() if applies):
        if len(parts[0].entry.roles) == 1 and (rewritten := draft.glossary.rewrite(section, parts[0].entry.word)):
            return Use((*rewritten.parts, *parts[1:]), [])
    return Use(parts, [])


def _use_with_unknown(draft: Draft, parts: tuple[Part, ...], noun: Node) -> Use | None:
    """The use of a verb whose object is no noun of the lexicon."""
    kinds, viewpoint = noun.token.kinds, nouns.viewpoint(noun)
    if not kinds.isdisjoint(("@body", "@abstract")):
        return None
    is_place = not kinds.isdisjoint(("@place", *nouns.VIEWPOINTS))
    for section in filter(None, (viewpoint, "@place" if is_place else None, "@unknown")):
        if (rewritten := draft.glossary.rewrite(section, parts[-1].entry.word)) and rewritten.parts:
            kept = tuple(part for part in parts[:-1] if len(part.entry.roles) == 1)
            added = tuple(part for part in rewritten.parts if not (kept and part.entry.word == "moved"))
            return Use((*kept, *added), [], noun, is_taken_in=section == viewpoint)
    return None if viewpoint and "@thing" not in kinds else Use(parts, [noun])


def link_verb_phrase(draft: Draft, phrase: Node) -> None:
    assert phrase.parent is not None
    verb, is_main = phrase.child("V"), phrase.parent.label == "S"
    noun = governor(verb or phrase)
    subject = nouns.mention(draft, noun) if noun else draft.mention_of[phrase.parent]
    if not is_main:
        draft.event_of[phrase] = draft.add_event(phrase.start, draft.home(phrase), describes_noun=True)
    event = draft.event_of[phrase]
    event.subject = event.mover = subject
    event.position = (verb or phrase).start
    event.negated = event.negated or phrase.child("NOT") is not None
    event.is_ongoing = (
        verb is None or verb.token.form == "ing" or any(word.token.role == "being" for word in phrase.children)
    )
    if any(word.token.text == "never" for word in phrase.all("NOT")):
        # "Was never near" denies the whole stay, and "was not near" only a part of it.
        event.is_ongoing = False
    if phrase.parent.label == "RELATIVE" and not event.is_ongoing:
        event.timings = ("ever",)
    if verb is None:
        return
    _check(draft, phrase, verb, subject)
    if not (use := use_of(draft, phrase, subject.kinds | ({"@plural"} if subject.is_several else set()))):
        if is_main:
            blamed = [noun for noun in governed(phrase) if verb.token.senses]
            draft.meaningless.append(verb.token._replace(end=blamed[0].end, role="object") if blamed else verb.token)
        else:
            draft.omit(phrase, "other", subject)
        draft.settled.add(phrase)
    elif not use.parts:
        event.is_ongoing = True
        nouns.dress(draft, subject, use.objects[0], phrase, event)
    else:
        _link(draft, phrase, verb, subject, use)


def _link(draft: Draft, phrase: Node, verb: Node, subject: Mention, use: Use) -> None:
    event, first = draft.event_of[phrase], use.parts[0]
    arguments = _arguments(draft, phrase, verb, subject, use)
    event.head = draft.add_fact(first.entry, tuple(arguments[: len(first.entry.roles)]), event, verb)
    event.mover = event.head.arguments[first.entry.mover]
    event.head.typed += "".join(f" {draft.typed(particle)}" for particle in phrase.all("PRT"))
    for part in use.parts[1:]:
        own = event
        if part.entry.category == "verb":
            own = draft.add_event(verb.start + 0.1, event, describes_noun=event.describes_noun)
            own.subject = subject
        taken = [event.mover, *arguments[1:]] if own is event else arguments
        fact = draft.add_fact(part.entry, tuple(taken[: len(part.entry.roles)]), own, verb)
        own.head = own.head or fact
    if use.dropped and use.is_taken_in:
        nouns.absorb(draft, use.dropped)
    elif use.dropped:
        draft.omit(phrase.child(*NOUN_PHRASES) or use.dropped, "noun", subject, use.dropped.token.lemma)
        if first.entry.word == "moved":
            # Of "crossed the road", only that there was movement is checked.
            draft.gaps[-1].start = min(verb.start, draft.gaps[-1].start)
            draft.gaps[-1].pieces += range(verb.start, verb.end)
    if aspect := phrase.child("ASPECT"):
        event.is_ongoing, event.aspect = False, _ASPECTS.get(aspect.token.role)
        event.duration = None if event.aspect else KEEPS
    if verb.token.role == "placing":
        _raise_place(phrase)


def _arguments(draft: Draft, phrase: Node, verb: Node, subject: Mention, use: Use) -> list[Mention]:
    arguments, first = [subject, *nouns.objects_of(draft, subject, use.objects)], use.parts[0]
    if verb.token.form == "passive":
        arguments.insert(0, _agent(draft, phrase, verb, first, subject))
    elif verb.token.role == "mutual":
        arguments.append(nouns.partner(draft, subject, verb))
    elif first.noun:
        arguments.append(draft.add_unsaid(first.noun, verb.start + 0.5, draft.event_of[phrase]))
    if not max(len(part.entry.roles) for part in use.parts) <= len(arguments) <= max(2, len(first.entry.roles)):
        raise MisparseError(f"{draft.text.located(verb.start, verb.end)} has the wrong number of objects")
    return arguments


def _raise_place(phrase: Node) -> None:
    """In "put the cup on the table", the place belongs to the verb even where the parse gives it to the cup."""
    if (thing := phrase.child("NP")) and (place := thing.child("PP")) and not phrase.child("PP", "PPM"):
        thing.children.remove(place)
        phrase.children.append(place)
        place.parent = phrase


def _agent(draft: Draft, phrase: Node, verb: Node, part: Part, patient: Mention) -> Mention:
    if agent := phrase.child("BYP"):
        return nouns.objects_of(draft, patient, governed(agent))[0]
    # A "by" marks the agent even though it also means "near".
    is_said = any(leaf.token.text == "by" for leaf in phrase.leaves())
    is_question = phrase.siblings("BE") or phrase.child("BE")
    usual = draft.glossary.rewrite("@agent", part.entry.word, patient.kinds)
    entry = usual.parts[0].noun if usual else draft.glossary.noun("someone") or draft.glossary.noun("person")
    if entry is None or is_said or (not is_question and "@mover" in patient.kinds):
        raise MisparseError(f'{quoted(verb.token.text)} lacks an object or an agent; say what, or who did it with "by"')
    return draft.add_unsaid(entry, phrase.end - 0.2, draft.event_of[phrase])


def _check(draft: Draft, phrase: Node, verb: Node, subject: Mention) -> None:
    """Rejects a use of a verb that the grammar accepts but the verb does not, and penalises an odd one."""
    text, rest = verb.token.text, verb.token.rest
    if rest and [particle.token.text for particle in phrase.all("PRT")] != [rest]:
        raise MisparseError(f"{quoted(text)} lacks its {quoted(rest)}; write {quoted(f'{text} {rest}')}")
    places = [noun for noun in governed(phrase) if "@place" in noun.token.kinds or nouns.viewpoint(noun)]
    if places and verb.token.lemma in _GOES_INTO:
        raise MisparseError(f'{quoted(text)} a place is no collision; write "entered"')
    is_in_clothes = verb.token.lemma.endswith(" in") and any(map(nouns.is_worn, governed(phrase)))
    if is_in_clothes and verb.token.lemma not in _WEARS:
        raise MisparseError(f'{quoted(text)} needs a place; for clothes, write "wearing"')
    if phrase.parent and phrase.parent.label != "S" and subject.entry and subject.entry.word not in PEOPLE:
        # In "a car passed a bus followed by a van", it is more likely the car that is followed.
        draft.oddness += _INANIMATE_ACTOR * (
            draft.uses_vocabulary and text == "followed" and not phrase.siblings("REL")
        )
        is_who = any(word.token.text == "who" for word in phrase.siblings("REL"))
        draft.oddness += _INANIMATE_ACTOR * (is_who or (verb.token.form == "ing" and phrase.parent.label == "NP"))
