"""The default training procedure.

1. Initialise the nouns from their co-occurrence with detector labels.
2. Train once for each verb topology in SHAPES, and choose the best topology for each verb.
3. Run Baum-Welch on the full captions.
4. Turn the models into classifiers by hard-negative mining.
"""

from collections.abc import Sequence
from functools import partial

import msgspec
import numpy as np

from pysentrack.arrays import Floats
from pysentrack.learning.baum_welch import BaumWelch, HmmParameters, ParametersByWord
from pysentrack.learning.bins import Bins, rounded
from pysentrack.learning.checkpoint import Stages
from pysentrack.learning.clauses import by_clause
from pysentrack.learning.cooccurrence import label_chances, warn_of_ties
from pysentrack.learning.crew import Crew
from pysentrack.learning.examples import Example, TrainingSet
from pysentrack.learning.export import record
from pysentrack.learning.hard_negatives import HardNegativeMiner, alignments, error_rates, least_steps
from pysentrack.learning.lattices import ShardedLattices
from pysentrack.learning.logistic import LinearClassifier
from pysentrack.learning.negatives import against_verbs, bare
from pysentrack.lexicon.learned_schema import Learned, LearnedState, Model
from pysentrack.predicates.automaton import Timing
from pysentrack.system.workers import Workers
from pysentrack.tracklets import index_of
from pysentrack.tracklets.nouns import ANYTHING
from pysentrack.vocabulary import Entry

# The verb topologies to try. Each state has a timing, and is initialised to favour motion (1), stillness (-1) or
# neither (0). A "rest" is a `before` or `after` state.
SHAPES: dict[str, tuple[tuple[Timing, int], ...]] = {
    "a lasting relation": (("during", 0),),
    "a movement between rests": (("before", -1), ("during", 1), ("after", -1)),
    "two movements between rests": (("before", -1), ("during", 1), ("during", 1), ("after", -1)),
}
# The Baum-Welch iterations in each stage, and the final rounds of hard-negative mining.
_ITERATIONS, _ROUNDS = 5, 3
_CHANGES = 3
_COST_OF_A_STATE, _WORTH_OF_A_SHAPE = 0.005, 0.04
"""Terms added to a topology's error rate: a penalty for each state, and a bonus or penalty for whether the data support
its rests or its second movement. Rests are favoured because they locate an event's start and end."""
_STANDS_OUT, _A_REAL_MOVEMENT = 0.4, 3.5


class Restart(msgspec.Struct):
    """The result of one Baum-Welch run."""

    hmms: list[HmmParameters]
    """One model for each word, in the order of `TrainingSet.words`."""
    curve: list[float]
    errors: list[list[float]] = []
    """Each word's error rate with its rests and, if it has any, without them."""


