#!/bin/sh
# Trains the Finnish tagger into the folder given. Needs the hf extra.
# Foreign names are rare in the Finnish corpus, so those of a Turkish and a Croatian one are swapped
# into its sentences. fi-ud-ftb:test is left out because it shares sentences with fi-turku-ner:test.
set -e
out=${1:?name a folder for the tagger}
taught=${out%/}-teacher.conll
[ -f "$taught" ] || python "$(dirname "$0")/../teacher.py" --out "$taught" \
  --ner fi-turku-ner:train --dev fi-turku-ner:dev --text fi-ud-pud:test fi-ud-ftb:dev
exec lit-exseqreg train \
  --ner fi-turku-ner:train fi-turku-ner:dev "$taught" --holdout 0 \
  --morph fi-ud-tdt:dev fi-ud-pud:test fi-ud-ftb:dev \
  --encoders FacebookAI/xlm-roberta-base google-bert/bert-base-multilingual-cased \
  --names tr-wikiner:train tr-wikiner:dev tr-wikiner:test hr-uner:train \
  --name-types 'PER=PER,PERSON=PER,LOC=LOC,GPE=LOC,ORG=ORG,PRODUCT=PRO,WORK_OF_ART=PRO,*=O' \
  --language fi --stems 4,6 --swap-names 0.5 --batch-size 48 --epochs 32 --seed 0 \
  --out "$out"
