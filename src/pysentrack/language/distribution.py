"""Copies what a sentence says of several objects to each of them: in "a person and a dog ran", the dog ran too."""

from dataclasses import replace

from pysentrack.language.draft import Draft, Event, Fact, Mention

_JUST_AFTER = 0.0001  # added to a position, so that a copy is ordered right after its original


def distribute(draft: Draft, first: Mention, peer: Mention, *, is_one_clause: bool) -> None:
    """Copies the facts and the events of a mention for one of its peers."""
    twins = _twins(draft, first, peer)
    shared = [
        fact
        for fact in draft.facts
        if not twins.keys().isdisjoint(fact.arguments) and set(first.peers).isdisjoint(fact.arguments)
        if peer.original or not _is_in_phrase(fact.position, first)
    ]
    events = {event: _twin(event, twins, is_one_clause=is_one_clause) for event in draft.events if event.head in shared}
    draft.events += events.values()
    shared += [fact for fact in draft.facts if fact.event in events and _is_of_verb(fact, peer) and fact not in shared]
    for fact in shared:
        arguments = tuple(twins.get(argument, argument) for argument in fact.arguments)
        event = events.get(fact.event, fact.event)
        draft.facts.append(replace(fact, arguments=arguments, event=event, position=fact.position + _JUST_AFTER))
        if fact.event in events and fact is fact.event.head:
            event.head = draft.facts[-1]

    # The peer's own adjectives belong to the clause that it takes part in.
    home = events.get(peer.event) or events.get(draft.event_of.get(first.event.sentence.children[-1], peer.event))
    is_idle = not any(peer in fact.arguments and not fact.describes_noun for fact in draft.facts)
    if first.event.subject is first and first.event.head is None and (home.negated if home else is_idle):
        # "A person and a dog", with no verb or a negated one, are there together.
        home = Event(peer.position, first.event.sentence, first.event, subject=peer, is_twin_of=first.event)
        draft.events.append(home)
    if home:
        peer.event = home
        for fact in (fact for fact in draft.facts if fact.describes_noun and fact.arguments[0] is peer):
            fact.event = home


def _is_of_verb(fact: Fact, peer: Mention) -> bool:
    return not fact.describes_noun and peer not in fact.arguments


def _is_in_phrase(position: float, mention: Mention) -> bool:
    phrase = mention.node.parent if mention.node else None
    return phrase is not None and phrase.start <= position < phrase.end


def _twins(draft: Draft, first: Mention, peer: Mention) -> dict[Mention, Mention]:
    """What stands for each mention in the copies. The second of "two people with bags" needs a bag of its own."""
    inner = [other for other in draft.mentions if peer.original and _is_in_phrase(other.position, first)]
    twins = {
        other: replace(other, position=other.position + _JUST_AFTER, original=other, peers=[])
        for other in inner
        if other is not first and not other.original
    }
    draft.mentions += twins.values()
    return twins | {first: peer}


def _twin(event: Event, twins: dict[Mention, Mention], *, is_one_clause: bool) -> Event:
    timings = event.timings
    if not event.negated and not event.describes_noun:
        # Two who "entered" need not have done so at once, though two who "are running" must.
        timings = ("ever",) if is_one_clause and not event.is_ongoing and event.subject in twins else ("while",)
    subject = twins.get(event.subject, event.subject) if event.subject else None
    position, parent = event.position + _JUST_AFTER, event.parent or event
    return replace(event, position=position, parent=parent, subject=subject, timings=timings, is_twin_of=event)