class EverydayTrainer:
    def __init__(self, corpus: TrainingSet, workers: Workers) -> None:
        corpus = by_clause(corpus)
        self.corpus, self.entries = corpus, list(corpus.words)
        clips = dict.fromkeys(example.clip for example in corpus.examples)
        indexes = [index_of(clip, corpus.base.zones, workers.threads) for clip in clips]
        self.bins = Bins("everyday", indexes, ANYTHING, self.entries)
        self.trainer, self.nouns = BaumWelch(corpus, self.bins, Crew(workers)), label_chances(corpus, self.bins.labels)
        warn_of_ties(self.nouns, self.bins.labels)

    def learn(self, seed: int, stages: Stages) -> Learned:
        simple = list(dict.fromkeys(map(bare, self.corpus.true)))
        contrasts = [*simple, *against_verbs(self.corpus, _CHANGES, np.random.default_rng(seed))]
        shapes = list(SHAPES) if any(entry.category == "verb" for entry in self.entries) else list(SHAPES)[:1]
        # The slowest shape starts first, so that the threads finish together.
        restarts = {
            f"Trying verbs as {shape}": partial(self._restart, shape, seed, simple, contrasts) for shape in shapes[::-1]
        }
        runs = dict(zip(shapes, stages.run_together(restarts, Restart, self.trainer.crew)[::-1], strict=True))
        start = {entry: self._best(index, list(runs.values())) for index, entry in enumerate(self.entries)}
        final = stages.run("Baum-Welch", Restart, lambda: self._trained(self.corpus.true, start)[0])
        curves = {
            **{f"Baum-Welch, verbs as {shape}": run.curve for shape, run in runs.items()},
            "Baum-Welch": final.curve,
        }
        given = [example for example in self.corpus.examples if not example.holds]
        return stages.run("Contrasting", Learned, lambda: self._finished(final, [*contrasts, *given], curves))

    def _restart(self, shape: str, seed: int, simple: Sequence[Example], contrasts: Sequence[Example]) -> Restart:
        random, nouns = (np.random.default_rng([seed, list(SHAPES).index(shape)]), self.nouns)
        start = {
            entry: HmmParameters(["during"], [nouns[entry].tolist()], [1])
            if entry in nouns
            else self._start(entry, shape, random)
            for entry in self.entries
        }
        run, sharded = self._trained(simple, start)
        aligned, errors = alignments(self.trainer, dict(zip(self.entries, run.hmms, strict=True)), sharded), []
        for needs_rests in (True, False)[: len(SHAPES[shape])]:
            hmms = {
                entry: msgspec.structs.replace(own, needs_rests=needs_rests)
                for entry, own in zip(self.entries, run.hmms, strict=True)
            }
            errors.append(error_rates(HardNegativeMiner(self.trainer, hmms, aligned).run(contrasts, 1), contrasts))
        return Restart(run.hmms, run.curve, [[own.get(entry, 0) for own in errors] for entry in self.entries])

    def _start(self, entry: Entry, shape: str, random: np.random.Generator) -> HmmParameters:
        layout, states = (
            self.trainer.layouts[entry],
            SHAPES[shape] if entry.category == "verb" else SHAPES["a lasting relation"],
        )
        outputs = self.trainer.backgrounds[entry] * random.uniform(0.97, 1, (len(states), sum(layout.sizes)))
        outputs *= np.exp(4 * np.outer([taste for _, taste in states], self._moving(entry)))
        return HmmParameters([timing for timing, _ in states], layout.normalised(outputs).tolist(), [1] * len(states))

    def _trained(self, examples: Sequence[Example], hmms: ParametersByWord) -> tuple[Restart, ShardedLattices]:
        sharded, curve = self.trainer.sharded(examples, hmms), []
        for _ in range(_ITERATIONS):
            hmms, score = self.trainer.iterate(sharded, hmms)
            curve.append(score)
        return Restart(list(hmms.values()), curve), sharded

    def _best(self, index: int, runs: Sequence[Restart]) -> HmmParameters:
        """Chooses a word's model among the restarts.

        A verb takes the model with the lowest penalised error rate. Other words come from the best restart overall.
        """
        entry = self.entries[index]
        if entry.category != "verb":
            return min(runs, key=lambda run: sum(map(min, run.errors))).hmms[index]
        options = [
            (error, msgspec.structs.replace(run.hmms[index], needs_rests=needs_rests))
            for run in runs
            for needs_rests, error in zip((True, False), run.errors[index], strict=False)
        ]
        return min(options, key=lambda option: option[0] + self._cost(entry, option[1]))[1]

    def _cost(self, entry: Entry, hmm: HmmParameters) -> float:
        """Returns a topology's penalty, which is higher if the examples do not support its rests or second movement.

        The second movement is the second `during` state of "two movements between rests" in SHAPES.
        """
        claims = (self._stands_out, self._reverses)[: max(len(hmm.timings) - 2, 0)]
        return _COST_OF_A_STATE * len(hmm.tested()) + _WORTH_OF_A_SHAPE * sum(
            -1 if claim(entry, hmm) else 1 for claim in claims
        )

    def _reverses(self, entry: Entry, hmm: HmmParameters) -> bool:
        """Whether a signed feature, such as vertical velocity, changes sign between the verb's two `during` states.

        Only the topology "two movements between rests" has two such states.
        """
        signs = [
            np.array(hmm.outputs)[1:3, own] @ np.sign(np.arange(own.stop - own.start) - (own.stop - own.start - 1) / 2)
            for name, own in self.trainer.layouts[entry].slices.items()
            if 0 in self.bins.cuts[name]
        ]
        return min(hmm.durations[1:3]) > _A_REAL_MOVEMENT and any(
            first * second < -_STANDS_OUT for first, second in signs
        )

    def _stands_out(self, entry: Entry, hmm: HmmParameters) -> bool:
        """Whether the objects move much more during the verb's action than during its rests."""
        motion = np.array(hmm.outputs) @ self._moving(entry)
        return bool(motion[1:-1].min() - motion[[0, -1]].max() > _STANDS_OUT)

    def _moving(self, entry: Entry) -> Floats:
        """Returns a mask over the word's bins that is 1 for the speed bins which show motion."""
        layout = self.trainer.layouts[entry]
        marks = np.zeros(sum(layout.sizes))
        for own in (layout.slices[name] for name in layout.names if name in ("stir", "brief_speed")):
            marks[own.start + (own.stop - own.start + 2) // 3 : own.stop] = 1
        return marks

    def _finished(self, run: Restart, sentences: Sequence[Example], curves: dict[str, list[float]]) -> Learned:
        hmms = dict(zip(self.entries, run.hmms, strict=True))
        aligned = alignments(self.trainer, hmms, self.trainer.sharded(self.corpus.true, hmms))
        mined = HardNegativeMiner(self.trainer, hmms, aligned).run(sentences, _ROUNDS)
        models = [self._model(entry, hmm.trimmed(), mined.classifiers.get(entry)) for entry, hmm in hmms.items()]
        every = {**curves, "Contrast": mined.curve}
        return record(self.corpus, self.bins, models, {name: rounded(np.array(own)) for name, own in every.items()})

    def _model(self, entry: Entry, hmm: HmmParameters, classifier: LinearClassifier | None) -> Model:
        layout, is_verb, count = self.trainer.layouts[entry], entry.category == "verb", len(hmm.timings)
        states = [
            LearnedState(timing, layout.split(np.array(row)))
            for timing, row in zip(hmm.timings, hmm.outputs, strict=True)
        ]
        for index, state in enumerate(states if classifier else ()):
            assert classifier
            state.steps = least_steps(hmm)[index] if is_verb else 1
            state.weights, state.bias = (
                layout.split(classifier.weights[index]),
                round(float(classifier.biases[index]), 3),
            )
        # The last row may sum to less than 1. The remainder is the probability of leaving the word.
        onwards = 1 / np.maximum(hmm.durations, 1) * is_verb
        transitions = np.diag(1 - onwards) + np.diag(onwards[:-1], 1)
        return Model(self.corpus.words[entry], 0, [1.0, *[0.0] * (count - 1)], list(map(rounded, transitions)), states)
