import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

from helpers import random_mixtures
from hushmm.hmm.ergodic import SILENCE, Hmm, HmmOptions, accumulate, maximise, train_hmm
from hushmm.hmm.estimation import aligned_statistics, soft_statistics, split
from hushmm.hmm.gaussians import Mixtures


def sample(hmm, length, rng):
    state, frames = -1, []
    for _ in range(length):
        state = rng.choice(hmm.transitions.shape[1], p=hmm.transitions[state + 1])
        slot = rng.choice(hmm.mixtures.weights.shape[1], p=hmm.mixtures.weights[state])
        frames.append(rng.normal(hmm.mixtures.means[state, slot], np.sqrt(hmm.mixtures.variances[state, slot])))
    return np.array(frames)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-9), (np.float32, 2e-3)])
def test_scores_match_the_density_even_far_from_zero(rng, dtype, tolerance):
    near = random_mixtures(rng, 4, 3, 5)
    mixtures, frames = (
        Mixtures(near.weights, near.means + 1000, near.variances),
        (1000 + rng.normal(size=(9, 5))).astype(dtype),
    )
    each = norm.logpdf(frames[:, None, None], mixtures.means, np.sqrt(mixtures.variances)).sum(3) + np.log(near.weights)
    np.testing.assert_allclose(mixtures.log_likelihoods(frames), logsumexp(each, axis=2), atol=tolerance)
    np.testing.assert_allclose(
        mixtures.posteriors(frames)[1], np.exp(each - logsumexp(each, 2, keepdims=True)), atol=tolerance
    )


@pytest.mark.parametrize("slots", [1, 3])
def test_aligned_statistics_are_soft_ones_with_certain_states(rng, slots):
    mixtures, frames, pdfs = (random_mixtures(rng, 5, slots, 2), rng.normal(size=(50, 2)), rng.integers(4, size=50))
    occupancy = mixtures.posteriors(frames)[1] * np.eye(5)[pdfs][..., None]
    np.testing.assert_allclose(
        aligned_statistics(mixtures, frames, pdfs).totals, soft_statistics(frames, occupancy).totals, atol=1e-9
    )
    np.testing.assert_allclose(
        soft_statistics(frames, occupancy).squares, np.einsum("tpm,td->pmd", occupancy, frames**2), atol=1e-9
    )


@pytest.mark.parametrize("seed", range(3))
def test_likelihood_rises_at_every_em_step(seed):
    rng = np.random.default_rng(seed)
    truth, hmm = (Hmm(rng.dirichlet(np.ones(3), 4), random_mixtures(rng, 3, 2, 3)) for _ in range(2))
    data, history = [sample(truth, 150, rng) for _ in range(4)], []
    for _ in range(12):
        counts = accumulate(hmm, data)
        hmm = maximise(hmm, counts, np.full(3, 0.01))
        history.append(counts.log_likelihood)
    assert (np.diff(history) > 0).all()


def test_training_recovers_known_parameters(rng):
    mixtures = Mixtures(np.ones((2, 1)), np.array([[[-2.0, 1]], [[2, -1]]]), np.array([[[1.0, 0.5]], [[0.3, 2]]]))
    truth = Hmm(np.array([[0.5, 0.5], [0.9, 0.1], [0.3, 0.7]]), mixtures)
    found = train_hmm([sample(truth, 4000, rng)], HmmOptions(2, 1, silence_state=False, iterations=10))
    np.testing.assert_allclose(found.transitions[1:], truth.transitions[1:], atol=0.04)
    np.testing.assert_allclose(found.mixtures.means, mixtures.means, atol=0.1)
    np.testing.assert_allclose(found.mixtures.variances, mixtures.variances, rtol=0.15)


def test_the_papers_model_has_one_quiet_gaussian_for_silence(rng):
    frames = np.vstack([rng.normal(size=(900, 4)), 0.1 * rng.normal(size=(300, 4)) - [12, 0, 0, 0]])
    mixtures = train_hmm([frames], HmmOptions(iterations=1)).mixtures
    assert (mixtures.weights > 0).sum(axis=1).tolist() == [1] + [7] * 8
    assert mixtures.means[SILENCE, 0, 0] == pytest.approx(-12, abs=0.1)


@pytest.mark.parametrize(
    "frames", [np.zeros((50, 3), "f"), np.arange(9, dtype="f").reshape(3, 3)], ids=["constant", "few"]
)
def test_starved_states_stay_finite(frames):
    hmm = train_hmm([frames, frames[:0]], HmmOptions())
    assert np.isfinite(accumulate(hmm, [frames + 1]).log_likelihood)
    assert (hmm.mixtures.variances > 0).all()
    np.testing.assert_allclose(hmm.mixtures.weights.sum(axis=1), 1)


def test_splitting_keeps_the_mean(rng):
    before = random_mixtures(rng, 3, 2, 4)
    after = split(before, np.array([1, 3, 7]))
    assert (after.weights > 0).sum(axis=1).tolist() == [2, 3, 7]
    np.testing.assert_allclose(after.merged().means, before.merged().means)
