#!/usr/bin/env bash
# Run hushmm and its peers side by side, on the same audio and one core each. Prints and saves the tables.
# shellcheck disable=SC2034 # utils/parse_options.sh reads options and help_message
set -euo pipefail
cd "$(dirname "$0")/../.."

corpora=${CORPORA:-downloads}
parts="enhancement paper baum_welch recognition scaling vocabulary quality invariance voices"
options=(corpora parts)
help_message="Usage: $0 [--corpora DIR] [--parts \"$parts\"]
The parts recognition and voices need Kaldi's binaries on PATH. NOIZEUS is scored if it is in the corpora folder."
. utils/parse_options.sh
utils/setup.sh benchmark pesq
. ./path.sh

./run.sh --recipe fsdd --corpora "$corpora" --stop-stage 2
for part in $parts; do
  python recipes/benchmark/measure.py "$corpora" "$part"
done
