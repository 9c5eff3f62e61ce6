#!/bin/sh
# Trains on Digitoday, as the original tagger was, and scores both test sets beside its predictions.
# The corpus's licence is non-commercial, so this tagger is not shipped. Needs the hf extra.
set -e
out=${1:?name a folder for the tagger}
mkdir -p "$out"
[ -f "$out/vectors.txt" ] || python "$(dirname "$0")/word_vectors.py" "$out/vectors.txt" \
  fi-finer:train fi-finer:dev fi-turku-ner:train fi-ud-pud:test fi-finer:test fi-finer:wikipedia
lit-exseqreg train --ner fi-finer:train --dev fi-finer:dev --morph fi-ud-tdt:dev fi-ud-pud:test \
  --vectors "$out/vectors.txt" --language fi --stems 4,6 --swap-names 0.3 --batch-size 48 \
  --epochs 10 --patience 10 --out "$out"
for split in test wikipedia; do
  lit-exseqreg evaluate --model "$out" --data "fi-finer:$split"
  lit-exseqreg evaluate --predictions "fi-finer:gungor-nn-$split" --data "fi-finer:$split"
done
