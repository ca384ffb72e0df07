"""Linear prediction, and the cepstrum of its all-pole filter."""

import numpy as np

from hushmm.base import Array
from hushmm.features.mfcc import ENERGY_FLOOR, emphasis_tilt
from hushmm.signal.stft import Framing


def predictor(autocorrelation: Array) -> Array:
    """Levinson-Durbin: lags (order + 1, frames) -> a (order, frames), where x[t] ~ sum of a[k] x[t - 1 - k]."""
    coefficients = np.zeros_like(autocorrelation[1:])
    error = autocorrelation[0].copy()
    for order in range(len(coefficients)):
        known = coefficients[:order]
        reflection = (autocorrelation[order + 1] - (known * autocorrelation[order:0:-1]).sum(axis=0)) / error
        known -= reflection * known[::-1]
        coefficients[order] = reflection
        error *= 1 - reflection**2
    return coefficients


def predictor_cepstra(coefficients: Array, count: int) -> Array:
    """c1 to c`count` as (count, frames), such that log |1 / A|^2 = 2 sum of c[n] cos(n w)."""
    padded = np.pad(coefficients, ((0, max(count - len(coefficients), 0)), (0, 0)))
    cepstra = np.zeros((count, coefficients.shape[1]))
    for n in range(count):
        cepstra[n] = padded[n] + np.arange(1, n + 1) / (n + 1) @ (cepstra[:n] * padded[:n][::-1])
    return cepstra


def lpc_cepstra(power: Array, framing: Framing, order: int, preemphasis: float) -> Array:
    """Linear power (frames, bins) -> log energy and `order` LPC cepstra, as (frames, order + 1)."""
    cosines = np.cos(2 * np.pi * np.outer(np.arange(order + 1), framing.frequencies / framing.rate))
    cosines[:, 1:-1] *= 2
    lags = (cosines * emphasis_tilt(preemphasis, framing) / framing.fft_size) @ power.T
    lags[0] = lags[0] * (1 + 1e-7) + ENERGY_FLOOR  # keeps a pure tone and digital silence solvable
    return np.vstack([np.log(lags[0]), predictor_cepstra(predictor(lags), order)]).T.astype("f")
