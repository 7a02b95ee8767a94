"""Learns a verb from its marks, and scores it on marks and footage that it did not learn from."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import numpy as np
from msgspec import Struct

import pysentrack as pst
from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.lexicon import Lexicon
from pysentrack.match import Match
from pysentrack.system import warned
from pysentrack.web.marks import Mark

_FOLDS = 3

_Stretches = dict[str, tuple[float, float]]
"""For some clips' names, a range of seconds."""


class HeldOutScore(Struct):
    """How many of a verb's marks a search agrees with: a hit at each right one, and none at each wrong one."""

    verb: str
    marks: int
    before: int
    after: int | None
    """None if there are too few marks to learn from some and hold out others."""
    unmarked: int | None
    """For a new verb, its held-out hits where nothing is marked."""


@dataclass(frozen=True)
class Lesson:
    """One verb's marks, with their clips by name."""

    verb: str
    is_new: bool
    marks: Sequence[Mark]
    clips: Mapping[str, Clip]
    threads: int | None

    def learn(self, keep: Lexicon, held_out: _Stretches | None = None) -> Lexicon:
        """The lexicon with this verb added or corrected.

        `learn` draws on the unmarked footage too, so what is held out must be cut from the clips.
        """
        pairs, between = [], cache(Clip.between)
        for mark in self.marks:
            clip = self.clips[mark.clip]
            if stretch := (held_out or {}).get(mark.clip):
                if stretch[0] <= mark.start < stretch[1]:
                    continue
                clip = between(clip, *((-math.inf, stretch[0]) if mark.start < stretch[0] else (stretch[1], math.inf)))
            pairs.append((clip, mark.sentence, mark.holds, (mark.start, mark.end), _ids(mark)))
        if not self.is_new and all(holds for _, _, holds, *_ in pairs):
            raise InputError(f'no hit of "{self.verb}" is marked wrong, so there is nothing to correct')
        return pst.learn(pairs, {self.verb: "verb"} if self.is_new else None, keep=keep, threads=self.threads)

    def score(self, keep: Lexicon) -> HeldOutScore:
        """Cross-validates. A fold whose other marks teach nothing is scored with the verb as it was."""
        before = after = unmarked = learned_folds = 0
        for marks, stretches in self._folds():
            old_hits = new_hits = {} if self.is_new else self._hits(keep, marks)
            with suppress(InputError), warned.recording(hold=True):
                new_hits = self._hits(self.learn(keep, stretches), marks)
                learned_folds += 1
            before, after = before + _agreements(marks, old_hits), after + _agreements(marks, new_hits)
            unmarked += len({
                (clip, hit.start, hit.end)
                for (clip, _), hits in new_hits.items()
                for hit in hits
                if stretches[clip][0] <= (hit.start or 0) < stretches[clip][1]
                and not any(_is_at(mark, hit) for mark in marks if mark.clip == clip)
            })  # fmt: skip
        if not learned_folds:
            return HeldOutScore(self.verb, len(self.marks), before, None, None)
        return HeldOutScore(self.verb, len(self.marks), before, after, unmarked if self.is_new else None)

    def _folds(self) -> Iterator[tuple[list[Mark], _Stretches]]:
        """Divides the footage, in order, between marks that do not overlap. Yields each part's marks and stretches."""
        groups: list[tuple[list[Mark], float]] = []
        """Marks that overlap, with the time from which the footage is theirs."""
        for mark in sorted(self.marks, key=lambda mark: (mark.clip, mark.start)):
            if not groups or groups[-1][0][0].clip != mark.clip:
                groups.append(([mark], -math.inf))
            elif mark.start > (end := max(other.end for other in groups[-1][0])):
                groups.append(([mark], (end + mark.start) / 2))
            else:
                groups[-1][0].append(mark)
        ends = [start if start > -math.inf else math.inf for _, start in groups[1:]] + [math.inf]
        for numbers in np.array_split(np.arange(len(groups)), min(_FOLDS, len(groups))):
            stretches: _Stretches = {}
            for number in numbers:
                (first, *_), start = groups[number]
                stretches[first.clip] = stretches.get(first.clip, (start,))[0], ends[number]
            yield [mark for number in numbers for mark in groups[number][0]], stretches

    def _hits(self, lexicon: Lexicon, marks: Sequence[Mark]) -> dict[tuple[str, str], list[Match]]:
        return {
            (clip, sentence): pst.search(
                self.clips[clip], sentence, lexicon=lexicon, partial=True, threads=self.threads
            )
            for clip, sentence in {(mark.clip, mark.sentence) for mark in marks}
        }


def _agreements(marks: Sequence[Mark], hits: Mapping[tuple[str, str], list[Match]]) -> int:
    return sum(
        mark.holds == any(_is_at(mark, hit) for hit in hits.get((mark.clip, mark.sentence), ())) for mark in marks
    )


def _is_at(mark: Mark, hit: Match) -> bool:
    return (
        mark.start < (hit.end or 0)
        and (hit.start or 0) < mark.end
        and all(
            any(point.track_id in ids for point in participant.track)
            for ids, participant in zip(_ids(mark), hit.participants, strict=False)
        )
    )


def _ids(mark: Mark) -> list[set[int]]:
    return [set(map(int, own.split("|"))) for own in mark.ids.split(";") if own]
