"""Equations 4, 5 and 10 of Yu et al. (2015): three ways to score a sentence from the same f, g, h and a.

Equations 4 and 5 are the pipeline of the paper's section 2.3, in which the tracks are chosen before the words are seen.
The paper writes them for one track and one word. Here they sum over participants and words, as Equation 10 does.
"""

from collections.abc import Callable

import numpy as np

from pysentrack.clip import Clip
from pysentrack.grounding.dense.lattices import SentenceLattice, lattice_for
from pysentrack.grounding.dense.paper_matches import match_of
from pysentrack.grounding.dense.paper_plan import plan_paper
from pysentrack.grounding.query import queries_of
from pysentrack.lattice import Lattice, Path, Tracker, viterbi
from pysentrack.match import Match

Equation = Callable[[Lattice], Path]


def equation_4(lattice: Lattice) -> Path:
    """The words' score on each participant's best track. The tracks' own scores do not count."""
    return _words_on(_best_tracks(lattice), lattice)


def equation_5(lattice: Lattice) -> Path:
    """The score of each participant's best track, plus the words' score on those tracks."""
    tracks = _best_tracks(lattice)
    words = _words_on(tracks, lattice)
    return words._replace(score=sum(track.score for track in tracks) + words.score)


def equation_10(lattice: Lattice) -> Path:
    """The same sum as in Equation 5, but maximised over the tracks and the words' states together."""
    return viterbi(lattice.trackers, lattice.words, 1, terms=lattice.terms)


def match_by(equation: Equation, clip: Clip, sentence: str, lexicon: str) -> Match:
    """The likeliest reading that has a path, with the equation's value as its score, or a false match that scores -inf.

    The lexicon's words must span the clip, as the paper's do.
    """
    for query in queries_of(clip, sentence, lexicon):
        plan = plan_paper(query.reading, query.lexicon)
        if (tables := lattice_for(plan, query.index)) and (path := tables.read(equation(_never_absent(tables)))):
            return match_of(query, plan, path)
    return Match(clip.name, sentence, confidence=0, score=-np.inf, start=None, end=None, participants=(), words=())


def _best_tracks(lattice: Lattice) -> list[Path]:
    """Equation 1, for each participant by itself."""
    return [viterbi([tracker], threads=1) for tracker in lattice.trackers]


def _words_on(tracks: list[Path], lattice: Lattice) -> Path:
    """Equation 2, or 3 for a word of two arguments: the words' best states, with each tracker held to its track."""
    held = []
    for track, tracker in zip(tracks, lattice.trackers, strict=True):
        is_chosen = np.arange(np.shape(tracker.detection)[1]) == track.detections[0, :, None]
        held.append(Tracker(np.where(is_chosen, 0, -np.inf), np.zeros_like(tracker.coherence)))
    return viterbi(held, lattice.words, 1, terms=lattice.terms)


def _never_absent(tables: SentenceLattice) -> Lattice:
    """Forbids the slots that have no box. They cost a tracker nothing, so it would choose them if no noun objected."""
    lattice = tables.lattice()
    trackers = [
        tracker._replace(detection=np.where(slots >= 0, tracker.detection, -np.inf))
        for tracker, slots in zip(lattice.trackers, tables.slots, strict=True)
    ]
    return lattice._replace(trackers=trackers)
