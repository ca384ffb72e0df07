# shellcheck shell=bash
# Source this to read `--name value` or `--name=value` into variables that already have defaults.
# The caller lists them in the array `options`, and sets `help_message`. Values are never evaluated.
# shellcheck disable=SC2154

while (($#)); do
  if [[ $1 == --help || $1 == -h ]]; then
    echo "$help_message"
    exit 0
  fi
  option_name=${1%%=*}
  option_name=${option_name#--}
  option_name=${option_name//-/_}
  if [[ $1 != --* || ! $option_name =~ ^[a-z_]+$ || " ${options[*]} " != *" $option_name "* ]]; then
    echo "$0: unknown option '${1%%=*}'; see $0 --help" >&2
    exit 2
  elif [[ $1 == *=* ]]; then
    printf -v "$option_name" %s "${1#*=}"
    shift
  elif (($# > 1)); then
    printf -v "$option_name" %s "$2"
    shift 2
  else
    echo "$0: $1 needs a value" >&2
    exit 2
  fi
done
