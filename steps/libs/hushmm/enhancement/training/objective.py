"""The network's estimate of a batch of mixtures, and its error."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from hushmm.enhancement.bands import MODEL_RATE, WINDOW_POWER, framing_at
from hushmm.enhancement.filtering import BINS, filter_of, filtered, network_inputs

_FRAMING = framing_at(MODEL_RATE)
_COMPRESSION = 0.3  # the power of the magnitudes that are compared
_PHASE_SHARE = 0.3
_EAR_HERTZ = 1500  # above this the ear's bands widen, so that each bin counts for less
_WAVEFORM_WEIGHT = 0.0012  # for each dB of error
_BEST_SNR = 1e4  # nothing is gained past this ratio


class Batch(NamedTuple):
    noisy: Tensor  # (examples, samples)
    target: Tensor
    bandwidth: Tensor  # (examples,) in Hz


def _window(like: Tensor) -> Tensor:
    return torch.as_tensor(_FRAMING.window(WINDOW_POWER)).to(like.device, non_blocking=True)


def analysed(samples: Tensor) -> Tensor:
    """(examples, samples) -> (examples, frames, BINS), with the ends mirrored as in enhancing."""
    return torch.stft(samples, _FRAMING.length, _FRAMING.shift, window=_window(samples), return_complex=True).mT[
        ..., :BINS
    ]


def synthesised(spectra: Tensor) -> Tensor:
    early, late = (torch.fft.irfft(spectra, _FRAMING.length) * _window(spectra)).chunk(2, dim=-1)
    return (late[:, :-1] + early[:, 1:]).flatten(1)


def _hertz(like: Tensor) -> Tensor:
    return torch.arange(BINS, device=like.device) * (MODEL_RATE / _FRAMING.length)


def noisy_spectra(batch: Batch) -> Tensor:
    """Half of the narrow-band examples come as audio of a lower rate does: with no upper bins at all."""
    hertz = _hertz(batch.noisy)
    upsampled = torch.arange(len(batch.noisy), device=hertz.device) % 2 == 0
    return analysed(batch.noisy) * ((hertz <= batch.bandwidth[:, None]) | upsampled[:, None])[:, None]


def estimate(network: Callable[[Tensor], Tensor], phase: bool, spectra: Tensor) -> Tensor:
    outputs = network(network_inputs(spectra, phase, torch))
    return synthesised(filtered(spectra, *filter_of(outputs.float().contiguous(), torch), torch))


def _compressed(spectra: Tensor) -> tuple[Tensor, Tensor]:
    """Compressed magnitudes, and (real, imaginary) pairs of that size."""
    pairs = torch.view_as_real(spectra)
    power = pairs[..., 0].square() + pairs[..., 1].square() + 1e-6
    magnitude = torch.exp(_COMPRESSION / 2 * power.log())
    return magnitude, pairs * (magnitude * power.rsqrt())[..., None]


def error(found: Tensor, target: Tensor, caution: float) -> Tensor:
    """Squared error of compressed spectra, and a little of the waveform's. Lost speech costs `caution` more."""
    scale = (_FRAMING.length / 2) ** -0.5
    (magnitude, pairs), (wanted, wanted_pairs) = (_compressed(analysed(scale * wave)) for wave in (found, target))
    shortfall = wanted - magnitude
    by_bin = (1 - _PHASE_SHARE) * shortfall.square().mean((0, 1)) + caution * shortfall.relu().square().mean((0, 1))
    by_bin += _PHASE_SHARE * (pairs - wanted_pairs).square().mean((0, 1)).sum(-1)
    weights = 1 / (_hertz(found) + _EAR_HERTZ)
    decibels = 10 * torch.log10(_BEST_SNR * (found - target).square().mean(dim=1) + 1)
    return (by_bin * weights).sum() / weights.sum() + _WAVEFORM_WEIGHT * decibels.mean()
