"""The ways of scoring a sentence on a clip that the experiments compare."""

from collections.abc import Callable
from dataclasses import dataclass

from pysentrack.experiments.equations import Equation, equation_4, equation_5, equation_10, match_by
from pysentrack.inference.track import track
from pysentrack.match import Match
from pysentrack.simulation.staging import Take

PAPER = "paper (real)"
COARSE_FPS = 6
"""The frame rate at which the speed thresholds in Table 6 of Yu et al. (2015) make sense.

They are in pixels per frame, so at 30 fps they would call a walking person stationary.
"""


@dataclass(frozen=True)
class System:
    name: str
    lexicon: str
    filming: Callable[[Take], Take] = lambda take: take
    equation: Equation | None = None
    """One of the paper's equations, which then takes the place of `track`."""

    def __call__(self, take: Take, sentence: str) -> Match:
        if self.equation:
            return match_by(self.equation, take.clip, sentence, self.lexicon)
        return track(take.clip, sentence, lexicon=self.lexicon, threads=1)

    def strength(self, match: Match) -> float:
        """What sentences are ranked by: the equation's value, as in the paper, or else the match's confidence."""
        return match.score if self.equation and match.score is not None else match.confidence


def _coarsely(take: Take) -> Take:
    return take.overgenerated(COARSE_FPS)


EVERYDAY = System("everyday", "everyday")
TABLE_6 = System("Table 6", "paper", lambda take: take.overgenerated(30))
TABLE_6_COARSE = System(f"Table 6, {COARSE_FPS} fps", "paper", _coarsely)
EQUATION_10 = System("Equation 10", "paper", _coarsely, equation_10)
EQUATION_5 = System("Equation 5", "paper", _coarsely, equation_5)
EQUATION_4 = System("Equation 4", "paper", _coarsely, equation_4)
SYSTEMS = (EVERYDAY, TABLE_6, TABLE_6_COARSE, EQUATION_10, EQUATION_5, EQUATION_4)
