"""Band gains for a stretch of a recording, from the recording alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hushmm.base import Array, Options, option
from hushmm.compensation.environment import EnvironmentOptions, first_guess, fit_environment
from hushmm.compensation.pmc import PmcOptions, compose
from hushmm.enhancement.bands import NUM_BANDS, floored_log, in_groups, local_level, sliding, track_floor
from hushmm.enhancement.estimators import EstimatorOptions, make_estimator
from hushmm.enhancement.posteriors import PosteriorOptions, gaussian_posteriors
from hushmm.hmm.ergodic import SILENCE, Hmm
from hushmm.hmm.estimation import flat_mixtures
from hushmm.hmm.forward_backward import forward_backward
from hushmm.hmm.gaussians import Mixtures
from hushmm.network.layers import Network
from hushmm.signal.cepstrum import cepstra_to_power, cepstral_matrices, power_to_cepstra

STRIDE = 2  # frames in each of the network's rows
COMPRESSION = 0.4  # the network works on amplitudes raised to this power
NUM_INPUTS = STRIDE * NUM_BANDS + NUM_BANDS // 2
_NOISE_REACH, _CHANNEL_REACH = 8, 16  # groups of frames
_STEP_FRAMES = 64  # the paper's estimators get a new noise model this often


@dataclass(frozen=True)
class EnhanceOptions(Options):
    estimator: str = option(
        "hybrid", "The network with the HMM, or one of the paper's two.", choices=("hybrid", "linear", "mmse")
    )
    max_attenuation: float = option(50.0, "Most that any band is turned down, in dB.", 0, 200)
    network_power: float = option(0.8, "Power of the network's gain in the hybrid's.", 0, 4)
    hmm_power: float = option(0.2, "Power of the HMM's Wiener gain in the hybrid's.", 0, 4)


@dataclass(frozen=True)
class Enhancer:
    """A stored model."""

    speech: Hmm  # on the full cepstrum of the band energies
    network: Network  # rows of STRIDE frames -> their gain logits, then the HMM's state logits

    @cached_property
    def spectra(self) -> Array:
        """Each state's typical band energies (states, bands)."""
        return cepstra_to_power(self.speech.mixtures.merged().means[:, 0]).astype("f")


