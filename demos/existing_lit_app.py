"""A LIT app of your own. The two lines marked `added` are all that it needs."""

import re

from absl import app
from lit_nlp import dev_server, server_flags
from lit_nlp.api import dataset, model, types
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from lit_exseqreg import load_corpus
from lit_exseqreg.core.spans import iobes_tags
from lit_exseqreg.lit import interpreters  # added

SENTENCES = load_corpus("samples:english")


def windows(words):
    padded = ["", *words, ""]
    return [
        {"before": before, "word": word, "after": after, "title": word.istitle()}
        for before, word, after in zip(padded, padded[1:], padded[2:], strict=False)
    ]


class WindowTagger(model.Model):
    """Logistic regression on each word and its neighbours."""

    def __init__(self):
        self._pipeline = make_pipeline(DictVectorizer(), LogisticRegression(C=30)).fit(
            [window for one in SENTENCES for window in windows(one.words)],
            [tag for one in SENTENCES for tag in iobes_tags(one.entities, len(one.words))],
        )

    def input_spec(self):
        return {"text": types.TextSegment()}

    def output_spec(self):
        return {"tokens": types.Tokens(), "tags": types.TokenTopKPreds(align="tokens")}

    def predict(self, inputs):
        for example in inputs:
            words = re.findall(r"\w+|\S", example["text"])
            rows = self._pipeline.predict_proba(windows(words)) if words else []
            names = self._pipeline.classes_.tolist()
            # LIT wants each word's tags from the most to the least probable.
            tags = [[(names[at], float(row[at])) for at in (-row).argsort()] for row in rows]
            yield {"tokens": words, "tags": tags}


def main(_):
    models = {"windows": WindowTagger()}
    examples = [{"text": sentence.text} for sentence in SENTENCES]
    datasets = {"samples": dataset.Dataset({"text": types.TextSegment()}, examples)}
    dev_server.Server(
        models,
        datasets,
        interpreters=interpreters(models),  # added
        **server_flags.get_flags(),
    ).serve()


if __name__ == "__main__":
    app.run(main)
