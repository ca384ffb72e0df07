"""Running minima, maxima and sums over time."""

import numpy as np

from hushmm.base import Array


def sliding(operation: np.ufunc, values: Array, reach: int) -> Array:
    """The minimum, maximum or centre-heavy sum over each row and `reach` rows either side, by doubling."""
    padded = values.take(np.arange(-reach, len(values) + reach), axis=0, mode="clip")
    width = 1
    while width < 2 * reach + 1:
        step = min(width, 2 * reach + 1 - width)
        padded = operation(padded[step:], padded[:-step])
        width = width + step
    return padded


def sliding_mean(values: Array, reach: int) -> Array:
    return sliding(np.add, values, reach) / 2 ** (2 * reach).bit_length()  # each doubling adds two terms


def sustained(values: Array, reach: int) -> Array:
    """The highest level that is kept up for 2 `reach` + 1 rows around each row. It follows a jump at once."""
    return sliding(np.maximum, sliding(np.minimum, values, reach), reach)
