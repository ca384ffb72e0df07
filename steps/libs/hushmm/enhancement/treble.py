"""Gains above the network's 8 kHz, from the steady noise up there and from what the network did just below."""

import numpy as np

from hushmm.base import Array
from hushmm.enhancement.bands import GROUP, in_groups, track_floor
from hushmm.enhancement.filtering import BINS
from hushmm.signal.morphology import sliding, sliding_mean
from hushmm.signal.stft import power_of

_GUIDE = slice(160, 248)  # 5 to 7.75 kHz
_BAND_BINS = 8
_FLOOR_BIAS = 2.0  # the floor follows the troughs of the noise, and its peaks must go too
_MOST_TREBLE = 8.0  # of a voice, against its power in each bin of the guide band
_STEADY_TREBLE = 0.5  # the same, of a held note
_VOWEL_TREBLE = 0.05  # against its power in each bin up to 8 kHz, for a voice with little in the guide band


def _floor(powers: Array) -> Array:
    return np.repeat(track_floor(in_groups(powers)), GROUP, axis=0)[: len(powers)]


def treble_gains(spectra: Array, gains: Array) -> Array:
    """Spectra (frames, bins) and their gains up to 8 kHz -> gains (frames, bins - BINS)."""
    count = spectra.shape[1] - BINS
    if count < _BAND_BINS:
        return np.repeat(gains[:, -1:], count, axis=1)
    guide = power_of(spectra[:, _GUIDE])
    heard = guide.mean(axis=1, keepdims=True)
    voice = (guide * gains[:, _GUIDE] ** 2).mean(axis=1, keepdims=True)
    bands = power_of(spectra[:, BINS : BINS + count // _BAND_BINS * _BAND_BINS])
    bands = (bands.reshape(-1, _BAND_BINS) @ np.full(_BAND_BINS, 1 / _BAND_BINS, "f")).reshape(len(spectra), -1)
    smoothed = sliding_mean(bands, 1) + 1e-30

    steady = np.maximum(_floor(bands) - _STEADY_TREBLE * _floor(voice), 0)
    # What the network removed beyond the guide band's own floor was a sudden noise, which the treble will share.
    calm = np.minimum((voice + _FLOOR_BIAS * _floor(heard)) / (heard + 1e-30), 1)
    whole_voice = (power_of(spectra[:, :BINS]) * gains**2).mean(axis=1, keepdims=True)
    most = sliding(np.maximum, _MOST_TREBLE * voice + _VOWEL_TREBLE * whole_voice, 1)
    speech = np.minimum(np.maximum(smoothed - _FLOOR_BIAS * steady, 0) * calm, most)
    band_gains = (speech / smoothed) ** 0.75
    return band_gains.take(np.arange(count) // _BAND_BINS, axis=1, mode="clip")
