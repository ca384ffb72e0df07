#!/usr/bin/env bash
# Train without each speaker in turn, and recognise that speaker's development strings. Prints the pooled WER.
# shellcheck disable=SC2034 # utils/parse_options.sh reads options and help_message
set -euo pipefail
cd "$(dirname "$0")/../.."

corpora=${CORPORA:-downloads}
systems="vts short"
options=(corpora systems)
help_message="Usage: $0 [--corpora DIR] [--systems \"$systems\"]"
. utils/parse_options.sh
./run.sh --recipe fsdd --corpora "$corpora" --set dev --systems vts --stop-stage 0
. ./path.sh

folds=exp/leave_one_out
while read -r speaker _; do
  recipe=$folds/without_$speaker
  utils/subset_data_dir.py "--speakers=$speaker" --exclude data/fsdd/train "$recipe/train"
  utils/subset_data_dir.py "--speakers=$speaker" data/fsdd/dev "$recipe/dev"
  cp -R recipes/fsdd/conf "$recipe"
  printf '%s\n' "sample_rate: 8000" "train: train" "dev: dev" "seen_noises: [volvo, babble, f16]" \
    "noises: [volvo, babble, f16, m109, factory1, white]" >"$recipe/recipe.yaml"
  ./run.sh --recipe "$recipe" --out "$folds" --corpora "$corpora" --set dev --systems "$systems" >/dev/null </dev/null
done <data/fsdd/dev/spk2utt

awk -F '\t' 'FNR > 1 { key = $1 "\t" ($2 == "clean" ? "clean" : "noisy"); words[key] += $4; errors[key] += $5 + $6 + $7 }
  END { for (key in words) printf "%s\t%.1f\n", key, 100 * errors[key] / words[key] }' \
  "$folds"/exp/*/results_dev.tsv | sort
