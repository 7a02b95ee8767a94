import re

import pytest
from boxes import clip_of, lift, thing

import pysentrack as pst

WALK = clip_of(thing("person", (0, 200, 600), (1, 200, 600), (7, 1100, 600), (9, 1100, 600)))
OWN = """
# A warehouse.
zone "door" = 90%, 40%, 100%, 100%
zone "loading bay" = 500, 300, 800, 720 forms "bay"
noun "load" = "crate", "pallet" 0.5

define idle(a) "{a} to stay put" = speed(a) < 0.1
verb "loitered" (a)
  forms "loiter", "loiters", "loitering"
  gloss "stayed put for a second and a half"
  during "waiting": idle(a){1.5s,} bridging 0.3s
"""


@pytest.fixture
def written(tmp_path):
    def write(text, name="own.lexicon", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


def test_a_file_adds_words_and_zones_to_the_everyday_ones(written):
    lexicon = written(OWN)
    match = pst.track(WALK, "A person approached the door", lexicon=lexicon)
    assert match.participants[1].track[0].box == pytest.approx((1152, 288, 1280, 720))
    assert pst.track(WALK, "A person is loitering near the door", lexicon=lexicon).start > 6.5
    assert pst.track(WALK, "A person entered the bay", lexicon=lexicon).start == pytest.approx(3, abs=0.2)
    assert pst.track(WALK, "A person exited the loading bay", lexicon=lexicon).start == pytest.approx(5, abs=0.2)
    assert not pst.track(WALK, "A person moved away from the door", lexicon=lexicon)
    assert not pst.track(WALK, "A person approached an object", lexicon=lexicon)
    assert pst.track(clip_of(*lift(300, label="pallet")), "A person picked up a load", lexicon=lexicon)


def test_a_zone_in_percent_needs_the_picture_s_size(written):
    clip = clip_of(thing("person", (0, 200, 600), (6, 1100, 600)), size=None)
    assert pst.track(clip, "A person entered the bay", lexicon=written(OWN))
    with pytest.raises(pst.InputError, match='"door" is in percent'):
        pst.track(clip, "A person approached the door", lexicon=written(OWN))


@pytest.mark.parametrize(("encoding", "ending"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")])
def test_a_file_as_people_save_it(written, encoding, ending):
    text = OWN.replace("\n", ending).replace(
        '"door"', "\N{LEFT DOUBLE QUOTATION MARK}door\N{RIGHT DOUBLE QUOTATION MARK}"
    )
    assert pst.load_lexicon(written(text, "saved", encoding)).entries == pst.load_lexicon(written(OWN)).entries


def test_an_edit_is_seen_at_once(written):
    assert not pst.track(WALK, "A person ran", lexicon=written(""))
    assert pst.track(WALK, "A person ran", lexicon=written('verb "ran" (a) holds moving(a)'))


def test_a_new_definition_changes_only_what_comes_after_it(written):
    lexicon = written('define moving(a) = a.x < 0\nverb "drifted" (a) holds moving(a)')
    assert pst.track(WALK, "A person moved", lexicon=lexicon)
    assert not pst.track(WALK, "A person drifted", lexicon=lexicon)


def test_a_file_can_extend_the_paper_or_another_file(written):
    written('extends "paper"\nnoun "crate"', "base.lexicon")
    lexicon = pst.load_lexicon(written('extends "base.lexicon"\nnoun "lid"'))
    assert [entry.word for entry in lexicon.entries] == [
        *(entry.word for entry in pst.load_lexicon("paper").entries),
        "crate",
        "lid",
    ]
    assert lexicon.regime.name == "paper"


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("1 + 2 * 3 == 7 and 8 / 4 / 2 == 1 and 5 - 2 - 1 == 2 and -2 * -2 == 4", True),
        ("1 < 2 or 1 > 2 and 1 > 2", True),
        ("not 1 < 1 and 1 <= 1 and 1 >= 1 and 1 != 2", True),
        ("min(3, 1, 2) == 1 and max(3, 1, 4) == 4 and abs(-2) == 2 and sqrt(9) == 3", True),
        ("abs(log(exp(2)) - 2) < 0.001 and abs(atan2(1, 0) - 1.5708) < 0.001", True),
        ("if(a.width > a.height, 1, 2) == 2", True),
        ("abs(later(a.x, 1s) - earlier(a, 1s).x - 300) < 1", True),
        ("abs(most(a.x, 1s) - least(a.x, 1s) - 300) < 1 and abs(mean(a.x, 1s) - a.x) < 1", True),
        ('a is "person" and not a is "bag"', True),
        ("0 / 0 < 1 or 0 / 0 >= 1", False),
        ("a.width > a.height", False),
    ],
)
def test_expressions(written, condition, holds):
    assert pst.track(WALK, "A person is odd", lexicon=written(f'adjective "odd" (a) holds {condition}')).holds == holds


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('verb "x" (a) holds sped(a) > 1', "no function sped; did you mean speed"),
        ("define f(a) = b.x", "no constant or parameter b"),
        ("define f(a) = f(a)", "no function f"),
        ("define f(a, a) = 1", "two parameters are called a"),
        ('verb "x" (a) holds speed(a)', "`speed(a)` is a number; expected a condition"),
        ('verb "x" (a) holds near(a)', "near is given 1 arguments; it takes 2"),
        ('verb "x" (a) holds moving(a){3,}', "is a pattern in time; expected a condition"),
        ('verb "x" (a) holds a is "wombat"', 'no noun "wombat"'),
        ('verb "x" (a: owner) holds true', "no role owner"),
        ('verb "x" (a, b, c, d) holds true', "every verb has 1 or 2 or 3"),
        ('verb "x" (a) mover b holds true', "no parameter b"),
        ('verb "x" (a) after "y": true', "at least one `during`"),
        ('verb "x" (a) during "y": true{0,}', "could take no time"),
        ('verb "x" (a) during "y": true{1.5,}', "write 1.5s for seconds"),
        ('verb "x" (a) during "y": true{3,1}', "allows nothing"),
        ('verb "x" (a) during "y": (true then true){999999999999,}', "states"),
        ('adverb "x" (a) during "y": true', "only a verb has phases"),
        ('verb "x" (a) holds earlier(a.x, a.y) > 1', "plain number of seconds"),
        ('noun "?"', "has no letters"),
        ('noun "x" = "y" 7', "give one from 0 to 1"),
        ('zone "x" = 300, 200, 50, 80', "not a width and height"),
        ('noun "x', "close it on the same line"),
        ("constant = 3", "found '='; expected a name"),
        ("constant x = __import__('os')", "makes no sense here"),
        ("constant x =", "the file ends"),
        ('extends "paper"', "must come first"),
        ("constant x = " + "-" * 5000 + "1", "nested too deeply"),
    ],
    ids=lambda text: text[:40],
)
def test_an_error_names_its_line(written, text, message):
    with pytest.raises(pst.InputError, match=rf"own\.lexicon, line 3: .*{re.escape(message)}"):
        pst.load_lexicon(written(f'# A comment.\nnoun "crate"\n{text}'))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extends "own.lexicon"', "extends this file in turn"),
        ('extends "papr"', "is not a file"),
        ('extends "nothing"', r"must define detection\(a\)"),
    ],
)
def test_a_bad_base_is_named(written, text, message):
    with pytest.raises(pst.InputError, match=message):
        pst.load_lexicon(written(text))


def test_an_unknown_lexicon_lists_the_known():
    with pytest.raises(pst.InputError, match="no lexicon 'papr'; give everyday, paper"):
        pst.load_lexicon("papr")
