import pytest

from lit_exseqreg.core.sentence import Analysis, Sentence
from lit_exseqreg.morphology import LexiconAnalyzer

ROOTS = ("okul", "masa", "kapı", "araba", "orman", "oda", "yol", "balon", "kutu", "pazar")
NAMES = ("Ankara", "Bursa", "Adana", "Van", "Samsun", "Konya", "Irmak", "Hasan")
CASES = {"": "Nom", "da": "Loc", "dan": "Abl"}


@pytest.fixture(scope="session")
def toy_corpus():
    """Turkish-like paradigms. `kitap` changes its last letter, and `duvar` is never inflected."""
    forms = [("duvar", "duvar", ("Noun", "Nom")), (".", ".", ("Punc",))]
    forms += [(root[:-1] + "bı", root, ("Noun", "Acc")) for root in ("kitap", "dolap", "hesap")]
    for ending, case in CASES.items():
        forms += [(root + ending, root, ("Noun", case)) for root in ROOTS]
        marked = ending and "'" + ending
        forms += [(name + marked, name, ("Noun", "Prop", case)) for name in NAMES]
    return [Sentence((word,), gold_analyses=(Analysis(root, tags),)) for word, root, tags in forms]


@pytest.fixture(scope="session")
def toy_analyzer(toy_corpus):
    return LexiconAnalyzer.learn(toy_corpus, language="tr", threshold=0.02)
