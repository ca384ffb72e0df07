# shellcheck shell=bash
# The verbs of run.sh. They read its options from its variables.
# shellcheck disable=SC2154

# Move to the checkout, set up, lock the experiment folder and plan what is out of date.
begin() {
  local caller=$PWD
  cd "$(dirname "$0")" || exit
  [[ $recipe == */* || -d recipes/$recipe || ! -d $caller/$recipe ]] || recipe=./$recipe
  if [[ $caller != "$PWD" ]]; then # paths are the caller's
    [[ $recipe != */* || $recipe == /* ]] || recipe=$caller/$recipe
    [[ -z $corpora || $corpora == /* ]] || corpora=$caller/$corpora
    [[ -z $out || $out == /* ]] || out=$caller/$out
  fi
  if [[ -z $cmd ]]; then
    echo "$0: --cmd must not be empty" >&2
    exit 2
  fi
  utils/setup.sh
  . ./path.sh
  request=("--recipe=$recipe" "--corpora=${corpora:-downloads}" "--out=${out:-.}" "--tag=$tag" "--set=$set"
    "--noises=$noises" "--snrs=$snrs" "--systems=$systems")
  exp=$(utils/locate.py "${request[@]}")
  mkdir -p "$exp"
  exec 9>>"$exp/.lock"
  utils/plan.py "${request[@]}" --lock=9 "--stage=$stage" "--stop-stage=$stop_stage" "--nj=$nj" "--force=$force" \
    "--cmd=$cmd"
}

# stage N TITLE: succeeds if stage N is to run.
stage() {
  ((10#$stage <= $1 && $1 <= 10#$stop_stage)) || return 1
  current_stage=$1
  echo "Stage $1: $2" >&2
}

# step SCRIPT [runner options]: run this stage's pending calls of SCRIPT, as jobs with one log each.
step() {
  local script=$1 name jobs
  shift
  name=stage$current_stage.$(basename "$script" .py) # Grid Engine refuses a job whose name starts with a digit
  jobs=("$exp/jobs/$name".*.json)
  [[ -f ${jobs[0]} ]] || return 0
  echo "  $script" >&2
  # shellcheck disable=SC2086 # the runner may carry options
  $cmd "$@" "JOB=1:${#jobs[@]}" "$exp/log/$name.JOB.log" utils/run_calls.py "$exp/jobs/$name.JOB.json"
}
