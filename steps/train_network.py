#!/usr/bin/env python3
"""Train a recogniser's network on fresh mixtures of clean speech and noise: one that scores its states, or maps them.

It always hears generated noise and babble too, so the noises may be left out.
After a kill, the same command goes on from where the network that scores states had got to.
Example: steps/train_network.py exp/gaussians data/train scp:exp/gaussians/ali.scp noise.wav exp/network
"""

from itertools import chain
from typing import Annotated

from hushmm.acoustic.state_network import StateNetworkOptions, train_state_network
from hushmm.base import log
from hushmm.cli.command import ModelIn, ModelOut, Noises, Rspecifier, Utterances, run_step
from hushmm.compensation.shared_mapping import SharedMappingOptions, train_shared_mapping
from hushmm.io.checkpoints import CheckpointFile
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
        task = framing, model.tree.num_pdfs, options, training
        speech, labels, sounds = material
        checkpoint = CheckpointFile(network, task, chain(speech.values(), labels.values(), sounds))
        save_model(network, train_state_network(speech, labels, sounds, *task, log, checkpoint))
        checkpoint.remove()


if __name__ == "__main__":
    run_step(main)
