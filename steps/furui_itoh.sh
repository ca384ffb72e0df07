# shellcheck shell=bash disable=SC2154
# Furui and Itoh's adapted models and per-state networks. run.sh sources this, for stages 2 and 8.
# Systems that share a model each ask for it; `step` makes it once.

adapt=$data/${set}_adapt
adapt_lexicon=${lexicon:+$data/lang_${set}_adapt/lexiconp.txt}
train_lexicon=${lexicon:+$data/lang/lexiconp.txt}

# features SYSTEM SET
features() {
  step steps/make_features.py --config "$conf/$1/make_features.conf" "$data/$2" "$exp/$1/features_$2"
}

# speakers_target SYSTEM NOISE SNR [pmc]: each speaker's model, adapted to the same sentences in that noise.
speakers_target() {
  noisy=${set}_adapt_$2_$3
  step steps/mix_noise.py --snr="$3" "$adapt" "$data/noise_$2/train.wav" "$data/$noisy"
  features "$1" "$noisy"
  [[ ${4:-} != pmc ]] || return 0
  step steps/adapt_model.py --config "$conf/$1/adapt_model.conf" --lexicon="$adapt_lexicon" --utt2spk="$adapt/utt2spk" \
    --clean="scp:$exp/$1/features_${set}_adapt/feats.scp" "$exp/$1/sa_$set" "scp:$exp/$1/features_$noisy/feats.scp" \
    "$adapt/text" "$exp/$1/target_$noisy"
}

# sentences_target SYSTEM SET LEXICON: a model for each sentence, adapted to it with its transcript.
sentences_target() {
  step steps/adapt_model.py --config "$conf/$1/adapt_model.conf" --lexicon="$3" "$exp/$1/gaussians" \
    "scp:$exp/$1/features_$2/feats.scp" "$data/$2/text" "$exp/$1/target_$2"
}

train_adapted_models() {
  for s in $speaker_adapted; do
    features "$s" "${set}_adapt"
    step steps/adapt_model.py --config "$conf/$s/adapt_model.conf" --lexicon="$adapt_lexicon" --utt2spk="$adapt/utt2spk" \
      "$exp/$s/gaussians" "scp:$exp/$s/features_${set}_adapt/feats.scp" "$adapt/text" "$exp/$s/sa_$set"
  done

  # Section 3: networks that learn from the targets of a few conditions.
  for s in $state_mapped; do
    pairs=()
    for name in ${mapping_noises[$s]}; do for level in ${mapping_snrs[$s]}; do
      speakers_target "$s" "$name" "$level" "${pmc_targets[$s]}"
      pairs+=("${pmc_targets[$s]:-$exp/$s/target_$noisy}" "scp:$exp/$s/features_$noisy/feats.scp")
    done; done
    step steps/train_mapping.py --config "$conf/$s/train_mapping.conf" --utt2spk="$adapt/utt2spk" "$exp/$s/sa_$set" \
      "${pairs[@]}" "${mappings[$s]}"
  done

  # Section 4: networks that learn from a few sentences, each of its own speaker and noise.
  for s in $field_mapped; do
    few=train_${field_sentences[$s]}_speakers
    step steps/select_utterances.py --per-speaker=1 --speakers="${field_sentences[$s]}" "$train" "$data/$few"
    step steps/mix_noise.py --snr=17 --snr-spread=9 "$data/$few" "${field_training_noises[@]}" "$data/${few}_field"
    features "$s" "${few}_field"
    [[ ${pmc_targets[$s]} ]] || sentences_target "$s" "${few}_field" "$train_lexicon"
    step steps/train_mapping.py --config "$conf/$s/train_mapping.conf" "$exp/$s/gaussians" \
      "${pmc_targets[$s]:-$exp/$s/target_${few}_field}" "scp:$exp/$s/features_${few}_field/feats.scp" "${mappings[$s]}"
  done

  for s in $shared_mapped; do
    step --num-threads 2 steps/train_network.py --config "$conf/$s/train_shared_mapping.conf" --mapping "$exp/$s/gaussians" \
      "${training[$s]}" "scp:$exp/$s/gaussians/ali.scp" "${seen[@]}" "${mappings[$s]}"
  done
}

# The models that are told the test condition, or the transcript.
adapt_to_test_conditions() {
  for s in $condition_adapted; do for c in ${conditions[$s]}; do
    [[ " $mixtures " != *" $c "* ]] || speakers_target "$s" "${noise[$c]}" "${snr[$c]}"
  done; done
  for s in $oracles; do for c in ${conditions[$s]}; do
    name=${audio[$c]##*/}
    features "$s" "$name"
    sentences_target "$s" "$name" "$lexicon"
  done; done
}
