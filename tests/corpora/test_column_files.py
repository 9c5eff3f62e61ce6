import pytest

from lit_exseqreg.core.sentence import Region, Sentence

PLAIN = "Ayşe\tB-PER\nKaya\tI-PER\ngeldi\tO\n\nİzmir\tB-LOC\ngüzel\tO\n"
EXPECTED = [
    Sentence(("Ayşe", "Kaya", "geldi"), entities=(Region((0, 1), "PER"),)),
    Sentence(("İzmir", "güzel"), entities=(Region((0,), "LOC"),)),
]


def rows(template, blank=""):
    """`PLAIN` with each row rewritten."""
    lines = []
    for sentence, block in enumerate(PLAIN.strip().split("\n\n"), 1):
        for index, line in enumerate(block.split("\n"), 1):
            word, tag = line.split("\t")
            lines.append(template.format(word=word, tag=tag, index=index, sentence=sentence))
        if blank is not None:
            lines.append(blank)
    return "\n".join(lines) + "\n"


SPELLINGS = {
    "tabs": PLAIN,
    "spaces": rows("{word} {tag}"),
    "aligned with spaces": rows("{word:12}{tag}  "),
    "tabs and spaces": PLAIN.replace("\tO", " O", 1),
    "no final newline": PLAIN.rstrip(),
    "several blank lines": "\n" * 600 + PLAIN.replace("\n\n", "\n\n \n\n") + "\n\n",
    "separators of tabs": rows("{word}\t{tag}\tO", blank="\t\t"),
    "BOM and CRLF": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "decomposed letters": PLAIN.replace("ş", "s\u0327").replace("ü", "u\u0308"),
    "DOCSTART": "-DOCSTART-\tO\n\n" + PLAIN,
    "DOCSTART without blank lines": "-DOCSTART-\tO\n" + PLAIN.replace("\n\n", "\n-DOCSTART-\n"),
    "FiNER markers": "<HEADLINE>\t\t\n\t\t\n" + rows("{word}\t{tag}\tO", blank="<BODY>\t\t"),
    "nested column": rows("{word}\t{tag}\tB-ORG"),
    "CoNLL-2003": "-DOCSTART- -X- -X- O\n\n" + rows("{word} NNP I-NP {tag}"),
    "Universal NER": "# sent_id = 1\n# text = O\n" + rows("{index}\t{word}\t{tag}\t-\t-"),
    "comments": "# made by a script\n#\n" + rows("{word} {tag}"),
    "IO": PLAIN.replace("B-", "I-"),
    "IOBES": PLAIN.replace("I-PER", "E-PER").replace("B-LOC", "S-LOC"),
    "BILOU": PLAIN.replace("I-PER", "L-PER").replace("B-LOC", "U-LOC"),
    "lower-case tags": PLAIN.replace("B-PER", "b-per").replace("\tO", "\to"),
    "tags first": rows("{tag}\t{word}"),
    "commas": rows("{word},{tag}", blank=","),
    "commas and spaces": rows("{word}, {tag}"),
    "semicolons": rows("{word};{tag};", blank=";;"),
    "quoted": rows('"{word}"\t"{tag}"'),
    "header": "Token\tNER tag\n" + PLAIN,
    "title and header": "My corpus;\n;\nlabel;word\n" + rows("{tag};{word}", blank=";"),
    "sentence column": "Sentence #,Word,POS,Tag\n" + rows("{sentence},{word},N,{tag}", blank=None),
    "unnamed sentence column": rows("{sentence}\t{index}\t{word}\t{tag}", blank=None),
}


@pytest.mark.parametrize("content", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_gives_the_same_sentences(read, content):
    assert read(content) == EXPECTED


@pytest.mark.parametrize("separator", ["\t", " "])
@pytest.mark.parametrize("word", ["#", "#tatil", '"', ",", ";", "O", "<S>", "{", "1", "5\u00a0000"])
def test_awkward_words_are_kept(read, word, separator):
    [sentence] = read(f"{word}\tO\nAli\tB-PER\n{word}\tO\n".replace("\t", separator))
    assert sentence == Sentence((word, "Ali", word), entities=(Region((1,), "PER"),))


@pytest.mark.parametrize("separator", ",\t")
def test_spreadsheet_quoting_is_undone(read, separator):
    [sentence] = read('Ali|B-PER\n","|O\n""""|O\n'.replace("|", separator))
    assert sentence.words == ("Ali", ",", '"')


def test_a_word_may_hold_a_space_between_tabs(read):
    assert read("New York\tB-LOC\nsleeps\tO\n")[0].words == ("New York", "sleeps")


def test_bare_tags_mark_untyped_entities(read):
    [sentence] = read("Ali B\nKaya I\nve O\nCan B\n")
    assert sentence.entities == (Region((0, 1), "ENTITY"), Region((3,), "ENTITY"))


def test_types_keep_their_case_after_a_capital_prefix(read):
    assert read("Ali\tB-person\n")[0].entities == (Region((0,), "person"),)


def test_a_word_list_has_no_entities(read):
    assert read("Ali\n#tatil\n\nHava\ngüzel\n") == [
        Sentence(("Ali", "#tatil")),
        Sentence(("Hava", "güzel")),
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("New York B-LOC", "if a word holds a space"),
        ("Ankara", "expected 2 columns"),
        ("#tatil", "expected 2 columns"),
        ("Ankara LOC", "'LOC' is not an entity tag"),
        ("x" * 1001 + " O", "past the limit of 1,000"),
    ],
)
def test_a_broken_row_is_refused_by_line(refusal, row, cause):
    message = refusal(f"Ali B-PER\ndün O\n{row}\ngeldi O\n. O\n")
    assert "line 3:" in message
    assert cause in message


def test_empty_cells_are_refused(refusal):
    assert "line 7: the word is empty" in refusal(PLAIN + "\tO\n")
    assert "line 1: 'My corpus\\t' has no entity tag" in refusal("My corpus\t\n" + PLAIN)


def test_a_file_without_sentence_breaks_is_refused(refusal):
    assert "line 1: the sentence is past the limit of 5,000" in refusal("ve\tO\n" * 5001)
