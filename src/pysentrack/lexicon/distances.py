"""Identifies the formulas that measure the distance between two boxes.

If a word puts an upper bound on one of them, the search can skip pairs of boxes that are further apart.
"""

from functools import cache

from pysentrack.lexicon.features import library_features
from pysentrack.predicates.formula import Formula, bound
from pysentrack.predicates.zones import for_nouns
from pysentrack.tracklets import Noun


@cache
def distances() -> frozenset[Formula]:
    """Returns the `gap` and `distance` formulas of the library of measures, in both argument orders.

    Each is at least the gap between the boxes divided by the larger box's size. They are recognised by formula and not
    by name, so a lexicon that redefines these names does not cause wrong pruning.
    """
    features = library_features(("gap", "distance")).values()
    formulas = [bound(feature.formula, order) for feature in features for order in ((0, 1), (1, 0))]
    return frozenset([*formulas, *(for_nouns(formula, (Noun(), Noun())) for formula in formulas)])
