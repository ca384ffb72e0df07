"""The projection of spliced frames that best tells the states apart (LDA), turned to suit diagonal Gaussians (MLLT)."""

from collections.abc import Mapping

import numpy as np
import scipy

from hushmm.base import Array, InputError
from hushmm.compensation.fmllr import improve_rows
from hushmm.features.splicing import spliced
from hushmm.graph.building import SILENCE_STATES
from hushmm.hmm.estimation import rows_by_pdf

_MOST_FRAMES = 600_000
_MLLT_PASSES = 10
_PRIOR_FRAMES = 10  # of the average covariance, in each state's


def discriminant_projection(
    features: Mapping[str, Array], alignments: Mapping[str, Array], num_statics: int, dim: int
) -> Array:
    """(dim, spliced statics), from an even sample of the frames of speech."""
    step = sum(map(len, alignments.values())) // _MOST_FRAMES + 1
    frames = np.vstack([spliced(features[key][:, :num_statics])[::step] for key in sorted(alignments)])
    pdfs = np.hstack([alignments[key][::step] for key in sorted(alignments)])
    if dim > frames.shape[1]:
        raise InputError(f"--lda-dim is {dim}, but spliced frames have only {frames.shape[1]} values")
    states = [rows for pdf, rows in rows_by_pdf(pdfs) if pdf >= SILENCE_STATES]
    counts = np.array([len(rows) for rows in states], float)
    means = np.array([frames[rows].mean(axis=0, dtype=float) for rows in states])
    scatters = np.array([len(rows) * np.cov(frames[rows].T, bias=True) for rows in states])
    within = scatters.sum(axis=0) / counts.sum() + 1e-8 * np.eye(frames.shape[1])
    between = np.cov(means.T, aweights=counts, bias=True)
    directions = scipy.linalg.eigh(between, within)[1][:, ::-1][:, :dim].T
    scatters = directions @ (scatters + _PRIOR_FRAMES * within) @ directions.T
    return _diagonalising(scatters, counts + _PRIOR_FRAMES) @ directions


def _diagonalising(scatters: Array, counts: Array) -> Array:
    """The transform under which diagonal Gaussians lose least against full ones (Gales, 1999)."""
    transform = np.eye(scatters.shape[1])
    for _ in range(_MLLT_PASSES):
        variances = ((transform @ scatters) * transform).sum(axis=2) / counts[:, None]
        normal = np.tensordot(1 / variances.T, scatters, 1)
        transform = improve_rows(transform, normal, np.zeros_like(transform), counts.sum())
    return transform
