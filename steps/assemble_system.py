#!/usr/bin/env python3
"""Store a clean model with its compensation and decoder settings, and its network, as one model folder.

Example: steps/assemble_system.py --compensation=vts exp/clean exp/vts
"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from hushmm.base import InputError
from hushmm.cli.command import ModelIn, ModelOut, run_step
from hushmm.compensation.environment import EnvironmentOptions
from hushmm.io.models import load_model, save_model
from hushmm.recognition.blind import BlindRecogniser, CompensationOptions
from hushmm.recognition.decoder import DecodeOptions
from hushmm.recognition.state_network import StateNetwork


def main(
    compensation: CompensationOptions,
    environment: EnvironmentOptions,
    decoding: DecodeOptions,
    clean_model: ModelIn,
    system: ModelOut,
    *,
    network: Annotated[str, "folder from train_network.py"] = "",
) -> None:
    if bool(network) != bool(compensation.network_weight):
        raise InputError("--network and a --network-weight above 0 go together")
    model = load_model(clean_model, BlindRecogniser)
    scorer = load_model(Path(network), StateNetwork) if network else None
    save_model(
        system, replace(model, compensation=compensation, environment=environment, decoding=decoding, network=scorer)
    )


if __name__ == "__main__":
    run_step(main)
