"""The files of grammars/vocabulary/ are well formed, and lead to words of the everyday lexicon."""

import pysentrack as pst
from pysentrack.language.glossary import glossary_of
from pysentrack.language.thesaurus import kinds_of, lines_of, thesaurus
from pysentrack.vocabulary import normalise


def test_every_target_is_a_word_of_the_lexicon():
    glossary, (words, rewrites) = glossary_of(pst.load_lexicon().entries), thesaurus()
    lines = {line for lines in (*words.values(), *rewrites.values()) for line in lines}
    targets = {target for line in lines if line.section != "noun" for target in line.target.split(", ")}
    targets |= {line.target.partition(" + ")[2] for line in lines if line.section == "noun"}
    assert [target for target in targets if target and glossary.parts(target) is None] == []


def test_every_noun_leads_to_the_lexicon_or_to_a_class():
    glossary = glossary_of(pst.load_lexicon().entries)
    nouns = [noun for noun in thesaurus().words if lines_of(noun, "noun")]
    assert len(nouns) > 1000
    is_classed = {noun: any(kind.startswith("@") for kind in kinds_of(noun)) for noun in nouns}
    assert [noun for noun in nouns if not is_classed[noun] and not glossary.noun_sense(noun)] == []


def test_spellings_are_normalised():
    assert [one for one in thesaurus().words if normalise(one) != one.replace(" _", "")] == []


def test_no_verb_is_narrower_than_its_target():
    """A main verb is checked or refused, and is never among the unchecked words."""
    lines = (line for lines in thesaurus().words.values() for line in lines)
    assert [line for line in lines if line.section.split()[-1] in ("verb", "action") and line.relation == ">"] == []
