#!/usr/bin/env bash
# Train the models that ship in the package. After a stop, the same command goes on from the last checkpoint.
# shellcheck disable=SC2034 # utils/parse_options.sh reads options and help_message
set -euo pipefail
cd "$(dirname "$0")/../.."

corpora=${CORPORA:-downloads}
out=exp/enhancer
models="default fast"
train_options="" # e.g. "--steps=50000 --batch-size=128 --reuse=4" on a GPU
options=(corpora out models train_options)
help_message="Usage: $0 [--corpora DIR] [--out DIR] [--models \"$models\"] [--train-options \"--steps=N ...\"]
Paths count from the checkout. To ship the models, copy them and CLIPS.tsv to steps/libs/hushmm/pretrained/."
. utils/parse_options.sh
utils/setup.sh train
. ./path.sh

local/download.py "$corpora" LibriSpeech/train-clean-5 librispeech_sample speechocean762 picovoice arctic kerstin \
  nathalie an4 esc50 blanket ambientsounds keyboards
local/list_enhancer_data.py "$corpora" "$out"

read -ra extra <<<"$train_options"
for model in $models; do
  if [[ -f $out/$model/model.yaml ]]; then
    echo "$out/$model is done; remove it to train it again" >&2
    continue
  fi
  hushmm train --from-scratch --config "recipes/enhancer/$model.conf" "${extra[@]}" \
    "--noise=scp:$out/noise.scp" "scp:$out/speech.scp" "$out/$model"
done
