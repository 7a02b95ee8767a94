"""The engine beside its peers, on one thread. A score that disagrees stops the run."""

import math

import numpy as np

from benchmarks import compiled_peers, peers, workloads
from benchmarks.timing import best_time, duration, machine, table
from pysentrack import _core
from pysentrack.lattice import Lattice, forward_backward, viterbi

WORKLOADS = {"learning": workloads.learning, "long_sentence": workloads.long_sentence, "crowd": workloads.crowd}
SEEDS = 5


def beside(ours: tuple[float, float], theirs: tuple[float, float]) -> str:
    """Each is a time and a score."""
    np.testing.assert_allclose(ours[1], theirs[1], rtol=0, atol=1e-3)
    return f"{duration(theirs[0])}, {theirs[0] / ours[0]:,.{int(theirs[0] < 20 * ours[0])}f}x"


def ours(lattice: Lattice, budget: float = 2) -> tuple[float, float]:
    return best_time(lambda: viterbi(lattice.trackers, lattice.words, 1).score, budget)


def flat_time(lattice: Lattice) -> float:
    """Extrapolated from a sample of one step's nodes, since a whole pass would take up to hours."""
    scores = peers.node_scores(lattice, 0)
    targets = np.random.default_rng(0).integers(scores.size, size=500)
    seconds, found = best_time(compiled_peers.flat_step(lattice, scores, targets), 0.5)
    np.testing.assert_allclose(found, peers.factored_step(lattice, scores, 1).ravel()[targets], atol=1e-3)
    return seconds / len(targets) * scores.size * (len(lattice.trackers[0].detection) - 1)


def viterbi_row(name: str) -> list[str]:
    """On the seed that is slowest for the engine. The peers' times do not depend on it."""
    lattice = max(
        (WORKLOADS[name](np.random.default_rng(seed)) for seed in range(SEEDS)), key=lambda one: ours(one, 0.2)[0]
    )
    own = ours(lattice)
    others = [
        beside(own, best_time(lambda peer=peer: peer(lattice)))
        for peer in (peers.numpy_viterbi, compiled_peers.numba_viterbi)
    ]
    return [
        f"`{name}`",
        f"{math.prod(peers.sizes(lattice)):,}",
        duration(own[0]),
        *others,
        duration(flat_time(lattice)),
    ]


def other_rows() -> list[list[str]]:
    lattice, chain = workloads.learning(np.random.default_rng(0)), workloads.hidden_markov(np.random.default_rng(0))
    model, output = compiled_peers.GivenScores(chain), chain.words[0].output
    contests = [
        (
            "`learning`, forward-backward",
            lambda: forward_backward(*lattice[:2], 1)[0],
            "NumPy",
            lambda: peers.numpy_forward_backward(lattice)[0],
        ),
        ("`hidden_markov`, Viterbi", lambda: viterbi(*chain[:2], 1)[0], "hmmlearn", lambda: model.decode(output)[0]),
        (
            "`hidden_markov`, forward-backward",
            lambda: forward_backward(*chain[:2], 1)[0],
            "hmmlearn",
            lambda: model.score_samples(output)[0],
        ),
    ]
    rows = []
    for name, own, peer, theirs in contests:
        timed = best_time(own)
        rows.append([name, duration(timed[0]), peer, beside(timed, best_time(theirs))])
    return rows


def peak_rows() -> list[list[str]]:
    """A max-add is counted for each edge that is not forbidden and each factor, and the time is the whole call's."""
    peak, rows = _core.peak_rate(""), []
    for boxes in (12, 24, 32):
        lattice = workloads.learning(np.random.default_rng(0), boxes=boxes, frames=120 if boxes == 12 else 20)
        edges = sum(np.isfinite(one).sum() / len(one) for one in peers.matrices(lattice, 1) if len(one) > 1)
        factors = sum(len(word.args) > 1 for word in lattice.words)
        work = math.prod(peers.sizes(lattice)) * (edges + factors) * len(lattice.trackers[0].detection)
        seconds, _ = best_time(lambda lattice=lattice: viterbi(*lattice[:2], 1, method="dense"))
        rows.append(
            [
                f"`learning`, {boxes} boxes",
                f"{work / seconds / 1e9:.1f}",
                f"{work / seconds / peak:.0%} of {peak / 1e9:.1f}",
            ]
        )
    return rows


def main() -> None:
    print(machine(), end="\n\n")
    table(
        ["Viterbi", "nodes", "pysentrack", "NumPy", "numba", "flat step (extrapolated)"],
        list(map(viterbi_row, WORKLOADS)),
    )
    table(["workload", "pysentrack", "peer", "its time"], other_rows())
    table(["dense Viterbi", "billion max-adds a second", "share of the core's peak"], peak_rows())


if __name__ == "__main__":
    main()
