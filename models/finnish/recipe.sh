#!/bin/sh
# Trains the Finnish tagger into the folder given. Foreign names are rare in the Finnish corpus,
# so those of a Turkish and a Croatian one are swapped into its sentences.
exec lit-exseqreg train \
  --ner fi-turku-ner:train --dev fi-turku-ner:dev \
  --morph fi-ud-tdt:dev fi-ud-pud:test fi-ud-ftb:dev fi-ud-ftb:test \
  --names tr-wikiner:train tr-wikiner:dev tr-wikiner:test hr-uner:train \
  --name-types 'PER=PER,PERSON=PER,LOC=LOC,GPE=LOC,ORG=ORG,PRODUCT=PRO,WORK_OF_ART=PRO,*=O' \
  --language fi --stems 4,6 --swap-names 0.5 --batch-size 48 --epochs 14 --patience 14 --seed 0 \
  --out "${1:?name a folder for the tagger}"
