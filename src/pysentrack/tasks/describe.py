"""What happened in a clip, in sentences that are true of it."""

from collections.abc import Collection, Sequence
from itertools import islice
from numbers import Real

from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.lexicon import LexiconSource
from pysentrack.match import Match
from pysentrack.tasks.beam import Beam, Scored
from pysentrack.tasks.cast import Cast
from pysentrack.tasks.evidence import match_of
from pysentrack.tasks.ground import best_of_each, ground
from pysentrack.tasks.happenings import Happening, happenings
from pysentrack.tasks.telling import Telling, tellings
from pysentrack.threads import thread_count

_EVENTS_AT_ONCE = 64
_WORDS_OF_A_BARE_SENTENCE = 3


def describe(
    clip: Clip,
    *,
    lexicon: LexiconSource = None,
    words: Collection[str] | None = None,
    contraction: float | None = None,
    threads: int | None = None,
) -> list[Match]:
    """Every distinct event once, most informative first, and nothing where nothing happened.

    `words` limits the vocabulary. With a `contraction` threshold it is the paper's search for one long sentence.
    """
    check_contraction(contraction)
    cast, threads = Cast(clip, lexicon, words.split(",") if isinstance(words, str) else words), thread_count(threads)
    if contraction is not None:
        best = Beam(cast, threads).contracted(contraction)
        matches = [best.match(cast)] if best else []
    elif cast.lexicon.whole_clip:
        matches = _bare_sentences(cast, threads)
    else:
        events = happenings(cast, threads)
        batches = (events[first : first + _EVENTS_AT_ONCE] for first in range(0, len(events), _EVENTS_AT_ONCE))
        matches = [match for batch in batches for match in _told(cast, batch, threads)]
    return [match for match in matches if match]


def check_contraction(threshold: float | None) -> None:
    if threshold is not None and (not isinstance(threshold, Real) or not 0 < threshold <= 1):
        raise InputError(f"the contraction threshold is {threshold!r}; give a number above 0 and up to 1, such as 0.9")


def _told(cast: Cast, events: Sequence[Happening], threads: int) -> list[Match]:
    """Each sentence is put to the lattice whole. Should its modifiers fail there, the plain one stands in."""

    def tried(chosen: Sequence[tuple[Happening, Telling]]) -> list[Match | None]:
        queries = [cast.query(telling.sketch) for _, telling in chosen]
        groundings = [
            ground(query.plan(), cast.scene, event.span.start, event.span.stop, telling.things)
            for query, (event, telling) in zip(queries, chosen, strict=True)
        ]
        paths = zip(queries, best_of_each(groundings, threads), strict=True)
        return [match_of(query, query.plan(), found) if found else None for query, found in paths]

    options = [(event, *tellings(cast, event)) for event in events]
    matches = tried([(event, full) for event, full, _ in options])
    failed = [(event, plain) for (event, _, plain), match in zip(options, matches, strict=True) if not match]
    spares = iter(tried(failed))
    return [told for match in matches if (told := match or next(spares))]


def _bare_sentences(cast: Cast, threads: int) -> list[Match]:
    """Where words span the clip, an event is a verb and what moves in it, under the nouns that score best."""
    lengths = islice(Beam(cast, threads).sentences(), _WORDS_OF_A_BARE_SENTENCE)
    sentences = [
        one for own in lengths for one in own if len(one.sketch.reading().words) == 1 + len(one.sketch.verb.roles)
    ]
    kept: list[Scored] = []
    for one in sorted(sentences, key=lambda one: -one.score):
        if not any(other.sketch.verb == one.sketch.verb and _share_a_mover(one, other) for other in kept):
            kept.append(one)
    return [one.match(cast) for one in kept]


def _share_a_mover(first: Scored, second: Scored) -> bool:
    mover = first.sketch.verb.mover
    return bool((first.found.samples[mover] == second.found.samples[mover]).mean() > 0.5)
