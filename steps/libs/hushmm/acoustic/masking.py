"""Warps and masks of a network's bands, so that it cannot learn a few speakers and sentences by heart."""

import numpy as np

from hushmm.base import Array

_KNOTS = 6
_OWN_SHIFT = 0.6  # of each knot, against the shift that they share
_STRETCH_ROWS = 50  # each such stretch has its own masks
_LONGEST_GAP_ROWS = 5


def warped_bands(values: Array, spread: float, rng: np.random.Generator) -> Array:
    """Move the last axis by about `spread` bands, and each formant a little on its own. The ends stay."""
    bands = np.arange(values.shape[-1])
    shifts = spread * (rng.normal() + _OWN_SHIFT * rng.normal(size=_KNOTS))
    places = bands + np.interp(bands, np.linspace(0, bands[-1], _KNOTS + 2), np.pad(shifts, 1))
    shares = (1 - np.abs(bands[:, None] - places.clip(0, bands[-1]))).clip(0)
    return values @ shares.astype(values.dtype)


def masked(values: Array, share: float, rng: np.random.Generator) -> Array:
    """In (rows, frames, bands), about this share of the bands, and a third of it of the rows, become their mean."""
    rows, _, bands = values.shape
    hidden = np.zeros((rows, 1, bands), bool)
    for first in range(-int(rng.integers(_STRETCH_ROWS)), rows, _STRETCH_ROWS):
        stretch = hidden[max(first, 0) : first + _STRETCH_ROWS]
        for width in rng.integers(round(share * bands) + 1, size=2):
            stretch[..., rng.integers(bands - width + 1) :][..., :width] = True
    for first in rng.integers(rows, size=rng.poisson(share / 3 * rows / ((1 + _LONGEST_GAP_ROWS) / 2))):
        hidden[first : first + 1 + rng.integers(_LONGEST_GAP_ROWS)] = True
    return np.where(hidden, values.mean(axis=(0, 1)), values)
