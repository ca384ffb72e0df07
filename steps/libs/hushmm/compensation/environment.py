"""Estimating a recording's noise, speech level and channel from the recording alone."""

from dataclasses import dataclass

import numpy as np

from hushmm.base import Array, option
from hushmm.compensation.vts import Environment, Expansion, Matrices, VtsOptions, expand
from hushmm.features.front_end import by_loudness
from hushmm.hmm.estimation import Statistics, aligned_statistics, soft_statistics
from hushmm.hmm.gaussians import Mixtures

_QUIET_SHARE = 0.3
_MAX_STEP = 3.0  # nepers in any band: the expansion holds only nearby
_MIN_NOISE_VARIANCE = 0.05  # of a log-mel energy; even steady noise has more


@dataclass(frozen=True)
class EnvironmentOptions(VtsOptions):
    em_iterations: int = option(4, "EM passes on the noise, level and channel, after the voice is chosen.", 0, 50)
    channel_prior: float = option(30.0, "Pull of the channel's shape towards its first guess.", 0.001, 1e6)


def _variance_floor(matrices: Matrices, blocks: int) -> Array:
    """White log-mel noise, seen through the DCT and the delta filters."""
    return _MIN_NOISE_VARIANCE * np.outer([1, 0.1, 0.02][:blocks], (matrices[0] ** 2).sum(axis=1))


def first_guess(features: Array, speech: Mixtures, matrices: Matrices) -> Environment:
    """Noise from the quietest frames, wherever they are, and the level from the power above it.

    `speech` is one mixture of the model's speech Gaussians.
    """
    forward, inverse = matrices
    blocks = features.reshape(len(features), -1, len(forward))
    order = by_loudness(features[:, 0])
    count = int(_QUIET_SHARE * len(order)) + 1
    quiet = blocks[order[:count]]
    loud = blocks[order[-count:], 0]
    noise = quiet[:, 0].mean(axis=0)
    heard, floor = (np.exp(values @ inverse.T, dtype=float).mean(axis=0) for values in (loud, quiet[:, 0]))
    expected = speech.weights.ravel() @ np.exp(speech.means.reshape(-1, speech.dim)[:, : len(forward)] @ inverse.T)
    # Bands where speech stands clear of the noise say most about its level.
    excess = np.maximum(heard - floor, 0.1 * floor)
    level = np.average(np.log(excess / expected), weights=(excess / (excess + 3 * floor)) ** 2)
    # A band far quieter than the model's speech has been filtered out, whatever the noise.
    channel = forward @ np.minimum(level, np.log(heard / expected))
    variances = np.maximum(quiet.var(axis=0), _variance_floor(matrices, blocks.shape[1]))
    return Environment(noise, variances, channel, channel)


def reestimate(
    environment: Environment, expansion: Expansion, statistics: Statistics, matrices: Matrices, prior: float
) -> Environment:
    """One M step: Gauss-Newton on the channel and the noise mean, and a fixed-point step on the variances."""
    blocks, size = environment.noise_variances.shape
    used = np.flatnonzero(statistics.counts.ravel() > 0.01)
    counts = statistics.counts.ravel()[used, None, None].astype("f")
    sums, squares, means, variances = (
        values.reshape(-1, blocks, size)[used]
        for values in (statistics.sums, statistics.squares, expansion.mixtures.means, expansion.mixtures.variances)
    )
    of_speech = expansion.jacobians[used]
    of_noise = np.eye(size, dtype="f") - of_speech
    slopes = np.concatenate([of_speech, of_noise], axis=2).reshape(-1, 2 * size)
    stiffness = 1 / (matrices[0] ** 2).sum(axis=1)  # undoes the lifter
    pull = np.append(prior * stiffness * (np.arange(size) > 0), np.zeros(size))
    curvature = slopes.T @ (slopes * (counts / variances)[:, 0].reshape(-1, 1)) + np.diag(pull + np.tile(stiffness, 2))
    gradient = slopes.T @ ((sums - counts * means) / variances)[:, 0].ravel()
    gradient -= pull * np.tile(environment.channel - environment.expected_channel, 2)
    step = np.linalg.solve(curvature, gradient)
    step *= _MAX_STEP / max(np.abs(step.reshape(2, size) @ matrices[1].T).max(), _MAX_STEP)

    scatter = squares - 2 * means * sums + counts * means**2
    seen, expected = (
        (values.astype("f") @ of_noise**2).sum(axis=0) for values in (scatter / variances**2, counts / variances)
    )
    ratio = np.clip((seen + 1e-6) / (expected + 1e-6), 0.3, 3)
    noise_variances = np.maximum(environment.noise_variances * ratio, _variance_floor(matrices, blocks))
    noise_mean = environment.noise_mean + step[size:]
    channel = environment.channel + step[:size]
    return Environment(noise_mean, noise_variances, channel, environment.expected_channel)


def fit_environment(
    features: Array,
    alignment: Array | None,
    environment: Environment,
    clean: Mixtures,
    matrices: Matrices,
    options: EnvironmentOptions,
) -> Environment:
    """EM under `clean`: one Gaussian for each pdf of the alignment, or without one a single mixture of them."""
    fixed = None if alignment is None else aligned_statistics(clean, features, alignment)
    for _ in range(options.em_iterations):
        expansion = expand(clean, environment, matrices, options)
        statistics = fixed or soft_statistics(features, expansion.mixtures.posteriors(features)[1])
        environment = reestimate(environment, expansion, statistics, matrices, options.channel_prior)
    return environment
