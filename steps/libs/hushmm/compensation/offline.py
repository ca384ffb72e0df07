"""Compensating a whole model once, for a sample of the noise, so that another decoder can use it."""

from collections.abc import Iterable

import numpy as np

from hushmm.base import Array, InputError
from hushmm.compensation.vts import Environment, VtsOptions, compensate
from hushmm.features.mfcc import MfccOptions, add_deltas, dct_matrices, mel_energies, mel_to_mfcc
from hushmm.hmm.estimation import MIN_VARIANCE, pooled_moments
from hushmm.hmm.gaussians import Mixtures

_QUIETEST_SPEECH = 4.0  # mean log-mel energy on the 16-bit scale; a whisper at -80 dBFS has more


def count_blocks(clean: Mixtures, options: MfccOptions) -> int:
    """How many of statics, deltas and delta-deltas the model has. Refuses what cannot be mapped to mel energies."""
    blocks, spare = divmod(clean.dim, options.num_ceps)
    if spare or blocks > 3:
        raise InputError(
            f"the model has {clean.dim} dimensions, which is not {options.num_ceps} MFCCs and their deltas; "
            "spliced or LDA features cannot be compensated"
        )
    mean_c0 = np.average(clean.means[..., 0], weights=clean.weights)
    if mean_c0 / options.num_mel_bins**0.5 < _QUIETEST_SPEECH:
        raise InputError(
            f"the model's mean C0 is {mean_c0:.1f}, far below that of any speech: its features are mean-normalised, "
            "transformed, or have energy in place of C0, and cannot be compensated"
        )
    return blocks


def for_noise(
    clean: Mixtures, options: MfccOptions, noise: Iterable[Array], method: str, gain_db: float = 0.0
) -> Mixtures:
    """`noise` is audio at the level that the decoder will hear; the speech is `gain_db` louder than the model's."""
    blocks = count_blocks(clean, options)
    matrices = dct_matrices(options)
    statics = (mel_to_mfcc(mel_energies(samples, options, options.framing()), options) for samples in noise)
    features = [add_deltas(matrix, blocks - 1) for matrix in statics]
    if sum(map(len, features)) < 10:
        raise InputError("the noise sample is shorter than ten frames")
    mean, variance = pooled_moments(features)
    channel = matrices[0].sum(axis=1) * gain_db * np.log(10) / 10
    environment = Environment(mean[: options.num_ceps], variance.reshape(blocks, -1) + MIN_VARIANCE, channel, channel)
    return compensate(clean, environment, matrices, method, VtsOptions())
