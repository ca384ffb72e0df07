#!/usr/bin/env python3
"""Train one network for all states on clean and noisy pairs of the training speech. It adapts variances too.

Example: steps/train_shared_mapping.py exp/si data/train scp:exp/si/ali.scp exp/nn_shared noise.wav
"""

from hushmm.base import log
from hushmm.cli.command import ModelIn, ModelOut, Noises, Rspecifier, Utterances, run_step
from hushmm.compensation.shared_mapping import SharedMappingOptions, train_shared_mapping
from hushmm.io.models import load_model, save_model
from hushmm.io.utterances import read_training_audio
from hushmm.models import EVERYONE
from hushmm.recognition.adaptable import AdaptableRecogniser, NoiseMappings


def main(
    options: SharedMappingOptions,
    si_model: ModelIn,
    audio: Utterances,
    alignments: Rspecifier,
    mapping: ModelOut,
    *noises: Noises,
) -> None:
    model = load_model(si_model, AdaptableRecogniser)
    model.features.require_sentences()
    material = read_training_audio(audio, alignments, noises, model.features.framing())
    network = train_shared_mapping(model.recogniser.mixtures, model.features, *material, options, log)
    save_model(mapping, NoiseMappings(model.features, True, {EVERYONE: network}))


if __name__ == "__main__":
    run_step(main)
