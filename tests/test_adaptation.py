from dataclasses import replace

import numpy as np
import pytest

from helpers import hiss, random_mixtures, speech
from hushmm.compensation.adaptation import AdaptationOptions, adapt_means, map_means, mllr
from hushmm.compensation.fmllr import improve_transform, transformed
from hushmm.compensation.mapping import Example, MappingOptions, apply_mapping, train_mapping
from hushmm.compensation.noise_profile import NoiseProfile, lpc_pmc, noise_profile
from hushmm.features.front_end import FeatureOptions, normalised, static_features
from hushmm.hmm.estimation import Statistics, aligned_statistics, flat_mixtures, update


def observed(means, counts):
    counts = np.broadcast_to(counts, means.shape[:2])[..., None]
    return Statistics(np.concatenate([counts * means, counts * (means**2 + 1), counts], axis=2))


def test_mllr_recovers_each_class_transform_for_unseen_gaussians_too(rng):
    mixtures, classes = random_mixtures(rng, 20, 2, 3), np.arange(20) % 2
    matrices, offsets = np.eye(3) + 0.3 * rng.normal(size=(2, 3, 3)), rng.normal(size=(2, 1, 3))
    moved = mixtures.means @ matrices[classes] + offsets[classes]
    counts = np.where(np.arange(20) < 14, 100.0, 0)[:, None]
    np.testing.assert_allclose(mllr(mixtures, observed(moved, counts), classes, 1e-4).means, moved, atol=1e-3)
    np.testing.assert_allclose(mllr(mixtures, observed(moved, 0.0), classes, 100).means, mixtures.means, atol=1e-6)


def test_fmllr_undoes_a_known_transform_unless_frames_are_too_few(rng):
    mixtures, pdfs = random_mixtures(rng, 8, 2, 3), rng.integers(8, size=20000)
    slots = (rng.random(len(pdfs)) > mixtures.weights[pdfs, 0]).astype(int)
    voice = np.eye(3, 4) + 0.2 * rng.normal(size=(3, 4))
    heard = transformed(voice, rng.normal(mixtures.means[pdfs, slots], np.sqrt(mixtures.variances[pdfs, slots])))
    found, weights = np.eye(3, 4), np.ones(len(pdfs))
    assert (improve_transform(found, mixtures, heard[:20], pdfs[:20], weights[:20]) == found).all()
    for _ in range(6):
        found = improve_transform(found, mixtures, heard, pdfs, weights)
    np.testing.assert_allclose(found @ np.vstack([voice, [0, 0, 0, 1]]), np.eye(3, 4), atol=0.03)


@pytest.mark.parametrize(("frames", "share"), [(0, 0), (10, 0.5), (1e9, 1)])
def test_map_runs_from_the_prior_to_maximum_likelihood(rng, frames, share):
    mixtures = random_mixtures(rng, 3, 2, 4)
    found = map_means(mixtures, observed(mixtures.means + 2, frames), 10)
    np.testing.assert_allclose(found.means, mixtures.means + 2 * share, atol=1e-6)


def test_vfs_moves_unseen_gaussians_with_their_neighbours_and_map_does_not(rng):
    near = random_mixtures(rng, 8, 1, 2)
    sides = np.repeat([-1.0, 1], 4)[:, None, None]
    mixtures = replace(near, means=near.means + 50 * sides)
    statistics, classes = (observed(mixtures.means + sides, np.tile([0, 1e4, 1e4, 1e4], 2)[:, None]), np.zeros(8, int))
    moves = {
        name: adapt_means(mixtures, statistics, classes, AdaptationOptions((name,))).means - mixtures.means
        for name in ("vfs", "map")
    }
    np.testing.assert_allclose(moves["vfs"], sides * np.ones(2), atol=1e-3)
    np.testing.assert_allclose(moves["map"][[0, 4]], 0, atol=1e-12)


def test_state_networks_generalise_to_a_new_snr_and_keep_the_variances(rng):
    clean, slopes = random_mixtures(rng, 6, 2, 4), rng.normal(size=(6, 1, 4))

    def example(energy):
        return Example(
            clean, NoiseProfile(np.zeros(4), np.ones(4), energy, 1.0, np.zeros(2)), clean.means + energy * slopes
        )

    networks = train_mapping([example(energy) for energy in (-2, -1, 0)], MappingOptions(steps=200))
    mapped = apply_mapping(networks, clean, example(-1.5).profile)
    np.testing.assert_allclose(mapped.means, example(-1.5).target_means, atol=0.3)
    np.testing.assert_array_equal(mapped.variances, clean.variances)


def statics_of(samples):
    return static_features(samples, 8000, FeatureOptions(8000, 32, 8, front_end="lpcc"))


def test_the_noise_model_comes_from_the_pauses_at_any_level():
    clean = speech(8000)
    noise = hiss(len(clean), -40)
    profile, quieter = (noise_profile(statics_of(gain * (clean + noise)), 1) for gain in (1, 0.01))
    assert profile.mean.shape == (34,)
    np.testing.assert_allclose(profile.mean[:17] + profile.offset, statics_of(noise).mean(axis=0), atol=0.15)
    np.testing.assert_allclose(quieter.mean, profile.mean, atol=1e-3)


def test_pmc_of_lpc_cepstra_moves_the_means_towards_the_noisy_ones():
    samples = speech(8000, 10)
    statics = [statics_of(samples), statics_of(samples + hiss(len(samples), -38))]
    pdfs = np.digitize(statics[0][:, 0], np.linspace(*np.percentile(statics[0][:, 0], [1, 99]), 5)[1:-1])
    flat = flat_mixtures(4, np.zeros(34), np.ones(34))
    clean, noisy = (update(flat, aligned_statistics(flat, normalised(s, 1), pdfs), np.zeros(34)) for s in statics)
    found = lpc_pmc(clean, noise_profile(statics[0], 1), noise_profile(statics[1], 1))
    assert np.mean((found.means - noisy.means) ** 2) < 0.1 * np.mean((clean.means - noisy.means) ** 2)
