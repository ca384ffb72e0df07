"""Posteriors of the noisy-speech model's Gaussians (eq. 20-29)."""

from dataclasses import dataclass

import numpy as np

from hushmm.base import Array, Options, option
from hushmm.compensation.pmc import Composite


@dataclass(frozen=True)
class PosteriorOptions(Options):
    likelihood_scale: float = option(
        0.3, "Scale on state log-likelihoods; at 1, diagonal Gaussians are overconfident.", 0.001, 10
    )
    min_posterior: float = option(0.001, "Posteriors below this are dropped and the rest rescaled.", 0, 0.5)


def gaussian_posteriors(model: Composite, cepstra: Array, options: PosteriorOptions) -> Array:
    """Noisy cepstra (frames, ceps) -> posteriors (frames, gaussians), numbered state * slots + slot."""
    _, shares = model.noisy.occupancy(cepstra, options.likelihood_scale)
    posteriors = shares.reshape(len(cepstra), model.noisy.mixtures.weights.size)
    posteriors *= posteriors >= np.minimum(options.min_posterior, posteriors.max(axis=1, keepdims=True))
    return posteriors / posteriors.sum(axis=1, keepdims=True)
