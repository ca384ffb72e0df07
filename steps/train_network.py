#!/usr/bin/env python3
"""Train the network that scores a recogniser's states, on fresh mixtures of clean speech and noise.

It always hears generated noise and babble too, so the noises may be left out.
Example: steps/train_network.py exp/clean data/train scp:exp/clean/ali.scp exp/network noise.wav
"""

from hushmm.base import log
from hushmm.cli.command import ModelIn, ModelOut, Noises, Rspecifier, Utterances, run_step
from hushmm.io.models import load_model, save_model
from hushmm.io.utterances import read_training_audio
from hushmm.network.trainer import TrainingOptions
from hushmm.recognition.blind import BlindRecogniser
from hushmm.recognition.state_network import StateNetworkOptions, train_state_network


def main(
    options: StateNetworkOptions,
    training: TrainingOptions,
    clean_model: ModelIn,
    audio: Utterances,
    alignments: Rspecifier,
    network: ModelOut,
    *noises: Noises,
) -> None:
    model = load_model(clean_model, BlindRecogniser)
    framing, num_pdfs = model.features.framing(), len(model.recogniser.mixtures.weights)
    material = read_training_audio(audio, alignments, noises, framing)
    save_model(network, train_state_network(*material, framing, num_pdfs, options, training, log))


if __name__ == "__main__":
    run_step(main)
