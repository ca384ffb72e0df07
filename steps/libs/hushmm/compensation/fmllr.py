"""Feature-space MLLR: the affine transform that brings one speaker's frames closest to a model."""

import numpy as np

from hushmm.base import Array
from hushmm.hmm.estimation import rows_by_pdf
from hushmm.hmm.gaussians import Mixtures

_SWEEPS = 8
_BLOCK_FRAMES = 256  # their outer products stay in cache
_MIN_FRAMES_PER_UNKNOWN = 10  # of a row; with fewer, the transform would only fit the decoder's errors


def transformed(transform: Array, frames: Array) -> Array:
    """Apply [A b] (dim, dim + 1) to (frames, dim)."""
    return frames @ transform[:, :-1].T.astype(frames.dtype) + transform[:, -1].astype(frames.dtype)


def improve_transform(transform: Array, mixtures: Mixtures, frames: Array, pdfs: Array, weights: Array) -> Array:
    """One EM step on the weighted sum of log p(A x + b | pdf) + log |A| over the frames."""
    dim = mixtures.dim
    count = float(weights.sum())
    if count < _MIN_FRAMES_PER_UNKNOWN * (dim + 1):
        return transform
    current = transformed(transform, frames)
    precisions = np.empty_like(frames)
    pulls = np.empty_like(frames)
    for pdf, rows in rows_by_pdf(pdfs):
        shares = mixtures.posteriors(current[rows], slice(pdf, pdf + 1))[1][:, 0] * weights[rows, None]
        precisions[rows] = shares @ (1 / mixtures.variances[pdf])
        pulls[rows] = shares @ (mixtures.means[pdf] / mixtures.variances[pdf])
    extended = np.column_stack([frames, np.ones(len(frames))])
    normal = np.zeros((dim, dim + 1, dim + 1))
    for start in range(0, len(frames), _BLOCK_FRAMES):
        block = extended[start : start + _BLOCK_FRAMES]
        normal += np.tensordot(precisions[start : start + _BLOCK_FRAMES].T, np.einsum("ti,tj->tij", block, block), 1)
    return improve_rows(transform, normal, pulls.T @ extended, count)


def improve_rows(transform: Array, normal: Array, targets: Array, count: float) -> Array:
    """Raise count log |A| plus the sum over the rows w of w . target - w . normal . w / 2. A is the square part."""
    dim, width = transform.shape
    inverses = np.linalg.inv(normal + 1e-9 * count * np.eye(width))  # a constant feature makes `normal` singular
    transform = transform.copy()
    for row in list(range(dim)) * _SWEEPS:  # each row has a closed form, given the others
        cofactors = np.append(np.linalg.solve(transform[:, :dim], np.eye(dim)[row]), np.zeros(width - dim))
        direction = inverses[row] @ cofactors
        square = cofactors @ direction
        linear = targets[row] @ direction
        step = (np.sqrt(linear**2 + 4 * square * count) - linear) / (2 * square)
        transform[row] = step * direction + inverses[row] @ targets[row]
    return transform
