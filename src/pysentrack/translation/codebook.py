"""Encodes part of a video as a bag of visual words: a histogram of its quantised trajectory descriptors."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from pysentrack.arrays import Floats
from pysentrack.errors import InputError
from pysentrack.system.progress import tracked
from pysentrack.system.threads import on_threads
from pysentrack.translation.corpus import Snippet
from pysentrack.translation.trajectories import RATE, STEPS, Singles, Trajectories, trajectories
from pysentrack.vision.video import Frame, damage_of, opencv_threads, read_frames

Spans = list[tuple[float, float]]
Result = TypeVar("Result")
Tracked = dict[tuple[Path, frozenset[tuple[float, float]]], list[Trajectories]]
"""All the trajectories within some spans of a video."""

_WORDS = 256
"""The most visual words for each type of descriptor."""
_SAMPLED_SNIPPETS = 60
"""The most snippets that the codebook is learned from."""
_SAMPLED_STEPS = 8000
"""The most batches of trajectories sampled in total to learn the codebook. A batch is one time step at one scale."""
_SAMPLED_DESCRIPTORS = 40_000
"""The most descriptors of each type that k-means is given."""
_KEPT_BYTES = 500_000_000
"""The most memory for the sampled videos' trajectories, which are kept so that they need not be tracked again."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Codebook:
    centres: list[Floats]
    """For each type of descriptor, the (visual words, descriptor size) k-means centres."""

    @staticmethod
    def learn(snippets: Sequence[Snippet], seed: int, threads: int) -> tuple["Codebook", Tracked]:
        """Learns visual words from a sample of the snippets. Also returns what `bags` can reuse of the tracking."""
        from sklearn.cluster import MiniBatchKMeans

        distinct = list(dict.fromkeys(snippets))
        chosen = [
            distinct[index] for index in np.random.default_rng(seed).permutation(len(distinct))[:_SAMPLED_SNIPPETS]
        ]
        videos = _by_video(chosen)
        kept: Tracked = {}

        def sample(video: Path, spans: Spans) -> list[list[Singles]]:
            most_batches, room = _SAMPLED_STEPS // len(videos), _KEPT_BYTES // len(videos)
            thinned, whole = [], []
            for batch in islice(_trajectories_within(video, spans), most_batches):
                thinned.append([rows[:: 1 + len(rows) // 30].copy() for rows in batch.descriptors])
                if (room := room - sum(rows.nbytes for rows in batch.descriptors)) >= 0:
                    whole.append(batch)
            if room >= 0 and len(whole) < most_batches:
                kept[video, frozenset(spans)] = whole
            return thinned

        samples = [
            batch for batches in _each_video(sample, videos, "Learning visual words", threads) for batch in batches
        ]
        if not samples:
            raise InputError(f"nothing moves in {chosen[0].video} or the other sampled clips; recognition needs motion")
        centres = []
        with threadpool_limits(1):
            for rows in map(np.vstack, zip(*samples, strict=True)):
                subsample = rows[:: 1 + len(rows) // _SAMPLED_DESCRIPTORS]
                kmeans = MiniBatchKMeans(min(_WORDS, 1 + len(subsample) // 20), n_init=1, random_state=seed % 2**32)
                centres.append(kmeans.fit(subsample).cluster_centers_.astype(np.float64))
        return Codebook(centres), kept

    def bags(self, snippets: Sequence[Snippet], threads: int, kept: Tracked) -> Floats:
        """The (snippets, visual words) histograms, L1-normalised and square-rooted. Each video is read once."""
        videos = _by_video(snippets)
        found = _each_video(partial(self._bags_of_video, kept), videos, "Watching", threads)
        bags = {
            Snippet(video, span): bag
            for (video, spans), video_bags in zip(videos.items(), found, strict=True)
            for span, bag in zip(spans, video_bags, strict=True)
        }
        return np.array([bags[snippet] for snippet in snippets])

    def _bags_of_video(self, kept: Tracked, video: Path, spans: Spans) -> Floats:
        centres = [words.astype(np.float32) for words in self.centres]
        half_norms, (starts, ends) = [(words**2).sum(axis=1) / 2 for words in centres], np.transpose(spans)
        counts = np.zeros((len(spans), sum(map(len, centres))))
        # The centre c nearest to x is the one that maximises x.c - |c|^2 / 2.
        for time, descriptors in kept.get((video, frozenset(spans)), _trajectories_within(video, spans)):
            counts[(starts <= time) & (time <= ends)] += np.concatenate(
                [
                    np.bincount((rows @ words.T - half_norm).argmax(axis=1), minlength=len(words))
                    for rows, words, half_norm in zip(descriptors, centres, half_norms, strict=True)
                ]
            )
        return np.asarray(np.sqrt(counts / counts.sum(axis=1, keepdims=True).clip(1)))


def _by_video(snippets: Iterable[Snippet]) -> dict[Path, Spans]:
    videos = defaultdict(list)
    for snippet in dict.fromkeys(snippets):
        videos[snippet.video].append(snippet.span)
    return videos


def _each_video(
    function: Callable[[Path, Spans], Result], videos: dict[Path, Spans], title: str, threads: int
) -> list[Result]:
    with opencv_threads(1), threadpool_limits(1):
        return list(tracked(on_threads(lambda item: function(*item), videos.items(), threads), title, len(videos)))


def _trajectories_within(video: Path, spans: Spans) -> Iterator[Trajectories]:
    """The trajectories in the given spans of a video, with a margin of one trajectory's duration around each span."""
    starts, ends = np.transpose(spans)

    def wanted(frames: Iterable[Frame]) -> Iterator[Frame]:
        time, margin = 0.0, STEPS / RATE
        for frame in frames:
            if (time := frame.time) > ends.max() + margin:
                return
            if ((starts - margin <= time) & (time <= ends + margin)).any():
                yield frame
        if damage := damage_of(video, frame):
            _log.warning("%s %s", video, damage)
        if starts.max() > time + margin:
            raise InputError(f"{video} ends at {time:.1f} s, but a row starts at {starts.max():g}; give it in seconds")

    with closing(read_frames(video, threads=1)) as frames:
        yield from trajectories(wanted(frames))
