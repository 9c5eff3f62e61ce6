import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

from lit_exseqreg import InputError, Region
from lit_exseqreg.core.spans import iobes_tags
from lit_exseqreg.scoring.tagset import Tagset
from tests.toys import entities_from_tags

TAGS = st.lists(st.sampled_from(Tagset.iobes(["PER", "LOC"]).names), min_size=1, max_size=12)


@given(TAGS)
def test_any_tags_decode_as_in_seqeval(tags):
    expected = [Region.span(start, end + 1, label) for label, start, end in get_entities(tags)]
    assert list(entities_from_tags(tags)) == expected


@given(TAGS)
def test_iobes_tags_give_their_entities_back(tags):
    entities = entities_from_tags(tags)
    assert entities_from_tags(iobes_tags(entities, len(tags))) == entities


@pytest.mark.parametrize(
    ("names", "one_word", "three_words"),
    [
        ("O B-X I-X E-X S-X", "S-X", "B-X I-X E-X"),
        ("O B-X I-X L-X U-X", "U-X", "B-X I-X L-X"),
        ("I-X O B-X", "B-X", "B-X I-X I-X"),
        ("O I-X", "I-X", "I-X I-X I-X"),
        ("O X", "X", "X X X"),
    ],
)
def test_each_scheme_has_its_path(names, one_word, three_words):
    tagset = Tagset(names.split())
    assert tagset.labels == ("X", "O")
    for expected in (one_word.split(), three_words.split()):
        entity, outside = tagset.paths(len(expected)).T
        assert [tagset.names[tag] for tag in entity] == expected
        assert {tagset.names[tag] for tag in outside} == {"O"}


def test_a_model_that_opens_entities_with_inside_tags_is_scored_on_them():
    tagset = Tagset(["O", "B-X", "I-X"])
    assert tagset.paths(2, opening=tagset.index["I-X"])[:, 0].tolist() == [2, 2]
    assert tagset.paths(2, opening=tagset.index["B-X"])[:, 0].tolist() == [1, 2]


def test_classes_label_single_words_and_bare_types_label_runs():
    assert Tagset(["N", "V"]).regions([0, 0]) == (Region((0,), "N"), Region((1,), "N"))
    assert Tagset(["O", "PER"]).regions([1, 1, 0]) == (Region((0, 1), "PER"),)


def test_repeated_tags_are_refused():
    with pytest.raises(InputError, match="distinct"):
        Tagset(["O", "O"])


@pytest.mark.parametrize("spare", ["", "[PAD] X [CLS] [SEP]", "<unk> <START> <STOP>", "_", "PAD"])
@pytest.mark.parametrize(
    "written",
    [
        "B-PER I-PER O B-LOC",
        "I-PER I-PER O I-LOC",
        "B-PER E-PER O S-LOC",
        "B-PER L-PER O U-LOC",
        "PER-B PER-I O LOC-B",
        "PER_B PER_I - LOC_B",
        "b-per i-per o b-loc",
        "PER PER O LOC",
        "PER PER 0 LOC",
    ],
)
def test_models_and_files_read_every_spelling_alike(written, spare):
    tags = written.split() + spare.split()
    tagset = Tagset(sorted(set(tags)))
    expected = (Region((0, 1), "PER"), Region((3,), "LOC"))
    assert tagset.regions(tagset.index[tag] for tag in tags) == expected == entities_from_tags(tags)
    assert set(tagset.labels[:-1]) == {"PER", "LOC"}
    labels = [tagset.labels[tagset.tag_labels[tagset.index[tag]]] for tag in tags]
    assert labels == ["PER", "PER", "O", "LOC"] + ["O"] * len(spare.split())
    if "-" not in tags:
        assert tagset.names[tagset.paths(1)[0, -1]] == tags[2]


@pytest.mark.parametrize(
    "names", ["O B-A I-A E-A S-A I-B [PAD]", "O A B X", "NOUN X S _", "B M E S", "0 1 2"]
)
def test_continuations_agree_with_decoding(names):
    tagset = Tagset(names.split())
    for pair, continues in np.ndenumerate(tagset.continuations):
        assert continues == any(len(region.positions) == 2 for region in tagset.regions(pair))


@pytest.mark.parametrize("names", ["NOUN VERB X SYM _", "N V S E A", "0 1 2"])
def test_no_class_is_spare(names):
    assert Tagset(names.split()).labels == tuple(names.split())


def test_a_bare_type_may_start_like_a_prefix():
    assert Tagset(["O", "NAME", "E-MAIL"]).labels == ("NAME", "E-MAIL", "O")


def test_unnamed_tags_are_refused_with_the_way_to_name_them():
    with pytest.raises(InputError, match="--labels O,B-PER"):
        Tagset(["LABEL_0", "LABEL_1", "LABEL_2"])
