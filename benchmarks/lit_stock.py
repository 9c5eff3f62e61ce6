"""Our LIME and Integrated Gradients against LIT's own components, on the Turkish tagger.

LIT's take only classifiers, so each entity is a datapoint of a model that labels it. That model
runs the tagger's own network, on all of a method's samples or steps in one batch. Its
gradients are those of the paper's probability, which is cheaper than ours.

Usage: python benchmarks/lit_stock.py
"""

from functools import partial

import numpy as np
from lit_nlp.api import model as lit_model
from lit_nlp.api import types
from lit_nlp.components import gradient_maps, lime_explainer
from timing import print_table, timed

import lit_exseqreg as lx
from lit_exseqreg.scoring.black_box import BlackBox
from lit_exseqreg.scoring.model import Query

SAMPLES, STEPS, SENTENCES = 256, 32, 15
TAGGER = lx.load_model("turkish")

import tensorflow as tf  # noqa: E402

from lit_exseqreg.tagger import encoding, forest, graphs  # noqa: E402

NETWORK, VOCABULARY = TAGGER.network, TAGGER.vocabulary


class ByText(lit_model.Model):
    """A datapoint's text lists the features of its region, with [MASK] for the removed ones."""

    def input_spec(self):
        return {"text": types.TextSegment()}

    def output_spec(self):
        return {"scores": types.MulticlassPreds(vocab=TAGGER.labels)}

    def predict(self, inputs):
        one = inputs[0]["of"]
        removed = np.array([example["text"].split() for example in inputs]) == "[MASK]"
        query = Query(one.sentence, one.region, one.features, removed)
        return [{"scores": row} for row in BlackBox.probabilities(TAGGER, [query])[0]]


@graphs.compiled
def gradients(words, layout, wanted, tags, analyses, paths, label):
    """One pass over copies of a sentence, differentiated at both kinds of embedding."""
    entity = tf.gather(NETWORK.context((words, None), layout, training=True).entity, wanted)
    scores = NETWORK.scores.project(
        (NETWORK.analysis_vectors(analyses, tags, True), None), (entity, None)
    )
    scores = tf.reshape(scores, [-1, tf.shape(paths)[0], len(TAGGER.tagset.names)])
    totals = tf.einsum("swt,wlt->sl", scores, tf.one_hot(paths, len(TAGGER.tagset.names)))
    found = tf.gradients(tf.nn.softmax(totals)[:, label[0]], [words, tags])
    return [tf.convert_to_tensor(gradient) for gradient in found]


word_vectors = graphs.compiled(NETWORK.word_vectors)


class ByEmbeddings(lit_model.Model):
    """Takes and gives the embeddings of a sentence's words, or of its region's selected tags."""

    def __init__(self, kind):
        self._kind = ("words", "tags").index(kind)

    def input_spec(self):
        return {"vectors": types.TokenEmbeddings(required=False), "target": types.CategoryLabel()}

    def output_spec(self):
        return {
            "tokens": types.Tokens(),
            "vectors": types.TokenEmbeddings(align="tokens"),
            "gradients": types.TokenGradients(
                align="tokens", grad_for="vectors", grad_target_field_key="target"
            ),
        }

    def predict(self, inputs):
        one, copies = inputs[0]["of"], len(inputs)
        selected = [inputs[0]["analyses"][at] for at in one.region.positions]
        words, text = encoding.encode_text(VOCABULARY, [one.sentence.words])
        rows, lengths = VOCABULARY.encode_tags([analysis.tags for analysis in selected])
        own = word_vectors(words).numpy()[text.words], NETWORK.tag_table.numpy()[rows]
        vectors = [np.tile(part, (copies, 1)) for part in own]
        vectors[self._kind] = np.vstack(
            [ex.get("vectors", own[self._kind]) for ex in inputs], dtype=np.float32
        )

        tokens = np.arange(len(vectors[0]), dtype=np.int32)
        wanted = tokens.reshape(copies, -1)[:, one.region.positions].ravel()
        layout = forest.chains(np.full(copies, len(own[0])))
        places = np.arange(len(wanted), dtype=np.int32)
        analyses = encoding.Analyses(
            forest.tries(*VOCABULARY.encode_roots(analysis.root for analysis in selected)),
            forest.tries(np.arange(len(vectors[1])), np.tile(lengths, copies)),
            places % len(selected),
            places,
        )
        target = TAGGER.tagset.paths(len(selected)), np.array([TAGGER.labels.index(one.label)])
        found = gradients(vectors[0], layout, wanted, vectors[1], analyses, *target)[
            self._kind
        ].numpy()
        names = ["token"] * len(own[self._kind])
        return [
            {"tokens": names, "vectors": own[self._kind], "gradients": gradient}
            for gradient in np.split(found, copies)
        ]


def main():
    corpus = [one for one in lx.load_corpus("tr-gungor:test") if one.entities]
    sentences = corpus[:: len(corpus) // SENTENCES][:SENTENCES]
    taggings = TAGGER.tag(sentences)
    rows = []
    for kind in ("tags", "words"):
        datapoints = [
            {"text": " ".join(f"f{n}" for n in range(len(one.features))), "target": one.label}
            | {"of": one, "analyses": taggings[one.index].analyses}
            for one in lx.explain(TAGGER, sentences, features=kind)
        ]
        stock = {
            "lime": (lime_explainer.LIME(num_samples=SAMPLES, seed=0), ByText()),
            "integrated-gradients": (
                gradient_maps.IntegratedGradients(interpolation_steps=STEPS),
                ByEmbeddings(kind),
            ),
        }
        for method, (component, model) in stock.items():
            ours = partial(lx.explain, TAGGER, sentences, method=method, features=kind)

            def theirs(points, component=component, model=model):
                return [component.run([point], model, None) for point in points]

            ours(), theirs(datapoints[:1])
            seconds = timed(ours, 3)[0], timed(partial(theirs, datapoints))[0]
            each = (f"{1000 * part / len(datapoints):.1f}" for part in seconds)
            rows.append([f"{method}, by {kind}", *each, f"{seconds[1] / seconds[0]:.1f}"])
    print_table(["Milliseconds per entity", "Ours", "LIT's", "Ratio"], rows)


if __name__ == "__main__":
    main()
