import pytest

from lit_exseqreg import Analysis, InputError, Region, Sentence
from lit_exseqreg.core.features import remove, tag_features, word_features

NOUN, NAME = Analysis("gül", ("Noun", "Nom")), Analysis("gül", ("Noun", "Prop", "Noun"))
SENTENCE = Sentence(("Gül", "Gül", "gül"), ((NOUN, NAME), (NOUN,), (NOUN,)))


def test_a_tag_is_one_feature_for_the_whole_region():
    features = tag_features(SENTENCE, Region((0, 1)))
    assert {f.name: f.positions for f in features} == {"Noun": (0, 1), "Nom": (0, 1), "Prop": (0,)}


def test_a_tag_leaves_every_candidate_in_the_region_and_no_other():
    noun = tag_features(SENTENCE, Region((0, 1)))[0]
    tags = [[one.tags for one in word] for word in remove(SENTENCE, [noun]).candidates]
    assert tags == [[("Nom",), ("Prop",)], [("Nom",)], [("Noun", "Nom")]]


def test_a_removed_word_keeps_its_place_and_loses_its_analyses():
    removed = remove(SENTENCE, word_features(SENTENCE, [1]))
    assert removed.words == ("Gül", "", "gül")
    assert removed.candidates[1] == (Analysis("", ()),)


@pytest.mark.parametrize("words", [("a",) * 5_001, ("a" * 1_001,)])
def test_sentences_past_a_limit_are_refused(words):
    with pytest.raises(InputError, match="past the limit"):
        Sentence(words)
