"""Section 5.4 of Yu et al. (2015): generates sentences for each clip, and ranks and judges those of its Table 1."""

from collections.abc import Sequence
from math import comb
from statistics import fmean

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import f1_score, roc_auc_score, roc_curve

from pysentrack.arrays import Flags, Floats
from pysentrack.experiments.marking import depicts, names
from pysentrack.experiments.systems import EVERYDAY, PAPER, SYSTEMS, TABLE_6, TABLE_6_COARSE, System
from pysentrack.experiments.table import ResultTable
from pysentrack.generation.describe import describe
from pysentrack.generation.paper_beam import Beam
from pysentrack.generation.word_choice import WordChoice
from pysentrack.inference.parse import parse
from pysentrack.simulation.first_corpus import SENTENCES, WORDS, first_corpus
from pysentrack.simulation.staging import Take
from pysentrack.simulation.truth import Verdict
from pysentrack.system.progress import tracked

THRESHOLDS = {0.95: 0.6702, 0.9: 0.7127, 0.85: 0.6489}
"""Maps each contraction threshold of the beam search to the share of true sentences in Table 7 of Yu et al. (2015)."""
TRUE, NAMED, FALSE_HELD = "descriptions that are true", "scripted events that are named", "false sentences that hold"
_RANKING = {
    "clips whose best sentence is true": 0.9468,
    "clips with a true one in the best three": 1.0,
    "accuracy": None,
    "accuracy at the best threshold": 0.8688,
    "accuracy of always answering no": 0.8688,
    "F1": None,
    "area under the ROC curve": None,
    FALSE_HELD: None,
}
_EVENTS = ("approached", "carried", "picked up", "put down")


def generation(clips: int, seed: int, threads: int) -> list[ResultTable]:
    takes, generators = first_corpus(clips, seed), (EVERYDAY, TABLE_6, TABLE_6_COARSE)
    contracted = zip(*(one_sentence(system, takes, threads) for system in generators), strict=True)
    ranked = [ranking(system, takes) for system in SYSTEMS]
    true, named = every_event(takes, threads)
    return [
        ResultTable(
            "Clips whose one generated sentence is true",
            (PAPER, *(system.name for system in generators)),
            {
                f"contraction threshold {key:.2f}": (paper, *ours)
                for (key, paper), ours in zip(THRESHOLDS.items(), contracted, strict=True)
            },
        ),
        ResultTable("Describing every event", (EVERYDAY.name,), {TRUE: (true,), NAMED: (named,)}),
        ResultTable(
            f"Table 1's {len(SENTENCES)} sentences on every clip",
            (PAPER, *(system.name for system in SYSTEMS)),
            {name: (paper, *(ours[name] for ours in ranked)) for name, paper in _RANKING.items()},
        ),
    ]


def one_sentence(system: System, takes: Sequence[Take], threads: int) -> list[float]:
    """For each of `THRESHOLDS`, the share of clips whose generated sentence is true.

    As in the paper, only the sentence is judged and not its tracks.
    """
    right = []
    for take in tracked(map(system.filming, takes), f"Generating with {system.name}", len(takes)):
        beam = Beam(WordChoice(take.clip, system.lexicon, WORDS, threads))
        best = map(beam.contracted, THRESHOLDS)
        right.append([one is not None and take.judge.verdict(one.sketch.reading()) == Verdict.TRUE for one in best])
    return list(np.mean(right, axis=0).tolist())


def every_event(takes: Sequence[Take], threads: int) -> tuple[float, float]:
    """The share of descriptions that are true of the actors they track, and the share of scripted events described."""
    true, named = [], []
    for take in tracked(takes, "Describing", len(takes)):
        matches = describe(take.clip, threads=threads)
        true += [depicts(take, match, parse(match.sentence)[0]) for match in matches]
        events = (event for event in take.footage.scene.events if event.verb in _EVENTS)
        named += [any(names(take, match, event) for match in matches) for event in events]
    return fmean(true or [0]), fmean(named)


def ranking(system: System, takes: Sequence[Take]) -> dict[str, float]:
    """Scores every sentence on every clip, and returns ranking and classification metrics by name.

    A pair whose ground truth is unclear counts as false in the top-1 and top-3 metrics. The other metrics omit it.
    """
    verdicts = np.array([[take.judge.verdict(*parse(sentence)) for sentence in SENTENCES] for take in takes])
    filmed = tracked(map(system.filming, takes), f"Ranking with {system.name}", len(takes))
    matches = ([system(take, sentence) for sentence in SENTENCES] for take in filmed)
    answers = np.array([[(system.strength(match), match.holds) for match in of_clip] for of_clip in matches])
    # Only the order of the strengths matters, and scikit-learn refuses a score of -inf.
    ranks, is_true = rankdata(answers[..., 0]).reshape(verdicts.shape), verdicts == Verdict.TRUE
    truth, rank, held = (array[verdicts != Verdict.UNCLEAR] for array in (is_true, ranks, answers[..., 1] > 0))
    false_rates, true_rates, _ = roc_curve(truth, rank)
    figures = (
        *(fmean(true_among_best(*of_clip, count) for of_clip in zip(ranks, is_true, strict=True)) for count in (1, 3)),
        np.mean(truth == held),
        np.max(true_rates * truth.mean() + (1 - false_rates) * np.mean(~truth)),
        np.mean(~truth),
        f1_score(truth, held),
        roc_auc_score(truth, rank),
        held[~truth].mean(),
    )
    return dict(zip(_RANKING, map(float, figures), strict=True))


def true_among_best(strengths: Floats, is_true: Flags, count: int) -> float:
    """The chance that one of the `count` strongest sentences is true, if ties are broken at random."""
    weakest = np.sort(strengths)[-count]
    is_above, is_tied = strengths > weakest, strengths == weakest
    if is_true[is_above].any():
        return 1
    places = count - is_above.sum()
    return 1 - comb(np.sum(is_tied & ~is_true), places) / comb(is_tied.sum(), places)
