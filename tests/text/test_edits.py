import pytest
from hypothesis import given
from hypothesis import strategies as st

from lit_exseqreg import Analysis, MaskWord, Region, ReplaceTag, ReplaceWords, Sentence
from lit_exseqreg.text.edits import apply_edits
from lit_exseqreg.text.tokenizer import typed_sentence

NOUN, NAME = Analysis("gül", ("Noun", "Nom")), Analysis("gül", ("Noun", "Prop", "Noun"))
ANALYSED = Sentence(("Gül", "Gül", "gül"), ((NOUN, NAME), (NOUN,), (NOUN,)))


def test_a_tag_leaves_every_candidate_at_its_positions_and_no_other():
    edited = apply_edits(ANALYSED, [ReplaceTag("Noun", (0, 1))])
    tags = [[one.tags for one in word] for word in edited.sentence.candidates]
    assert tags == [[("Nom",), ("Prop",)], [("Nom",)], [("Noun", "Nom")]]


def test_a_masked_word_keeps_its_place_and_loses_its_analyses():
    edited = apply_edits(ANALYSED, [MaskWord(1)], mask="")
    assert edited.sentence.words == ("Gül", "", "gül")
    assert edited.sentence.candidates[1] == (Analysis("", ()),)
    assert apply_edits(ANALYSED, [MaskWord(1)])[:2] == (ANALYSED, {1})


@pytest.mark.parametrize(
    ("text", "edits", "expected"),
    [
        ("I don't like it, really.", [MaskWord(3)], "I don't X it, really."),
        ("I don't go.", [MaskWord(2), MaskWord(4)], "I do X go X"),
        ("Call  (212) 555-0100", [ReplaceWords(2, 3, ("415",))], "Call  (415) 555-0100"),
        ("We met Ada today.", [ReplaceWords(2, 3)], "We met today."),
        ("We met Ada.", [ReplaceWords(2, 3)], "We met."),
        ("We met Ada, a poet", [ReplaceWords(3, 4)], "We met Ada a poet"),
        ("We met Ada.", [ReplaceWords(0, 1), ReplaceWords(1, 2)], "Ada."),
        ("We met Ada.", [ReplaceWords(2, 2, ("Dr.",))], "We met Dr. Ada."),
        ("Ada left.", [ReplaceWords(0, 0, ("Dr.",))], "Dr. Ada left."),
        ("Ada's cat", [ReplaceWords.with_text(0, 1, "O'Neil (Jr)")], "O'Neil (Jr)'s cat"),
        ("李明在北京", [ReplaceWords.with_text(3, 5, "上海"), MaskWord(0)], "X明在上海"),
        ("Ada", [ReplaceWords(0, 1)], "X"),
        ("Dear Ada\r\nWe met", [ReplaceWords(1, 2)], "Dear\r\nWe met"),
        ("Dear Ada\r\nWe met", [ReplaceWords(2, 3)], "Dear Ada\r\nmet"),
        ("We  met   Ada", [ReplaceWords(0, 1), ReplaceWords(1, 2)], "Ada"),
        ("Visit 北京", [ReplaceWords(1, 2)], "Visit 京"),
    ],
)
def test_the_text_stays_as_written_around_an_edit(text, edits, expected):
    assert apply_edits(typed_sentence(text), edits, mask="X").sentence.text == expected


def test_a_new_word_is_analysed_and_gold_entities_follow():
    sentence = Sentence(
        ANALYSED.words, ANALYSED.candidates, (NAME, NOUN, NOUN), (Region((1,), "X"),)
    )
    edits = [ReplaceWords(1, 2, ("Ali", "Can")), ReplaceWords(0, 0, ("ve",))]
    edited = apply_edits(sentence, edits, analyse=lambda word: (Analysis(word, ("New",)),))
    assert edited.sentence.candidates[2:4] == tuple(
        (Analysis(w, ("New",)),) for w in ("Ali", "Can")
    )
    assert edited.with_gold(sentence).entities == (Region((2, 3), "X"),)
    assert edited.with_gold(sentence).gold_analyses == (None, NAME, None, None, NOUN)


@given(st.lists(st.sampled_from(["keep", "mask", "erase", "two", "insert"]), min_size=1), st.data())
def test_any_edits_agree_with_doing_them_one_word_at_a_time(actions, data):
    gaps = data.draw(st.lists(st.sampled_from([" ", "  ", "\n"]), min_size=len(actions)))
    words = [f"w{at}" for at in range(len(actions))]
    sentence = typed_sentence("".join(map(str.__add__, words, gaps)) + "end")
    edits, expected = [], []
    for at, action in enumerate(actions):
        edit, result = {
            "keep": (None, [words[at]]),
            "mask": (MaskWord(at), ["M"]),
            "erase": (ReplaceWords(at, at + 1), []),
            "two": (ReplaceWords(at, at + 1, ("a", "b")), ["a", "b"]),
            "insert": (ReplaceWords(at, at, ("new",)), ["new", words[at]]),
        }[action]
        edits += [edit] * (edit is not None)
        expected += result
    edited = apply_edits(sentence, data.draw(st.permutations(edits)), mask="M")
    assert list(edited.sentence.words) == edited.sentence.text.split() == [*expected, "end"]
    assert edited.locate(Region((len(actions),))).positions == (len(expected),)
    assert edited.masked == {at for at, word in enumerate(expected) if word == "M"}
