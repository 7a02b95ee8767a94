"""The public `learn` function, which trains a lexicon on clips paired with sentences."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import get_args

from threadpoolctl import threadpool_limits

from pysentrack.errors import InputError, require_seed
from pysentrack.learning.checkpoint import CHECKPOINT, Stages, fingerprint
from pysentrack.learning.examples import CaptionReader, Pair, Words, checked_pairs
from pysentrack.learning.paper_trainer import PaperTrainer
from pysentrack.learning.timed import captions, corrections
from pysentrack.learning.trainer import EverydayTrainer
from pysentrack.lexicon import Lexicon, LexiconSource, load_lexicon
from pysentrack.lexicon.learned_schema import Learned, Method
from pysentrack.lexicon.regime import PAPER
from pysentrack.lexicon.sources import with_learned
from pysentrack.system.files import PathLike
from pysentrack.system.garbage import paused_collector
from pysentrack.system.outputs import require_writable
from pysentrack.system.progress import announcing
from pysentrack.system.threads import thread_count
from pysentrack.system.workers import workers_for


def learn(
    pairs: Iterable[Sequence[object]],
    words: Words = None,
    seed: int = 0,
    *,
    keep: LexiconSource = None,
    method: Method = "everyday",
    checkpoint: PathLike | None = None,
    jobs: int = 1,
    scheduler: object = None,
    threads: int | None = None,
) -> Lexicon:
    """Learns what words mean from captioned clips. No boxes or times need to be annotated.

    Args:
        pairs: `(clip, sentence)` for a sentence that is true of a clip, or `(clip, sentence, False)` for a false one.
            In a long clip, give the times too, and if you like each noun's track id:
            `(clip, sentence, True, (12.0, 15.5), [7])`.
        words: The category of each word that the built-in lexicon lacks, as in {"pushed": "verb"}, or the path of a CSV
            file with the columns word and category.
        seed: Seeds the initial models and the choice of negative examples.
        keep: A lexicon, such as "everyday", whose words stay fixed, so that only `words` are learned. By default every
            word in the captions is learned.
        method: "everyday" (the default), or "paper" for the models of Yu et al. (2015), which cannot take `keep`.
        checkpoint: A file in which each finished stage is saved. A run with the same inputs resumes from it.
        jobs: The number of worker processes.
        scheduler: A Dask scheduler to run on instead. See docs/hpc.md.
        threads: By default, as many as this job is allowed.

    Returns:
        A lexicon to pass as `lexicon=` to `track`, `search` or `describe`. Its `save` method writes it to a file.

    Raises:
        InputError: If a caption is not understood, or no true caption has a word to learn.

    >>> pairs = [(clip, "The person pushed the suitcase") for clip in clips]
    >>> lexicon = pst.learn(pairs, words={"pushed": "verb"}, keep="everyday")
    >>> pst.track(new_clip, "Someone pushed a bag", lexicon=lexicon).holds
    """
    kept = checked_settings(seed, keep, method)
    if checkpoint is not None:
        require_writable(Path(checkpoint), CHECKPOINT)
    reader, given = CaptionReader(words, kept), checked_pairs(pairs)
    return learn_with(
        reader, given, int(seed), method=method, checkpoint=checkpoint, jobs=jobs, scheduler=scheduler, threads=threads
    )


@paused_collector()
def learn_with(
    reader: CaptionReader,
    given: Sequence[Pair],
    seed: int,
    *,
    method: Method,
    checkpoint: PathLike | None,
    jobs: int,
    scheduler: object,
    threads: int | None,
) -> Lexicon:
    """`learn` on checked arguments, with a reader that may have parsed the captions already."""
    kept = reader.keep
    if kept and corrections.are_corrections(given, reader):
        return _with_verbs(kept, corrections.correct_verbs(given, reader, seed, thread_count(threads)))
    parsed = reader.captions(given, load_lexicon(method))
    if kept and captions.suits(parsed, given):
        return _with_verbs(kept, captions.learn_verbs(parsed, given, seed, thread_count(threads)))
    if where := next((pair.where for pair in given if pair.ids), None):
        raise InputError(
            f"{where} gives ids, which count only if a lexicon is kept "
            "and every caption is a new verb with its nouns and its times; leave them out"
        )
    corpus = parsed.training_set()
    settings = seed, method, list(corpus.words.values()), corpus.unlearned, corpus.base.recipe, bool(kept)
    # BLAS gets one thread: more would only busy-wait, and could change the order of a floating-point sum.
    with (
        workers_for(jobs, scheduler, threads) as workers,
        announcing("Learning") as announce,
        threadpool_limits(1, "blas"),
    ):
        stages = Stages(None, "", announce)
        if checkpoint is not None:
            stages = Stages(Path(checkpoint), fingerprint(corpus.examples, *settings), announce)
        learned = (PaperTrainer if method == "paper" else EverydayTrainer)(corpus, workers).learn(seed, stages)
    return with_learned(kept or load_lexicon(method), learned, "the learned lexicon")


def _with_verbs(lexicon: Lexicon, verbs: Iterable[Learned]) -> Lexicon:
    with threadpool_limits(1, "blas"):
        for verb in verbs:
            lexicon = with_learned(lexicon, verb, "the learned lexicon")
    return lexicon


def checked_settings(seed: int, keep: LexiconSource, method: str) -> Lexicon | None:
    """Validates the settings, and returns the loaded `keep` lexicon, if any."""
    require_seed(seed)
    if method not in get_args(Method):
        raise InputError(f"the method is {method!r}; use {' or '.join(get_args(Method))}")
    kept = None if keep is None else load_lexicon(keep)
    if kept and (method == "paper" or kept.regime is PAPER):
        raise InputError("in the paper's setting all words are learned together; keep none, or use the everyday ones")
    return kept
