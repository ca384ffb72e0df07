"""Compensating MFCC Gaussians for noise and a channel, by vector Taylor series or by PMC.

In the log-mel domain, y = s + k log(1 + e^((n - s) / k)), where s is the clean speech plus the channel.
Powers add at k = 1. A larger k rounds the corner, as the cross term and the Gaussian's own spread do.
Features are statics followed by their deltas, in blocks.
"""

from dataclasses import dataclass

import numpy as np

from hushmm.base import Array, Options, option
from hushmm.compensation.pmc import PmcOptions, combine, log_spectral, speech_share
from hushmm.hmm.gaussians import Mixtures

Matrices = tuple[Array, Array]  # the DCT (ceps, filters) and its inverse


@dataclass(frozen=True)
class VtsOptions(Options):
    softness: float = option(1.4, "k of the mismatch function: at 1 powers add, at 2 magnitudes.", 0.5, 5)
    variance_softness: float = option(0.8, "Growth of k squared with a Gaussian's log-mel variance.", 0, 5)


@dataclass(frozen=True)
class Environment:
    noise_mean: Array  # (ceps,)
    noise_variances: Array  # (blocks, ceps)
    channel: Array  # (ceps,); its C0 is the speech level
    expected_channel: Array  # (ceps,) the mean of the channel's prior


@dataclass(frozen=True)
class Expansion:
    """Noisy Gaussians, and how their static means move with the speech."""

    mixtures: Mixtures
    jacobians: Array  # (gaussians, ceps, ceps); that of the noise is the identity less this


def _blocks(clean: Mixtures, environment: Environment) -> tuple[Array, Array]:
    """Means, with the channel added, and variances as float32 (gaussians, blocks, ceps)."""
    shape = (-1, *environment.noise_variances.shape)
    means = clean.means.reshape(shape).astype("f")
    means[:, 0] += environment.channel
    return means, clean.variances.reshape(shape).astype("f", copy=False)


def _linearise(
    means: Array, variances: Array, environment: Environment, matrices: Matrices, share: Array
) -> tuple[Array, Array, Array]:
    """Means and variances of y = J x + (I - J) n, and J, given speech's share (gaussians, filters) of each band."""
    forward, inverse = matrices
    size = len(forward)
    jacobians = (share @ (forward.T[:, :, None] * inverse[:, None]).reshape(-1, size * size)).reshape(-1, size, size)
    noise = environment.noise_variances.astype("f")
    # (I - J)^2 differs from J^2 only on the diagonal.
    own = np.diagonal(jacobians, axis1=1, axis2=2)[:, None]
    variances = (variances + noise) @ np.square(jacobians).mT + (1 - 2 * own) * noise
    means = ((means.reshape(-1, size) @ inverse.T).reshape(len(share), len(noise), -1) * share[:, None]) @ forward.T
    return means, np.maximum(variances, 1e-4), jacobians


def _shaped(clean: Mixtures, means: Array, variances: Array) -> Mixtures:
    return Mixtures(clean.weights, means.reshape(clean.means.shape), variances.reshape(clean.means.shape))


def expand(clean: Mixtures, environment: Environment, matrices: Matrices, options: VtsOptions) -> Expansion:
    """First-order VTS about each Gaussian's mean, for statics and deltas."""
    forward, inverse = matrices
    means, variances = _blocks(clean, environment)
    speech, spread = log_spectral(means[:, 0], variances[:, 0], inverse)
    softness = np.sqrt(options.softness**2 + options.variance_softness * spread)
    ratio = np.exp(np.clip(((inverse @ environment.noise_mean).astype("f") - speech) / softness, -20, 14))
    means, variances, jacobians = _linearise(means, variances, environment, matrices, 1 / (1 + ratio))
    means[:, 0] = np.maximum(speech + softness * np.log1p(ratio), inverse @ environment.noise_mean) @ forward.T
    return Expansion(_shaped(clean, means, variances), jacobians)


def combine_dynamic(clean: Mixtures, environment: Environment, matrices: Matrices) -> Mixtures:
    """PMC of the statics (eq. 8-19). Deltas are scaled by speech's share of the mean power in each band."""
    clean_means, clean_variances = _blocks(clean, environment)
    speech = clean_means[:, 0], clean_variances[:, 0]
    mean, variance = (
        np.broadcast_to(values.astype("f"), speech[0].shape)
        for values in (environment.noise_mean, environment.noise_variances[0])
    )
    share, _ = speech_share(log_spectral(*speech, matrices[1]), log_spectral(mean, variance, matrices[1]))
    means, variances, _ = _linearise(clean_means, clean_variances, environment, matrices, share)
    means[:, 0], variances[:, 0] = combine(speech, (mean, variance), matrices, PmcOptions())
    return _shaped(clean, means, variances)


def compensate(
    clean: Mixtures, environment: Environment, matrices: Matrices, method: str, options: VtsOptions
) -> Mixtures:
    if method == "pmc":
        return combine_dynamic(clean, environment, matrices)
    return expand(clean, environment, matrices, options).mixtures
