#!/usr/bin/env python3
"""Store Gaussians with their networks and the settings to use them with, as one model folder.

It takes over their graph, if they have one. Otherwise make one: steps/make_graph.py GAUSSIANS SYSTEM/graph
Example: steps/assemble_system.py --compensation=vts exp/gaussians exp/vts
"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from hushmm.acoustic.state_network import StateNetwork
from hushmm.base import InputError
from hushmm.cli.command import ModelIn, ModelOut, Overrides, run_step
from hushmm.io.models import load_model, save_model
from hushmm.io.recognisers import has_graph, load_lexicon, load_recogniser, load_systems, overridden, save_graph
from hushmm.recognition.recogniser import NoiseMappings
from hushmm.recognition.settings import SETTINGS_GROUPS
from hushmm.recognition.speakers import EVERYONE


def main(
    settings: Annotated[Overrides, SETTINGS_GROUPS],
    gaussians: ModelIn,
    system: ModelOut,
    *,
    network: Annotated[str, "Folder from train_network.py."] = "",
    mappings: Annotated[str, "Folder from train_mapping.py, or from train_network.py --mapping."] = "",
) -> None:
    model = overridden(load_recogniser(gaussians), settings)
    if network:
        if not model.settings.compensation.network_weight:
            raise InputError("--network needs a --network-weight above 0")
        model = replace(model, network=load_model(Path(network), StateNetwork))
    if mappings:
        model = replace(model, mappings=load_model(Path(mappings), NoiseMappings))
    model.check()
    if has_graph(gaussians):
        save_graph(system / "graph", load_systems(gaussians)[EVERYONE][1], load_lexicon(gaussians))
    save_model(system, model)


if __name__ == "__main__":
    run_step(main)
