#!/usr/bin/env bash
# Create .venv and install hushmm into it, unless that is already done.
# Usage: utils/setup.sh [extra...]    e.g. utils/setup.sh test lint
set -euo pipefail
cd "$(dirname "$0")/.."

wanted="$PWD $(cksum <pyproject.toml)" # a moved checkout needs its scripts installed again
for extra in recipes "$@"; do
  done_file=.venv/installed-$extra
  [[ -f $done_file && $(<"$done_file") == "$wanted" ]] && continue
  echo "Installing hushmm[$extra] into .venv" >&2
  .venv/bin/python -m pip --version >/dev/null 2>&1 || "${PYTHON:-python3}" -m venv .venv
  .venv/bin/python -m pip install --quiet --editable ".[$extra]" >&2
  .venv/bin/python -m compileall -q steps/libs # an editable install has no bytecode
  echo "$wanted" >"$done_file"
done
