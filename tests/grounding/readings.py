"""Readings written out by hand, so that a test of the search says exactly what it asks."""

from math import inf

from pysentrack.grounding.query import lexicon_and_index, queries_for
from pysentrack.grounding.regimes import search_rounds
from pysentrack.inference.failure import explain_failure
from pysentrack.language import Bounds, Clause, Count, LinkedWord, Reading, Referent
from pysentrack.lexicon import load_lexicon


def clause(word, *arguments, modifiers=(), **more):
    """A noun that stands alone has None for its word. A modifier is a word and its arguments."""
    return word, arguments or (0,), modifiers, more


def reading(nouns, *clauses, count=None, **more):
    entries = load_lexicon(None).entries

    def linked(word, arguments, number):
        entry = next(entry for entry in entries if entry.word == word and len(entry.roles) == len(arguments))
        return LinkedWord(entry, tuple(arguments), number)

    words, made = [linked(noun, [number], 0) for number, noun in enumerate(nouns.split())], []
    for number, (word, arguments, modifiers, options) in enumerate(clauses):
        made.append(Clause(len(words) if word else arguments[0], **options))
        words += [linked(word, arguments, number)] if word else []
        words += [linked(modifier, others, number) for modifier, *others in modifiers]
    participants = [Referent(noun, "agent", count=None if n else count) for n, noun in enumerate(nouns.split())]
    return Reading(tuple(participants), tuple(words), tuple(made), **more)


def counting(least, most=inf, within=None, **more):
    return Count(Bounds(least, most), within, **more)


def queries(clip, *readings, partial=False, lexicon=None):
    return list(queries_for(readings, "", *lexicon_and_index(clip, lexicon), partial=partial))


def hits(clip, one, least=0.5, **options):
    found = []
    for level, matches in search_rounds(queries(clip, one, **options)):
        found += matches
        if level <= least:
            return found
    return found


def spans(clip, one):
    return [seconds for hit in hits(clip, one) for seconds in (hit.start, hit.end)]


def reason(clip, one):
    nearest = max(hits(clip, one, 0), key=lambda match: match.confidence, default=None)
    assert not nearest
    miss = explain_failure(queries(clip, one), nearest)
    assert not miss
    return miss.reason
