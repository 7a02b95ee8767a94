"""Finds the top-level clauses of a parse and how they are joined, and puts a draft's events in order of time."""

from dataclasses import dataclass, replace
from itertools import chain

from pysentrack.errors import InputError
from pysentrack.language.draft import Draft, Event, Timing
from pysentrack.language.function_words import DEFINITE
from pysentrack.language.government import Node, head
from pysentrack.language.messages import quoted
from pysentrack.language.reading import Bounds

_AT_ONCE = Bounds(0, 1)  # seconds between two events that "until" or "as soon as" joins
_SUBORDINATE = ("while", "before", "after", "soon after", "until", "without")


@dataclass
class Segment:
    """A top-level clause, with the role of the word that joins it to the one before."""

    node: Node
    join: str = ""
    delay: Bounds | None = None
    is_subordinate: bool = False
    """Whether it only says when the main clause happens, so that leaving it out can only add hits."""
    comes_first: bool = False
    """Whether it was written before the main clause, as in "while a dog ran, a person stood"."""

    @property
    def timings(self) -> tuple[Timing, ...]:
        """Its possible timings relative to the previous clause, likeliest first.

        A plain "and" is ambiguous. It prefers "then" if the subject is a pronoun or omitted, and "while" otherwise.
        """
        if self.join == "and":
            subject = head(self.node)
            return ("then", "while") if not subject or subject.label == "PRO" else ("while", "then")
        return ("while",) if self.join in ("while", "meanwhile", "without", "") else ("then",)


def segments_of(root: Node) -> list[Segment]:
    """The clauses in the order of the text, except that a subordinate clause always follows its main clause."""
    segments: list[Segment] = []
    joins: list[Node] = []
    for node in root.children:
        if node.label in ("AND", "OR", "JOIN"):
            joins.append(node)
        elif node.label == "S":
            roles = [word.token.role for word in joins if word.label == "JOIN"]
            join = roles[-1] if roles else joins[-1].label.lower() if joins else "while" if segments else ""
            delay = next((word.token.bounds for word in joins if word.token.bounds), None)
            verb = node.children[0].child("V")
            # In "ran while shouting and waving", the last verb is as subordinate as the one before it.
            continues = join in ("and", "or", "then") and verb is not None and verb.token.form == "ing"
            is_subordinate = join in _SUBORDINATE or (continues and bool(segments) and segments[-1].is_subordinate)
            segments.append(
                Segment(node, join, delay or (_AT_ONCE if join in ("until", "soon after") else None), is_subordinate)
            )
            joins = []
    if segments[0].join:
        first, second = segments[:2]
        segments[:2] = [Segment(second.node), replace(first, comes_first=True)]
    return segments


def ordered(draft: Draft, segments: list[Segment]) -> list[Event]:
    """Returns the events in order of time, each with its timings. The first is never negated."""
    # A block is a main clause with the subordinate clauses that have been put before it or with it.
    blocks: list[list[Event]] = []
    previous: Event | None = None
    for segment in segments:
        if not (events := _events_of(draft, segment, is_first=not blocks)):
            continue
        main = _main(events)
        if main.negated:
            main.timings = ("while",) if main.is_ongoing else ("ever",)
        if previous is None:
            blocks.append(events)
        elif not _is_placed_earlier(draft, segment, events, blocks[-1], previous):
            _time(
                segment, events, previous, is_after_action=any(one.head and not one.negated for one in chain(*blocks))
            )
            if segment.join == "or" or (segment.is_subordinate and segment.timings == ("while",)):
                blocks[-1] += events
            else:
                blocks.append(events)
        previous = previous if previous and segment.is_subordinate else main
    blocks[0][0].timings = (None,)
    return list(chain(*blocks))


def _main(events: list[Event]) -> Event:
    """The event of a clause's own verb, or its first if that verb checks nothing."""
    return next((event for event in reversed(events) if not event.parent), events[0])


