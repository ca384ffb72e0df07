# shellcheck shell=bash
# The environment for every script here. Source it: . ./path.sh
HUSHMM_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]:-$0}")" && pwd)
export PATH="$HUSHMM_ROOT/.venv/bin:$PATH"
export PYTHONPATH="$HUSHMM_ROOT/steps/libs${PYTHONPATH:+:$PYTHONPATH}"
export LC_ALL=C PYTHONUTF8=1 # Kaldi's sort order, with UTF-8 keys
# Jobs run side by side, so each keeps to one core.
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1
# So that a line of run.sh works in a terminal.
step() { "$HUSHMM_ROOT/utils/step.py" "$@"; }
