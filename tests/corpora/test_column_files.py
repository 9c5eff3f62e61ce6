import pytest

from lit_exseqreg.core.sentence import Region, Sentence
from lit_exseqreg.corpora import CorpusReader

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
    "language prefixes, one missing": rows("tr:{word}\t{tag}").removeprefix("tr:"),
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


@pytest.mark.parametrize("others", [(), (",", '"Bye,"'), ('"', '"1,000"')])
def test_quotation_marks_that_no_spreadsheet_wrote_are_kept(read, others):
    words = ('"Hi,"', "said", *others)
    [sentence] = read("".join(f"{word}\tO\n" for word in words) + "Ali\tB-PER\n")
    assert sentence.words == (*words, "Ali")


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


def test_an_empty_tag_is_refused(refusal):
    assert "line 1: 'My corpus\\t' has no entity tag" in refusal("My corpus\t\n" + PLAIN)


def test_a_file_without_sentence_breaks_is_split_at_full_stops(read):
    assert len(read("ve\tO\n.\tO\nAli\tB-PER\n" * 2000)) == 2001
    assert len(read("ve\tO\n" * 5001).documents) == 51


def test_a_blank_word_is_left_out_and_its_entity_stays_whole(read):
    [sentence] = read("Ali\tB-PER\n\tI-PER\n\u00a0\tI-PER\nKaya\tI-PER\n")
    assert sentence == Sentence(("Ali", "Kaya"), entities=(Region((0, 1), "PER"),))


def test_hipe_marks_give_the_text_and_its_sentences(read, caplog):
    content = (
        "TOKEN\tNE-COARSE-LIT\tNE-COARSE-METO\tNE-NESTED\tMISC\n# hipe2022:document_id = a\n"
        "St\tB-loc\tB-org\t_\tNoSpaceAfter\n.\tI-loc\tI-org\t_\tEndOfLine|EndOfSentence\n"
        "Olaf\tI-loc\tI-org\t_\tNoSpaceAfter\n!\tO\tO\t_\tEndOfSentence\n#\tO\tO\t_\t_\n"
    )
    [[text]] = [document.texts for document in read(content).documents]
    assert (text.written, text.entities) == ("St. Olaf! #", (Region((0, 1, 2), "loc"),))
    assert text.sentence_starts == (2, 4)
    assert "cross the start of a sentence: 1" in caplog.text
    assert "set aside 1 span of further tag columns" in caplog.text
    assert read(content, label_column="ne-coarse-meto")[0].entities[0].label == "org"
    assert read(content, label_column="NE-NESTED")[0].entities is None


def test_a_row_for_each_character_keeps_the_spaces(read, tmp_path):
    content = "## columns : CHAR\tNE_TAG\n## id-1\t<김 민:PS>이 왔\n"
    content += "김\tB-PS\n \tI-PS\n민\tI-PS\n이\tO\n \tO\n왔\tO\n\n"
    [sentence] = read(content)
    assert (sentence.written, sentence.text_at(sentence.entities[0].positions)) == (
        "김 민이 왔",
        "김 민",
    )
    (like := tmp_path / "klue.tsv").write_text(content)
    assert content.endswith(
        CorpusReader()
        .render([sentence], like, like, keep_original=True)[like]
        .decode()[len(content) :]
    )


def test_several_tags_in_a_cell_are_all_read(read):
    entities = read("Oslo\tB-LOC,B-ORG\nBank\tI-ORG\nwon\tO\n")[0].entities
    assert entities == (Region((0,), "LOC"), Region((0, 1), "ORG"))


@pytest.mark.parametrize("content", [PLAIN, PLAIN.replace("B-", "").replace("I-", "")])
def test_a_header_in_other_words_needs_its_columns_named(read, refusal, content):
    content = "kelime\tetiket\n" + content
    assert "line 1: 'etiket' is not an entity tag" in refusal(content)
    assert read(content, text_column="Kelime", label_column="etiket") == EXPECTED
    assert "under 'söz'" in refusal(content, text_column="söz")


def test_columns_may_be_chosen_by_number(read):
    assert read(rows("x\t{word}\tO\t{tag}"), text_column="2", label_column="4") == EXPECTED


def test_spare_tags_are_no_entities_and_a_typo_is_refused(read, refusal):
    assert (
        read(PLAIN.replace("geldi\tO", "geldi\tX").replace("güzel\tO", "güzel\t[PAD]")) == EXPECTED
    )
    assert "line 3: 'OE' is not an entity tag" in refusal(PLAIN.replace("geldi\tO", "geldi\tOE"))


def test_a_text_comment_counts_only_if_it_spells_the_words(read):
    first, second = read(
        "# text = Ays\u0327e Kaya  geldi\n"
        + PLAIN.replace("\n\n", "\n\n# text = İzmir çok güzel\n")
    )
    assert (first.offsets, second.written) == (((0, 5), (6, 10), (12, 17)), None)
