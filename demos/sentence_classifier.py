"""Sentence classification: the one region is the sentence. Here with a scikit-learn pipeline."""

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import lit_exseqreg as lx

reviews = {
    "a warm and funny story": "good",
    "the acting is wonderful": "good",
    "funny from start to finish": "good",
    "a dull and slow story": "bad",
    "the acting is dreadful": "bad",
    "dull from start to finish": "bad",
}
pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression(C=20))
pipeline.fit(list(reviews), list(reviews.values()))

classifier = lx.FunctionClassifier(pipeline.predict_proba, pipeline.classes_)
print(*lx.explain(classifier, "A slow start, but the story is funny.", method="occlusion"))
