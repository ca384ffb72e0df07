# shellcheck shell=bash
# The verbs of run.sh. They read its options from its variables.
# shellcheck disable=SC2154

refuse() {
  echo "$0: ERROR: $1" >&2
  exit 2
}

# Move to the checkout, set up, check the recipe, define its variables and lock the experiment folder.
begin() {
  local caller=$PWD request variables
  cd "$(dirname "$0")" || exit
  [[ $recipe == */* || -d recipes/$recipe || ! -d $caller/$recipe ]] || recipe=./$recipe
  if [[ $caller != "$PWD" ]]; then # paths are the caller's
    [[ $recipe != */* || $recipe == /* ]] || recipe=$caller/$recipe
    [[ -z $corpora || $corpora == /* ]] || corpora=$caller/$corpora
    [[ -z $out || $out == /* ]] || out=$caller/$out
  fi
  [[ $cmd ]] || refuse "--cmd must not be empty"
  [[ $nj =~ ^[0-9]+$ ]] || refuse "--nj needs a whole number, not '$nj'"
  [[ ${force,,} =~ ^(true|false)$ ]] || refuse "--force needs true or false, not '$force'"
  [[ "$stage $stop_stage" =~ ^0?[0-9]\ 0?[0-9]$ && $((10#$stage)) -le $((10#$stop_stage)) ]] ||
    refuse "stages run from 0 to 9, and --stop-stage cannot precede --stage"
  utils/setup.sh
  . ./path.sh
  request=("--recipe=$recipe" "--corpora=${corpora:-downloads}" "--out=${out:-.}" "--tag=$tag" "--set=$set"
    "--noises=$noises" "--snrs=$snrs" "--systems=$systems")
  variables=$(utils/configure.py "${request[@]}")
  eval "$variables"
  exec 9>>"$exp/.lock" # held for as long as any local job lives
  flock --nonblock 9 || refuse "another run is using $exp; wait for it, or give this one a --tag"
  rm -f "$exp/jobs/outputs.json"
  queue=() current_stage=0 only_check=false
  trap '(($?)) || end_stage || exit' EXIT # for a step after the last stage

  # step [runner options] SCRIPT ARGUMENT... OUTPUT: the call runs at the end of its stage, unless it is up to date.
  # shellcheck disable=SC2329
  step() { queue+=("$#" "$@"); }
}

end_stage() {
  ((${#queue[@]})) || return 0
  local calls=("${queue[@]}") redo=$force
  queue=()
  ((10#$stage <= current_stage)) || redo=false
  utils/run_stage.py "--stage=$current_stage" "--check=$only_check" "--force=$redo" "--nj=$nj" "--cmd=$cmd" \
    "--corpora=$corpora" "--share=$untagged" "$exp" "${tables[@]}" < <(printf '%s\0' "${calls[@]}")
}

# stage N TITLE [always]: succeeds up to --stop-stage. Before --stage, its steps are only checked, unless `always`.
stage() {
  end_stage || exit
  (($1 <= 10#$stop_stage)) || return 1
  current_stage=$1 only_check=false
  if (($1 >= 10#$stage)); then
    echo "Stage $1: $2" >&2
  elif [[ ${3:-} != always ]]; then
    only_check=true
  fi
}
