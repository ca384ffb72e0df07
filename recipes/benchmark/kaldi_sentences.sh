#!/usr/bin/env bash
# Kaldi's speaker-adaptive triphones (tri3b) on clean sentences, with the sizes of its mini_librispeech recipe.
# Usage: kaldi_sentences.sh KALDI WORK train DATA LANGUAGE    or    kaldi_sentences.sh KALDI WORK decode DATA NAME
# KALDI is a checkout, for its scripts; its binaries must be on PATH. All paths are absolute.
# Decoding writes WORK/NAME.<weight>.txt, the words at each language model weight.
set -euo pipefail
kaldi=$1 work=$2 action=$3 data=$4 last=$5
jobs=$(nproc)
mkdir -p "$work"/{conf,data}
cd "$work"
ln -sfn "$kaldi"/egs/wsj/s5/{steps,utils} .
export PATH=$PWD/utils:$PATH LC_ALL=C
: >path.sh
echo --use-energy=false >conf/mfcc.conf

features() {
  rm -rf "data/$1"
  utils/copy_data_dir.sh "$data" "data/$1"
  steps/make_mfcc.sh --nj "$jobs" "data/$1"
  steps/compute_cmvn_stats.sh "data/$1"
}

train() {
  features train
  rm -rf dict lang*
  mkdir dict
  cat "$last/lexicon.txt" - <<<"<UNK> SPN" >dict/lexicon.txt
  cut -d' ' -f2- "$last/lexicon.txt" | tr ' ' '\n' | sort -u >dict/nonsilence_phones.txt
  printf '%s\n' SIL SPN >dict/silence_phones.txt
  echo SIL >dict/optional_silence.txt
  echo SIL SPN >dict/extra_questions.txt
  utils/prepare_lang.sh dict "<UNK>" lang_tmp lang
  gzip <"$last/trigram.arpa" >trigram.gz
  utils/format_lm.sh lang trigram.gz dict/lexicon.txt lang_test

  utils/subset_data_dir.sh --shortest data/train 500 data/short
  steps/train_mono.sh --nj "$jobs" --boost-silence 1.25 data/short lang mono
  steps/align_si.sh --nj "$jobs" --boost-silence 1.25 data/train lang mono mono_ali
  steps/train_deltas.sh --boost-silence 1.25 2000 10000 data/train lang mono_ali tri1
  steps/align_si.sh --nj "$jobs" data/train lang tri1 tri1_ali
  steps/train_lda_mllt.sh --splice-opts "--left-context=3 --right-context=3" 2500 15000 data/train lang tri1_ali tri2b
  steps/align_si.sh --nj "$jobs" --use-graphs true data/train lang tri2b tri2b_ali
  steps/train_sat.sh 2500 15000 data/train lang tri2b_ali tri3b
  utils/mkgraph.sh lang_test tri3b tri3b/graph
}

decode() {
  features "$last"
  rm -rf "tri3b/decode_$last"{,.si}
  steps/decode_fmllr.sh --nj "$jobs" --skip-scoring true tri3b/graph "data/$last" "tri3b/decode_$last"
  for weight in 10 12 14 16 18; do
    lattice-best-path --lm-scale="$weight" "ark:gunzip -c tri3b/decode_$last/lat.*.gz |" ark,t:- |
      utils/int2sym.pl -f 2- lang_test/words.txt >"$last.$weight.txt"
  done
}

case $action in
train) train ;;
decode) decode ;;
*) exit 2 ;;
esac
