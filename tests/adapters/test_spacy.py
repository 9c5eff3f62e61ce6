import numpy as np
import pytest

from lit_exseqreg import InputError, SpanFunction, evaluate, explain, load_corpus, load_model
from lit_exseqreg.adapters.spacy_models import _needed_components, _product
from lit_exseqreg.text.tokenizer import typed_sentence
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


@pytest.fixture
def copy(spacy, nlp):
    """The trained recognizer in a pipeline of its own, which a test may change."""
    copy = spacy.blank("en")
    copy.add_pipe("ner", source=nlp)
    return copy


def spans_of(model, texts):
    return load_model(model).find_spans(list(map(typed_sentence, texts)))


def entities_of(nlp, texts):
    return [[(e.start_char, e.end_char, e.label_) for e in nlp(text).ents] for text in texts]


TEXTS = [one.text for one in load_corpus("samples:english")[:30]]


def test_no_texts_have_no_spans(nlp):
    assert spans_of(nlp, []) == []


def test_a_score_is_the_closest_decision_of_a_move_by_move_replay(copy):
    recognizer = copy.get_pipe("ner")
    system = recognizer.moves
    moves = [system.get_class_name(at) for at in range(system.n_moves)]
    found = spans_of(copy, TEXTS)
    for text, spans in zip(TEXTS, found, strict=True):
        doc = copy.make_doc(text)
        [state], stepper, margins = system.init_batch([doc]), recognizer.model.predict([doc]), {}
        for token in doc:
            row = zip(stepper.predict([state])[0], moves, strict=True)
            valid = sorted(pair for pair in row if system.is_valid(state, pair[1]))
            margins[token.idx] = valid[-1][0] - valid[-2][0] if len(valid) > 1 else np.inf
            system.apply_transition(state, valid[-1][1])
        for start, end, _, score in spans:
            least = min(margin for at, margin in margins.items() if start <= at < end)
            assert score == pytest.approx(1 / (1 + np.exp(-least)), abs=1e-4)
    assert sum(map(len, found)) > 20
    assert all(type(one.ops.gemm) is not type(_product) for one in recognizer.model.walk())


@pytest.mark.parametrize("relabels", [True, False])
@pytest.mark.parametrize(
    ("factory", "config"),
    [("entity_ruler", {"overwrite_ents": True}), ("span_ruler", {"annotate_ents": True})],
)
def test_a_rule_that_overwrites_an_entity_does_not_inherit_its_score(
    copy, factory, config, relabels
):
    text, span = next(
        (text, span)
        for text, spans in zip(TEXTS, spans_of(copy, TEXTS), strict=True)
        for span in spans
        if span.score < 0.999
    )
    label, ruler = "RULE" if relabels else span.label, copy.add_pipe(factory, config=config)
    ruler.add_patterns([{"label": label, "pattern": text[span.start : span.end]}])
    assert (span.start, span.end, label, 1) in spans_of(copy, [text])[0]


def test_a_second_recognizer_scores_its_own_entities(spacy, nlp, copy):
    alone = spans_of(copy, TEXTS)
    spacy.Language.component("forget", func=lambda doc: doc.set_ents([], default="missing") or doc)
    copy.add_pipe("forget")
    copy.add_pipe("second", source=_less_sure(spacy, nlp))
    first = copy.get_pipe("ner").model.get_ref("upper")
    assert first is not copy.get_pipe("second").model.get_ref("upper")
    halved = [one.score for spans in spans_of(copy, TEXTS) for one in spans]
    sure = np.array([one.score for spans in alone for one in spans])
    assert halved == pytest.approx(1 / (1 + np.sqrt(1 / sure - 1)), abs=1e-4)


def _less_sure(spacy, nlp):
    """A pipeline whose recognizer, `second`, has the same decisions with half the margins."""
    other = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    other.rename_pipe("ner", "second")
    upper = other.get_pipe("second").model.get_ref("upper")
    for name in upper.param_names:
        upper.set_param(name, upper.get_param(name) / 2)
    return other


