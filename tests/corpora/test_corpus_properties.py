import contextlib
import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities
from seqeval.scheme import IOBES, Entities

from lit_exseqreg.core.errors import InputError
from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.corpora import FORMATS, CorpusReader, load_corpus

WORDS = (
    st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=6)
    .map(lambda word: unicodedata.normalize("NFC", word))
    .filter(lambda word: word[-1] not in ",;|")
)  # `a, O` may be split by commas or by spaces.
TAGS = st.sampled_from(["O", *(f"{prefix}-{kind}" for prefix in "BIES" for kind in ("PER", "LOC"))])
CORPORA = st.lists(st.lists(st.tuples(WORDS, TAGS), min_size=1, max_size=8), min_size=1, max_size=4)

ROWS = {
    "tabs": "{word}\t{tag}\n",
    "spaces": "{word} {tag}\n",
    "gungor": "{word} kök+Noun kök+Noun kök+Adj {tag}\n",
    "conllu": "{index}\t{word}\t_\t_\t_\t_\t_\t_\t_\tNER={tag}\n",
}
FRAGMENTS = [
    *'\t\t\n\n\r ,;"#_+|{}[]:=\ufeff\u00a0\x1cO01',
    *["B-PER", "Ali", "ev+Noun", "1-2", "1.1", "-DOCSTART-", "<S>", "word", "tag", "NER="],
    *[
        '{"tokens":',
        '{"text":"a b","spans":',
        "1|t|a",
        "[0,1,",
        "/O",
        '"ner_tags":',
        '["a"]',
        "1\ta\t_\t_\t_\t_\t_\t_\t_\t",
        "Ali\tO\n",
    ],
]


def written(corpus, style):
    if style == "jsonl":
        columns = (zip(*sentence, strict=True) for sentence in corpus)
        return "\n".join(json.dumps({"tokens": words, "ner_tags": tags}) for words, tags in columns)
    return "\n".join(
        "".join(ROWS[style].format(index=i, word=w, tag=t) for i, (w, t) in enumerate(sentence, 1))
        for sentence in corpus
    )


@pytest.mark.parametrize("style", [*ROWS, "jsonl"])
@given(corpus=CORPORA)
def test_words_survive_and_entities_agree_with_seqeval(read, style, corpus):
    for sentence, rows in zip(read(written(corpus, style)), corpus, strict=True):
        words, tags = zip(*rows, strict=True)
        spans = get_entities(list(tags))
        assert sentence.words == words
        assert sentence.entities == tuple(Region.span(a, b + 1, kind) for kind, a, b in spans)


@given(corpus=CORPORA)
def test_strict_reading_agrees_with_seqeval(tmp_path_factory, corpus):
    corpus = [[("a", "B-PER"), ("b", "E-PER")], *corpus]
    (path := tmp_path_factory.getbasetemp() / "strict.tsv").write_text(written(corpus, "tabs"))
    expected = Entities([[tag for _, tag in rows] for rows in corpus], IOBES).entities
    for sentence, found in zip(CorpusReader(strict=True).sentences(path), expected, strict=True):
        assert sentence.entities == tuple(Region.span(e.start, e.end, e.tag) for e in found)


@pytest.mark.parametrize("format", [None, *FORMATS])
@given(content=st.binary() | st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join))
def test_any_content_is_read_or_refused_by_name(read, format, content):
    try:
        sentences = read(content, format=format)
    except InputError as error:
        assert "corpus.txt" in str(error)
    else:
        assert all(isinstance(one, Sentence) and one.words and all(one.words) for one in sentences)


NAMES = st.sampled_from(
    [
        *["text", "tokens", "entities", "ner_tags", "label", "start", "end", "value", "result"],
        *["data", "annotations", "answer", "id", "meta", "responses", "points", "type", "PER"],
    ]
)
VALUES = st.recursive(
    st.sampled_from([None, 0, 1, 4, -1, 1.5, True, "", "O", "B-PER", "Oslo", "Oslo won", "accept"]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(NAMES, inner, max_size=4),
    max_leaves=8,
)


@given(
    st.sampled_from([{"text": "Oslo won"}, {"tokens": ["Oslo", "won"]}, {}]),
    st.lists(st.dictionaries(NAMES, VALUES, max_size=3), min_size=1, max_size=2),
)
def test_any_record_is_read_and_continued_or_refused(tmp_path_factory, text, records):
    like = tmp_path_factory.getbasetemp() / "any.jsonl"
    like.write_text("\n".join(json.dumps(text | record) for record in records))
    with contextlib.suppress(InputError):
        annotated = [one for one in load_corpus(like) if one.entities]
        written = CorpusReader().render(annotated, like, like, keep_original=True)[like]
        assert written.startswith(like.read_bytes())
