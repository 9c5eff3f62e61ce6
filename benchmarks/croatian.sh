#!/bin/sh
# A new language from end to end: an entity corpus, a treebank, and nothing else.
set -e
out=${1:?name a folder for the tagger}
lit-exseqreg train --ner hr-uner:train --morph hr-ud:dev --dev hr-uner:dev \
  --stems 4,6 --swap-names 0.3 --epochs 6 --out "$out"
lit-exseqreg evaluate --model "$out" --data hr-uner:test
lit-exseqreg evaluate --model "$out" --data hr-ud:test
lit-exseqreg explain --model "$out" --text "Ivana je jučer otputovala iz Splita u Zagreb."
