import numpy as np
import pytest

from lit_exseqreg import InputError, evaluate, explain, load_corpus, load_model
from tests.conftest import skip_outside_ci


@pytest.fixture(scope="module")
def spacy():
    try:
        import spacy
    except ImportError:
        skip_outside_ci("install the spacy extra")
    return spacy


@pytest.fixture(scope="module")
def nlp(spacy):
    """Rules, and then a small recognizer that is trained too briefly to be sure of itself."""
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("ner", config={"model": {"tok2vec": {"width": 32, "depth": 1}}})
    examples = [
        spacy.training.Example.from_dict(
            spacy.tokens.Doc(nlp.vocab, list(one.words)),
            {"entities": [(*one.character_span(at), label) for at, label in one.entities]},
        )
        for one in load_corpus("samples:english")
    ]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.01
    for _ in range(6):
        for batch in spacy.util.minibatch(examples, 10):
            nlp.update(batch, sgd=optimizer)
    ruler = nlp.add_pipe("entity_ruler", before="ner")
    ruler.add_patterns([{"label": "DAY", "pattern": "Monday"}])
    return nlp


def test_entities_are_spacys_own_and_their_scores_never_contradict_them(nlp):
    texts = [one.text.replace(" .", ".") for one in load_corpus("samples:english")[:25]]
    texts += ["On Monday,  ex-Google staff met Zoë in Porto.", "..."]
    found = explain(nlp, texts, context=1)
    assert [(one.index, one.start, one.end, one.label) for one in found] == [
        (index, entity.start_char, entity.end_char, entity.label_)
        for index, text in enumerate(texts)
        for entity in nlp(text).ents
    ]
    scores = np.array([one.probability for one in found])
    assert scores.min() >= 0.5 and (scores < 0.99).any()
    assert {one.probability for one in found if one.label == "DAY"} == {1}


def test_a_folder_loads_by_name(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    saved = evaluate(f"spacy:{tmp_path}", "samples:english")
    assert saved.entities.f1 == evaluate(nlp, "samples:english").entities.f1 > 0.5
    with pytest.raises(InputError, match=f"write spacy:{tmp_path}"):
        load_model(tmp_path)


def test_what_is_not_an_entity_pipeline_is_refused(spacy, tmp_path):
    with pytest.raises(InputError, match="spacy download xx_absent_sm"):
        load_model("spacy:xx_absent_sm")
    with pytest.raises(InputError, match="cannot load"):
        load_model(f"spacy:{tmp_path}")
    with pytest.raises(InputError, match="no component"):
        load_model(spacy.blank("en"))
