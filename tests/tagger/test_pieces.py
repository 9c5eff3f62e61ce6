"""Word pieces from pretrained encoders."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lit_exseqreg import InputError, Region, Sentence, evaluate, explain, load_model
from lit_exseqreg.tagger.settings import Settings
from lit_exseqreg.tagger.training import train_tagger
from lit_exseqreg.text.pieces import split_into_pieces

SETTINGS = Settings(size=12, batch_size=8, learning_rate=0.02, epochs=3, holdout=0)
_rng = np.random.default_rng(0)
# Random names of random types. Only the encoder knows which is which.
TYPES = {
    "".join(_rng.choice(list("abcdefgh"), 6)).title(): str(_rng.choice(["PER", "LOC"]))
    for _ in range(300)
}
SENTENCES = [
    Sentence(("o", name + "da", "gördü"), entities=(Region((1,), label),))
    for name, label in TYPES.items()
]
SEEN, UNSEEN = SENTENCES[:200], SENTENCES[200:]
ENCODERS = [
    {piece: _rng.normal(size=5) for piece in ("▁o", "▁g", "a", "b", "▁Ж")},
    {
        f"▁{name}": _rng.normal(size=20) + np.resize([2, -2], 20) * (-1) ** (label == "PER")
        for name, label in TYPES.items()
    },
]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    out = tmp_path_factory.mktemp("tagger")
    return train_tagger([SEEN], [], None, SETTINGS, encoders=ENCODERS, out=out), out


def test_the_saved_tagger_knows_the_types_of_names_that_only_the_encoder_has_seen(trained):
    tagger, loaded = trained[0], load_model(trained[1])
    assert evaluate(loaded, UNSEEN).entities.f1 > 0.95
    assert explain(tagger, UNSEEN[:3]).to_frame().equals(explain(loaded, UNSEEN[:3]).to_frame())
    assert "▁o" in loaded.vocabulary.pieces[0] and "▁Ж" not in loaded.vocabulary.pieces[0]


def test_a_run_resumes_to_the_same_table_and_only_with_the_same_encoders(
    trained, tmp_path, stop_after_second_epoch
):
    with pytest.raises(KeyboardInterrupt):
        train_tagger([SEEN], [], None, SETTINGS, encoders=ENCODERS, out=tmp_path)
    with pytest.raises(InputError, match="other data or settings"):
        train_tagger([SEEN], [], None, SETTINGS, encoders=ENCODERS[1:], out=tmp_path)
    resumed = train_tagger([SEEN], [], None, SETTINGS, encoders=ENCODERS, out=tmp_path)
    tables = [one.network.piece_table.numpy() for one in (resumed, trained[0])]
    assert tables[0].std() > 1
    np.testing.assert_allclose(*tables, atol=1)


@pytest.mark.parametrize("pieces", [["▁Ж"], ["▁Ж", "▁"]])
def test_an_encoder_of_another_alphabet_is_refused(pieces):
    foreign = dict.fromkeys(pieces, np.ones(5))
    with pytest.raises(InputError, match="encoder 2 has no word pieces"):
        train_tagger([SEEN[:20]], [], None, SETTINGS, encoders=[ENCODERS[0], foreign])


@given(
    st.text("ab-", min_size=1, max_size=9), st.sets(st.from_regex("▁?[ab]{2,4}", fullmatch=True))
)
def test_words_are_split_as_wordpiece_splits_them(needs_hugging_face, word, longer):
    import tokenizers

    known = {"a", "b", "▁a", "▁b", "▁-", *longer}
    ours = {piece[1:] if piece[0] == "▁" else f"##{piece}": piece for piece in known}
    model = tokenizers.models.WordPiece({piece: row for row, piece in enumerate(["[UNK]", *ours])})
    reference = tokenizers.Tokenizer(model)
    reference.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    assert split_into_pieces(word, known) == [ours[one] for one in reference.encode(word).tokens]


def test_characters_without_a_piece_are_skipped():
    assert split_into_pieces("Жab😀b", {"ab", "b"}) == ["ab", "b"]
    assert split_into_pieces("", {"▁"}) == []


def test_a_word_is_not_cut_at_its_vowel_signs():
    assert split_into_pieces("भारत", {"▁भारत", "▁भ"}) == ["▁भारत"]
