import numpy as np
import pytest

from lit_exseqreg import Region, Sentence
from lit_exseqreg.text.names import Mention, NamePool


def place(word, label="LOC"):
    return Mention(Sentence((word,)), Region((0,), label))


@pytest.mark.parametrize(
    ("language", "name", "fitting", "others"),
    [
        ("tr", "Ankara'da", "İzmir'de Sivas'ta", "Bursa Van'dan Rize'ye ANKARA'da"),
        ("tr", "Van'a", "Rize'ye İzmir'e", "Bursa Van'dan İzmir'in"),
        ("fi", "Turussa", "Helsingissä", "Oulu Porista Vaasaan Turun"),
        ("fi", "Ouluun", "Vaasaan", "Oulu Turun"),
        (None, "Boston", "Paris O'Fallon", "Rome's"),
    ],
)
def test_substitutes_are_other_names_with_the_same_ending(language, name, fitting, others):
    names = [*map(place, f"{name} {fitting} {others}".split()), place(name + "x", "PER")]
    drawn = NamePool(names, language).substitutes(place(name), 9, np.random.default_rng(0))
    assert {one.text for one in drawn} == set(fitting.split())


def test_substitutes_with_analyses_share_a_case(samples):
    names = [Mention(sentence, entity) for sentence in samples for entity in sentence.entities]
    name = next(one for one in names if one.region.label == "LOC" and one.text.endswith("'da"))
    drawn = NamePool(names).substitutes(name, 5, np.random.default_rng(0))
    assert len(drawn) >= 3
    assert all(one.text.endswith(("da", "de", "ta", "te")) for one in drawn)
