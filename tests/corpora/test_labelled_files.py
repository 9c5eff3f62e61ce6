import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lit_exseqreg import InputError, load_labelled
from lit_exseqreg.corpora import tokenize

ROWS = [("A fine, warm film", "1"), ('He said "no"; so dull', "0"), ("Çok iyi", "1"), ("a b", "0")]
EXPECTED = [(tokenize(text), label) for text, label in ROWS]


def table(header, rows=ROWS, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows([header, *rows])
    return stream.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("labelled") / "data.txt"

    def read(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [(one.words, one.entities[0].label) for one in load_labelled(path, **options)]

    return read


@pytest.mark.parametrize(
    "content",
    [
        table(["text", "label"]),
        "\ufeff" + table([" Text", "LABEL "], delimiter=";"),
        "Film reviews, 2020\n\n" + table(["text", "label"]).replace("\r\n", "\n\n"),
        "Film reviews,\n,\n" + table(["text", "label"]) + ",\n",
        table(["sentence", "label"], delimiter="\t"),
        "label\tsentence\n" + "".join(f"{label}\t{text}\n" for text, label in ROWS),
        table(["id", "toxic", "comment_text", "threat"], [(9, b, a, 0) for a, b in ROWS]),
        table(["opinion", "stars"]),
        "".join(f"{label} {text}\n" for text, label in ROWS),
        "".join(f"{text}\t{label}\n" for text, label in ROWS),
        "".join(f"__label__{label} {text}\n" for text, label in ROWS),
        "".join(json.dumps({"text": a, "label": int(b), "x": [1]}) + "\n" for a, b in ROWS),
    ],
)
def test_files_as_people_save_them(read, content):
    assert read(content) == EXPECTED


def test_named_columns_and_a_length(read):
    content = table(["a", "b", "text"], [(text, label, "x") for text, label in ROWS])
    found = read(content, text_column="A", label_column="b", max_words=2)
    assert found == [(words[:2], label) for words, label in EXPECTED]


@pytest.mark.parametrize(
    "content, message",
    [
        ("text,label\ngood,1\nbad,\n", "line 3: the text has no value for 'label'"),
        ("text,label\ngood,1\nbad, sad,0\nok,1\n", "line 3: 3 fields"),
        ('text,label\ngood,1\n"bad,0\nok,1\n', "line 3: the row's quotation marks"),
        ("text,label,class\ngood,1,a\n", "the label column is not evident"),
        ("text,text,label\na,b,1\n", "line 1: two columns"),
        ("just one sentence\n", "line 1: expected a header"),
        ("text,label\n", "holds no sentences"),
    ],
)
def test_unclear_files_are_refused_by_line(read, content, message):
    with pytest.raises(InputError, match=rf"data\.txt.*{message}"):
        read(content)


TEXTS = st.text(' ab,;"\n', max_size=12).map(lambda text: f"x{text}")


@given(st.lists(st.tuples(TEXTS, st.sampled_from("01")), min_size=1), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_is_read_back(read, rows, delimiter):
    found = read(table(["text", "label"], rows, delimiter=delimiter))
    assert found == [(tokenize(text), label) for text, label in rows]


@given(st.one_of(st.binary(max_size=40), st.text('{}":,;\t\r\n 01textlabel', max_size=60)))
def test_any_content_is_read_or_refused(read, content):
    try:
        found = read(content)
    except InputError as error:
        assert "data.txt" in str(error)
    else:
        assert all(words and label for words, label in found)


def test_the_written_text_is_kept_and_cut_with_the_words(tmp_path):
    (path := tmp_path / "data.csv").write_text(
        'text,label\n" I don\'t  like Cafe\u0301s, really",0\n'
    )
    assert load_labelled(path)[0].written == " I don't  like Cafe\u0301s, really"
    [cut] = load_labelled(path, max_words=5, tag_names=["bad", "good"])
    assert (cut.written, cut.entities[0].label) == (" I don't  like Cafe\u0301s", "bad")
