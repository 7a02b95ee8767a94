"""The patterns of built-in verbs that were fitted to people's labels. benchmarks/fit_words.py makes them."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import msgspec

from pysentrack.lexicon.definitions import Definitions
from pysentrack.lexicon.features import library_features
from pysentrack.lexicon.learned import LAPSE_STEPS, condition_of
from pysentrack.lexicon.learned_schema import Learned
from pysentrack.lexicon.syntax import LexiconText, parse


class FittedVerbs(msgspec.Struct):
    """The content of grammars/everyday/fitted.json."""

    version: int
    credit: str
    verbs: list[Learned]
    """One record for each verb. Its `features` are left empty, since they are in grammars/measures/."""


@cache
def built_in_verbs() -> list[Learned]:
    content = files("pysentrack.grammars").joinpath("everyday/fitted.json").read_bytes()
    return msgspec.json.decode(content, type=FittedVerbs).verbs


def define_fitted(definitions: Definitions, verbs: Sequence[Learned]) -> None:
    """Defines a pattern for each verb, for use in lexicon files. For "sat down" it is `fitted_sat_down(condition)`.

    The pattern matches where the verb's classifier and `condition` both hold for at least the verb's minimum duration.
    """
    features = library_features({"gap", *(name for learned in verbs for name in learned.cuts)})
    for learned in verbs:
        (model,) = learned.words
        name, (state,) = model.listed.word.replace(" ", "_"), model.states
        definitions.values[f"odds_of_{name}"] = condition_of(state, learned, features)
        pattern = f"(condition and odds_of_{name}){{{state.steps},}} bridging {LAPSE_STEPS}"
        source = LexiconText("the fitted verbs", f"define fitted_{name}(condition) = {pattern}")
        definitions.take(source, *parse(source))
