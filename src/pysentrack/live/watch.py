"""Tells of each hit of some sentences in a source that is still going on."""

from collections.abc import Callable, Generator
from contextlib import ExitStack, closing
from numbers import Real
from pathlib import Path
from typing import Any

from pysentrack.errors import InputError
from pysentrack.formats.coco_classes import CONTIGUOUS
from pysentrack.grounding.query import checked_sentences
from pysentrack.lexicon import LexiconSource, load_lexicon
from pysentrack.lexicon.regime import PAPER
from pysentrack.lexicon.zones import Zones, with_zones
from pysentrack.live.addresses import may_hold_password
from pysentrack.live.questions import StandingQuestion
from pysentrack.live.sources import LiveSource, source_of
from pysentrack.live.watcher import Watcher
from pysentrack.loading import Loader, checked_rate
from pysentrack.match import Match, release_clips
from pysentrack.system.files import PathLike
from pysentrack.system.outputs import make_folder
from pysentrack.system.threads import thread_count
from pysentrack.validation import frame_rate

Hits = Generator[Match, None, None]


def watch(
    source: object,
    sentences: str | list[str] | tuple[str, ...],
    *,
    lexicon: LexiconSource = None,
    zones: Zones | None = None,
    partial: bool = False,
    save: PathLike | None = None,
    idle: float | None = None,
    **options: Any,  # noqa: ANN401
) -> Hits:
    """Follows a camera, a growing file or a program's detections, and yields each hit once, as soon as it is certain.

    That is about two seconds of footage after the moment that decides it. An action that is still going on has the
    `end` that it has so far. A stream that drops is reconnected, and the gap makes no event. To stop, leave the loop.

    Args:
        source: An RTSP or HTTP address, a webcam's number, a video or table that may still be growing, "-" for standard
            input, or any iterable with each frame's detections, as `Clip.from_detections` takes them.
        sentences: One sentence in plain English, or a list of them. Each hit has its own in `sentence`.
        lexicon: "everyday" (the default), a file of your own words, or the result of `load_lexicon`.
        zones: Named places that become nouns, as for `search`.
        partial: Whether to leave out words that cannot be checked. The hits are then only possible.
        save: A folder in which to keep a video of each hit.
        idle: Ends the watch once a stream or a file has given nothing for this many seconds. By default only a file
            that has not been seen to grow ends, when it is ten seconds old.
        **options: The options of `load` other than `video`. An iterable needs `fps`, which also overrides a stream's
            own timing.

    Yields:
        The hits. Their times are in seconds from the source's start, and `clip` has no password in it.

    Raises:
        InputError: If the source cannot be opened, or a sentence is not understood or could never be certain.

    >>> for hit in pst.watch("rtsp://10.0.0.5/main", ["A person entered", "A person waited for more than a minute"]):
    ...     print(hit.sentence, hit.start)
    """
    loader = Loader.of(**options)
    return watch_with(loader, source, sentences, with_zones(lexicon, zones), partial=partial, save=save, idle=idle)


def watch_with(
    loader: Loader,
    source: object,
    sentences: str | list[str] | tuple[str, ...],
    lexicon: LexiconSource,
    *,
    partial: bool,
    save: PathLike | None,
    idle: float | None,
    on_unchecked: Callable[[InputError], None] | None = None,
) -> Hits:
    """The same as `watch`, with its options gathered. What can be checked without the source is checked at once."""
    texts = checked_sentences(sentences)
    if any(map(may_hold_password, texts)):
        raise InputError("a sentence looks like an address; give one source first, and then the sentences")
    if idle is not None and not (isinstance(idle, Real) and float(idle) >= 0):
        raise InputError(f"idle is {idle!r}; give the seconds to wait for more, or inf")
    if loader.hints.video:
        raise InputError("a watch takes no video=, since it has one source; give the footage or its detections")
    if loader.hints.fps is not None:
        frame_rate(loader.hints.fps, "the source")
    checked_rate(loader.rate)
    vocabulary = load_lexicon(lexicon)
    if vocabulary.regime is PAPER:
        raise InputError(f'every word of the lexicon "{vocabulary.name}" spans a whole clip; watch with "everyday"')
    opened = source_of(source, loader, idle)
    questions = [
        StandingQuestion(text, vocabulary, partial=partial, on_unchecked=on_unchecked) for text in dict.fromkeys(texts)
    ]
    for question in questions:
        question.check(CONTIGUOUS, are_all=opened.is_footage and loader.detector is None)
    if save is not None:
        make_folder(Path(save))
    return _hits(opened, Watcher(questions, thread_count(loader.threads)), save)


def _hits(source: LiveSource, watcher: Watcher, save: PathLike | None) -> Hits:
    with ExitStack() as stack:
        recorder = None
        if save is not None:
            from pysentrack.live.recorder import Recorder

            recorder = stack.enter_context(closing(Recorder(Path(save), may_skip=source.is_camera)))
        feed = stack.enter_context(closing(source.open(recorder.keep if recorder else None)))
        for clip, match in watcher.run(feed):
            release_clips([match])
            if recorder:
                recorder.save(clip, match)
            yield match
