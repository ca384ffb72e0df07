#!/usr/bin/env python3
"""Train a recogniser's network on fresh mixtures of clean speech and noise: one that scores its states, or maps them.

It always hears generated noise and babble too, so the noises may be left out.
Example: steps/train_network.py exp/gaussians data/train scp:exp/gaussians/ali.scp noise.wav exp/network
"""

from typing import Annotated

from hushmm.acoustic.state_network import StateNetworkOptions, train_state_network
from hushmm.base import log
from hushmm.cli.command import ModelIn, ModelOut, Noises, Rspecifier, Utterances, run_step
from hushmm.compensation.shared_mapping import SharedMappingOptions, train_shared_mapping
from hushmm.io.models import save_model
from hushmm.io.recognisers import load_recogniser
from hushmm.io.utterances import read_training_audio
from hushmm.network.trainer import TrainingOptions
from hushmm.recognition.recogniser import NoiseMappings
from hushmm.recognition.speakers import EVERYONE


def main(
    options: StateNetworkOptions,
    training: TrainingOptions,
    mapping_options: SharedMappingOptions,
    gaussians: ModelIn,
    audio: Utterances,
    alignments: Rspecifier,
    noises: Noises,
    network: ModelOut,
    *,
    mapping: Annotated[bool, "Train one network that maps every clean Gaussian to a noisy one."] = False,
) -> None:
    model = load_recogniser(gaussians)
    framing = model.features.framing()
    material = read_training_audio(audio, alignments, noises, framing)
    if mapping:
        model.features.require_sentences()
        trained = train_shared_mapping(model.hmms.mixtures, model.features, *material, mapping_options, log)
        save_model(network, NoiseMappings(model.features, True, {EVERYONE: trained}))
    else:
        save_model(network, train_state_network(*material, framing, model.tree.num_pdfs, options, training, log))


if __name__ == "__main__":
    run_step(main)
