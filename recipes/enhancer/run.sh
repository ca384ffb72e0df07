#!/usr/bin/env bash
# Rebuild the model that ships in the package, from the training sets of AN4 and FSDD.
# shellcheck disable=SC2034 # utils/parse_options.sh reads options and help_message
set -euo pipefail
cd "$(dirname "$0")/../.."

corpora=${CORPORA:-downloads}
model=steps/libs/hushmm/pretrained/enhancer
options=(corpora model)
help_message="Usage: $0 [--corpora DIR] [--model DIR]    (paths from the checkout)"
. utils/parse_options.sh
utils/setup.sh
. ./path.sh

# The digit protocol's unseen noises stay out, and of the others only the first halves are used.
noises=(noisex92/{volvo,babble,f16,machinegun}.wav
  noise16k/{doing_the_dishes,exercise_bike,running_tap,factory2,buccaneer1,hfchannel}.flac)
data=data/enhancer

local/download.py "$corpora" an4 fsdd "${noises[@]}"
for corpus in an4 fsdd; do
  "local/prepare_$corpus.py" --sample-frequency=16000 "$corpora" train "$data/speech/$corpus"
done
for noise in "${noises[@]}"; do
  name=$(basename "${noise%.*}")
  steps/prepare_noise.py --sample-frequency=16000 "$corpora/$noise" "$data/noise/$name"
  echo "$name $data/noise/$name/train.wav"
done >"$data/noise.scp"

train=(hushmm train --overwrite "--noise=scp:$data/noise.scp" "$data/speech")
"${train[@]}" --from-scratch --steps=11000 --learning-rate=0.004 exp/enhancer
"${train[@]}" --start=exp/enhancer --steps=8000 --learning-rate=0.002 --seed=1 "$model"
