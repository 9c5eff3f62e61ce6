"""Morphological disambiguation with our tagger: why this analysis of a word?"""

import lit_exseqreg as lx

tagger = lx.load_model("turkish")
options = {"task": "disambiguation", "span": "kitabı", "method": "occlusion"}
for features in ("tags", "words"):
    print(*lx.explain(tagger, "Çocuğun kitabı masada duruyor.", features=features, **options))
