"""The best occurrence of a sentence in a clip, or the reason that there is none."""

from pysentrack.clip import Clip
from pysentrack.lexicon import LexiconSource
from pysentrack.match import Match
from pysentrack.tasks.evidence import match_of
from pysentrack.tasks.occurrences import best_occurrence
from pysentrack.tasks.query import query_of
from pysentrack.tasks.reasons import explain_failure
from pysentrack.threads import thread_count


def track(clip: Clip, sentence: str, *, lexicon: LexiconSource = None, threads: int | None = None) -> Match:
    """The best Match, which is false if the sentence does not hold, and then tells of the nearest miss."""
    query, threads = query_of(clip, sentence, lexicon), thread_count(threads)
    plan = query.plan()
    if found := best_occurrence(plan, query.scene, threads):
        return match_of(query, plan, found)
    return explain_failure(query, threads)
