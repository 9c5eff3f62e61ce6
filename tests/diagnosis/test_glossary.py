import pytest

from lit_exseqreg import load_model
from lit_exseqreg.diagnosis.glossary import describe_tag


@pytest.mark.parametrize(
    ("tag", "meaning"),
    [
        ("Pnon", "no possessor"),
        ("Case=Ine", "inessive case: in"),
        ("Pos^DB", "affirmative, before a suffix that derives a new word"),
        ("Gender[psor]=Masc,Neut", "the possessor is masculine; neuter"),
        ("Case=Unheard", None),
        ("word.lower", None),
    ],
)
def test_a_tag_has_a_plain_meaning_only_if_it_is_known(tag, meaning):
    assert describe_tag(tag) == meaning


def test_the_shipped_taggers_tags_all_have_meanings(turkish):
    tags = [*turkish.vocabulary.tags, *load_model("finnish").vocabulary.tags]
    assert len(tags) > 200
    # `No` is a slip in the Turkish corpus.
    assert {tag for tag in tags if not describe_tag(tag)} <= {"No"}
