"""sil-thot, trained, tuned and run by its makers' sil-machine. It runs in an environment of its own.

Usage: thot_peer.py JOB.json RESULT.json. The job has "pairs" of source and target tokens, and "inputs".
"""

import json
import shutil
import sys
import tempfile
import time
from importlib.resources import files
from pathlib import Path

from machine.corpora import DictionaryTextCorpus, MemoryText, TextRow
from machine.translation.thot import ThotSmtModel, ThotSmtModelTrainer

TUNED_ON = 100
"""Left to itself it tunes on 1,000 sentences, which takes over an hour."""


def corpus(lines: list[list[str]]) -> DictionaryTextCorpus:
    return DictionaryTextCorpus(MemoryText("all", [TextRow("all", n, [" ".join(one)]) for n, one in enumerate(lines)]))


def shorten_tuning(trainer: ThotSmtModelTrainer) -> None:
    tuner = trainer._model_weight_tuner
    tune = tuner.tune
    tuner.tune = lambda start, sources, targets, *rest: tune(start, spread(sources), spread(targets), *rest)


def spread(lines: list[list[str]]) -> list[list[str]]:
    return lines[:: max(1, len(lines) // TUNED_ON)]


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    sources, targets = zip(*job["pairs"], strict=True)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(files("machine") / "jobs/thot/thot-new-model", folder, dirs_exist_ok=True)
        settings, start = Path(folder, "smt.cfg"), time.process_time()
        with ThotSmtModelTrainer("hmm", corpus(sources).align_rows(corpus(targets)), settings) as trainer:
            shorten_tuning(trainer)
            trainer.train()
            trainer.save()
        training = time.process_time() - start
        with ThotSmtModel("hmm", settings) as model:
            start = time.process_time()
            outputs = [list(one.target_tokens) for one in model.translate_batch(job["inputs"])]
            result = {"training": training, "decoding": time.process_time() - start, "outputs": outputs}
    Path(sys.argv[2]).write_text(json.dumps(result), encoding="utf-8")


if __name__ == "__main__":
    main()