@pytest.mark.parametrize("annotate_ents", [True, False])
def test_a_pipeline_with_only_a_span_ruler(spacy, annotate_ents):
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("span_ruler", config={"annotate_ents": annotate_ents})
    ruler.add_patterns([{"label": "LOC", "pattern": "Oslo"}])
    for model in (nlp, SpanFunction(nlp)):
        [one] = explain(model, "We like Oslo.")
        assert (one.text, one.label) == ("Oslo", "LOC")


def test_a_span_categorizers_scores_are_its_own(spacy):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("spancat", config={"threshold": 0.0}).add_label("X")
    nlp.initialize()
    doc = nlp("We met")
    group = doc.spans["sc"]
    theirs = {one.text: score for one, score in zip(group, group.attrs["scores"], strict=True)}
    ours = {one.text: one.probability for one in explain(nlp, "We met")}
    assert ours == pytest.approx(theirs, abs=1e-5) and len(ours) == 3 and max(ours.values()) < 1


def test_the_english_pipeline_keeps_its_parser_and_its_entities(spacy, spacy_english):
    nlp = spacy.load(spacy_english)
    assert _needed_components(nlp) == ["tok2vec", "parser", "ner"]
    texts = [*TEXTS, " ".join(TEXTS)]
    assert [[one[:3] for one in of] for of in spans_of(nlp, texts)] == entities_of(nlp, texts)


@pytest.mark.parametrize(
    ("sets", "reads", "is_needed"),
    [("LEMMA", "LOWER", False), ("LEMMA", "LEMMA", True), ("NORM", "LOWER", True)],
)
def test_a_component_is_skipped_only_if_nothing_reads_what_it_sets(copy, sets, reads, is_needed):
    copy.add_pipe("attribute_ruler", first=True).add([[{"ORTH": "went"}]], {sets: "go"})
    copy.add_pipe("sentencizer", first=True)
    ruler = copy.add_pipe("entity_ruler", config={"overwrite_ents": True})
    ruler.add_patterns([{"label": "VERB", "pattern": [{reads: "go"}]}])
    assert _needed_components(copy) == [
        name for name in copy.pipe_names if is_needed or name != "attribute_ruler"
    ]
    texts = [f"{text} We went. {text}" for text in TEXTS]
    assert [[one[:3] for one in spans] for spans in spans_of(copy, texts)] == entities_of(
        copy, texts
    )


def test_a_component_that_is_added_later_may_read_anything(spacy, copy):
    def verbs(doc):
        doc.ents = [spacy.tokens.Span(doc, t.i, t.i + 1, "VERB") for t in doc if t.lemma_ == "go"]
        return doc

    copy.add_pipe("attribute_ruler", first=True).add([[{"ORTH": "went"}]], {"LEMMA": "go"})
    model = load_model(copy)
    spans_of(model, TEXTS)
    spacy.Language.component("verbs", func=verbs)
    copy.add_pipe("verbs")
    assert spans_of(model, [*TEXTS, "We went."])[-1] == [(3, 7, "VERB", 1)]


def test_the_whole_pipeline_is_used_if_it_finds_other_entities(copy, monkeypatch):
    monkeypatch.setattr("lit_exseqreg.adapters.spacy_models._needed_components", lambda nlp: [])
    found = [[one[:3] for one in spans] for spans in spans_of(copy, TEXTS)]
    assert found == entities_of(copy, TEXTS) and any(found[10:])


def test_rows_that_share_a_key_keep_their_own_products():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(4, 6)).astype("f")[rng.integers(0, 4, 50)]
    rows[::3, 0] += 1  # The key gives this column no weight.
    weights = rng.normal(size=(5, 6)).astype("f")
    assert _product(rows, weights, trans2=True) == pytest.approx(rows @ weights.T, abs=1e-5)
