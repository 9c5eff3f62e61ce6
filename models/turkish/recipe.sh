#!/bin/sh
# Trains the Turkish tagger into the folder given. The newspaper corpus is the target domain and
# a seventh of the size of the Wikipedia one, so it is named three times.
exec lit-exseqreg train \
  --ner tr-gungor:dev tr-gungor:dev tr-gungor:dev tr-wikiner:train tr-wikiner:dev tr-wikiner:test \
  --morph tr-trmor:test \
  --types 'PER=PER,LOC=LOC,ORG=ORG,PERSON=PER,GPE=LOC,FAC=LOC,*=O' \
  --language tr --swap-names 0.3 --batch-size 48 --holdout 0 --epochs 8 --seed 0 \
  --out "${1:?name a folder for the tagger}"
