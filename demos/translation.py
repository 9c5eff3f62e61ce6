"""Translation: which source words decide between given outputs? Needs the hf extra."""

import lit_exseqreg as lx
from lit_exseqreg.adapters.hf import Translation

prefix = "translate English to German: "
choice = Translation("google-t5/t5-small", "Die Tür {} offen.", ["ist", "war"], prefix=prefix)
print(*lx.explain(choice, "The door was open.", method="occlusion"))
