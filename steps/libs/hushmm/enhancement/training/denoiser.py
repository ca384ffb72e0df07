"""From clean speech and noise to a stored model: train or resume, calibrate, export, and add the paper's HMM."""

import dataclasses
import io
import zlib
from collections.abc import Callable, Sequence

import torch

from hushmm.base import Array, InputError
from hushmm.enhancement.denoiser import Denoiser
from hushmm.enhancement.design import Design
from hushmm.enhancement.filtering import network_inputs
from hushmm.enhancement.paper import train_speech_hmm
from hushmm.enhancement.training.export import calibrate, export, restore
from hushmm.enhancement.training.objective import noisy_spectra
from hushmm.enhancement.training.schedule import Schedule
from hushmm.enhancement.training.trainer import Examples, Trainer
from hushmm.enhancement.training.unet import UNet
from hushmm.parallel import core_count

_CALIBRATION_BATCHES = 8
_HMM_PIECES = 400


def finish(network: UNet, speech: Sequence[Array], noises: Sequence[Array], report: Callable[[str], None]) -> Denoiser:
    examples = Examples(speech, noises, Schedule())
    network = network.cpu()
    batches = (noisy_spectra(examples[number]) for number in range(_CALIBRATION_BATCHES))
    grids = calibrate(network, (network_inputs(spectra, network.design.phase, torch) for spectra in batches))
    sample = [speech[index] for index in range(0, len(speech), len(speech) // _HMM_PIECES + 1)]
    return Denoiser(network.design, export(network, grids), train_speech_hmm(sample, report))


def train_denoiser(
    speech: Sequence[Array],
    noises: Sequence[Array],
    start: Denoiser | Design,
    schedule: Schedule,
    checkpoint: bytes | None,
    keep: Callable[[bytes], None],
    report: Callable[[str], None],
) -> Denoiser:
    """`keep` gets a checkpoint about once a minute. A run that is given one goes on from it."""
    torch.set_num_threads(core_count())
    torch.manual_seed(schedule.seed)
    network = UNet(start) if isinstance(start, Design) else restore(start.design, start.network)
    trainer = Trainer(network, schedule)
    origin = 0 if isinstance(start, Design) else zlib.crc32(start.network)
    run = [*map(dataclasses.astuple, (network.design, schedule)), origin, len(speech), len(noises)]
    if checkpoint is not None:
        state = torch.load(io.BytesIO(checkpoint), map_location=trainer.device, weights_only=True)
        if state.get("run") != run:
            raise InputError("it is of a run with other data or options; give those again, or delete it")
        trainer.restore(state)
        report(f"going on from step {trainer.step}")
    report(f"training on the {'GPU' if trainer.device.type == 'cuda' else 'CPU'}")
    for loss in trainer.run(Examples(speech, noises, schedule)):
        torch.save(trainer.state() | {"run": run}, buffer := io.BytesIO())
        keep(buffer.getvalue())
        report(f"step {trainer.step} of {schedule.steps}: loss {loss:.4f}")
    return finish(network, speech, noises, report)
