"""Parallel model combination (Seymour and Niranjan, eq. 7-19)."""

from dataclasses import dataclass

import numpy as np

from hushmm.base import Array, InputError, Options, option
from hushmm.features.cepstrum import cepstral_matrices
from hushmm.hmm.ergodic import SILENCE, Hmm
from hushmm.hmm.estimation import MIN_VARIANCE
from hushmm.hmm.gaussians import Mixtures

_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(16)
_NODE_WEIGHTS /= _NODE_WEIGHTS.sum()
_BLOCK_VALUES = 1 << 17


@dataclass(frozen=True)
class PmcOptions(Options):
    pmc_means: str = option(
        "integrate", "Means by numerical integration (eq. 19) or eq. 15.", choices=("integrate", "lognormal")
    )


@dataclass(frozen=True)
class Composite:
    """Noisy state [i u] is number i * noise states + u, and its slots are numbered the same way."""

    speech: Hmm
    noise: Hmm
    noisy: Hmm

    def parents(self) -> tuple[Array, Array]:
        """The speech and the noise Gaussian behind each noisy one. All count as state * slots + slot."""
        return _pairs(self.speech.mixtures, self.noise.mixtures)

    @property
    def num_silent(self) -> int:
        """The noisy Gaussians below this number belong to the speech model's silence state."""
        return self.noisy.mixtures.weights.size // len(self.speech.mixtures.weights)


def log_spectral(means: Array, variances: Array, inverse: Array) -> tuple[Array, Array]:
    """Eq. 8 and the diagonal of eq. 9: cepstral (..., ceps) -> log-spectral (..., bins)."""
    return means @ inverse.T, variances @ (inverse**2).T


def expected_log_sum(speech: tuple[Array, Array], noise: tuple[Array, Array]) -> Array:
    """Eq. 19 from log-spectral (means, variances): log(e^s + e^n) = n + softplus(s - n), s - n Gaussian."""
    gap = speech[0] - noise[0]
    spread = np.sqrt(speech[1] + noise[1])
    total = noise[0] + np.zeros_like(gap)
    for node, weight in zip(_NODES.tolist(), _NODE_WEIGHTS.tolist(), strict=True):
        point = gap + node * spread
        total += weight * (np.maximum(point, 0) + np.log1p(np.exp(-np.abs(point))))
    return total


def speech_share(speech: tuple[Array, Array], noise: tuple[Array, Array]) -> tuple[Array, Array]:
    """Speech's share of the mean noisy power, and the log of that power (eq. 10 and 12)."""
    log_speech = speech[0] + speech[1] / 2
    log_noise = noise[0] + noise[1] / 2
    log_total = np.logaddexp(log_speech, log_noise)
    return np.exp(log_speech - log_total), log_total


def combine(
    speech: tuple[Array, Array], noise: tuple[Array, Array], matrices: tuple[Array, Array], options: PmcOptions
) -> tuple[Array, Array]:
    """Cepstral (means, variances), each (gaussians, ceps), of speech and noise -> those of their sum.

    `matrices` are C (ceps, bins) and its inverse. Covariances are full until the last step.
    """
    forward, inverse = matrices
    log_speech = log_spectral(*speech, inverse)
    log_noise = log_spectral(*noise, inverse)
    share, means = speech_share(log_speech, log_noise)
    variances = np.empty_like(speech[1])
    step = max(_BLOCK_VALUES // len(inverse) ** 2, 1)
    for start in range(0, len(means), step):
        block = slice(start, start + step)
        # Eq. 9, 11 and 13, divided through by the noisy means so that nothing overflows.
        relative = sum(
            np.expm1((inverse * source[block, None]) @ inverse.T) * part[block, None] * part[block, :, None]
            for source, part in ((speech[1], share), (noise[1], 1 - share))
        )
        covariances = np.log1p(relative)  # eq. 14
        means[block] -= np.diagonal(covariances, axis1=1, axis2=2) / 2  # eq. 15
        variances[block] = np.einsum("gij,ij->gi", forward @ covariances, forward)  # eq. 17
    if options.pmc_means == "integrate":
        means = expected_log_sum(log_speech, log_noise)
    # The lognormal approximation does not promise positive variances.
    floor = np.maximum(0.1 * np.minimum(speech[1], noise[1]), MIN_VARIANCE)
    return means @ forward.T, np.maximum(variances, floor)


def flat_gaussians(mixtures: Mixtures, chosen: Array) -> tuple[Array, Array]:
    """The (means, variances) of the Gaussians numbered `chosen`."""
    return mixtures.means.reshape(-1, mixtures.dim)[chosen], mixtures.variances.reshape(-1, mixtures.dim)[chosen]


def compose(speech: Hmm, noise: Hmm, options: PmcOptions) -> Composite:
    """The HMM of noisy speech. Its silence states are the noise model's own (section 5)."""
    dim = speech.mixtures.dim
    if noise.mixtures.dim != dim:
        raise InputError(f"the speech model has {dim} cepstra, but the noise model has {noise.mixtures.dim}")
    of_speech, of_noise = _pairs(speech.mixtures, noise.mixtures)
    weights = np.kron(speech.mixtures.weights, noise.mixtures.weights)
    means, variances = flat_gaussians(noise.mixtures, of_noise)
    mixed = of_speech // speech.mixtures.weights.shape[1] != SILENCE
    means[mixed], variances[mixed] = combine(
        flat_gaussians(speech.mixtures, of_speech[mixed]),
        (means[mixed], variances[mixed]),
        cepstral_matrices(dim),
        options,
    )
    transitions = np.vstack(  # eq. 7
        [np.kron(speech.transitions[rows], noise.transitions[rows]) for rows in (slice(1), slice(1, None))]
    )
    shape = (*weights.shape, dim)
    return Composite(speech, noise, Hmm(transitions, Mixtures(weights, means.reshape(shape), variances.reshape(shape))))


def _pairs(speech: Mixtures, noise: Mixtures) -> tuple[Array, Array]:
    first, second = (np.arange(part.weights.size).reshape(part.weights.shape) for part in (speech, noise))
    return np.kron(first, np.ones_like(second)).ravel(), np.kron(np.ones_like(first), second).ravel()
