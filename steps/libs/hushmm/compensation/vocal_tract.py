"""Vocal tract length: how much higher a new voice's formants lie than those of the training voices."""

from dataclasses import replace

from hushmm.base import Array
from hushmm.features.mfcc import MfccOptions, band_warp, dct_matrices
from hushmm.hmm.gaussians import Mixtures


def warped(clean: Mixtures, features: MfccOptions, factor: float) -> Mixtures:
    """The Gaussians of a voice whose formants lie `factor` times as high. Deltas move like statics.

    The model is warped and not the audio, so the likelihoods of different factors compare with no Jacobian.
    """
    forward, inverse = dct_matrices(features)
    transform: Array = forward @ band_warp(features, factor) @ inverse
    return replace(clean, means=(clean.means.reshape(-1, len(forward)) @ transform.T).reshape(clean.means.shape))
