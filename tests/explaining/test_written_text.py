"""Models get the text as it was written, and results point into it."""

import re

import numpy as np
import pytest

from lit_exseqreg import FunctionClassifier, InputError, Sentence, explain, load_corpus
from lit_exseqreg.scoring.tagset import Tagset
from lit_exseqreg.scoring.token_tagger import TokenScores, TokenTagger
from tests.toys import rule_tagger


class ByCharacters(TokenTagger):
    """Tags each character by itself: the known names are entities, unless one follows `not `."""

    reads_text, mask = True, "?"

    def __init__(self):
        super().__init__(Tagset(["O", "I-LOC"]))

    def run(self, sentences):
        outputs = []
        for text in (edited.sentence.text for edited in sentences):
            scores = np.tile([9.0, 0], (len(text), 1))
            for match in re.finditer("(?<!not )(Ankara|北京)", text):
                scores[slice(*match.span())] = [0, 9]
            outputs.append(TokenScores(scores, np.arange(len(text))[:, None] + [0, 1]))
        return outputs


def test_a_classifier_gets_the_users_own_text():
    seen = []
    model = FunctionClassifier(lambda texts: seen.extend(texts) or [[0.4, 0.6]] * len(texts), "ab")
    explain(model, "I don't like it,  re\u0301ally.")
    assert "I don't like it,  re\u0301ally." in seen
    assert "I don't it,  re\u0301ally." in seen


def test_offsets_count_the_characters_that_the_user_gave():
    text = "  u\u0308 🙂 (in Zu\u0308rich)"
    [line] = (one.to_dict() for one in explain(rule_tagger(), text))
    assert text[line["start"] : line["end"]] == line["text"] == "Zu\u0308rich"
    written = [text[feature["start"] : feature["end"]] for feature in line["features"]]
    assert written == ["u\u0308", "🙂", "(", "in", "Zu\u0308rich", ")"]


@pytest.mark.parametrize(
    ("text", "name"), [("ex-Ankara'da kaldı", "Ankara"), ("我在北京工作。", "北京")]
)
def test_a_region_may_be_part_of_a_word_or_of_text_without_spaces(text, name):
    for options in ({}, {"span": name}):
        [one] = explain(ByCharacters(), text, **options)
        assert (one.text, one.label, one.start) == (name, "LOC", text.index(name))
        assert one.probability > 0.99
        assert "".join(f.name for f, _, effect in one.rows() if effect > 0.5) == name


def test_a_chosen_part_of_a_word_is_not_given_the_whole_words_label():
    [one] = explain(ByCharacters(), "not Ankara'da", span="Ankara", label="LOC")
    assert one.probability < 0.01
    assert one.features[one.effects.argmin()].name == "not"


def test_a_span_is_found_whatever_its_case_and_apostrophe(turkish):
    [one] = explain(turkish, "Dün İzmir'e gitti.", span="izmir’e")
    assert (one.text, one.label) == ("İzmir'e", "LOC")


def test_a_corpus_name_is_no_text(tmp_path):
    by_name = explain(rule_tagger(), "samples:english", context=0)
    by_sentences = explain(rule_tagger(), load_corpus("samples:english"), context=0)
    assert [one.title for one in by_name] == [one.title for one in by_sentences]
    (path := tmp_path / "notes.txt").write_text("we met Ada there\n")
    assert [one.text for one in explain(rule_tagger(), str(path))] == ["Ada"]
    for name in ("samples:klingon", "missing.conll"):
        with pytest.raises(InputError, match=name):
            explain(rule_tagger(), name)


@pytest.mark.parametrize("text", ["not so good", Sentence(("not", "so", "good"))])
def test_a_word_that_is_left_out_leaves_no_spare_space(text):
    seen = set()

    def predict(texts):
        seen.update(texts)
        return [[0.3, 0.7]] * len(texts)

    explain(FunctionClassifier(predict, ["bad", "good"]), text, method="kernel-shap")
    assert seen == {"not so good", "so good", "not good", "not so", "not", "so", "good", ""}
