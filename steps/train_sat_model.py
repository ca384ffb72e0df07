#!/usr/bin/env python3
"""Add speaker-adaptive Gaussians to the recogniser of train_si_model.py, for unsupervised fMLLR.

Example: steps/train_sat_model.py exp/si scp:feats.scp scp:exp/si/ali.scp data/train/utt2spk exp/sat
"""

from dataclasses import replace

from hushmm.base import InputError, log
from hushmm.cli.command import ModelIn, ModelOut, Rspecifier, Utt2Spk, run_step, speakers_of
from hushmm.io.models import load_model, save_model
from hushmm.io.objects import INT_VECTOR
from hushmm.io.tables import Spool, read_features, read_table
from hushmm.models import by_speaker
from hushmm.recognition.adaptable import AdaptableRecogniser
from hushmm.recognition.speaker_adaptive import train_canonical
from hushmm.recognition.training import RecogniserOptions


def main(
    options: RecogniserOptions,
    si: ModelIn,
    features: Rspecifier,
    alignments: Rspecifier,
    utt2spk: Utt2Spk,
    sat: ModelOut,
) -> None:
    model, aligned = load_model(si, AdaptableRecogniser), Spool(read_table(alignments, INT_VECTOR))
    mixtures, order = model.recogniser.mixtures, model.recogniser.delta_order
    statics = read_features(features, model.features.cepstral_order + 1)
    full = Spool((key, model.features.prepare(matrix, order)) for key, matrix in statics)
    for key, matrix in full.items():
        if len(aligned.get(key, ())) != len(matrix) or aligned[key].max() >= len(mixtures.weights):
            raise InputError(f"{alignments} has no alignment of '{key}' to {si} with {len(matrix)} frames")
    speakers = list(by_speaker(sorted(full), speakers_of(utt2spk)).values())
    save_model(sat, replace(model, canonical=train_canonical(mixtures, full, aligned, speakers, options, log)))


if __name__ == "__main__":
    run_step(main)
