"""The engine's passes over training examples, against lattices that are built one at a time."""

import numpy as np
import pytest
from boxes import clip_of, thing
from pushing import scene

import pysentrack as pst
from pysentrack.grounding.dense.clause_plan import plan_clause
from pysentrack.grounding.dense.lattices import lattice_for
from pysentrack.lattice import forward_backward_batch, viterbi_batch
from pysentrack.learning.bins import Bins
from pysentrack.learning.crew import Crew
from pysentrack.learning.examples import CaptionReader, Example, Pair
from pysentrack.learning.lattices import ShardedLattices, WordScores
from pysentrack.learning.tables import CorpusTables
from pysentrack.learning.trainer import EverydayTrainer
from pysentrack.system.workers import Workers
from pysentrack.tracklets.nouns import ANYTHING

# Forward-backward sums in single precision, so it needs a longer step than Viterbi, whose best path must not change.
STEP = {"aligned": 1e-6, "expected": 1e-3}


def test_shared_plans_and_tables_give_each_sentence_its_own_score():
    lexicon = pst.load_lexicon()
    sentences = [
        f"The {first} {says} the {second}"
        for first in ("person", "suitcase", "dog")
        for second in ("bench", "suitcase", "person")
        for says in ("moved towards", "is near")
    ]
    clips = [scene("pushed", 0), scene("kicked", 1), scene("pulled", 2)]
    examples = [Example(clip, pst.parse(sentence)[0]) for clip in clips for sentence in sentences]
    sharded = ShardedLattices(examples, lexicon, CorpusTables(Bins("everyday", [], ANYTHING, [])), [], Crew(Workers(2)))
    alone = [lattice_for(plan_clause(reading, lexicon), lexicon.index_of(clip)) for clip, reading, *_ in examples]
    best = [viterbi_batch([one.lattice()])[0].score if one else -np.inf for one in alone]
    total = [forward_backward_batch([one.lattice()])[0].log_score if one else -np.inf for one in alone]
    assert 5 < np.isfinite(best).sum() < sum(map(bool, alone)) < len(alone)
    assert sharded.aligned({}).scores == pytest.approx(best)
    assert sharded.expected({}).scores == pytest.approx(total)


@pytest.mark.parametrize("paths", ["aligned", "expected"])
def test_the_counts_are_the_gradient_of_the_scores(paths):
    crowd = clip_of(
        thing("person", (0, 300, 600), (3, 600, 600)),
        thing("person", (1, 900, 600), (3, 700, 600)),
        thing("suitcase", (0, 500, 600), (2, 520, 600)),
    )
    captions = ["The person daxed the suitcase slowly", "The person to the left of the suitcase daxed the person"]
    pairs = [Pair(clip, caption) for clip in (scene("pushed", 0), crowd) for caption in captions]
    corpus = CaptionReader({"daxed": "verb"}, None).captions(pairs, pst.load_lexicon()).training_set()
    trainer, random = EverydayTrainer(corpus, Workers(1)), np.random.default_rng(0)
    hmms = {entry: trainer._start(entry, "a movement between rests", random) for entry in trainer.entries}
    run = getattr(trainer.trainer.sharded(corpus.true, hmms), paths)
    weights = {entry: random.normal(0, 0.1, np.shape(hmm.outputs)) for entry, hmm in hmms.items()}
    scores, counts = run({entry: WordScores(table) for entry, table in weights.items()})
    assert np.isfinite(scores).all()
    for entry, word in counts.items():
        change = random.normal(0, 1, weights[entry].shape)
        expected = np.bincount(word.examples, (word.bins * change).sum(axis=(1, 2)), len(scores))
        above, below = (
            run(
                {one: WordScores(table + (step * change if one == entry else 0)) for one, table in weights.items()}
            ).scores
            for step in (STEP[paths], -STEP[paths])
        )
        assert np.abs(expected).max() > 0.1
        assert (above - below) / (2 * STEP[paths]) == pytest.approx(expected, rel=0.02, abs=0.05)
