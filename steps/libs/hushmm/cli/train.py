"""Build a model for `hushmm enhance` from your own clean speech and noise. It needs PyTorch: hushmm[train].

A run that was stopped goes on from its checkpoint when the same command is given again.
Example: hushmm train --noise my_noises/ my_clean_recordings/ my_model
"""

import importlib.util
from collections.abc import Callable, Iterator
from typing import Annotated

import numpy as np

from hushmm.base import Array, InputError, blame, log
from hushmm.cli.command import ModelOut
from hushmm.enhancement.bands import MODEL_RATE
from hushmm.enhancement.denoiser import Denoiser
from hushmm.enhancement.design import Design
from hushmm.enhancement.training.schedule import Schedule
from hushmm.io.loading import enhancer_folder, load_enhancer
from hushmm.io.media.reader import mixed_down
from hushmm.io.models import save_model
from hushmm.io.ownership import check_outputs
from hushmm.io.streams import open_output
from hushmm.io.tables import Spool
from hushmm.io.utterances import list_utterances
from hushmm.mixer.material import Pieces, pieces, speech_pieces
from hushmm.signal.resampling import check_rate, resample_blocks

MIN_SECONDS = 5
CHECKPOINT = "checkpoint.pt"


def _material(source: str, cut: Callable[[Array, int], Iterator[Array]], what: str) -> Pieces:
    def entries() -> Iterator[tuple[str, Array]]:
        for utterance in list_utterances(source):
            with utterance.open() as sound:
                with blame(utterance.place):
                    check_rate(sound.rate)
                samples = np.concatenate(list(resample_blocks(mixed_down(sound.blocks), sound.rate, MODEL_RATE)))
            number = -1
            for number, piece in enumerate(cut(samples, MODEL_RATE)):
                yield f"{utterance.key} {number}", piece
            if number < 0:
                log(f"WARNING: {utterance.place} is empty, silent or too short, and is left out of the {what}")

    return Pieces(Spool(entries()))


def _starting_model(name: str) -> Denoiser:
    model = load_enhancer(name)
    if not isinstance(model, Denoiser):
        raise InputError(f"{name} is of release 0.1, whose network cannot be trained further; leave out --start")
    return model


def main(
    schedule: Schedule,
    design: Design,
    clean: Annotated[str, "clean speech: a file, folder, data directory or wav rspecifier"],
    model: ModelOut,
    *,
    noise: Annotated[str, "Noise recordings to train on, besides generated noise: a file or folder."] = "",
    start: Annotated[str, "Model whose network to go on from: default, fast or a folder."] = "",
    from_scratch: Annotated[bool, "Start a new network, which needs many speakers and --steps."] = False,
    overwrite: Annotated[bool, "Replace a model that is already in the folder."] = False,
) -> None:
    if (model / "model.yaml").exists() and not overwrite:
        raise InputError(f"{model} already holds a model; choose another folder, or pass --overwrite")
    if design != Design() and not from_scratch:
        raise InputError("a network's size can be set only with --from-scratch")
    first = None if from_scratch else _starting_model(start)
    outputs = [model / name for name in ("model.yaml", "model.ark", "network.onnx")]
    check_outputs(outputs, enhancer_folder(start).iterdir() if first else [], "hushmm train", overwrite)
    speech = _material(clean, speech_pieces, "speech")
    noises = _material(noise, pieces, "noise") if noise else []
    if (seconds := sum(map(len, speech)) / MODEL_RATE) < MIN_SECONDS:
        raise InputError(f"{clean}: training needs at least {MIN_SECONDS} s of sound, and there are {seconds:.1f}")
    if noise and not noises:
        raise InputError(f"--noise {noise} holds no sound")
    if not all(map(importlib.util.find_spec, ("torch", "onnx"))):
        raise InputError("training needs PyTorch; in hushmm's checkout, run: pip install '.[train]'")
    from hushmm.enhancement.training.denoiser import train_denoiser

    model.mkdir(parents=True, exist_ok=True)  # fails now rather than after the training
    checkpoint = model / CHECKPOINT

    def keep(state: bytes) -> None:
        with open_output(checkpoint) as stream:
            stream.write(state)

    with blame(checkpoint if checkpoint.exists() else clean):
        saved = checkpoint.read_bytes() if checkpoint.exists() else None
        save_model(model, train_denoiser(speech, noises, first or design, schedule, saved, keep, log))
    checkpoint.unlink(missing_ok=True)
