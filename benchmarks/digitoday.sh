#!/bin/sh
# Trains on Digitoday's labels, as the original tagger was, and scores both test sets beside its
# predictions. The corpus's licence is non-commercial, so nothing here is shipped. Needs the hf extra.
set -e
out=${1:?name a folder for the tagger}
taught=${out%/}-teacher.conll
# Only the words of the other corpora are read. Their labels come from a teacher trained on Digitoday.
[ -f "$taught" ] || python "$(dirname "$0")/../models/teacher.py" --out "$taught" --skip-empty \
  --ner fi-finer:train --dev fi-finer:dev --text fi-turku-ner:train fi-ud-pud:test
[ -f "$out/tagger.npz" ] || lit-exseqreg train \
  --ner fi-finer:train "$taught" --dev fi-finer:dev --morph fi-ud-tdt:dev fi-ud-pud:test \
  --encoders FacebookAI/xlm-roberta-base google-bert/bert-base-multilingual-cased \
  --language fi --stems 4,6 --swap-names 0.3 --batch-size 48 --epochs 14 --patience 14 --seed 0 \
  --out "$out"

for split in test wikipedia; do
  lit-exseqreg evaluate --predictions "fi-finer:gungor-nn-$split" --data "fi-finer:$split"
  lit-exseqreg evaluate --model "$out" --data "fi-finer:$split"
done