def network_inputs(energies: Array, noise: Array | None = None) -> Array:
    """Each band's height above the noise floor, and the floor's depth below the level. Scale drops out.

    `noise` is the band energies of a noise sample, whose floor then replaces the tracked one.
    """
    groups = in_groups(energies)
    level = local_level(groups)
    floor = floored_log(
        track_floor(groups) if noise is None else np.median(track_floor(in_groups(noise)), axis=0), level
    )
    heights = floored_log(groups, level[:, None])
    heights -= floor[:, None] + 1
    heights *= 0.4
    inputs = np.empty((len(groups), groups.shape[1] // STRIDE, NUM_INPUTS), np.float32)
    inputs[..., : STRIDE * NUM_BANDS] = heights.reshape(*inputs.shape[:2], -1)
    inputs[..., STRIDE * NUM_BANDS :] = (floor[:, None, ::2] + floor[:, None, 1::2] + 14) / 8
    return inputs.reshape(-1, NUM_INPUTS)


def split_outputs(outputs: Array) -> tuple[Array, Array]:
    """The compressed gains (frames, bands), and the state logits (rows, states)."""
    compressed = np.tanh(outputs[:, : STRIDE * NUM_BANDS])
    compressed += 1
    compressed /= 2
    return compressed.reshape(-1, NUM_BANDS), outputs[:, STRIDE * NUM_BANDS :]


def _hmm_log_gains(model: Enhancer, energies: Array, compressed: Array, states: Array) -> Array:
    """Wiener gains from the HMM's spectra. All arrays are by groups of frames.

    The noise is averaged where the network and the HMM agree that there is no speech. The level and channel
    are what makes the HMM's spectra add up to the speech that the network lets through.
    """
    unspoken = np.square(np.square(1 - compressed)) * (states[:, SILENCE, None] + 0.1) + 1e-9
    noise = sliding(np.add, unspoken * energies, _NOISE_REACH) / sliding(np.add, unspoken, _NOISE_REACH)
    prior, passed = states @ model.spectra, np.exp(2 / COMPRESSION * np.log(compressed + 1e-3)) * energies
    prior *= sliding(np.add, passed, _CHANNEL_REACH) / sliding(np.add, prior, _CHANNEL_REACH)
    # Where the network finds nothing to remove, there is no noise to speak of.
    noise = np.minimum(noise, 4 * (energies - passed).clip(0))
    return np.log((prior + 1e-30) / (prior + noise + 1e-30)) / 2


def _hybrid(model: Enhancer, energies: Array, noise: Array | None, options: EnhanceOptions) -> tuple[Array, Array]:
    compressed, logits = split_outputs(model.network(network_inputs(energies, noise)))
    posteriors = forward_backward(model.speech.transitions, logits).states.astype("f")
    states = np.repeat(posteriors, STRIDE, axis=0)
    log_gains = in_groups(np.log(compressed + 1e-6) * (options.network_power / COMPRESSION))
    grouped = (in_groups(values).mean(axis=1) for values in (energies, compressed, states))
    log_gains += options.hmm_power * _hmm_log_gains(model, *grouped)[:, None]
    return np.exp(log_gains.reshape(-1, NUM_BANDS)[: len(energies)]), 1 - states[: len(energies), SILENCE]


def _paper_window(speech: Hmm, energies: Array, noise: Array | None, estimator: str) -> tuple[Array, Array]:
    """Seymour and Niranjan's system, with the noise, level and channel estimated on these frames."""
    level = float(energies.mean()) + 1e-30
    power = np.exp(floored_log(energies, level))
    cepstra, clean = power_to_cepstra(power), speech.mixtures
    forward, inverse = cepstral_matrices(NUM_BANDS)
    matrices = forward.astype("f"), inverse.astype("f")
    heard = cepstra[energies.any(axis=1)] if energies.any() else cepstra
    spoken = np.arange(len(clean.weights)) != SILENCE
    guess = first_guess(heard, clean.as_one(spoken), matrices)
    anything = clean.merged().as_one(np.where(spoken, 1, spoken.sum()))
    found = fit_environment(heard, None, guess, anything, matrices, EnvironmentOptions(em_iterations=3))
    mean, variance = found.noise_mean, found.noise_variances[0]
    if noise is not None:
        sample = power_to_cepstra(np.exp(floored_log(noise, level)))
        mean, variance = sample.mean(axis=0), np.maximum(sample.var(axis=0), variance / 4)
    shifted = Hmm(speech.transitions, Mixtures(clean.weights, clean.means + found.channel, clean.variances))
    model = compose(shifted, Hmm(np.ones((2, 1)), flat_mixtures(1, mean, variance)), PmcOptions())
    posteriors = gaussian_posteriors(model, cepstra, PosteriorOptions())
    estimate = make_estimator(model, EstimatorOptions(estimator))(power, posteriors)
    return np.sqrt(np.minimum(estimate / power, 1)), 1 - posteriors[:, : model.num_silent].sum(axis=1)


def estimate_gains(
    model: Enhancer, energies: Array, noise: Array | None, options: EnhanceOptions
) -> tuple[Array, Array]:
    """Band energies (frames, bands) -> amplitude gains of that shape, and each frame's speech presence."""
    if options.estimator == "hybrid":
        gains, presence = _hybrid(model, energies, noise, options)
    else:
        gains, presence = np.empty_like(energies), np.empty(len(energies), np.float32)
        for start in range(0, len(energies), _STEP_FRAMES):
            first, step = max(start - _STEP_FRAMES, 0), slice(start, start + _STEP_FRAMES)
            window = _paper_window(model.speech, energies[first : step.stop + _STEP_FRAMES], noise, options.estimator)
            gains[step], presence[step] = (values[start - first :][:_STEP_FRAMES] for values in window)
    return np.maximum(gains, 10 ** (-options.max_attenuation / 20), out=gains), presence
