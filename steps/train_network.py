#!/usr/bin/env python3
"""Train the network that scores a recogniser's states, on fresh mixtures of clean speech and noise.

It always hears generated noise and babble too, so the noises may be left out.
Example: steps/train_network.py exp/clean data/train scp:exp/clean/ali.scp exp/network noise.wav
"""

from typing import Annotated

from hushmm.cli.command import ModelIn, ModelOut, Rspecifier, Utterances, log, run_step
from hushmm.io.datadir import read_at_rate
from hushmm.io.models import load_model, save_model
from hushmm.io.objects import INT_VECTOR
from hushmm.io.tables import Spool, read_table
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
    *noises: Annotated[str, "noise recordings to train on: files, folders or wav rspecifiers"],
) -> None:
    model = load_model(clean_model, BlindRecogniser)
    framing, num_pdfs = model.features.framing(), len(model.recogniser.mixtures.weights)
    speech, aligned = Spool(read_at_rate(audio, framing.rate)), Spool(read_table(alignments, INT_VECTOR))
    recordings = [samples for source in noises for _, samples in read_at_rate(source, framing.rate)]
    save_model(network, train_state_network(speech, aligned, recordings, framing, num_pdfs, options, training, log))


if __name__ == "__main__":
    run_step(main)
