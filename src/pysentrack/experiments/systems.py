"""The ways of scoring a sentence on a clip that the experiments compare."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from pysentrack.arrays import Integers, ranges
from pysentrack.clip import Clip
from pysentrack.grounding.query import lexicon_and_index, nouns_of, queries_of
from pysentrack.inference.track import track
from pysentrack.lattice import Tracker, viterbi
from pysentrack.match import Match
from pysentrack.predicates.program import program_of
from pysentrack.simulation.staging import Take
from pysentrack.tracklets import Noun, TrackletIndex

PAPER = "paper (real)"
COARSE_FPS = 6
"""The frame rate at which the speed thresholds in Table 6 of Yu et al. (2015) make sense.

They are in pixels per frame, so at 30 fps they would call a walking person stationary.
"""
_ABSENT = -3.0
_FAINT_COLOUR = 0.03


@dataclass(frozen=True)
class System:
    name: str
    lexicon: str
    tracker: Callable[[Clip, str, str], Match]
    filming: Callable[[Take], Take] = lambda take: take

    def __call__(self, take: Take, sentence: str) -> Match:
        return self.tracker(take.clip, sentence, self.lexicon)


def joint(clip: Clip, sentence: str, lexicon: str) -> Match:
    """Chooses the tracks and scores the words jointly: Equation 10 of Yu et al. (2015)."""
    return track(clip, sentence, lexicon=lexicon, threads=1)


def tracks_then_words(clip: Clip, sentence: str, lexicon: str) -> Match:
    """Picks each noun's best track first, then scores the words on those alone: Equation 4 of Yu et al. (2015)."""
    query = next(queries_of(clip, sentence, lexicon))
    nouns = frozenset(noun for _, noun in nouns_of(query.reading, query.lexicon).values())
    return joint(_committed(clip, nouns, lexicon), sentence, lexicon)


def tracks_plus_words(clip: Clip, sentence: str, lexicon: str) -> Match:
    """Like `tracks_then_words`, but includes the tracks' own scores: Equation 5 of Yu et al. (2015).

    This changes how matches rank, but never whether one holds.
    """
    match = tracks_then_words(clip, sentence, lexicon)
    scores = [point.score for one in match.participants for point in one.track] or [0]
    floor = 0.5 * match.holds
    return replace(match, confidence=floor + (match.confidence - floor) * float(np.mean(scores)))


@lru_cache(maxsize=64)
def _committed(clip: Clip, nouns: frozenset[Noun], lexicon: str) -> Clip:
    rows = np.unique(np.concatenate([_best_track(clip, noun, lexicon) for noun in nouns]))
    kept = lexicon_and_index(clip, lexicon)[1].clip.keeping(rows)
    # Keep a minimum saturation. If only grey objects remained, the clip would seem monochrome and refuse colour words.
    return replace(kept, columns={**kept.columns, "saturation": kept.columns["saturation"].clip(_FAINT_COLOUR)})


def _best_track(clip: Clip, noun: Noun, name: str) -> Integers:
    """The clip's row indices of a noun's best track, chosen by Equation 1 of Yu et al. (2015)."""
    lexicon, index = lexicon_and_index(clip, name)
    slots = index.slots(noun)
    detection = program_of(lexicon.detection).table(index, slots)[:, 0, :, 0]
    coherence = program_of(lexicon.coherence).table(index, slots[:-1], slots[1:])[:, 0]
    detection[:, 0] = coherence[:, 0] = coherence[:, :, 0] = _ABSENT
    samples = slots[np.arange(len(slots)), viterbi([Tracker(detection, coherence)], threads=1).detections[0]]
    chosen: Integers = index.tracklet_ids[samples[samples >= 0]].astype(np.int64)
    if not isinstance(index, TrackletIndex):
        return chosen
    bounds, chosen = index.tracklets.bounds, np.unique(chosen)
    return index.tracklets.rows[ranges(bounds[chosen], bounds[chosen + 1])[1]].astype(np.int64)


EVERYDAY = System("everyday", "everyday", joint)
TABLE_6 = System("Table 6", "paper", joint, lambda take: take.overgenerated(30))
TABLE_6_COARSE = System(f"Table 6, {COARSE_FPS} fps", "paper", joint, lambda take: take.overgenerated(COARSE_FPS))
EQUATION_4 = System("Equation 4", "everyday", tracks_then_words)
EQUATION_5 = System("Equation 5", "everyday", tracks_plus_words)
SYSTEMS = (EVERYDAY, EQUATION_4, EQUATION_5, TABLE_6, TABLE_6_COARSE)
