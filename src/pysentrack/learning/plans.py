"""Plans the lattices of captions. Planning is slow, so captions that differ only in their nouns share one plan."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from pysentrack import _core
from pysentrack.grounding.dense.clause_plan import plan_clause
from pysentrack.grounding.dense.paper_plan import plan_paper
from pysentrack.grounding.dense.plan import DETECTION, Check, Plan
from pysentrack.grounding.query import nouns_of
from pysentrack.language import LinkedWord, Reading
from pysentrack.learning.bins import BinLayout, Bins
from pysentrack.lexicon import Lexicon
from pysentrack.lexicon.regime import PAPER
from pysentrack.predicates.automaton import Condition
from pysentrack.predicates.formula import apply, present
from pysentrack.predicates.program import Program, program_of
from pysentrack.tracklets import Noun
from pysentrack.vocabulary import Entry

# In a shared plan, one of these replaces each noun. The second is for a noun whose weights are probabilities.
_PLAIN_NOUN = Entry("<noun>", "noun")
_GRADED_NOUN = Entry("<graded noun>", "noun")
STAND_INS = {_PLAIN_NOUN: Noun((("<noun>", 1),)), _GRADED_NOUN: Noun((("<noun>", 1),), prior=0)}


def placeholder(entry: Entry, *, sees_two: bool = False) -> Condition:
    """Returns a condition that holds wherever the word's boxes exist. It reserves a place for the learned scores."""
    return Condition(apply("min", present(0), present(1)) if sees_two or len(entry.roles) == 2 else present(0))


class CheckProgram(NamedTuple):
    """What one check reads from a clip."""

    participants: tuple[int, ...]
    scores: Program
    layout: BinLayout | None
    """The bins of the check's word, if it is being learned."""
    places: tuple[int, ...]
    """For each of the word's arguments, an index of `participants`."""


class Template(NamedTuple):
    """A plan with stand-ins for its nouns, in the form that the engine takes."""

    plan: Plan
    structure: _core.Structure
    detection: Program
    checks: list[CheckProgram]


class CaptionPlan(NamedTuple):
    """A template, and the nouns that one caption puts in it."""

    template: Template
    nouns: list[Noun]
    """The noun of each participant."""
    nouns_of_checks: list[Noun | None]
    """For each check, the meaning of its word if that is a noun."""
    models: list[int]
    """For each check, the number of its word if that is being learned, and otherwise -1."""


class CaptionPlanner:
    """Plans captions under one lexicon. The engine knows each word that is being learned by its index in `learning`."""

    def __init__(self, lexicon: Lexicon, bins: Bins, learning: Sequence[Entry]) -> None:
        self._lexicon = lexicon.with_words(STAND_INS)
        self._layouts = {entry: bins.layout(entry) for entry in learning}
        self._numbers = {entry: number for number, entry in enumerate(learning)}
        self._plans: dict[Reading, CaptionPlan] = {}
        self._templates: dict[tuple[Reading, tuple[BinLayout | None, ...]], Template] = {}

    def plan(self, reading: Reading) -> CaptionPlan:
        return self._plans.get(reading) or self._plans.setdefault(reading, self._planned(reading))

    def _planned(self, reading: Reading) -> CaptionPlan:
        meanings = (self._lexicon.meanings[word.entry] for word in reading.words)
        nouns = [meaning if isinstance(meaning, Noun) else None for meaning in meanings]
        words = (
            LinkedWord(_PLAIN_NOUN if noun.prior is None else _GRADED_NOUN, word.arguments, word.clause)
            if noun
            else word
            for word, noun in zip(reading.words, nouns, strict=True)
        )
        participants = tuple(replace(participant, noun="") for participant in reading.participants)
        general = replace(reading, participants=participants, words=tuple(words))
        key = general, tuple(self._layouts.get(word.entry) for word in reading.words)
        template = self._templates.get(key) or self._templates.setdefault(key, self._template(*key))
        checks = list(zip(template.plan.checks, template.checks, strict=True))
        return CaptionPlan(
            template,
            [noun for _, (_, noun) in sorted(nouns_of(reading, self._lexicon).items())],
            [None if check.word is None else nouns[check.word] for check, _ in checks],
            [
                self._numbers[reading.words[check.word or 0].entry] if program.layout else -1
                for check, program in checks
            ],
        )

    def _template(self, reading: Reading, layouts: Sequence[BinLayout | None]) -> Template:
        """`layouts` has the bins of each of the reading's words that is being learned."""
        plan = (plan_paper if self._lexicon.regime is PAPER else plan_clause)(reading, self._lexicon)
        programs, checks = [], []
        for check in plan.checks:
            layout = layouts[check.word] if check.word is not None and check.phase_names else None
            table, rows = plan.tables[check.table], _rows_of(check, is_learned=layout is not None)
            formulas = [table.scores[row] for row in rows]
            distinct = list(dict.fromkeys(formulas))
            places = tuple(map(table.participants.index, check.arguments))
            programs.append(CheckProgram(table.participants, program_of(*distinct), layout, places))
            row_of_state = [-1 if row < 0 else rows.index(row) for row in check.rows.tolist()]
            checks.append((table.participants, check.axis, row_of_state, list(map(distinct.index, formulas))))
        structure = _core.Structure([(axis.initial, axis.transition, axis.final) for axis in plan.axes], checks)
        return Template(plan, structure, program_of(plan.tables[0].scores[DETECTION]), programs)


def _rows_of(check: Check, *, is_learned: bool) -> list[int]:
    """The rows of its table that a check reads. Those of a learned word's states come first, in order."""
    phases = range(len(check.phase_names) if is_learned else 0)
    learned = [int(check.rows[check.judged & (check.phases == phase)][0]) for phase in phases]
    return list(dict.fromkeys([*learned, *(row for row in check.rows.tolist() if row >= 0)]))
