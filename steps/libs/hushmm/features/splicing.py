"""Splicing frames, and projecting them to fewer values, as Kaldi's splice-feats and transform-feats do."""

import numpy as np

from hushmm.base import Array

SPLICE = 3  # frames to either side


def spliced(statics: Array) -> Array:
    rows = np.arange(len(statics))[:, None] + np.arange(-SPLICE, SPLICE + 1)
    return statics[rows.clip(0, len(statics) - 1)].reshape(len(statics), rows.shape[1] * statics.shape[1])


def projected(features: Array, projection: Array | None) -> Array:
    """A projection (dim, spliced statics) takes the place of the deltas, which follow the statics."""
    if projection is None:
        return features
    return spliced(features[:, : projection.shape[1] // (2 * SPLICE + 1)]) @ projection.T.astype(features.dtype)
