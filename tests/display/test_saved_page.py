import re

from lit_exseqreg import explain, save
from lit_exseqreg.explaining import files
from tests.toys import rule_tagger


def saved_text(tmp_path, explanations, **origin):
    with files.open_output(tmp_path / "out.html", overwrite=False) as output:
        files.save_resumably(lambda skip: [(1, explanations)], output, "key", **origin)
    return re.sub(r"<.*?>", "", (tmp_path / "out.html").read_text("utf-8"), flags=re.DOTALL)


def test_a_page_names_its_source_and_what_the_model_answered(tmp_path):
    model = rule_tagger()
    found = explain(model, "we live in Bern", span="Bern", label="PER")
    text = saved_text(tmp_path, found, source="rules on <news>", model=model)
    assert "Explanations of rules on &lt;news&gt;" in text and "supports the label" in text
    assert "of being PER. The model finds “Bern” as LOC." in text
    assert "No entity was found" not in text


def test_a_page_without_explanations_says_so(tmp_path):
    assert "No entity was found" in saved_text(tmp_path, [])
    save(explain(rule_tagger(), "nothing here"), tmp_path / "out.html")
    assert "No entity was found" in (tmp_path / "out.html").read_text("utf-8")
