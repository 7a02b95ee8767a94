"""The patterns of built-in verbs that were fitted to people's labels. The fit_ benchmarks make them."""

from collections.abc import Sequence
from functools import cache, partial
from importlib.resources import files

import msgspec

from pysentrack.lexicon.definitions import Definitions
from pysentrack.lexicon.expressions import Function
from pysentrack.lexicon.features import library_features
from pysentrack.lexicon.lazy import Deferred
from pysentrack.lexicon.learned import condition_of
from pysentrack.lexicon.learned_schema import Learned
from pysentrack.lexicon.syntax import LexiconText
from pysentrack.predicates.automaton import Condition


class FittedVerbs(msgspec.Struct):
    """The content of each JSON file in grammars/everyday/."""

    version: int
    credit: str
    verbs: list[Learned]
    """One record for each verb. Its `features` are left empty, since they are in grammars/measures/."""


@cache
def built_in_verbs() -> list[Learned]:
    paths = sorted(files("pysentrack.grammars").joinpath("everyday").iterdir(), key=str)
    contents = (path.read_bytes() for path in paths if path.name.endswith(".json"))
    return [verb for content in contents for verb in msgspec.json.decode(content, type=FittedVerbs).verbs]


def define_fitted(definitions: Definitions, verbs: Sequence[Learned]) -> None:
    """Defines a pattern for each verb, for use in lexicon files. For "sat down" it is `fitted_sat_down(condition)`.

    The pattern matches where the verb's classifier and `condition` both hold for at least the verb's minimum duration.
    The classifier alone is the condition `odds_of_sat_down`.
    """
    for learned in verbs:
        name = learned.words[0].listed.word.replace(" ", "_")
        definitions.values[f"odds_of_{name}"] = Deferred(partial(_odds, learned))
        definitions.functions[f"fitted_{name}"] = Deferred(partial(_pattern, learned))


def _odds(learned: Learned) -> Condition:
    return condition_of(learned.words[0].states[0], learned, library_features(["gap", *learned.cuts]))


def _pattern(learned: Learned) -> Function:
    (state,), definitions = learned.words[0].states, Definitions()
    definitions.values["odds"] = _odds(learned)
    text = f"define fitted(condition) = (condition and odds){{{state.steps},}} bridging {state.lapse}"
    return definitions.after(LexiconText("the fitted verbs", text)).functions["fitted"]
