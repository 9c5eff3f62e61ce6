"""A label on one token: which "bank" is meant? Parts of speech work in the same way."""

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import lit_exseqreg as lx

uses = {
    "reeds grow on the bank of the river": "shore",
    "we fished from the muddy bank": "shore",
    "the bank approved the loan": "lender",
    "she paid money into the bank": "lender",
}
pipeline = make_pipeline(CountVectorizer(), MultinomialNB()).fit(list(uses), list(uses.values()))


def senses(words):
    """Each word's sense, judged by the three words on either side."""
    around = [" ".join(words[max(at - 3, 0) : at + 4]) for at in range(len(words))]
    return pipeline.predict_proba(around)


model = lx.FunctionTagger(senses, pipeline.classes_)
print(*lx.explain(model, "They walked along the river bank", span="bank", method="occlusion"))
