#!/usr/bin/env bash
# The experiment, as numbered stages. A rerun does only what is missing or out of date.
# shellcheck disable=SC2034 # utils/stages.sh reads the options
set -euo pipefail

recipe=demo          # demo, fsdd, an4, or a folder with a recipe.yaml
stage=0              # first stage to run
stop_stage=9         # last stage to run
nj=0                 # most jobs for one step; 0 is the number of cores
cmd=utils/run.py     # job runner, in Kaldi's convention
corpora=${CORPORA:-} # folder of public corpora; downloads/ if empty
noises=""            # e.g. "volvo m109", in place of the recipe's
snrs=""              # e.g. "0 6", in place of each noise's list
systems=""           # e.g. "baseline linear_vdsd", in place of the recipe's
set="test"           # or dev, to tune on the development set
tag=""               # keep this run as a variant, in exp/<recipe>-<tag>
out=""               # folder that gets data/ and exp/; the checkout if empty
force=false          # redo everything from --stage on, as after a change to the code

options=(recipe stage stop_stage nj cmd corpora noises snrs systems set tag out force)
help_message="Usage: $0 [--name value]...
Example: $0 --recipe fsdd --noises volvo --snrs \"0 6\"
$(sed -n '/^recipe=/,/^$/ { s/stop_/stop-/; s/^./  --&/p; }' "$0")"
. "$(dirname "$0")/utils/parse_options.sh"
. "$(dirname "$0")/utils/stages.sh"
begin

if stage 0 "data and noise conditions"; then
  for script in local/prepare_*.py; do step "$script"; done
  step steps/import_data.py
  step steps/perturb_speed.py
  step steps/select_utterances.py
  step steps/prepare_noise.py
  step steps/mix_noise.py
  step steps/sample_background.py
fi

if stage 1 "features"; then
  step steps/make_cepstra.py
  step steps/convert_to_mfcc.py
  step steps/make_mfcc.py
  step steps/make_front_end.py
fi

if stage 2 "training"; then
  step steps/train_hmm.py
  step steps/train_recogniser.py
  step steps/train_clean_model.py
  step steps/train_network.py --num-threads 2 --mem 4G
  step steps/assemble_system.py
  step steps/train_si_model.py
  step steps/train_sat_model.py
  step steps/adapt_model.py
  step steps/train_shared_mapping.py --num-threads 2
fi

if stage 3 "parallel model combination"; then
  step steps/compose_pmc.py
fi

if stage 4 "Baum-Welch posteriors"; then
  step steps/dump_posteriors.py
fi

if stage 5 "clean power spectra"; then
  step steps/estimate_spectra.py
fi

if stage 6 "resynthesis"; then
  step steps/resynthesise.py
fi

if stage 7 "recognition of the estimates"; then
  step steps/convert_to_mfcc.py
  step steps/decode_features.py
  step steps/score_words.py
fi

if stage 8 "recognition with compensated and adapted models"; then
  step steps/decode_audio.py
  step steps/adapt_model.py
  step steps/train_mapping.py
  step steps/decode_adapted.py
  step steps/score_words.py
fi

if stage 9 "results"; then
  step steps/score_quality.py
  utils/write_results.py "${request[@]}"
fi
