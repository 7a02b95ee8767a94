"""Section 5.3 of Yu et al. (2015): whether the tracker picks the right participants, and the right reading."""

from collections.abc import Sequence
from statistics import fmean

from pysentrack.experiments.marking import depicts
from pysentrack.experiments.systems import EVERYDAY, PAPER, SYSTEMS, System
from pysentrack.experiments.table import ResultTable
from pysentrack.inference.parse import parse
from pysentrack.simulation.ambiguities import ambiguous_corpus
from pysentrack.simulation.first_corpus import first_corpus
from pysentrack.simulation.staging import Take
from pysentrack.system.progress import tracked

PAIRS, READINGS = "minimal pairs with both sentences on the right participants", "ambiguous sentences read rightly"


def inference(clips: int, seed: int) -> list[ResultTable]:
    takes = first_corpus(clips, seed)
    pairs, sentences = zip(
        *(minimal_pairs(system, takes) for system in tracked(SYSTEMS, "Tracking", len(SYSTEMS))), strict=True
    )
    rows = {
        PAIRS: (18 / 25, *pairs),
        "their sentences, one by one": (None, *sentences),
        READINGS: (None, right_readings(ambiguous_corpus(clips, seed)), *[None] * (len(pairs) - 1)),
    }
    return [ResultTable("Language inference", (PAPER, *(system.name for system in SYSTEMS)), rows)]


def minimal_pairs(system: System, takes: Sequence[Take]) -> tuple[float, float]:
    """Of the minimal pairs that clips were scripted for, the share tracked correctly, and that of their sentences."""
    paired = (system.filming(take) for take in takes if len(take.about) == 2)
    right = [[_is_right(system, take, sentence) for sentence in take.about] for take in paired]
    return fmean(map(all, right)), fmean(map(fmean, right))


def right_readings(takes: Sequence[Take]) -> float:
    """The share of ambiguous sentences for which the chosen reading is true of the tracked actors."""
    return fmean(_is_right(EVERYDAY, take, take.about[0]) for take in takes)


def _is_right(system: System, take: Take, sentence: str) -> bool:
    match = system(take, sentence)
    return depicts(take, match, parse(sentence)[match.reading])
