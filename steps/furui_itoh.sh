# shellcheck shell=bash disable=SC2034,SC2154
# Furui and Itoh's adapted models and mapping networks, for the system $s. run.sh sources this, for stages 2 and 8.
# Systems that share a model each ask for it; `step` makes it once.

declare -A model=() mappings=() target=() # what these steps make, for those of run.sh
adapt=${set}_adapt

# features SET
features() {
  step steps/make_features.py --config "$conf/$s/make_features.conf" "$data/$1" "$exp/$s/features_$1"
}

# adapted START SET OUTPUT [option...]
adapted() {
  step steps/adapt_model.py --config "$conf/$s/adapt_model.conf" "${@:4}" "$exp/$s/$1" \
    "scp:$exp/$s/features_$2/feats.scp" "$data/$2/text" "$exp/$s/$3"
}
by_speaker=(--lexicon="${lexicon:+$data/lang_$adapt/lexiconp.txt}" --utt2spk="$data/$adapt/utt2spk")

# noisy_sentences NOISE SNR: the sentences that sa was adapted to, in that noise. Their set is then $noisy.
noisy_sentences() {
  noisy=${adapt}_$1_$2
  step steps/mix_noise.py --snr="$2" "$data/$adapt" "$data/noise_$1/train.wav" "$data/$noisy"
  features "$noisy"
}

speakers_target() {
  adapted "sa_$set" "$noisy" "target_$noisy" "${by_speaker[@]}" --clean="scp:$exp/$s/features_$adapt/feats.scp"
}

train_adapted_models() {
  local start=${option[$s/--start-from]} mapping=${option[$s/--mapping]} targets=${option[$s/--targets]} pairs=()
  if [[ $start == sa || $start == target || $mapping == states ]]; then
    features "$adapt"
    adapted gaussians "$adapt" "sa_$set" "${by_speaker[@]}"
    [[ $start != sa && $start != target ]] || model[$s]=$exp/$s/sa_$set
  fi
  case $mapping in
  states) # section 3: from the targets of a few noises and SNRs
    mappings[$s]=$exp/$s/mappings_$set
    for name in ${option[$s/--train-noises]}; do for level in ${option[$s/--mapping-snrs]}; do
      noisy_sentences "$name" "$level"
      [[ $targets == pmc ]] || speakers_target
      pairs+=("${targets/adaptation/"$exp/$s/target_$noisy"}" "scp:$exp/$s/features_$noisy/feats.scp")
    done; done
    step steps/train_mapping.py --config "$conf/$s/train_mapping.conf" --utt2spk="$data/$adapt/utt2spk" \
      "$exp/$s/sa_$set" "${pairs[@]}" "${mappings[$s]}"
    ;;
  field) # section 4: from a few sentences, each of its own speaker and noise, at 8 to 26 dB
    mappings[$s]=$exp/$s/mappings
    few=train_${option[$s/--field-sentences]}_speakers noisy=${few}_field
    step steps/select_utterances.py --per-speaker=1 --speakers="${option[$s/--field-sentences]}" "$train" "$data/$few"
    step steps/mix_noise.py --snr=17 --snr-spread=9 "$data/$few" "${field_training_noises[@]}" "$data/$noisy"
    features "$noisy"
    [[ $targets == pmc ]] ||
      adapted gaussians "$noisy" "target_$noisy" --lexicon="${lexicon:+$data/lang_train/lexiconp.txt}"
    step steps/train_mapping.py --config "$conf/$s/train_mapping.conf" "$exp/$s/gaussians" \
      "${targets/adaptation/"$exp/$s/target_$noisy"}" "scp:$exp/$s/features_$noisy/feats.scp" "${mappings[$s]}"
    ;;
  shared) # the paper's future work: one network for all states and speakers
    mappings[$s]=$exp/$s/mappings
    step --num-threads 2 steps/train_network.py --config "$conf/$s/train_shared_mapping.conf" --mapping \
      "$exp/$s/gaussians" "${training[$s]}" "scp:$exp/$s/gaussians/ali.scp" "${seen[@]}" "${mappings[$s]}"
    ;;
  esac
}

# The models that are told the condition $c, or its transcripts.
adapt_to_test_condition() {
  if [[ ${option[$s/--start-from]} == target && " $mixtures " == *" $c "* ]]; then
    noisy_sentences "${noise[$c]}" "${snr[$c]}"
    speakers_target
    target[$s/$c]=$exp/$s/target_$noisy
  elif [[ ${option[$s/--start-from]} == oracle ]]; then
    noisy=${audio[$c]##*/}
    features "$noisy"
    adapted gaussians "$noisy" "target_$noisy" --lexicon="$lexicon"
    target[$s/$c]=$exp/$s/target_$noisy
  fi
}
