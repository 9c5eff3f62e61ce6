"""Microsoft Presidio as a span function with scores. Needs presidio-analyzer."""

import spacy
from presidio_analyzer import AnalyzerEngine
from presidio_analyzer.nlp_engine import SpacyNlpEngine

import lit_exseqreg as lx


@spacy.Language.component("lower_case_lemmas")
def lower_case_lemmas(doc):
    for token in doc:
        token.lemma_ = token.lower_
    return doc


# Presidio's rules need only words and lemmas. A plain AnalyzerEngine() downloads a spaCy model.
words = SpacyNlpEngine()
words.nlp = {"en": spacy.blank("en")}
words.nlp["en"].add_pipe("lower_case_lemmas")
analyzer = AnalyzerEngine(nlp_engine=words)

model = lx.SpanFunction(lambda text: analyzer.analyze(text, "en", entities=["PHONE_NUMBER"]))
print(*lx.explain(model, "Her mobile is (212) 555-0100, she said.", method="occlusion"))
