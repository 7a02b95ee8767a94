"""All that the page can ask of a folder. Each public method is one request, and knows nothing of HTTP."""

import math
from collections import OrderedDict, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Any, Literal

from msgspec.structs import replace

import pysentrack as pst
from pysentrack.clip import Clip
from pysentrack.errors import InputError
from pysentrack.grounding.query import labelled_lexicon
from pysentrack.grounding.sight import left_to_pixels
from pysentrack.inference.ask import Answer
from pysentrack.language import Reading
from pysentrack.language.diagnosis import RefusedOmissionError
from pysentrack.learning.timed.marks import verb_taught_by
from pysentrack.lexicon import Lexicon, LexiconSource
from pysentrack.loading import Loader
from pysentrack.match import Match
from pysentrack.match_text import ROLE_CSS_COLOURS
from pysentrack.system import warned
from pysentrack.vocabulary import normalise
from pysentrack.web import film, hits
from pysentrack.web.folder import ServedFolder
from pysentrack.web.hits import ListedHit
from pysentrack.web.learned_files import LearnedFiles
from pysentrack.web.lessons import Lesson
from pysentrack.web.marks import Mark, MarkTable, MarkTables, Seconds
from pysentrack.web.shelf import Shelf, Shelved
from pysentrack.web.zone_files import DrawnZone, ZoneFiles

_MOST_SEARCHES = 16
"""How many searches' hits are kept, for all tabs together."""
_DESCRIBED_SECONDS = 60
"""A long clip is described in parts of this length, so that a search never has long to wait."""
_CONTEXT = 5
"""The seconds to either side of such a part that its description sees too."""
_SLACK = 1
"""The seconds by which an example's typed times may overrun its clip."""
_FIRST_SENTENCE = "A person walked towards another person"
"""Searching for it works out the columns that most sentences need."""

Json = dict[str, Any]


def _facts_of(clip: Shelved) -> Json:
    facts = {"name": clip.name, "version": clip.version, "span": clip.span, "size": clip.size, "fps": clip.fps}
    return facts | {"has_film": bool(clip.film)}


@dataclass
class _Search:
    """A sentence that the page puts to the clips one at a time. With no sentence, they are described."""

    sentence: str
    reading: Reading | None
    zone_names: set[str]
    """The zones that the sentence cannot do without."""
    hits: list[ListedHit] = field(default_factory=list)
    answer: Answer | None = None
    """Over all the clips so far."""


