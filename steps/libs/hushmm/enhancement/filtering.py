"""What the denoising network sees of a spectrogram, and the filter that its outputs stand for.

Training and enhancing share these functions: `xp` is the module of the arrays, torch or numpy.
Spectra are (..., frames, BINS), with bins 31.25 Hz apart. The network has a slot for each bin up to 3 kHz,
which resolves the harmonics, and one for every five bins above.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from hushmm.base import Array

Tensor = Any  # a numpy array or a torch tensor

BINS = 256
FINE_BINS = 96
SLOTS = 128
GROUP = 8  # frames that share one estimate of the level
_LEVEL_GROUPS = 8  # to either side
LEVEL_REACH = GROUP * _LEVEL_GROUPS
_DEPTH = 1e-7  # powers are floored this far below the level
_TINY = 1e-20
NUM_TAPS = 5  # the phase term, and complex weights for the frames before and after


def _pooling() -> tuple[Array, Array]:
    """Matrices from the upper bins to their slots, which averages, and back, which interpolates."""
    bins = BINS - FINE_BINS
    slots = SLOTS - FINE_BINS
    width = bins // slots
    centres = width * np.arange(slots) + width // 2
    spread = np.stack([np.interp(np.arange(bins), centres, peak) for peak in np.eye(slots)])
    return np.repeat(np.eye(slots, dtype="f"), width, axis=0) / width, spread.astype("f")


_POOL, _SPREAD = _pooling()
_ALTERNATING = np.resize(np.array([1, -1], "f"), FINE_BINS)  # what half a frame's delay does to a bin's own tone


@lru_cache(maxsize=8)
def _neighbourhood(groups: int) -> Array:
    """Triangular weights (groups, groups) that average over nearby groups."""
    distance = np.abs(np.subtract.outer(np.arange(groups), np.arange(groups)))
    weights = np.maximum(_LEVEL_GROUPS + 1 - distance, 0).astype("f")
    return weights / weights.sum(axis=1, keepdims=True)


def _like(constant: Array, values: Tensor, xp: Any) -> Tensor:
    return constant if xp is np else xp.asarray(constant).to(values.device, non_blocking=True)


def _local_mean(groups: Tensor, xp: Any) -> Tensor:
    """(..., groups, GROUP, values) -> (..., groups, 1, values)."""
    return (_like(_neighbourhood(groups.shape[-3]), groups, xp) @ groups.mean(-2))[..., None, :]


def network_inputs(spectra: Tensor, phase: bool, xp: Any) -> Tensor:
    """Spectra of a whole number of groups -> (..., planes, frames, SLOTS), whatever their scale.

    The planes are log power against the local level, and against the slot's own local mean. With `phase`, four
    more hold the turn of the phase from the last frame and from the bin below, which tell tones from hiss and clicks.
    """
    if missing := BINS - spectra.shape[-1]:  # audio of a lower rate
        spectra = xp.concatenate([spectra, xp.zeros((*spectra.shape[:-1], missing), dtype=spectra.dtype)], -1)
    magnitude = xp.abs(spectra)
    power = magnitude * magnitude
    power = xp.concatenate([power[..., :FINE_BINS], power[..., FINE_BINS:] @ _like(_POOL, power, xp)], -1)
    groups = power.reshape(*power.shape[:-2], -1, GROUP, SLOTS)
    level = _local_mean(groups.mean(-1)[..., None], xp) + _TINY
    logs = xp.log(groups * (1 / level) + _DEPTH) * 0.25
    planes = xp.zeros((*power.shape[:-2], num_inputs(phase), *power.shape[-2:]), dtype=power.dtype, device=power.device)
    planes[..., 0, :, :] = logs.reshape(power.shape) + 1
    planes[..., 1, :, :] = 1.5 * (logs - _local_mean(logs, xp)).reshape(power.shape)
    if phase:
        unit = spectra[..., :FINE_BINS] * (1 / (magnitude[..., :FINE_BINS] + _TINY))
        inverse = unit.conj()
        in_time = unit[..., 1:, :] * inverse[..., :-1, :] * _like(_ALTERNATING, power, xp)
        in_frequency = unit[..., 1:] * inverse[..., :-1]
        planes[..., 2, 1:, :FINE_BINS], planes[..., 3, 1:, :FINE_BINS] = in_time.real, in_time.imag
        planes[..., 4, :, 1:FINE_BINS], planes[..., 5, :, 1:FINE_BINS] = in_frequency.real, in_frequency.imag
    return planes


def num_inputs(phase: bool) -> int:
    return 6 if phase else 2


def num_outputs(phase: bool) -> int:
    return 1 + NUM_TAPS if phase else 1


def filter_of(outputs: Tensor, xp: Any) -> tuple[Tensor, Tensor | None]:
    """Outputs (..., planes, frames, SLOTS) -> gains (..., frames, BINS), and taps (..., taps, frames, FINE_BINS)."""
    gains = xp.tanh(outputs[..., 0, :, :]) * 0.5 + 0.5
    gains = xp.concatenate([gains[..., :FINE_BINS], gains[..., FINE_BINS:] @ _like(_SPREAD, gains, xp)], -1)
    return gains, 0.25 * outputs[..., 1:, :, :FINE_BINS] if outputs.shape[-3] > 1 else None


def filtered(spectra: Tensor, gains: Tensor, taps: Tensor | None, xp: Any, least_gain: float = 0.0) -> Tensor:
    """Each fine bin joins its neighbours in time, which cancels noise under a harmonic. Then all take their gains.

    `least_gain` of the input is mixed back.
    """
    gains = gains * (1 - least_gain)
    result = spectra * (gains + least_gain)
    if taps is not None:
        fine = spectra[..., :FINE_BINS]
        turned = fine * _like(_ALTERNATING[: fine.shape[-1]], gains, xp)
        change = fine * (1j * taps[..., 0, :, :])
        change[..., 1:, :] += turned[..., :-1, :] * (taps[..., 1, 1:, :] + 1j * taps[..., 2, 1:, :])
        change[..., :-1, :] += turned[..., 1:, :] * (taps[..., 3, :-1, :] + 1j * taps[..., 4, :-1, :])
        result[..., :FINE_BINS] += change * gains[..., :FINE_BINS]
    return result
