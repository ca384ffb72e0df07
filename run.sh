#!/usr/bin/env bash
# The experiment, as numbered stages. A rerun does only what is missing or out of date.
# `step` runs a call at the end of its stage, unless its code, arguments and inputs are unchanged.
# The last argument is the output. docs/stages.md lists the variables that `begin` takes from the recipe.
# shellcheck disable=SC2034,SC2154
set -euo pipefail

recipe=demo          # demo, fsdd, an4, librispeech, or a folder with a recipe.yaml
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
force=false          # redo everything from --stage on, even what is up to date

options=(recipe stage stop_stage nj cmd corpora noises snrs systems set tag out force)
help_message="Usage: $0 [--name value]...
Example: $0 --recipe fsdd --noises volvo --snrs \"0 6\"
$(sed -n '/^recipe=/,/^$/ { s/stop_/stop-/; s/^./  --&/p; }' "$0")"
. "$(dirname "$0")/utils/parse_options.sh"
. "$(dirname "$0")/utils/stages.sh"
begin
declare -A network=()
. steps/furui_itoh.sh

if stage 0 "data and noise conditions"; then
  for name in $local_sets; do
    step "local/prepare_${corpus[$name],,}.py" --sample-frequency="$rate" ${origin[$name]:+"${origin[$name]}"} \
      "${name%_all}" "$data/$name"
  done
  for name in $own_sets; do
    step steps/import_data.py --sample-frequency="$rate" "${origin[$name]}" "$data/$name"
  done
  if [[ $language ]]; then
    step local/prepare_language.py "$corpora"/{LibriSpeech,books,cmudict} "$language"
  fi
  if [[ $everyday_noise ]]; then
    step local/prepare_everyday_noise.py --sample-frequency="$rate" \
      "$corpora"/{esc50,blanket,ambientsounds,keyboards} "$everyday_noise"
  fi
  if ((${#speeds[@]})); then
    step steps/perturb_speed.py "$data/train" "${speeds[@]}" "$train"
  fi
  if ((adapt_utterances)); then
    step steps/select_utterances.py --per-speaker="$adapt_utterances" "$data/${set}_all" "$data/${set}_adapt"
    step steps/select_utterances.py --per-speaker="$adapt_utterances" --rest "$data/${set}_all" "$data/$set"
  fi
  for name in $noises; do
    step steps/prepare_noise.py --sample-frequency="$rate" "${recording[$name]}" "$data/noise_$name"
  done
  for c in $mixtures; do
    step steps/mix_noise.py --snr="${snr[$c]}" "$data/$set" "$data/noise_${noise[$c]}/$half.wav" "$data/$c"
  done
  for c in $field_mixtures; do
    step steps/mix_noise.py --snr="${snr[$c]}" --snr-spread="${spread[$c]}" "$data/$set" "${field_noises[@]}" "$data/$c"
  done
  for c in $paper_conditions; do # what the first paper's noise HMM learns from
    if [[ " $mixtures " == *" $c "* ]]; then
      step steps/sample_background.py --noise="$data/noise_${noise[$c]}/train.wav" --snr="${snr[$c]}" "$train" \
        "$data/background/$c"
    else
      step steps/sample_background.py "${pauses[$c]}" "$data/background/$c"
    fi
  done
  for s in $multi_condition; do
    step steps/add_noisy_copies.py --config "$conf/$s/add_noisy_copies.conf" "$train" "${seen[@]}" "${training[$s]}"
  done
fi

if stage 0 "words" always; then # so a new lexicon or language model never needs an earlier --stage
  step steps/check_data.py --lexicon="$lexicon" --arpa="$arpa" --known-speakers="$known_speakers" "$data/train" \
    "${test_sets[@]}" "$data/checked_$set"
  step steps/prepare_lang.py --lexicon="$lexicon" "$train/text" "$data/lang"
  step steps/prepare_lang.py --lexicon="$train_lexicon" "$train/text" "$data/lang_train"
  if ((adapt_utterances)); then
    step steps/prepare_lang.py --lexicon="$train_lexicon" "$data/${set}_adapt/text" "$data/lang_${set}_adapt"
  fi
fi

if stage 1 "features"; then
  for s in $recognisers; do
    step steps/make_features.py --config "$conf/$s/make_features.conf" "${training[$s]}" "$exp/$s/features"
  done
  for name in $cepstra_sets; do
    step steps/make_features.py --config "$conf/frames.conf" --front-end=cepstra "$data/$name" "$exp/cepstra/$name"
  done
fi

if stage 2 "training"; then
  for s in $papers; do
    step steps/train_hmm.py --config "$conf/frames.conf" --config "$conf/$s/train_hmm.conf" --jobs="$training_jobs" \
      --utt2spk="${speakers[$s]}" "scp:$exp/cepstra/${speech[$s]}/feats.scp" "$exp/$s/speech_hmm"
  done
  for c in $paper_conditions; do
    step steps/train_hmm.py --config "$conf/frames.conf" --config "$conf/noise_${noise[$c]}.conf" \
      "scp:$exp/cepstra/background/$c/feats.scp" "$exp/noise_hmm/$c"
  done
  for s in $recognisers; do
    step steps/train_gaussians.py --config "$conf/$s/make_features.conf" --config "$conf/$s/train_gaussians.conf" \
      --lexicon="${lexicon:+$data/lang_train/lexiconp.txt}" --utt2spk="${training[$s]}/utt2spk" --jobs="$training_jobs" \
      "scp:$exp/$s/features/feats.scp" "${training[$s]}/text" "$exp/$s/gaussians"
  done
  for s in $networks; do
    step --num-threads 2 --mem 4G steps/train_network.py --config "$conf/$s/train_network.conf" "$exp/$s/gaussians" \
      "${training[$s]}" "scp:$exp/$s/gaussians/ali.scp" "${seen[@]}" "$exp/$s/network"
    network[$s]=$exp/$s/network
  done
  for s in $recognisers; do train_adapted_models; done
fi

if stage 2 "graphs and systems" always; then
  for s in $recognisers; do
    step steps/make_graph.py --config "$conf/$s/make_graph.conf" --lexicon="$lexicon" --arpa="$arpa" \
      --text="$train/text" "$exp/$s/gaussians" "$exp/$s/graph"
    step steps/assemble_system.py --config "$conf/$s/assemble_system.conf" --network="${network[$s]:-}" \
      --mappings="${mappings[$s]:-}" "${model[$s]:-$exp/$s/gaussians}" "$exp/$s"
  done
fi

if stage 3 "parallel model combination"; then
  for s in $papers; do for c in ${conditions[$s]}; do
    step steps/compose_pmc.py --config "$conf/$s/${noise[$c]}/compose_pmc.conf" "$exp/$s/speech_hmm" \
      "$exp/noise_hmm/$c" "$exp/$s/composed_$c"
  done; done
fi

if stage 4 "Baum-Welch posteriors"; then
  for s in $papers; do for c in ${conditions[$s]}; do
    step steps/dump_posteriors.py --config "$conf/$s/${noise[$c]}/dump_posteriors.conf" \
      --utt2spk="${audio[$c]}/utt2spk" "$exp/$s/composed_$c" "scp:$exp/cepstra/${audio[$c]##*/}/feats.scp" \
      "$exp/$s/posteriors_$c"
  done; done
fi

if stage 5 "clean power spectra"; then
  for s in $papers; do for c in ${conditions[$s]}; do
    step steps/estimate_spectra.py --config "$conf/$s/${noise[$c]}/estimate_spectra.conf" \
      --utt2spk="${audio[$c]}/utt2spk" "$exp/$s/composed_$c" "scp:$exp/cepstra/${audio[$c]##*/}/feats.scp" \
      "scp:$exp/$s/posteriors_$c/post.scp" "$exp/$s/spectra_$c"
  done; done
fi

if stage 6 "resynthesis, and the other enhancers"; then
  for s in $papers; do for c in ${conditions[$s]}; do
    step steps/resynthesise.py --config "$conf/frames.conf" "${audio[$c]}" "scp:$exp/$s/spectra_$c/feats.scp" \
      "$exp/$s/enhanced_$c"
  done; done
  for s in $other_enhancers; do for c in ${conditions[$s]}; do
    step steps/enhance.py --config "$conf/$s/enhance.conf" "${audio[$c]}" "$exp/$s/enhanced_$c"
  done; done
fi

if stage 7 "the first paper's recogniser"; then
  for s in $on_spectra; do for c in ${conditions[$s]}; do
    step steps/make_features.py --config "$conf/$s/make_features.conf" --from-spectra \
      "scp:$exp/$s/spectra_$c/feats.scp" "$exp/$s/features_$c"
    step steps/decode.py --config "$conf/$s/${noise[$c]}/decode.conf" --graph="$exp/$s/graph" --from-features \
      --silence="scp:$exp/$s/posteriors_$c/silence.scp" --utt2spk="${audio[$c]}/utt2spk" "$exp/$s" \
      "scp:$exp/$s/features_$c/feats.scp" "$exp/$s/decode_$c"
  done; done
  for s in $baselines; do for c in ${conditions[$s]}; do
    step steps/decode.py --config "$conf/$s/${noise[$c]}/decode.conf" --graph="$exp/$s/graph" "$exp/$s" \
      "${heard[$s/$c]}" "$exp/$s/decode_$c"
  done; done
  for s in $on_spectra $baselines; do for c in ${conditions[$s]}; do
    step steps/score_words.py --lang="$data/lang" --utt2spk="${audio[$c]}/utt2spk" "${audio[$c]}/text" \
      "$exp/$s/decode_$c/hyp.txt" "$exp/$s/decode_$c/scoring"
  done; done
fi

if stage 8 "compensated, adapted and outside recognisers"; then
  for s in $other_recognisers; do for c in ${conditions[$s]}; do
    adapt_to_test_condition
    step steps/decode.py --config "$conf/$s/${noise[$c]}/decode.conf" --graph="$exp/$s/graph" \
      --adapted="${target[$s/$c]:-}" "$exp/$s" "${heard[$s/$c]}" "$exp/$s/decode_$c"
  done; done
  for s in $outside_recognisers; do for c in ${conditions[$s]}; do
    step steps/decode_outside.py --config "$conf/$s/decode_outside.conf" "${heard[$s/$c]}" "$exp/$s/decode_$c"
  done; done
  for s in $other_recognisers $outside_recognisers; do for c in ${conditions[$s]}; do
    step steps/score_words.py --lang="$data/lang" --utt2spk="${audio[$c]}/utt2spk" "${audio[$c]}/text" \
      "$exp/$s/decode_$c/hyp.txt" "$exp/$s/decode_$c/scoring"
  done; done
fi

if stage 9 "results"; then
  for pair in $rated; do # system/condition
    step steps/score_quality.py --measures="$measures" --files="$quality_files" "$data/$set" "${heard[$pair]}" \
      "$exp/quality/$pair.tsv"
  done
  end_stage # what it redoes removes the tables
  step utils/write_results.py "$conf" "$results"
  end_stage
  cat "$results"
fi
