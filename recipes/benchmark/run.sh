#!/usr/bin/env bash
# Run hushmm and its peers side by side, on the same audio and one core each. Prints and saves the tables.
# shellcheck disable=SC2034 # utils/parse_options.sh reads options and help_message
set -euo pipefail
cd "$(dirname "$0")/../.."

corpora=${CORPORA:-downloads}
parts="enhancement paper baum_welch recognition scaling sentence_speed vocabulary"
parts+=" quality ablation keeping transcription sentences kaldi_digits invariance noise_alone voices"
options=(corpora parts)
help_message="Usage: $0 [--corpora DIR] [--parts \"$parts\"]
docs/performance.md says what each part needs."
. utils/parse_options.sh
utils/setup.sh benchmark pesq train
. ./path.sh

local/download.py "$corpora" LibriSpeech/dev-clean esc50 nathalie noisex92 \
  noise16k/{doing_the_dishes,running_tap,exercise_bike}.flac
for part in $parts; do
  [[ $part =~ ^(sentence|vocabulary|transcription) ]] || ./run.sh --recipe fsdd --corpora "$corpora" --stop-stage 2
  PYTHONPATH=$PYTHONPATH:local python recipes/benchmark/measure.py "$corpora" "$part"
done
