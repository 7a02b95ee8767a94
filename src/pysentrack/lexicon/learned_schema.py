"""The schema of learned words in a saved lexicon. docs/learning.md describes the format."""

import math
from typing import Annotated, Literal

from msgspec import Meta, Struct

from pysentrack.predicates.automaton import Timing
from pysentrack.vocabulary import Category, Entry, usual_roles

Method = Literal["everyday", "paper"]
Chances = list[Annotated[float, Meta(ge=0, le=1)]]
LABEL = "label"
"""The name of a noun's only feature, the detector's label."""
LAPSE_STEPS = 5
"""The steps for which a learned verb may be false between its states and, by default, in the middle of its action."""


class Listed(Struct, frozen=True, omit_defaults=True):
    """A word to learn, with all that the learner is told about it."""

    word: Annotated[str, Meta(min_length=1)]
    category: Category
    arity: Annotated[int, Meta(ge=1, le=2)]
    forms: tuple[str, ...] = ()

    def entry(self, gloss: str = "") -> Entry:
        return Entry(self.word, self.category, usual_roles(self.category, self.arity), self.forms, gloss=gloss)


class LearnedState(Struct, omit_defaults=True):
    timing: Timing
    outputs: dict[str, Chances]
    """The probability of each bin, for each feature."""
    steps: Annotated[int, Meta(ge=1, le=50)] = 1
    """The minimum number of steps for which the state must hold."""
    weights: dict[str, list[float]] = {}
    bias: float = 0
    """The state holds where the bias plus the weights of the active bins is greater than 0."""
    reach: Annotated[float, Meta(gt=0)] | None = None
    """If given, the state also needs the feature `gap` to be less than this."""
    lapse: Annotated[int, Meta(ge=1, le=100)] = LAPSE_STEPS
    """The most steps for which a `during` state may be false in the middle of its run."""
    half_sure: Annotated[int, Meta(ge=0)] = 0
    """The length of run, in steps, that keeps half of its confidence above 0.5."""


class Scores(Struct, frozen=True):
    """How well a verb finds its timed examples. A hit on an event that nobody labelled counts as wrong."""

    precision: float
    recall: float


class Model(Struct, omit_defaults=True):
    """One learned word: its hidden Markov model, and the number of times that the true captions used it."""

    listed: Listed
    examples: int
    initial: Chances
    transitions: list[Chances]
    states: Annotated[list[LearnedState], Meta(min_length=1, max_length=8)]
    goes_places: bool = False
    """Whether a caption gave the verb a motion preposition."""
    corrects: bool = False
    """If true, the word keeps its existing meaning, and its action must also pass this model's single state."""
    own_scores: Scores | None = None
    held_out_scores: Scores | None = None
    """For a verb fitted to timed examples, its scores on those examples and then its cross-validated scores."""


class Calibration(Struct, frozen=True):
    """A logistic curve that maps the sentence score of Yu et al. (2015), section 5.5, to a confidence."""

    threshold: float
    scale: Annotated[float, Meta(gt=0)]

    def confidence(self, fit: float) -> float:
        return 0.5 + 0.5 * math.tanh((fit - self.threshold) / self.scale / 2)


class Learned(Struct, omit_defaults=True):
    """The result of one run of `learn`: the words' models, and the features and bins that they refer to."""

    method: Method
    alone: bool
    """True if these words replace all the words of the base lexicon, and false if they are added to them."""
    words: list[Model]
    unlearned: list[Listed]
    labels: list[str]
    features: list[str]
    """The features' definitions, as lines of a lexicon file."""
    cuts: dict[str, list[float]]
    """The bin edges of each feature."""
    background: dict[str, Chances]
    """The distribution of each feature over its bins, for random boxes of the training clips."""
    curves: dict[str, list[float]]
    """The value of the objective at each iteration, for each stage of training."""
    calibration: Calibration | None = None