def _is_placed_earlier(draft: Draft, segment: Segment, events: list[Event], block: list[Event], main: Event) -> bool:
    """Puts a subordinate clause's events before those of its main clause, if that is where they belong."""
    is_negated = any(event.negated and not event.parent for event in events)
    if segment.join in ("after", "soon after"):
        if is_negated:
            raise InputError(f"nothing can come after {quoted(draft.typed(segment.node))}, which never happens")
        place = block.index(main) if main.negated else 0
        later = block[place]
        events[0].timings, events[0].delay = (
            (("while",), None) if main.negated and place else (later.timings, later.delay)
        )
        later.timings, later.delay = ("then",), segment.delay
        block[place:place] = events
    elif main.negated and segment.join in ("before", "until"):
        raise InputError(f'{quoted(segment.join)} cannot follow a negation; ask what did not happen "after" an event')
    elif main.negated and segment.join == "while" and not is_negated:
        # "Did not stop while a person crossed" denies stopping only for that time.
        place = block.index(main)
        block[place:place], main.timings = events, ("while",)
    elif segment.comes_first and segment.join == "while" and not is_negated:
        block[:0] = events
    else:
        return False
    return True


def _time(segment: Segment, events: list[Event], previous: Event, *, is_after_action: bool) -> None:
    """Gives a clause's timing to the first of its events."""
    main = _main(events)
    lead = next(event for event in events if not event.negated or event is main)
    delay, main.delay = segment.delay or main.delay, None
    if segment.join == "or":
        lead.timings, lead.delay = previous.timings, previous.delay
    elif not is_after_action:
        # Nothing comes after a bare noun, which lasts for as long as it is seen.
        lead.timings = lead.timings if lead.negated else ("while",)
    elif delay:
        lead.timings, lead.delay = ("then",), delay
    elif main.negated and segment.join == "and":
        lead.timings = ("while",) if main.is_ongoing else segment.timings[:1]
    else:
        lead.timings = segment.timings
        main.timings = ("while",) if segment.timings == ("while",) else main.timings


def _events_of(draft: Draft, segment: Segment, *, is_first: bool) -> list[Event]:
    """The events of one clause: those that hold together in the order of their words, and then the others."""
    if segment.node in draft.settled:
        return []
    # The subject and what describes it are kept apart from the verb, in case the verb is negated.
    holder, main = draft.event_of[segment.node], draft.event_of.get(segment.node.children[-1])
    subject = holder.subject
    assert subject is not None
    is_new = subject.event is holder and subject.entry is not None
    is_indefinite = subject.determiner not in DEFINITE and not _is_none(segment.node)
    if main and not (main.negated and (is_first or (is_new and is_indefinite))):
        draft.merge(holder, main)
        holder = main
    if holder.head is None and not holder.negated:
        _promote(draft, holder)
    for event in [event for event in draft.events if event.sentence is segment.node and event.head is None]:
        if event.negated:
            if not any(gap.event is event for gap in draft.gaps):
                raise InputError(
                    f'{quoted(draft.typed(segment.node))} denies nothing that can be seen; say "nobody" or "no car"'
                )
            draft.events.remove(event)
        elif event.parent and not event.is_twin_of:
            draft.merge(event, event.parent)
        elif not event.parent and not is_new and not is_first:
            draft.merge(event, subject.event if subject.event is not event else draft.events[0])
    events = [event for event in draft.events if event.sentence is segment.node]
    return sorted(
        events, key=lambda event: (event.negated or event.timings != ("while",), bool(event.head), event.position)
    )


def _is_none(sentence: Node) -> bool:
    subject = head(sentence)
    words = [subject, *subject.siblings("COUNT")] if subject else []
    return any(word.token.bounds == (0, 0) for word in words)


def _promote(draft: Draft, event: Event) -> None:
    """Makes "cars that are moving" the clause "moved", and not a noun with a clause that describes it."""
    for other in (other for other in draft.events if other.parent is event and not other.negated):
        if other.head and other.head.entry.word != "with" and event.subject in other.head.arguments:
            event.head, event.position, event.aspect = other.head, other.position, other.aspect
            event.duration, event.is_ongoing = event.duration or other.duration, other.is_ongoing
            draft.merge(other, event)
            return
