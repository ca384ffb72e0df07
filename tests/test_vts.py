from dataclasses import replace

import numpy as np
import pytest

from hushmm.compensation.environment import EnvironmentOptions, fit_environment
from hushmm.compensation.vocal_tract import warped
from hushmm.compensation.vts import Environment, VtsOptions, compensate, expand
from hushmm.features.mfcc import MfccOptions, dct_matrices, mel_filters, mel_to_mfcc
from hushmm.hmm.estimation import flat_mixtures
from hushmm.hmm.gaussians import Mixtures

SIZE = 6
MATRICES = dct_matrices(MfccOptions(num_ceps=SIZE, num_mel_bins=SIZE, cepstral_lifter=0))
POWERS_ADD = {"softness": 1.0, "variance_softness": 0.0}


def scene(rng, pdfs):
    means = rng.normal(0, 2, (pdfs, 1, 2 * SIZE)) * np.repeat([1, 0.1], SIZE)
    channel = rng.normal(0, 0.5, SIZE)
    environment = Environment(rng.normal(size=SIZE), np.array([[0.1], [0.02]]) * np.ones(SIZE), channel, channel)
    return Mixtures(np.ones((pdfs, 1)), means, np.full(means.shape, 0.05)), environment


def sample(clean, environment, pdfs, rng):
    """Statics, and deltas as the true rate of change of the noisy log spectrum."""
    forward, inverse = MATRICES
    speech = rng.normal(clean.means[pdfs, 0], np.sqrt(clean.variances[pdfs, 0])).reshape(-1, 2, SIZE)
    speech[:, 0] += environment.channel
    noise = rng.normal([environment.noise_mean, np.zeros(SIZE)], np.sqrt(environment.noise_variances), speech.shape)
    now, later = (
        np.logaddexp(*((s[:, 0] + t * s[:, 1]) @ inverse.T for s in (speech, noise))) @ forward.T for t in (0, 1e-3)
    )
    return np.hstack([now, (later - now) / 1e-3])


@pytest.mark.parametrize("method", ["vts", "pmc"])
def test_compensated_statics_and_deltas_match_sampling(rng, method):
    clean, environment = scene(rng, 1)
    noisy = sample(clean, environment, np.zeros(100000, int), rng)
    found = compensate(clean, environment, MATRICES, method, VtsOptions(**POWERS_ADD))
    np.testing.assert_allclose(found.means[0, 0], noisy.mean(axis=0), atol=0.04)
    np.testing.assert_allclose(found.variances[0, 0], noisy.var(axis=0), rtol=0.06)


def test_the_jacobian_matches_finite_differences(rng):
    clean, environment = scene(rng, 1)
    found = expand(clean, environment, MATRICES, VtsOptions())
    for index, step in enumerate(0.01 * np.eye(SIZE)):
        moved = expand(clean, replace(environment, channel=environment.channel + step), MATRICES, VtsOptions())
        np.testing.assert_allclose(
            (moved.mixtures.means - found.mixtures.means)[0, 0, :SIZE] / 0.01, found.jacobians[0, :, index], atol=0.005
        )


@pytest.mark.parametrize("aligned", [True, False])
def test_em_recovers_the_noise_and_the_channel(rng, aligned):
    clean, truth = scene(rng, 12)
    pdfs = rng.integers(12, size=6000)
    guess = Environment(truth.noise_mean + 0.4, 2.5 * truth.noise_variances, np.zeros(SIZE), np.zeros(SIZE))
    model, options = (
        clean if aligned else clean.as_one(np.ones(12)),
        EnvironmentOptions(**POWERS_ADD, em_iterations=15),
    )
    found = fit_environment(sample(clean, truth, pdfs, rng), pdfs if aligned else None, guess, model, MATRICES, options)
    np.testing.assert_allclose(found.channel, truth.channel, atol=0.06)
    np.testing.assert_allclose(found.noise_mean, truth.noise_mean, atol=0.06)
    np.testing.assert_allclose(found.noise_variances, truth.noise_variances, rtol=0.3)


def test_warping_moves_a_formant_by_its_factor():
    options = MfccOptions(8000, num_ceps=60, num_mel_bins=60)
    framing = options.framing()

    def formant(hertz):
        power = np.exp(4 * np.exp(-(np.log(framing.frequencies / hertz + 1e-9) ** 2) / 0.1))
        filters = mel_filters(options, framing)
        return mel_to_mfcc(power @ filters / filters.sum(axis=0), options)

    clean = flat_mixtures(1, formant(1000), np.ones(60))
    misses = np.abs(warped(clean, options, 1.2).means[0, 0] - [formant(1200), formant(1000)]).max(axis=1)
    assert misses[0] < 0.03 * misses[1]