class Review:
    """One folder with its clips, zones, marks and learned words, and the latest searches."""

    def __init__(self, path: Path, loader: Loader, lexicon: LexiconSource) -> None:
        self._folder, self._threads, self._base = ServedFolder(path), loader.threads, pst.load_lexicon(lexicon)
        self.shelf = Shelf(self._folder, loader, self._prepare)
        self._zones, self._learned = ZoneFiles(self._folder), LearnedFiles(self._folder)
        self._marks = MarkTables(self._folder, loader.hints)
        self._searches: OrderedDict[int, _Search] = OrderedDict()
        self._engine = Lock()
        """Lexicons and indexes fill their caches as they are used, so only one thread uses them at a time."""

    def state(self) -> Json:
        self.shelf.forget_deleted()
        return {
            "indexing": self.shelf.progress(),
            "folder": self._folder.path.resolve().name,
            "colours": ROLE_CSS_COLOURS,
            "reel_seconds": film.REEL_SECONDS,
            "clips": list(map(_facts_of, self.shelf.all())),
        }

    def index(self, go: bool) -> None:
        if go:
            self.shelf.start_indexing()
        else:
            self.shelf.stop_indexing()

    def words(self) -> list[tuple[str, str]]:
        """Each word that a sentence may use, with what it means. Zones, labels and verbs come first."""
        with self._engine:
            zones, entries = self._all_zones(), self._vocabulary().entries
        labels = {normalise(label) for clip in self.shelf.all() for label in clip.labels}
        ranked = sorted(entries, key=lambda one: (one.word not in labels, one.category != "verb", len(one.word)))
        glosses = dict.fromkeys(zones, "a zone")
        for entry in ranked:
            glosses.setdefault(entry.word, entry.gloss or entry.category)
        return list(glosses.items())

    def understand(self, sentence: str) -> Json:
        """How a sentence is read, with the words that no clip can check and the phrases that only footage can."""
        if not (reading := self._reading(sentence)):
            summary = "its words need the footage, and will be read with each clip"
            return {"summary": summary, "participants": [], "unchecked": [], "in_footage": []}
        has_pixels = any(clip.has_pixels for clip in self.shelf.all())
        seen = left_to_pixels(reading, sentence, self._base) if has_pixels else []
        rest = reading.without(seen)
        return {
            "summary": rest.summary,
            "participants": [(one.noun, one.role) for one in reading.participants],
            "unchecked": rest.unchecked,
            "in_footage": list(dict.fromkeys(omission.phrase for omission in seen)),
        }

    def begin(self, sentence: str) -> Json:
        """Starts a search, which `find` or `describe` then carries out."""
        sentence = " ".join(sentence.split())
        reading = self._reading(sentence) if sentence else None
        choices = (reading, *reading.alternatives) if reading else ()
        nouns = [{one.noun for one in choice.participants} for choice in choices]
        with self._engine:
            number = next(reversed(self._searches), 0) + 1
            self._searches[number] = _Search(sentence, reading, set(self._all_zones()).intersection(*nouns or [set()]))
            if len(self._searches) > _MOST_SEARCHES:
                self._searches.popitem(last=False)
        return {"search": number, "interval": reading and reading.interval}

    def find(self, search: int, clip: str, want: Literal["hits", "nearest miss"] = "hits") -> Json:
        """Puts a search's sentence to one clip. A question also gets its answer, over all the clips so far."""
        own, shelved = self._search(search), self.shelf.current(clip)
        loaded, answer = self.shelf.load(shelved), None
        # A lone clip's hits come sooner, but keep it in memory. Those of a list let go of their clips.
        clips = [loaded] if own.hits else loaded
        with self._engine, warned.recording(hold=True) as warnings:
            options: Json = self._options(shelved) | {"partial": True}
            labels = set(map(normalise, shelved.labels))
            if lacking := own.zone_names - options["zones"].keys() - labels:
                return {"hits": [], "notes": [f'{clip} has no zone "{min(lacking)}"']}
            if want == "nearest miss":
                matches = [pst.track(loaded, own.sentence, **options)]
            elif not own.reading or own.reading.question or own.reading.interval:
                answer = pst.ask(clips, own.sentence, **options)
                matches = answer.matches
            else:
                matches = pst.search(clips, own.sentence, **options)
            notes = [text for _, text in warnings] + [
                f'in {clip}, "{name}" means the zone; rename that to search for what was detected as a {name}'
                for name in sorted(own.zone_names & options["zones"].keys() & labels)
            ]
            found = self._listed(own, shelved, matches) | {"notes": notes}
        if answer is not None:
            own.answer = answer if own.answer is None else own.answer.pooled_with(answer)
            found["answer"] = {name: getattr(own.answer, name) for name in ("kind", "value", "is_sure", "is_peak")}
        return found

    def describe(self, search: int, clip: str, part: int = 0) -> Json:
        """Describes the events that start in one part of a clip, and says whether another part follows."""
        own, shelved = self._search(search), self.shelf.current(clip)
        loaded, (first, last) = self.shelf.load(shelved), shelved.span
        start = first + part * _DESCRIBED_SECONDS
        end = start + _DESCRIBED_SECONDS if start + 2 * _DESCRIBED_SECONDS < last else math.inf
        shown = loaded.between(start - _CONTEXT, end + _CONTEXT) if part or end < last else loaded
        with self._engine, warned.recording(hold=True):
            matches = pst.describe(shown, **self._options(shelved))
            kept = [match for match in matches if not part or start <= (match.start or 0)]
            found = self._listed(own, shelved, [match for match in kept if (match.start or 0) < end])
        return found | {"notes": [], "has_more": end < last}

    def hit(self, search: int, number: int) -> Json:
        return hits.in_full(self._chosen(search, number)[0].match)

    def reel(self, clip: str, number: int) -> list[Json]:
        shelved = self.shelf[clip]
        times, footage = film.reel_times(shelved.fps, number), self.shelf.film(shelved)
        return film.filmed_reel(footage, times) if footage else film.boxed_reel(self.shelf.load(shelved), times)

    def frame(self, clip: str, time: Seconds) -> bytes:
        if not (footage := self.shelf.film(self.shelf[clip])):
            raise InputError(f"{clip} has no footage")
        return next(footage.jpegs([time]))

    def export(self, folder: Path, search: int, kind: Literal["table", "clips"], number: int | None = None) -> Path:
        """Writes a search's hits, or one of them, into an empty folder, and returns the file to download."""
        chosen = self._chosen(search, number)
        return (
            hits.write_hit_table(chosen, folder) if kind == "table" else hits.write_excerpts(chosen, self.shelf, folder)
        )

    def zones(self, clip: str) -> Json:
        with self._engine:
            file = self._zones.file(self.shelf[clip])
            return {"zones": self._zones.read(self.shelf[clip]), "file": file and str(file)}

    def change_zone(self, clip: str, old_name: str | None = None, zone: DrawnZone | None = None) -> Json:
        with self._engine:
            self._zones.change(self.shelf[clip], old_name, zone)
        return self.zones(clip)

    def marks(self) -> Json:
        return {
            "marks": self._marks.all(),
            "folder": str(self._folder.own()),
            "is_learned": self._learned.path.exists(),
        }

    def mark(self, mark: Mark, new_verb: str | None = None) -> Json:
        """Saves a mark, or takes it away. With `new_verb`, it is an example of that verb."""
        mark, words = replace(mark, sentence=" ".join(mark.sentence.split())), self._marks.words()
        if mark.end < mark.start or (new_verb is not None and mark.end == mark.start):
            raise InputError("the end must come after the start")
        table: MarkTable = "other-marks.csv"
        if mark.holds is not None:
            if new_verb is not None:
                self._add_verb(new_verb := normalise(new_verb), mark)
                words[new_verb] = "verb"
            if verb := self._verb_of(mark, words):
                table = "examples.csv" if verb in words else "marks.csv"
        self._marks.set(mark, table)
        return self.marks()

    def learn(self) -> Json:
        """Learns anew from all the marks. A verb that cannot be learned gets a note, and the others go on."""
        words, of_verb, scores, notes = self._marks.words(), defaultdict(list), [], []
        for mark in self._marks.read("examples.csv") + self._marks.read("marks.csv"):
            if mark.clip not in self.shelf.clips:
                notes.append(f"the marks of {mark.clip} were left out, since it is not indexed")
            elif verb := self._verb_of(mark, words):
                of_verb[verb].append(mark)
        lexicon = self._base
        for verb, marks in of_verb.items():
            clips = {mark.clip: self.shelf.load(self.shelf[mark.clip]) for mark in marks}
            lesson = Lesson(verb, verb in words, marks, clips, self._threads)
            with self._engine, warned.recording(hold=True) as warnings:
                try:
                    lexicon = lesson.learn(lexicon)
                    scores.append(lesson.score(self._base))
                except InputError as error:
                    notes.append(str(error))
            notes += [text for _, text in warnings]
        if scores:
            with self._engine:
                self._learned.save(lexicon)
        if self._marks.read("other-marks.csv") or not of_verb:
            notes.append('only marks of one verb with its nouns, as in "A person ran", are learned from')
        return self.marks() | {"scores": scores, "notes": list(dict.fromkeys(notes))}

    def undo(self) -> Json:
        self._learned.undo()
        return self.marks()

    def _prepare(self, clip: Clip) -> None:
        with self._engine, warned.recording(hold=True), suppress(InputError):
            pst.search(clip, _FIRST_SENTENCE, lexicon=self._base, partial=True, threads=self._threads)

    def _options(self, clip: Shelved) -> Json:
        lexicon = self._learned.latest() or self._base
        return {"lexicon": lexicon, "zones": self._zones.points(clip), "threads": self._threads}

    def _vocabulary(self) -> Lexicon:
        labels = sorted({label for clip in self.shelf.all() for label in clip.labels})
        return labelled_lexicon(self._learned.latest() or self._base, tuple(labels))

    def _all_zones(self) -> dict[str, list[tuple[float, float]]]:
        return {name: points for clip in self.shelf.all() for name, points in self._zones.points(clip).items()}

    def _reading(self, sentence: str) -> Reading | None:
        """The likeliest reading, or None if it needs words that only footage can check, as "without a helmet" does."""
        with self._engine, warned.recording(hold=True):
            try:
                return pst.parse(sentence, lexicon=self._vocabulary(), zones=self._all_zones())[0]
            except RefusedOmissionError:
                if not any(clip.has_pixels for clip in self.shelf.all()):
                    raise
                return None

    def _verb_of(self, mark: Mark, words: dict[str, str]) -> str | None:
        """The verb that a mark can teach. A sentence about a zone teaches none, as zones differ from clip to clip."""
        clip = self.shelf[mark.clip]
        with self._engine:
            if any(f" {name} " in f" {normalise(mark.sentence)} " for name in self._zones.points(clip)):
                return None
            return verb_taught_by(mark.sentence, words, self._base, clip.labels)

    def _add_verb(self, verb: str, example: Mark) -> None:
        first, last = self.shelf[example.clip].span
        if example.start < first - _SLACK or example.end > last + _SLACK:
            raise InputError(f"an example must lie within its clip, which is from {first:.1f} to {last:.1f} s")
        if any(entry.word == verb for entry in self._base.entries):
            raise InputError(f'"{verb}" is already a word; correct it by marking its hits, or choose another')
        if self._verb_of(example, {verb: "verb"}) != verb:
            raise InputError(f'an example must be just the new verb with known nouns, as in "A person {verb}"')
        self._marks.add_verb(verb)

    def _search(self, number: int) -> _Search:
        if number not in self._searches:
            raise InputError("these hits are no longer kept; search again")
        return self._searches[number]

    def _chosen(self, search: int, number: int | None) -> list[ListedHit]:
        """One of a search's results, or all but its misses."""
        listed = self._search(search).hits
        if number is None:
            return [hit for hit in listed if hit.match or hit.match.is_possible]
        if not 0 <= number < len(listed):
            raise InputError(f"the search has no hit {number}")
        return [listed[number]]

    @staticmethod
    def _listed(search: _Search, clip: Shelved, matches: list[Match]) -> Json:
        first = len(search.hits)
        search.hits += [ListedHit(clip, match) for match in matches]
        listed = [hits.in_brief(number, match) for number, match in enumerate(matches, first)]
        return {"hits": listed, "clip": _facts_of(clip)}
