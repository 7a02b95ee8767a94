"""The best occurrence of a sentence in a clip, or the reason that there is none."""

from dataclasses import replace

from pysentrack.clip import Clip
from pysentrack.grounding.query import queries_of
from pysentrack.grounding.regimes import surest_match
from pysentrack.inference.failure import explain_failure
from pysentrack.inference.parse import warn_about
from pysentrack.lexicon import LexiconSource
from pysentrack.lexicon.zones import Zones, with_zones
from pysentrack.match import Match
from pysentrack.system.threads import thread_count


def track(
    clip: Clip,
    sentence: str,
    *,
    lexicon: LexiconSource = None,
    zones: Zones | None = None,
    partial: bool = False,
    threads: int | None = None,
) -> Match:
    """Says whether a sentence holds in a clip: of whom, when and why.

    Args:
        clip: From `load` or `Clip.from_detections`.
        sentence: In plain English. If it has several readings, the clip chooses among them.
        lexicon: "everyday" (the default), "paper", a file of your own words, or the result of `load_lexicon`.
        zones: Named places that become nouns, as in {"gate": [(900, 450), (900, 719)]}. Two points, in pixels, are a
            line, and more are a polygon.
        partial: Whether to leave out words that cannot be checked. The match is then at best possible: it is false,
            `is_possible` is true, and `unchecked` names those words.
        threads: By default, as many as this job is allowed.

    Returns:
        The most confident of the hits that `search` gives. If there is none, the Match is false: its `reason` names
        the word that fails, and the rest of it tells of the nearest miss.

    Raises:
        InputError: If the sentence is not understood, or, without `partial`, has a word that cannot be checked.

    >>> match = pst.track(clip, "A person picked up a bag")
    >>> (match.start, match.participants[0].track[0].box) if match else match.reason
    """
    queries = list(queries_of(clip, sentence, with_zones(lexicon, zones), thread_count(threads), partial=partial))
    warn_about(queries[0].reading)
    best = surest_match(queries)
    if best is None or not (best.holds or best.is_possible):
        best = explain_failure(queries, best)
        reading = next(query.reading for query in queries if query.number == best.reading)
        best = replace(best, unchecked=best.unchecked or reading.unchecked)
    return clip.stamped([best])[0]
