import pytest

import pysentrack as pst
from pysentrack.simulation import Script
from pysentrack.simulation.truth import Judge, Verdict


@pytest.mark.parametrize(
    ("sentence", "verdict"),
    [
        ("The person to the left of the trash can picked up an object.", Verdict.FALSE),
        ("The person to the left of the trash can picked up the object.", Verdict.TRUE),
        ("The person to the left of the chair picked up an object.", Verdict.TRUE),
        ("The person to the left of a trash can picked up a trash can.", Verdict.TRUE),
        ("The person to the left of a trash can picked up another trash can.", Verdict.FALSE),
    ],
)
def test_a_new_noun_is_a_new_object_unless_it_has_the(sentence, verdict):
    script = Script()
    script.add("chair", 6)
    script.add("person", 1).pick_up(script.add("trash can", 3))
    assert Judge(script.scene()).verdict(pst.parse(sentence)[0]) == verdict
