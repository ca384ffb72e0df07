import numpy as np
import pytest

from helpers import random_mixtures, speech
from hushmm.compensation.pmc import PmcOptions, combine, compose
from hushmm.enhancement.estimators import EstimatorOptions, linear_estimator, make_estimator, mmse_estimator
from hushmm.enhancement.posteriors import PosteriorOptions, gaussian_posteriors
from hushmm.features.cepstrum import cepstral_matrices, power_to_cepstra
from hushmm.hmm.ergodic import Hmm, HmmOptions, train_hmm
from hushmm.signal.noises import coloured_noise
from hushmm.signal.stft import FrameOptions, power_of, stft


@pytest.mark.parametrize(
    ("means", "spread", "mean_tolerance", "variance_tolerance"),
    [("integrate", 0.01, 0.002, 0.05), ("lognormal", 0.01, 0.01, 0.05), ("integrate", 0.15, 0.006, 0.7)],
)
def test_pmc_matches_sampling(rng, means, spread, mean_tolerance, variance_tolerance):
    forward, inverse = cepstral_matrices(5)
    sources = [(0.3 * rng.normal(size=(1, 5)), spread * rng.uniform(0.5, 1, (1, 5))) for _ in range(2)]
    logs = [rng.normal(mean, np.sqrt(variance), (300000, 5)) @ inverse.T for mean, variance in sources]
    noisy = np.logaddexp(*logs) @ forward.T
    mean, variance = combine(*sources, (forward, inverse), PmcOptions(means))
    np.testing.assert_allclose(mean[0], noisy.mean(axis=0), atol=mean_tolerance)
    np.testing.assert_allclose(variance[0], noisy.var(axis=0), rtol=variance_tolerance)


def test_composition_pairs_every_state_and_gaussian(rng):
    clean = Hmm(rng.dirichlet(np.ones(3), 4), random_mixtures(rng, 3, 2, 3))
    noise = Hmm(rng.dirichlet(np.ones(2), 3), random_mixtures(rng, 2, 3, 3))
    noisy = compose(clean, noise, PmcOptions()).noisy
    assert noisy.transitions[1 + 2 * 2 + 1, 1 * 2 + 0] == pytest.approx(
        clean.transitions[3, 1] * noise.transitions[2, 0]
    )
    np.testing.assert_allclose(noisy.transitions.sum(axis=1), 1)
    pair = [
        (part.means[state, slot][None], part.variances[state, slot][None])
        for part, state, slot in ((clean.mixtures, 2, 1), (noise.mixtures, 1, 2))
    ]
    np.testing.assert_allclose(noisy.mixtures.means[5, 5], combine(*pair, cepstral_matrices(3), PmcOptions())[0][0])
    assert noisy.mixtures.weights[5, 5] == pytest.approx(clean.mixtures.weights[2, 1] * noise.mixtures.weights[1, 2])
    np.testing.assert_array_equal(noisy.mixtures.means[:2, :3], noise.mixtures.means)


def draw(rng, *sources):
    statistics = [(np.array([[mean]]), np.array([[deviation**2]])) for mean, deviation in sources]
    clean, noise = (rng.lognormal(mean, deviation, 2_000_000) for mean, deviation in sources)
    return statistics, clean, clean + noise


@pytest.mark.parametrize("sources", [((0, 1.2), (0.5, 0.8)), ((-5, 1.5), (1, 1.3)), ((1.5, 1), (-2, 1))])
@pytest.mark.parametrize("power", [1.5, 4.0])
def test_mmse_estimator_is_the_conditional_mean(rng, sources, power):
    statistics, clean, noisy = draw(rng, *sources)
    found = mmse_estimator(*statistics)(np.array([[power]], "f"), np.ones((1, 1), "f"))
    assert found[0, 0] == pytest.approx(clean[np.abs(noisy / power - 1) < 0.04].mean(), rel=0.06)


def test_linear_estimator_is_the_least_squares_line(rng):
    statistics, clean, noisy = draw(rng, (0, 0.7), (0.5, 0.5))
    powers = np.array([1.0, 6.0])
    found = linear_estimator(*statistics)(powers[:, None], np.ones((2, 1)))
    np.testing.assert_allclose(found[:, 0], np.polyval(np.polyfit(noisy, clean, 1), powers), atol=0.02)


def test_two_noise_states_beat_one_on_switching_noise(rng):
    def power(samples):
        return power_of(stft(samples, FrameOptions().framing(8000)))

    def switching(length):
        low, high = (coloured_noise(length, 8000, {500: tilt, 2000: -tilt}, rng) for tilt in (15, -15))
        return (0.03 * np.where(np.arange(length) // 4000 % 2, low, high)).astype("f")

    model = train_hmm([power_to_cepstra(power(speech(8000, 30)))], HmmOptions(num_gaussians=2))
    clean, sample = speech(8000, 10, seed=1), power_to_cepstra(power(switching(80000)))
    noisy, errors = power(clean + switching(len(clean))), []
    for states in (1, 2):
        composed = compose(model, train_hmm([sample], HmmOptions(states, 1, silence_state=False)), PmcOptions())
        posteriors = gaussian_posteriors(composed, power_to_cepstra(noisy), PosteriorOptions())
        estimate = make_estimator(composed, EstimatorOptions())(noisy, posteriors)
        errors.append(np.mean((np.sqrt(estimate) - np.sqrt(power(clean))) ** 2))
    assert errors[1] < 0.7 * errors[0]
