#!/usr/bin/env bash
# Set up if needed, then run the tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
utils/setup.sh test
. ./path.sh
exec python -m pytest --numprocesses=2 --dist=loadfile "$@"
