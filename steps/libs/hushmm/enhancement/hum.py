"""Cancelling mains hum. A gain lets it back under every word, but it is steady enough to be subtracted.

Over the frames of one bin, a steady tone is a complex exponential that turns by its frequency times the frame shift.
"""

import math

import numpy as np

from hushmm.base import Array
from hushmm.enhancement.filtering import BINS
from hushmm.signal.morphology import sliding_mean
from hushmm.signal.stft import Framing, power_of

_MAINS_HERTZ = (50, 60)
_DRIFT = 0.01
_STEP_FRAMES, _MARGIN_FRAMES = 192, 32  # each step is estimated along with a margin on both sides
_FEWEST_FRAMES = 90
_SCREENED_ORDERS = np.arange(1, 13)
_MIN_COHERENCE = 4.0  # of a line's phase, in units of what chance gives; speech and noise stay below about 3.3
_NEIGHBOURS = np.arange(-1, 2)  # a bin hears the nearest harmonic and one on either side
_PASSES = 2
_FAINT = 1e-3  # of the audio's power: hum below this is left to the network
_SCREENED_BINS = 26


def _bins(hertz: Array, framing: Framing) -> Array:
    return np.rint(hertz * framing.length / framing.rate).astype(int)


def _coherence(units: Array, hertz: Array, framing: Framing, points: int) -> Array:
    """Of lines at `hertz`, from unit phasors (frames, bins)."""
    bins, places = np.unique(_bins(hertz, framing), return_inverse=True)
    spectra = np.abs(np.fft.fft(units[:, bins].T, points, norm="forward")) * (points / len(units) ** 0.5)
    return spectra[
        places.reshape(hertz.shape), np.rint(hertz * framing.shift / framing.rate * points).astype(int) % points
    ]


def _units(spectra: Array) -> Array:
    """Phases alone, so that loud speech counts for no more than a pause."""
    return spectra * (1 / (np.abs(spectra) + 1e-20))


def _mains(spectra: Array, framing: Framing) -> float | None:
    """Roughly the mains frequency, if its lines are there. Those of a steady note lie too far apart."""
    pitches = np.outer(_MAINS_HERTZ, 1 + np.linspace(-_DRIFT, _DRIFT, 81)).ravel()
    coherence = _coherence(_units(spectra[:, :_SCREENED_BINS]), np.outer(pitches, _SCREENED_ORDERS), framing, 512)
    best = int(np.argmax((coherence**2).sum(axis=1)))
    orders = _SCREENED_ORDERS[coherence[best] > _MIN_COHERENCE]
    if math.gcd(*orders.tolist()) not in (1, 2):
        return None
    floors = np.percentile(power_of(spectra[:, _bins(orders * pitches[best], framing)]), 25, axis=0)
    return float(pitches[best]) if 2 * floors.sum() > _FAINT * np.vdot(spectra, spectra).real / len(spectra) else None


def _lines(spectra: Array, pitch: float, framing: Framing) -> tuple[float, int]:
    """The exact frequency, and the number of bins up to the highest line."""
    hertz_per_bin = framing.rate / framing.length
    orders = np.arange(1, int((spectra.shape[1] - 2) * hertz_per_bin / (pitch + 0.2)))
    pitches = pitch + np.linspace(-0.05, 0.05, 51)
    coherence = _coherence(_units(spectra), np.outer(pitches, orders), framing, 1024)
    best = int(np.argmax((coherence**4).sum(axis=1)))
    highest = orders[coherence[best] > _MIN_COHERENCE - 1].max(initial=1)
    return float(pitches[best]), min(round(highest * pitch / hertz_per_bin) + 3, spectra.shape[1])


def _estimate(spectra: Array, pitch: float, framing: Framing) -> Array:
    """The hum in spectra (frames, bins), by least squares in which frames that hold speech count for little."""
    nearest = np.rint(framing.frequencies[: spectra.shape[1]] / pitch).astype(int)
    angles = np.outer(
        np.arange(len(spectra)), np.arange(-1, nearest.max() + 2) * (2 * np.pi * pitch * framing.shift / framing.rate)
    )
    tones = np.cos(angles := angles.astype("f")) + 1j * np.sin(angles)
    carriers = [tones.take(nearest + 1 + offset, axis=1) for offset in _NEIGHBOURS]
    rest = spectra.copy()
    amplitudes = np.zeros((len(carriers), spectra.shape[1]), np.complex64)
    for _ in range(_PASSES):
        power = sliding_mean(power_of(rest), 2)
        weights = (spectra != 0) / (power + np.float32(1e-4) * power.mean(axis=0) + np.float32(1e-20))
        total = weights.sum(axis=0) + 1e-20
        for amplitude, carrier in zip(amplitudes, carriers, strict=True):
            found = amplitude + (weights * rest * carrier.conj()).sum(axis=0) / total
            found *= np.maximum(1 - 4 / (total * power_of(found) + 1e-20), 0)  # what chance explains is left alone
            rest -= (found - amplitude) * carrier
            amplitude[:] = found
    return (spectra - rest) * (spectra != 0)


def without_hum(spectra: Array, framing: Framing) -> Array:
    """Spectra (frames, bins), or a copy less its hum."""
    result = spectra
    for start in range(0, len(spectra), _STEP_FRAMES):
        first = max(min(start - _MARGIN_FRAMES, len(spectra) - _STEP_FRAMES - 2 * _MARGIN_FRAMES), 0)
        window = spectra[first : first + _STEP_FRAMES + 2 * _MARGIN_FRAMES, :BINS]
        if len(window) >= _FEWEST_FRAMES and (rough := _mains(window, framing)):
            pitch, bins = _lines(window, rough, framing)
            step = slice(start, start + _STEP_FRAMES)
            result = spectra.copy() if result is spectra else result
            result[step, :bins] -= _estimate(window[:, :bins], pitch, framing)[step.start - first : step.stop - first]
    return result
