"""LIT with the Turkish tagger, on the sample sentences and on one of your own."""

from lit_exseqreg.lit import serve

serve(
    models={"turkish": "turkish"},
    datasets={"samples": "samples:turkish", "mine": ["Deniz yarın Van'a gidecek."]},
)
