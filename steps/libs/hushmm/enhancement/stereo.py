"""One filter for the channels that hear the same talker, so that the talker stays in one place."""

from typing import Any

import numpy as np

from hushmm.base import Array
from hushmm.enhancement.filtering import FINE_BINS
from hushmm.signal.morphology import sliding
from hushmm.signal.stft import power_of

REACH = 32  # frames to either side over which channels are compared
_UNLIKE, _ALIKE = 0.6, 0.8  # correlation of their cleaned magnitudes
_NEAR_DB, _FAR_DB = 14, 22  # a channel that is this much noisier would only spoil the other


def _ramp(values: Array, zero: float, one: float) -> Array:
    return np.clip((values - zero) / (one - zero), 0, 1)


def _kinship(powers: Array, gains: Array) -> Array:
    """From (channels, frames, bins): how far each pair of channels is to share, as (frames, channels, channels)."""
    powers = powers[..., :FINE_BINS]
    gains = gains[..., :FINE_BINS]
    cleaned = (np.sqrt(powers) * gains).transpose(1, 0, 2)
    products = sliding(np.add, cleaned @ cleaned.mT, REACH).astype(float)
    kept = np.diagonal(products, axis1=1, axis2=2) + 1e-60
    removed = sliding(np.add, (powers * (1 - gains) ** 2).sum(axis=2).T, REACH)
    snr = 10 * np.log10(kept / (removed + kept / 1000))
    alike = _ramp(products / np.sqrt(kept[:, :, None] * kept[:, None]), _UNLIKE, _ALIKE)
    near = _ramp(np.abs(snr[:, :, None] - snr[:, None]), _FAR_DB, _NEAR_DB)
    return np.maximum(alike * near, np.eye(len(powers))).astype("f")


def share(spectra: Array, gains: tuple[Array, ...], taps: tuple[Any, ...]) -> tuple[tuple[Array, ...], tuple[Any, ...]]:
    """Each channel's filter becomes the mean of its kin's, weighted by power: the least-squares common filter.

    Spectra are (channels, frames, bins). Each channel has its gains, and its taps or None.
    """
    powers = power_of(spectra) + 1e-30
    own = np.stack(gains)
    kinship = _kinship(powers, own)

    def pooled(values: Array) -> Array:
        return (kinship @ values.transpose(1, 0, 2)).transpose(1, 0, 2)

    weights = powers * own
    total = pooled(weights)
    if taps[0] is not None:
        fine = np.s_[..., : taps[0].shape[-1]]
        sums = np.stack([pooled(weights[fine] * tap) for tap in np.stack(taps, axis=1)], axis=1)
        taps = tuple(sums / (total[fine] + 1e-35)[:, None])
    return tuple(total / pooled(powers)), taps
