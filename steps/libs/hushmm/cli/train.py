"""Build a model for `hushmm enhance` from your own clean speech: a new HMM, and the network tuned to it.

Example: hushmm train my_clean_recordings/ my_model
"""

from typing import Annotated

from hushmm.api import PRETRAINED, cached_model
from hushmm.base import InputError, blame
from hushmm.cli.command import ModelOut, log
from hushmm.enhancement.bands import MODEL_RATE
from hushmm.enhancement.training import EnhancerTrainingOptions, pieces, train_enhancer
from hushmm.io.datadir import read_at_rate
from hushmm.io.models import save_model
from hushmm.io.tables import Spool


def main(
    options: EnhancerTrainingOptions,
    clean: Annotated[str, "clean speech: a file, folder, data directory or wav rspecifier"],
    model: ModelOut,
    *,
    noise: Annotated[str, "Noise recordings to train on, besides generated noise: a file or folder."] = "",
    start: Annotated[str, "Model whose network to go on from, in place of the built-in one."] = "",
    from_scratch: Annotated[bool, "Start a new network, which needs many speakers and --steps."] = False,
    overwrite: Annotated[bool, "Replace a model that is already in the folder."] = False,
) -> None:
    if (model / "model.yaml").exists() and not overwrite:
        raise InputError(f"{model} already holds a model; choose another folder, or pass --overwrite")
    model.mkdir(parents=True, exist_ok=True)  # fails now rather than after the training
    speech = Spool(pieces(read_at_rate(clean, MODEL_RATE)))
    noises = [samples for _, samples in read_at_rate(noise, MODEL_RATE)] if noise else []
    network = None if from_scratch else cached_model(start or PRETRAINED).network
    with blame(clean):
        save_model(model, train_enhancer(speech, noises, options, network, log))
