#!/bin/sh
# Trains on Digitoday, as the original tagger was, and scores both test sets beside its predictions.
# The corpus's licence is non-commercial, so nothing here is shipped. Needs the hf and omorfi extras.
set -e
out=${1:?name a folder for the taggers}
mkdir -p "$out"
[ -f "$out/vectors.txt" ] || python "$(dirname "$0")/word_vectors.py" "$out/vectors.txt" \
  fi-finer:train fi-finer:dev fi-turku-ner:train fi-ud-pud:test fi-finer:test fi-finer:wikipedia

train() {
  lit-exseqreg train --ner fi-finer:train --dev fi-finer:dev --morph fi-ud-tdt:dev fi-ud-pud:test \
    --vectors "$out/vectors.txt" --language fi --stems 4,6 --batch-size 48 --patience 10 "$@"
}
train --swap-names 0.3 --epochs 10 --out "$out/plain"
train --swap-names 0.5 --epochs 9 --out "$out/with-names" --analyzer omorfi \
  --names tr-wikiner:train hr-uner:train \
  --name-types 'PER=PER,PERSON=PER,LOC=LOC,GPE=LOC,ORG=ORG,PRODUCT=PRO,WORK_OF_ART=PRO,*=O'

for split in test wikipedia; do
  lit-exseqreg evaluate --predictions "fi-finer:gungor-nn-$split" --data "fi-finer:$split"
  lit-exseqreg evaluate --model "$out/plain" --data "fi-finer:$split"
  lit-exseqreg evaluate --model "$out/with-names" --data "fi-finer:$split"
done
