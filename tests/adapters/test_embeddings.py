"""An encoder's word pieces, as training reads them."""

import numpy as np
import pytest

from lit_exseqreg import InputError, load_model, train
from lit_exseqreg.cli.main import main


def saved(tiny, folder, model_type, **tokenizer_options):
    network, tokenizer = tiny(model_type)
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    tokenizer = type(tokenizer).from_pretrained(folder, **tokenizer_options)
    tokenizer.save_pretrained(folder)
    return network, tokenizer


@pytest.mark.parametrize("model_type", ["bert", "xlm-roberta"])
def test_a_word_has_the_embedding_that_the_encoder_gives_it(tiny, tmp_path, model_type):
    from lit_exseqreg.adapters.hf.embeddings import load_piece_vectors

    network, tokenizer = saved(tiny, tmp_path, model_type, do_lower_case=False)
    [row] = tokenizer("the", add_special_tokens=False).input_ids
    vectors = load_piece_vectors(str(tmp_path))
    expected = network.get_input_embeddings().weight[row].detach().numpy()
    np.testing.assert_array_equal(vectors["▁the"], expected)
    assert "e" in vectors and not any(tokenizer.unk_token in piece for piece in vectors)


@pytest.mark.parametrize(("model_type", "cause"), [("bert", "letter case"), ("gpt2", "neither")])
def test_vocabularies_that_words_cannot_be_matched_to_are_refused(
    tiny, tmp_path, model_type, cause
):
    from lit_exseqreg.adapters.hf.embeddings import load_piece_vectors

    saved(tiny, tmp_path, model_type)
    with pytest.raises(InputError, match=cause):
        load_piece_vectors(str(tmp_path))


def test_the_train_command_takes_an_encoder(tiny, tmp_path):
    saved(tiny, tmp_path / "encoder", "xlm-roberta")
    folders = ["--encoders", str(tmp_path / "encoder"), "--out", str(tmp_path / "out")]
    main(["train", "--ner", "samples:english", "--size", "8", "--epochs", "1", *folders])
    assert "▁the" in load_model(tmp_path / "out").vocabulary.pieces[0]


def test_train_takes_a_path_as_an_encoder(needs_hugging_face, tmp_path):
    with pytest.raises(InputError, match="missing: there is no such folder"):
        train("samples:english", encoders=tmp_path / "missing")
