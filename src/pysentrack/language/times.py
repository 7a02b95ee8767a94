"""Links the phrases that say when and for how long: "for ten seconds", "in the first minute", "at once" and others."""

from dataclasses import replace

from pysentrack.language import nouns
from pysentrack.language.draft import Draft, Event, Mention
from pysentrack.language.government import Node
from pysentrack.language.reading import Bounds, Count, Period
from pysentrack.language.thesaurus import is_listed


def link_time(draft: Draft, word: Node) -> None:
    """Links a duration, a delay, a period of the clip, an interval to count in, "at once" or "together"."""
    event, role, bounds = draft.home(word), word.token.role, word.token.bounds
    subject, is_first = event.subject, event.sentence is draft.events[0].sentence
    assert subject is not None
    if role == "interval" and bounds:
        draft.interval = bounds.least
    elif (period := _period_of(word)) and (timed := _event_to_time(draft, event)) and not timed.period:
        timed.period = period
    elif role in ("duration", "delay") and _says_nothing(event, subject):
        draft.omit(word, "other", subject)
    elif role == "duration" and bounds and subject.count and _is_quiet_spell(event, subject.count, bounds):
        subject.count = replace(subject.count, within=bounds.least)
    elif role == "duration" and not event.duration and not event.aspect and not is_listed("@instant", event.verb):
        event.duration, state = bounds, draft.glossary.rewrite("@lasting", event.verb)
        if event.head and state and len(event.head.arguments) == 1:
            event.head.entry = state.parts[0].entry
    elif role == "delay" and bounds and subject.count and not bounds.least and is_first:
        subject.count = replace(subject.count, within=bounds.most)
    elif role == "delay" and not event.parent and not is_first:
        event.delay = bounds
    elif role in ("together", "at once") and subject.is_several:
        _link_company(draft, word, event, subject)
    else:
        draft.omit(word, "other", subject)


def shared_period(root: Node, *, has_choices: bool) -> Period | None:
    """The period that speaks of every clause, as one does that opens the sentence or follows all its choices."""
    leaves = sorted((leaf for leaf in root.leaves() if leaf.end > leaf.start), key=lambda leaf: leaf.token.start)
    return _period_of(leaves[0]) or (_period_of(leaves[-1]) if has_choices else None)


def _period_of(word: Node) -> Period | None:
    role, bounds = word.token.role, word.token.bounds
    return Period(bounds, role == "from the end") if bounds and role in ("from the start", "from the end") else None


def _event_to_time(draft: Draft, event: Event) -> Event | None:
    """The clause that takes a period said of this event. The time of a verb that is left out must not pass to another.

    Clothes are an exception: in "entered wearing a hat in the first minute", it is the entry that has the time.
    """
    if event.head or (event.sentence is draft.events[0].sentence and not event.parent):
        return event
    phrase = event.sentence.children[0]
    if event.parent or not (verb := phrase.child("V")) or verb.token.form != "ing" or phrase.child("BE"):
        return None
    earlier = [one for one in draft.events if not one.parent and one.sentence.end == event.sentence.start]
    return next((one for one in earlier if one.head and not one.negated), None)


def _says_nothing(event: Event, subject: Mention) -> bool:
    """Whether a later clause has no new subject and nothing that can be checked, and so will be left out."""
    return not event.head and (subject.entry is None or subject.event.sentence is not event.sentence)


def _is_quiet_spell(event: Event, count: Count, seconds: Bounds) -> bool:
    """Whether a duration says how long nothing happened, as in "nobody entered for 5 minutes"."""
    is_brief = is_listed("@instant", event.verb) or event.verb in ("entered", "appeared")
    return is_brief and count.bounds.most == 0 and seconds.least > 0


def _link_company(draft: Draft, word: Node, event: Event, subject: Mention) -> None:
    is_together = word.token.role == "together"
    joint = draft.glossary.entry(f"{event.verb} with", 2) if is_together else None
    if event.head and joint and len(event.head.arguments) == 1 and nouns.is_pair(subject):
        event.head.entry, event.head.arguments = joint, (subject, nouns.partner(draft, subject, word))
        event.head.typed += f" {draft.typed(word)}"
    elif subject.peers:
        event.is_ongoing = True
        near = draft.glossary.parts("near X")
        if is_together and near and len(subject.peers) == 1:
            draft.add_fact(near[0].entry, (subject, subject.peers[0]), event, word)
        elif is_together:
            draft.omit(word, "other", subject)
    elif subject.node and nouns.is_main_subject(subject.node):
        count = subject.count or Count(Bounds(2))
        subject.count = Count(count.bounds, 0, count.is_group or is_together)
    else:
        draft.omit(word, "other", subject)
