"""Seymour and Niranjan's full cepstrum (eq. 5 and 6), which loses nothing of the power spectrum."""

from functools import cache

import numpy as np

from hushmm.base import Array

POWER_FLOOR = 1e-11  # far below 16-bit quantisation noise; keeps digital silence finite


@cache
def cepstral_matrices(size: int) -> tuple[Array, Array]:
    """C of eq. 6 and its inverse, both (size, size). C is its own inverse up to the factor N."""
    index = np.arange(size)
    inverse = 2 * np.cos(np.pi * np.outer(index, index) / (size - 1))
    inverse[:, [0, -1]] /= 2
    return inverse / (2 * (size - 1)), inverse


def power_to_cepstra(power: Array) -> Array:
    """Linear power (frames, bins) -> cepstra (frames, bins)."""
    forward, _ = cepstral_matrices(power.shape[1])
    return np.log(np.maximum(power, POWER_FLOOR)) @ forward.T.astype(power.dtype)


def cepstra_to_power(cepstra: Array) -> Array:
    if not cepstra.size:
        return cepstra
    _, inverse = cepstral_matrices(cepstra.shape[1])
    return np.exp(cepstra @ inverse.T.astype(cepstra.dtype))
