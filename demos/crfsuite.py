"""A non-neural tagger, explained by its own feature templates. Needs sklearn-crfsuite."""

from sklearn_crfsuite import CRF

import lit_exseqreg as lx
from lit_exseqreg.core.spans import iobes_tags


def templates(words):
    return [
        {"word": word.lower(), "ending": word[-2:], "title": word.istitle(), "before": before}
        for before, word in zip(["^", *words], words, strict=False)
    ]


sentences = lx.load_corpus("samples:english")
crf = CRF(c2=0.05).fit(
    [templates(one.words) for one in sentences],
    [iobes_tags(one.entities, len(one.words)) for one in sentences],
)

tagger = lx.FunctionTagger(crf.predict_marginals_single, crf.classes_, features=templates)
print(*lx.explain(tagger, "We stayed in Porto for a week.", method="occlusion"), sep="\n")
