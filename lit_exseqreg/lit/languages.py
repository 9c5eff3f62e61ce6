"""Telling the languages of the sample sentences apart, so that a text gets the right tagger."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import numpy as np
from lit_nlp.api import dataset
from lit_nlp.api import model as lit_model
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from lit_exseqreg.corpora import load_corpus
from lit_exseqreg.corpora.catalogue import SAMPLES_BY_LANGUAGE
from lit_exseqreg.lit.datapoints import TEXT
from lit_exseqreg.lit.model import our_model

# The log-likelihood by which a language must lead. Below it lie names and very short texts.
_LEAST_LEAD = 16
_SENTENCES_READ = 50


def detect_language(text: str) -> str | None:
    """Which of `tr`, `fi` and `en` the text is most like, or `None` if that is not clear."""
    classifier = _classifier()
    # A name says less about the language around it, so the other words count twice.
    [scores] = classifier.predict_log_proba([f"{text} {_without_names([text])}"])
    second, best = np.sort(scores)[-2:]
    return str(classifier.classes_[scores.argmax()]) if best - second > _LEAST_LEAD else None


def languages_of(
    models: Mapping[str, lit_model.Model], datasets: Mapping[str, dataset.Dataset]
) -> dict[str, dict[str, str | None]]:
    """The language of each model and each dataset, where it is one that can be told apart."""
    stated = {name: getattr(our_model(model), "language", None) for name, model in models.items()}
    texts = {
        name: " ".join(str(one.get(TEXT, "")) for one in data.examples[:_SENTENCES_READ])
        for name, data in datasets.items()
    }
    return {
        "models": {
            name: code if code in SAMPLES_BY_LANGUAGE else None for name, code in stated.items()
        },
        "datasets": {name: detect_language(text) for name, text in texts.items()},
    }


def _without_names(texts: Iterable[str]) -> str:
    return " ".join(word for text in texts for word in text.split() if word[0].islower())


@cache
def _classifier() -> Any:
    corpora = map(load_corpus, SAMPLES_BY_LANGUAGE.values())
    texts = [_without_names(one.text for one in corpus) for corpus in corpora]
    letters = CountVectorizer(analyzer="char_wb", ngram_range=(1, 3))
    return make_pipeline(letters, MultinomialNB(alpha=0.3)).fit(texts, list(SAMPLES_BY_LANGUAGE))
