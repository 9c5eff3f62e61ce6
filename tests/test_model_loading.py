import pytest

from lit_exseqreg import InputError, SpanFunction, compare, evaluate, explain, load_model

MODULE = """
import lit_exseqreg as lx
def find(text):
    return [{"start": text.index("Rio"), "end": len(text), "label": "LOC"}] if "Rio" in text else []
model = lx.SpanFunction(find)
"""


def test_a_model_is_imported_from_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "my_tagger.py").write_text(MODULE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    assert [one.text for one in explain("py:my_tagger:model", "in Rio")] == ["Rio"]
    assert [one.text for one in explain("py:my_tagger:find", "in Rio")] == ["Rio"]
    with pytest.raises(InputError, match="cannot load the model 'my_tagger:absent'"):
        load_model("py:my_tagger:absent")


@pytest.mark.parametrize("entry_point", [explain, evaluate, compare])
@pytest.mark.parametrize("model", [None, 3, {"a": 1}, ["turkish"], len])
def test_anything_else_is_refused_with_what_is_accepted(entry_point, model):
    with pytest.raises(InputError, match="is not a model: give an lx"):
        entry_point(model, "samples:english")


@pytest.mark.parametrize(
    ("source", "option"),
    [
        ("turkish", {"device": "cpu"}),
        ("turkish", {"labels": ["O", "B-X"]}),
        ("hf:dslim/bert-base-NER", {"analyzer": "starlang"}),
        ("spacy:en_core_web_sm", {"device": "cpu"}),
        (SpanFunction(list), {"labels": ["X"]}),
    ],
)
def test_an_option_for_another_kind_of_model_is_refused(source, option):
    with pytest.raises(InputError, match=f"{min(option)} applies only to"):
        load_model(source, **option)
