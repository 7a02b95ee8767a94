"""Translation on the E2E corpus beside sil-thot, which is installed in build/thot on the first run."""

import json
import random
import subprocess
import tempfile
import time
import venv
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks.footage import DATA
from benchmarks.restaurant_facts import faults
from benchmarks.timing import duration, machine, table
from pysentrack import translation
from pysentrack.translation import Translator
from pysentrack.translation.bitext import Values, bitext_of
from pysentrack.translation.evaluation import bleu, outputs_of, said, trial_of
from pysentrack.translation.tuning import tuned_decoder

PEER = Path(__file__).parents[1] / "build" / "thot"


class Run(NamedTuple):
    """In seconds of processor time."""

    training: float
    decoding: float


def peer_python() -> Path:
    """Its makers' pins conflict with ours."""
    if not (PEER / "installed").exists():
        venv.create(PEER, with_pip=True)
        subprocess.run([PEER / "bin/pip", "install", "--quiet", "sil-machine[thot]"], check=True)
        (PEER / "installed").touch()
    return PEER / "bin/python"


def by_thot(model: Translator, inputs: list[Values]) -> tuple[Run, list[str]]:
    """It gets the same tokens as we use, with blanks for names."""
    bitext = bitext_of(list(zip(model.memory.values, model.memory.sentences, strict=True)))
    vocabulary = bitext.vocabulary
    job = {
        "pairs": [
            ([f"t{token}" for token in source], [vocabulary.words[word] for word in target])
            for source, target in zip(bitext.sources, bitext.targets, strict=True)
        ],
        "inputs": [[f"t{vocabulary.token(*pair)}" for pair in enumerate(values) if pair[1]] for values in inputs],
    }
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "job.json"), Path(folder, "result.json")
        paths[0].write_text(json.dumps(job), encoding="utf-8")
        subprocess.run([peer_python(), "-P", Path(__file__).with_name("thot_peer.py"), *paths], check=True)
        result = json.loads(paths[1].read_text(encoding="utf-8"))
    sentences = [
        " ".join(dict(zip(vocabulary.words[2:], values, strict=False)).get(word, word) for word in words)
        for values, words in zip(inputs, result["outputs"], strict=True)
    ]
    return Run(result["training"], result["decoding"]), sentences


def fault_rates(model: Translator, pairs: list[tuple[Values, str]]) -> list[str]:
    """As shares of the values given."""
    places = model.slots.index("name"), model.slots.index("near")
    names = {values[place] for values in model.memory.values for place in places} - {""}
    counts = [faults(dict(zip(model.slots, values, strict=True)), sentence, names) for values, sentence in pairs]
    given = sum(bool(value) for values, _ in pairs for value in values)
    return [f"{sum(own) / given:.2%}" for own in zip(*counts, strict=True)]


def on_unseen_patterns(model: Translator) -> list[str]:
    """Trains again without a quarter of the ways to fill six or seven slots, and scores 300 inputs of those kinds."""
    pairs = list(zip(model.memory.values, model.memory.sentences, strict=True))
    patterns = sorted({tuple(map(bool, values)) for values, _ in pairs if sum(map(bool, values)) in (6, 7)})
    random.Random(0).shuffle(patterns)
    held_out, rest, references = set(patterns[: len(patterns) // 4]), [], defaultdict(list)
    for values, sentence in pairs:
        if tuple(map(bool, values)) in held_out:
            references[values].append(sentence)
        else:
            rest.append((values, sentence))
    decoder = tuned_decoder(rest, [values for values, _ in rest], 0, 1, lambda stage: None)
    inputs = random.Random(0).sample(list(references), 300)
    sentences = [decoder.say(values)[0] for values in inputs]
    score = bleu(sentences, [references[values] for values in inputs])[1]
    return [f"{100 * score:.1f}", *fault_rates(model, list(zip(inputs, sentences, strict=True)))]


def main() -> None:
    start = time.process_time()
    model = translation.train(DATA / "e2e/train.csv", threads=1)
    training = time.process_time() - start
    trial, start = trial_of(model, DATA / "e2e/dev.csv", 1), time.process_time()
    said(model, trial.truth, 1)
    runs = {"translation": Run(training, time.process_time() - start)}
    sentences = outputs_of(model, trial, 1)[1]
    runs["sil-thot"], sentences["sil-thot"] = by_thot(model, trial.truth)
    rows = [
        [
            name,
            f"{100 * bleu(own, trial.references)[1]:.1f}",
            *fault_rates(model, list(zip(trial.truth, own, strict=True))),
            *(map(duration, runs[name]) if name in runs else ("", "")),
        ]
        for name, own in sentences.items()
    ]
    written = [(values, one) for values, own in zip(trial.truth, trial.references, strict=True) for one in own]
    print(f"{machine()}; {len(trial.truth)} inputs", end="\n\n")
    header = ["", "BLEU", "dropped", "invented", "training and tuning", "decoding"]
    rows.append(["the references", "", *fault_rates(model, written), "", ""])
    table(header, [*rows, ["translation, on unseen patterns", *on_unseen_patterns(model), "", ""]])


if __name__ == "__main__":
    main()
