import numpy as np
import pytest
from scipy.special import softmax

from lit_exseqreg import Analysis, InputError, Sentence, explain
from lit_exseqreg.text.edits import Edited

NOUN = Analysis("yaz", ("Noun", "A3sg", "Pnon", "Nom"))
VERB = Analysis("yaz", ("Verb", "Pos", "Imp", "A2sg"))
THIS, CAME = Analysis("bu", ("Det",)), Analysis("gel", ("Verb", "Pos", "Past", "A3sg"))


def sentence(words=("Bu", "yaz", "geldi"), noun=NOUN):
    return Sentence(words, ((THIS,), (noun, VERB), (CAME,)), (THIS, VERB, CAME))


def probability_of_noun(tagger, of_sentence):
    return softmax(tagger.disambiguation().run([Edited(of_sentence)])[0][1])[0]


def test_each_ambiguous_word_is_explained_for_its_selected_or_gold_analysis(turkish):
    [selected] = explain(turkish, sentence(), task="disambiguation")
    [gold] = explain(turkish, sentence(), task="disambiguation", regions="gold")
    assert (selected.text, selected.label, gold.label) == ("yaz", str(NOUN), str(VERB))
    assert selected.probability == pytest.approx(1 - gold.probability)


def test_effects_are_those_of_the_perturbed_sentences(turkish):
    original = probability_of_noun(turkish, sentence())
    [tags] = explain(turkish, sentence(), task="disambiguation")
    [words] = explain(turkish, sentence(), task="disambiguation", features="words")
    without_noun = sentence(noun=Analysis("yaz", NOUN.tags[1:]))
    assert np.abs(tags.effects).max() > 1e-4
    assert tags.effects[0] == pytest.approx(
        original - probability_of_noun(turkish, without_noun), abs=1e-6
    )
    assert words.effects[1] == pytest.approx(
        original - probability_of_noun(turkish, sentence(("Bu", "", "geldi"))), abs=1e-6
    )


def test_a_span_of_several_words_is_refused(turkish):
    with pytest.raises(InputError, match="one word"):
        explain(turkish, sentence(), task="disambiguation", span="Bu yaz")


def test_exseqreg_plus_explains_the_choice_by_words_and_tags(turkish):
    [one] = explain(turkish, sentence(), task="disambiguation", method="exseqreg-plus")
    expected = probability_of_noun(turkish, sentence())
    assert one.findings.log_odds == pytest.approx(np.log(expected / (1 - expected)), abs=1e-3)
    acting = {
        (f.kind, side) for f, side, w in zip(one.features, one.sides, one.weights, strict=True) if w
    }
    assert {("tags", "inside"), ("words", "left")} <= acting and ("tags", "left") not in acting
