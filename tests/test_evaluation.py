import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report

from lit_exseqreg import Analysis, InputError, Sentence, evaluate
from lit_exseqreg.core.spans import entities_from_tags
from lit_exseqreg.evaluation import score
from lit_exseqreg.scoring.model import Tagging
from tests.toys import IOB2, rule_tagger

TAG = st.sampled_from(IOB2)
PAIRS = st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=8), max_size=6)


@given(PAIRS)
def test_entity_scores_equal_seqevals(pairs):
    pairs = [[("B-PER", "B-PER")], *pairs]
    gold, predicted = ([[pair[side] for pair in row] for row in pairs] for side in (0, 1))
    ours = score(
        [Sentence(tuple(tags), entities=entities_from_tags(tags)) for tags in gold],
        [Tagging(entities_from_tags(tags), None) for tags in predicted],
    )
    theirs = classification_report(gold, predicted, output_dict=True, zero_division=0)
    for label, scores in {**ours.per_label, "micro avg": ours.entities}.items():
        expected = [theirs[label][key] for key in ("precision", "recall", "f1-score", "support")]
        assert [scores.precision, scores.recall, scores.f1, scores.gold_entities] == (
            pytest.approx(expected)
        )


def test_disambiguation_needs_the_root_and_skips_words_without_gold():
    noun, verb, other = Analysis("yaz", ("N",)), Analysis("yaz", ("V",)), Analysis("ya", ("N",))
    sentence = Sentence(("a",) * 5, gold_analyses=(noun, noun, noun, noun, None))
    selected = (noun, Analysis("Y#az", ("N",)), other, verb, verb)
    assert score([sentence], [Tagging((), selected)]).to_dict() == {
        "per_label": {},
        "disambiguation_accuracy": 0.5,
        "tag_accuracy": 0.75,
    }


def test_data_without_gold_is_refused():
    with pytest.raises(InputError, match="no gold"):
        evaluate(rule_tagger(), [Sentence(("Ada",))])
