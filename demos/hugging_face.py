"""A Hugging Face tagger: why is each entity one, and why is a span not? Needs the hf extra."""

import lit_exseqreg as lx

model = lx.load_model("hf:dslim/bert-base-NER")
print(*lx.explain(model, "Mary Jordan drove from Jordan to Syria.", method="occlusion"), sep="\n")
print(*lx.explain(model, "She flew to berlin on Monday.", span="berlin", label="LOC"))
