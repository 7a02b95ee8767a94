"""The paper's plan: each word has an automaton of its own, which spans the whole clip (Equation 10)."""

from functools import lru_cache
from math import inf

import numpy as np

from pysentrack.grounding.dense.plan import AS_GIVEN, Builder, Demand, Plan, Weights
from pysentrack.grounding.planner import others_in
from pysentrack.grounding.query import WHOLE, Trial, require_expressible
from pysentrack.language import Reading
from pysentrack.lexicon import Lexicon
from pysentrack.predicates.automaton import Automaton, Condition, NamedPattern, Repeat, automaton_of, unrolled
from pysentrack.predicates.formula import apply, load
from pysentrack.tracklets import Noun

_PENALTY = 10
"""The penalty for each unit of log confidence that a relaxed word lacks."""


@lru_cache(maxsize=4096)
def plan_paper(reading: Reading, lexicon: Lexicon, trial: Trial = WHOLE) -> Plan:
    require_expressible(reading, lexicon)
    builder, heads = Builder(reading, lexicon), [clause.head for clause in reading.clauses]
    for number, word in enumerate(reading.words):
        meaning = lexicon.meanings[word.entry]
        if isinstance(meaning, Noun):
            is_graded = meaning.prior is not None
            pattern: Automaton | Condition = Condition(apply("log", load(meaning)) if is_graded else load(meaning))
        elif trial.includes(number):
            is_graded, pattern = meaning.odds is not None, lexicon.meaning(word.entry, word.amount).pattern
        else:
            continue
        if not isinstance(pattern, Automaton):
            pattern = unrolled(automaton_of(NamedPattern("throughout", "during", Repeat(pattern, 1, None))))
        axis = builder.add_axis(pattern.firsts, pattern.follows, pattern.lasts)
        if not isinstance(meaning, Noun) and (odds := meaning.odds):
            builder.axes[axis] = builder.axes[axis]._replace(initial=odds.initial, transition=odds.transitions)
        weights = AS_GIVEN if is_graded else Weights(penalty=_PENALTY if trial.relaxed == number else inf)
        demands = [Demand(state.condition, weights, state.phase) for state in pattern.states]
        check = builder.add_check(number, word.arguments, axis, demands)
        if number in heads:
            builder.actions[check] = np.array([state.timing == "during" for state in pattern.states])
    builder.keep_apart(others_in(reading))
    return builder.plan()
