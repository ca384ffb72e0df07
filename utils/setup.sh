#!/usr/bin/env bash
# Create .venv and install hushmm into it, unless that is already done.
# Usage: utils/setup.sh [extra...]    e.g. utils/setup.sh test lint
set -euo pipefail
cd "$(dirname "$0")/.."

# pip would search for minutes before it found that no release fits an older Python.
check_version() {
  "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return
  echo "$0: ERROR: hushmm needs Python 3.11 or later, and $1 is $("$1" --version 2>&1 || true);" \
    "choose another, as in: PYTHON=python3.12 ./run.sh" >&2
  exit 1
}

wanted="$PWD $(cksum <pyproject.toml)" # a moved checkout needs its scripts installed again
missing=()
for extra in recipes "$@"; do
  done_file=.venv/installed-$extra
  [[ -f $done_file && $(<"$done_file") == "$wanted" ]] || missing+=("$extra")
done
((${#missing[@]})) || exit 0
if ! .venv/bin/python -c 'import sys, pip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
  check_version "${PYTHON:-python3}"
  "${PYTHON:-python3}" -m venv --clear .venv
  missing=(recipes "$@")
fi
extras=$(IFS=,; echo "${missing[*]}")
echo "Installing hushmm[$extras] into .venv" >&2
.venv/bin/python -m pip install --quiet --editable ".[$extras]" >&2
.venv/bin/python -m compileall -q steps/libs # an editable install has no bytecode
for extra in "${missing[@]}"; do echo "$wanted" >".venv/installed-$extra"; done
