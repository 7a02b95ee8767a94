"""Section 5.5 of Yu et al. (2015): learns words from captions, and tests them on held-out clips and sentences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import f1_score, roc_auc_score, roc_curve

from pysentrack.experiments.table import ResultTable
from pysentrack.experiments.written_models import written_model
from pysentrack.inference.track import track
from pysentrack.language.builder import Sketch
from pysentrack.learning.checkpoint import Stages
from pysentrack.learning.examples import CaptionReader, Pair
from pysentrack.learning.learn import learn
from pysentrack.learning.paper_trainer import PaperTrainer
from pysentrack.lexicon import Lexicon, load_lexicon
from pysentrack.lexicon.glosses import divergence
from pysentrack.lexicon.learned_schema import Learned, Model
from pysentrack.lexicon.sources import with_learned
from pysentrack.render import plots
from pysentrack.simulation import second_corpus
from pysentrack.simulation.staging import Take
from pysentrack.simulation.truth import Verdict
from pysentrack.system.progress import announcing
from pysentrack.system.workers import Workers

FOLDS = 3
TEST_SENTENCES = 12
"""How many sentences are held out of training, to be tested on every held-out clip."""
CAPTIONS = 3
"""True captions for each training clip."""
FPS = 6
"""The frame rate used with the paper's features, which are in pixels per frame and so need one fixed camera."""
WRITTEN, AS_THE_PAPER, DEFAULT = "written HMMs", "learned as in the paper", "learned by default"
# The paper's F1 for each system.
_TABLE_9 = {"chance": 0.06, "blind": 0.10, WRITTEN: 0.62, AS_THE_PAPER: 0.46, DEFAULT: None}
# For each word, the paper's mean KL divergence from its hand-written HMM to the trained HMM and to a random one.
# The paper gives none for adverbs.
_TABLE_10 = {
    "person": (0, 1.88), "backpack": (0, 2.76), "chair": (0, 2.42), "traffic cone": (0, 1.78), "trash can": (0, 1.09),
    "stool": (0, 2.18), "to the left of": (0, 0.68), "to the right of": (0, 0.37), "approached": (13.5, 16.11),
    "carried": (12.74, 13.83), "picked up": (9.94, 11.93), "put down": (10.62, 14.16), "towards": (3.18, 4.17),
    "away from": (4.27, 8.68),
}  # fmt: skip


@dataclass(frozen=True)
class Fold:
    """One fold's results. The lists have an entry for each tested pair of a clip and a sentence."""

    sentences: list[int]
    """The sentence of each pair, as an index into the held-out sentences."""
    truth: list[bool]
    confidences: dict[str, list[float]]
    """The confidence that each system gives to each pair, by system name."""
    divergences: dict[str, tuple[float, float]]
    """For each word, the KL divergence from its hand-written HMM to its trained HMM, and to a random HMM."""

    def f1(self, system: str) -> float:
        true = sum(self.truth)
        if system == "chance":
            return true / (true + len(self.truth) / 2)
        if system == "blind":
            return blind_f1(self.sentences, self.truth)
        return float(f1_score(self.truth, np.array(self.confidences[system]) >= 0.5, zero_division=0))


def acquisition(clips: int, seed: int, threads: int, plot: Path | None = None) -> list[ResultTable]:
    """Tables 9 and 10, by cross-validation on the second corpus. `plot` is a file for the ROC curves."""
    takes = second_corpus.second_corpus(clips, seed)
    # As in the paper, clips with only two objects (three actors, counting the person) are used only for training.
    testable = [take for take in takes if len(take.footage.scene.actors) > 3]
    random, true_counts = (
        np.random.default_rng(seed),
        Counter(sketch for take in testable for sketch in second_corpus.true_sentences(take)),
    )
    modified = [sketch for sketch in true_counts if len(sketch.reading().words) > 3]
    unseen = sorted(modified, key=lambda sketch: random.random() - true_counts[sketch])[:TEST_SENTENCES]
    captions = {take: second_corpus.captions(take, CAPTIONS, random, unseen) for take in takes}
    folds = []
    for number in range(FOLDS):
        test_takes = testable[number::FOLDS]
        folds.append(
            _fold(
                {take: sketches for take, sketches in captions.items() if take not in test_takes},
                test_takes,
                unseen,
                seed,
                threads,
            )
        )
    if plot:
        plots.save(_roc_figure(folds), plot)
    scores = {name: [fold.f1(name) for fold in folds] for name in _TABLE_9}
    areas = {
        name: _mean([roc_auc_score(fold.truth, fold.confidences[name]) for fold in folds])
        for name in folds[0].confidences
    }
    words = [word for word in _TABLE_10 if all(word in fold.divergences for fold in folds)]
    return [
        ResultTable(
            f"F1 on {len(unseen)} unseen sentences and unseen clips",
            (
                "paper (real)",
                *(f"fold {number}" for number in range(1, FOLDS + 1)),
                "average",
                "area under the ROC curve",
            ),
            {name: (paper, *scores[name], _mean(scores[name]), areas.get(name)) for name, paper in _TABLE_9.items()},
            as_percent=False,
        ),
        ResultTable(
            "KL divergence from the written models' outputs, in the paper's setting",
            ("trained: paper (real)", "ours", "random: paper (real)", "ours, random"),
            {
                word: tuple(
                    figure
                    for kind in (0, 1)
                    for figure in (_TABLE_10[word][kind], _mean([fold.divergences[word][kind] for fold in folds]))
                )
                for word in words
            },
            as_percent=False,
        ),
    ]


