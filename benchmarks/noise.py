"""Joint tracking against ByteTrack followed by the same words, on CAVIAR's boxes with simulated detector noise."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks import bytetrack, caviar
from benchmarks.timing import table
from pysentrack import Clip

RATES = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6)
SEEDS = 3
GHOSTS_A_FRAME = 5
"""At a rate of 1."""
NO_CONTINUATIONS = "define coherence(a, b) = if(a.strand == b.strand, 0, log(0))"


def ghost_boxes(clip: Clip, per_frame: float, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    """False boxes at random places: their frames, the rows whose sizes they copy, their scores and the boxes."""
    count = random.poisson(per_frame * len(clip.frames))
    likenesses, corners = random.integers(len(clip.scores), size=count), random.uniform(0, clip.extent(), (count, 2))
    boxes = np.hstack([corners, corners + clip.boxes[likenesses, 2:] - clip.boxes[likenesses, :2]])
    return random.choice(clip.frames, count), likenesses, random.uniform(0.1, 0.7, count), boxes


def spoilt(clip: Clip, identities: caviar.Identities, rate: float, seed: list[int]) -> tuple[Clip, caviar.Identities]:
    """Each box is dropped with the chance `rate`. As it rises, boxes shake and weaken, and ghosts multiply."""
    random = np.random.default_rng(seed)
    frames = np.repeat(clip.frames, np.diff(clip.offsets))
    kept = np.flatnonzero(random.random(len(frames)) >= rate)
    sides = np.tile(clip.boxes[:, 2:] - clip.boxes[:, :2], 2)
    boxes = clip.boxes[kept] + random.normal(0, 0.1 * rate, (len(kept), 4)) * sides[kept]
    scores = random.normal(1 - rate, 0.3 * rate, len(kept)).clip(0.1, 1)
    names = {
        (frames[row], *box): identities[frames[row], *clip.boxes[row]] for row, box in zip(kept, boxes, strict=True)
    }

    ghost_frames, likenesses, ghost_scores, ghosts = ghost_boxes(clip, GHOSTS_A_FRAME * rate, random)
    noisy = Clip.from_rows(
        np.append(frames[kept], ghost_frames),
        np.array(clip.labels)[clip.classes[np.append(kept, likenesses)]],
        np.append(scores, ghost_scores),
        np.vstack([boxes, ghosts]),
        fps=clip.fps,
        size=clip.size,
        name=clip.name,
        frames=np.arange(clip.frames[0], clip.frames[-1] + 1),
    )
    return noisy, names


def scores_at(rate: float, seed: int, no_continuations: Path) -> dict[str, list[float]]:
    """For each method, the frame-level F1 of each sentence."""
    clips = [spoilt(*one, rate, [seed, index]) for index, one in enumerate(caviar.lobby())]
    inputs = {"pysentrack": (clips, None), "pysentrack, no continuations": (clips, no_continuations)}
    for name, settings in bytetrack.SETTINGS.items():
        inputs[name] = [(bytetrack.committed(clip, **settings), names) for clip, names in clips], None
    return {
        name: [caviar.frame_scores(situation, *given)[2] for situation in caviar.BY_FRAME]
        for name, given in inputs.items()
    }


def plot(results: list[dict[str, list[float]]], path: Path) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for index, (panel, sentence) in enumerate(zip(panels, caviar.BY_FRAME.values(), strict=True)):
        for name, style in zip(results[0], ("o-", "x-.", "s:", "^--"), strict=True):
            panel.plot(RATES, [one[name][index] for one in results], style, label=name, clip_on=False)
        panel.set(title=sentence, xlabel="simulated noise: share of boxes dropped", ylim=(0, 1))
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("frame-level F1")
    panels[0].legend(frameon=False, loc="lower left")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path, default=Path("build/noise.png"))
    path = parser.parse_args().plot
    with tempfile.TemporaryDirectory() as folder:
        (lexicon := Path(folder, "no-continuations.lexicon")).write_text(NO_CONTINUATIONS)
        runs = [[scores_at(rate, seed, lexicon) for seed in range(SEEDS if rate else 1)] for rate in RATES]
    results = [{name: np.mean([run[name] for run in own], axis=0).tolist() for name in own[0]} for own in runs]
    rows = [[name, *(" / ".join(f"{score:.2f}" for score in one[name]) for one in results)] for name in results[0]]
    table(["F1, walked with / met", *(f"{rate:.0%}" for rate in RATES)], rows)
    plot(results, path)


if __name__ == "__main__":
    main()
