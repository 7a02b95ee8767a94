"""Random lattices in the shape of the paper's experiments. All scores in them are simulated."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from pysentrack.lattice import Lattice, Tracker, Word

BEFORE, DURING, AFTER, ANYTHING = range(4)
# before+ (during [true]){3,} after+, with what each state tests and the states that may follow it.
PATTERN = (
    (BEFORE, (0, 1)),
    (DURING, (2, 3)),
    (ANYTHING, (3,)),
    (DURING, (4, 5)),
    (ANYTHING, (5,)),
    (DURING, (5, 6, 7)),
    (ANYTHING, (5, 7)),
    (AFTER, (7,)),
)


def learning(random: Generator, participants: int = 3, frames: int = 120, boxes: int = 12) -> Lattice:
    """The second corpus: 12 boxes for each participant and soft word models, with nothing forbidden."""

    def soft(*shape: int) -> np.ndarray:
        return np.log(random.uniform(0.05, 1, shape))

    def model(states: int, *args: int) -> Word:
        odds = np.triu(random.random((states, states))) + 5 * np.identity(states)
        transition = np.log(odds / odds.sum(1)[:, None], where=odds > 0, out=np.full_like(odds, -np.inf))
        return _word(args, transition, soft(frames, states, *[boxes] * len(args)))

    trackers = [Tracker(soft(frames, boxes), soft(frames - 1, boxes, boxes)) for _ in range(participants)]
    nouns = [model(1, participant) for participant in range(participants)]
    verbs = [model(3, 0, 1), model(3, 0, 2)]
    return Lattice(trackers, nouns + verbs + [model(1, 1, other) for other in range(3, participants)])


def long_sentence(random: Generator, frames: int = 120) -> Lattice:
    """The first corpus: four participants among five boxes, with a verb, an adverb and a motion preposition."""
    stage = _Stage(random, frames, boxes=5)
    trackers = [stage.tracker(reach=np.inf) for _ in range(4)]
    words = [stage.place(0, 1), *(stage.action(args, 0.2) for args in ((0, 2), (2,), (0, 3)))]
    return Lattice(trackers, words)


def crowd(random: Generator, frames: int = 30, boxes: int = 40) -> Lattice:
    """Three participants among many boxes, with one verb and no long jumps."""
    stage = _Stage(random, frames, boxes)
    trackers = [stage.tracker(reach=1) for _ in range(3)]
    return Lattice(trackers, [stage.place(0, 1, lasting=True), stage.action((0, 2), 0.1)])


def six_participants(random: Generator, frames: int = 120, boxes: int = 20) -> Lattice:
    """The words of section 7's sentence. Each of its five nouns is true of one box in four, and of the first."""
    stage = _Stage(random, frames, boxes)
    trackers = [stage.tracker(reach=np.inf) for _ in range(6)]
    places = [stage.place(first, first + 1) for first in (0, 2, 4)]
    nouns = [stage.noun(participant, 0.25) for participant in range(6)]
    return Lattice(trackers, [*nouns, *places, stage.action((0, 2), 0.2), stage.action((0, 4), 0.2)])


def hidden_markov(random: Generator, frames: int = 20_000, states: int = 32) -> Lattice:
    """One word and one box: an ordinary hidden Markov model."""
    transition = np.log(random.dirichlet(np.ones(states), states))
    word = Word((), transition[0], transition, np.zeros(states), -random.exponential(2, (frames, states)))
    return Lattice([Tracker(np.zeros((frames, 1)), np.zeros((frames - 1, 1, 1)))], [word])


class _Stage:
    """Every word is true of the first boxes, which are not the most confident, and by chance of others."""

    def __init__(self, random: Generator, frames: int, boxes: int) -> None:
        self.random, self.frames, self.boxes = random, frames, boxes

    def tracker(self, reach: float) -> Tracker:
        random, shape = self.random, (self.frames, self.boxes)
        places = random.uniform(0, 10, (self.boxes, 2)) + np.cumsum(random.normal(0, 0.03, (*shape, 2)), axis=0)
        squares = np.square(places[:-1, :, None] - places[1:, None, :]).sum(-1)
        strengths = np.append([0.6, 0.9], random.uniform(0.1, 0.95, self.boxes)[2:])
        detection = np.log(strengths * random.uniform(0.7, 1, shape))
        return Tracker(detection, _allowed(squares < reach**2) - np.logaddexp(0, squares - 2))

    def noun(self, participant: int, share: float) -> Word:
        holds = np.append(0, 1 + self.random.permutation(self.boxes - 1)) < share * self.boxes
        return _word((participant,), np.zeros((1, 1)), np.tile(_allowed(holds), (self.frames, 1, 1)))

    def place(self, *args: int, lasting: bool = False) -> Word:
        holds = self.random.random((1 if lasting else self.frames, 1, self.boxes, self.boxes)) < 0.5
        holds[..., 0, 0] = True
        return _word(args, np.zeros((1, 1)), _allowed(np.resize(holds, (self.frames, *holds.shape[1:]))))

    def action(self, args: Sequence[int], chance: float) -> Word:
        shape = (self.frames, *[self.boxes] * len(args))
        tests = np.ones((4, *shape), bool)
        tests[:ANYTHING] = self.random.random((ANYTHING, *shape)) < chance
        phase = np.arange(self.frames) * 3 // self.frames
        tests.reshape(4, self.frames, -1)[:ANYTHING, :, 0] = phase == np.arange(ANYTHING)[:, None]
        edges = np.array([np.isin(range(len(PATTERN)), following) for _, following in PATTERN])
        output = tests[[test for test, _ in PATTERN]].swapaxes(0, 1)
        return _word(args, _allowed(edges), np.ascontiguousarray(_allowed(output)))


def _word(args: Sequence[int], transition: np.ndarray, output: np.ndarray) -> Word:
    """It begins in its first state and ends in its last."""
    ends = _allowed(np.identity(len(transition), bool))
    return Word(tuple(args), ends[0], transition, ends[-1], output)


def _allowed(truths: np.ndarray) -> np.ndarray:
    return np.where(truths, 0.0, -np.inf)