def blind_f1(sentences: Sequence[int], truth: Sequence[bool]) -> float:
    """The best F1 that is possible without looking at the video, by accepting the sentences most often true."""
    asked, true = np.bincount(sentences), np.bincount(sentences, truth)
    order = np.argsort(-true / np.maximum(asked, 1))
    return float((2 * np.cumsum(true[order]) / np.maximum(np.cumsum(asked[order]) + true.sum(), 1)).max())


def _fold(
    training: dict[Take, list[Sketch]], test_takes: Sequence[Take], unseen: Sequence[Sketch], seed: int, threads: int
) -> Fold:
    """Trains each system on the captioned clips, and scores the unseen sentences on the test clips."""
    coarse = {take: take.overgenerated(FPS) for take in (*training, *test_takes)}
    # The paper picks its threshold on labelled training pairs, so add false variants of the captions as negatives.
    random = np.random.default_rng(seed)
    pairs = [Pair(coarse[take].clip, sketch.text()) for take, sketches in training.items() for sketch in sketches]
    for take, sketches in training.items():
        misses = [miss for sketch in sketches for miss in second_corpus.near_misses(take, sketch)]
        pairs += [
            Pair(coarse[take].clip, misses[index].text(), holds=False)
            for index in random.permutation(len(misses))[: 2 * CAPTIONS]
        ]
    trainer = PaperTrainer(
        CaptionReader(None, None).captions(pairs, load_lexicon("paper")).training_set(), Workers(threads)
    )
    with announcing("Learning as in the paper") as announce:
        trained = trainer.learn(seed, Stages(None, "", announce))
    written = trainer.recorded({entry: written_model(entry, trainer.bins) for entry in trainer.entries})
    chance = trainer.recorded({entry: trainer.random_model(entry, random) for entry in trainer.entries})
    systems = {
        WRITTEN: (_lexicon(trainer.calibrated(written, trainer.corpus.examples)), coarse),
        AS_THE_PAPER: (_lexicon(trained), coarse),
        DEFAULT: (
            learn(
                [(take.clip, sketch.text()) for take, sketches in training.items() for sketch in sketches],
                seed=seed,
                threads=threads,
            ),
            {},
        ),
    }
    verdicts = (
        (take, index, second_corpus.verdict(take, sketch)) for take in test_takes for index, sketch in enumerate(unseen)
    )
    trials = [trial for trial in verdicts if trial[2] != Verdict.UNCLEAR]
    return Fold(
        [index for _, index, _ in trials],
        [verdict == Verdict.TRUE for *_, verdict in trials],
        {
            name: [
                track(refilmed.get(take, take).clip, unseen[index].text(), lexicon=lexicon, threads=1).confidence
                for take, index, _ in trials
            ]
            for name, (lexicon, refilmed) in systems.items()
        },
        {
            model.listed.word: (_divergence(model, trained_model), _divergence(model, random_model))
            for model, trained_model, random_model in zip(written.words, trained.words, chance.words, strict=True)
        },
    )


def _lexicon(learned: Learned) -> Lexicon:
    return with_learned(load_lexicon("paper"), learned, "the learned lexicon")


def _divergence(written: Model, other: Model) -> float:
    """KL divergence summed over states and features, under the pairing of states that minimises it."""
    return min(
        sum(
            divergence(state.outputs[name], other_state.outputs[name])
            for state, other_state in zip(written.states, order, strict=True)
            for name in state.outputs
        )
        for order in permutations(other.states)
    )


def _mean(figures: Sequence[float]) -> float:
    return float(np.mean(figures))


def _roc_figure(folds: Sequence[Fold]) -> Figure:
    figure = Figure(figsize=(13, 3.6), layout="constrained")
    figure.suptitle("Acquisition on simulated clips")
    groups = {f"fold {number}": [fold] for number, fold in enumerate(folds, 1)} | {"all folds": list(folds)}
    for axes, (title, group) in zip(figure.subplots(1, len(groups), sharey=True), groups.items(), strict=True):
        truth = [holds for fold in group for holds in fold.truth]
        for name in group[0].confidences:
            axes.plot(
                *roc_curve(truth, [confidence for fold in group for confidence in fold.confidences[name]])[:2],
                label=name,
                clip_on=False,
            )
        plots.plain(axes).plot([0, 1], [0, 1], ":", color="grey", label="chance")
        axes.set(title=title, xlabel="false positive rate", xlim=(0, 1), ylim=(0, 1))
    figure.axes[0].set_ylabel("true positive rate")
    figure.axes[0].legend(frameon=False, loc="lower right")
    return figure
