"""Seymour and Niranjan's system on band energies, with the noise, level and channel estimated as it goes."""

from collections.abc import Callable, Sequence

import numpy as np

from hushmm.base import Array
from hushmm.compensation.environment import EnvironmentOptions, first_guess, fit_environment
from hushmm.compensation.pmc import PmcOptions, compose
from hushmm.enhancement.bands import MODEL_RATE, NUM_BANDS, WINDOW_POWER, filterbank, floored_log
from hushmm.enhancement.estimators import EstimatorOptions, make_estimator
from hushmm.enhancement.posteriors import PosteriorOptions, gaussian_posteriors
from hushmm.features.cepstrum import cepstral_matrices, power_to_cepstra
from hushmm.hmm.ergodic import SILENCE, Hmm, HmmOptions, train_hmm
from hushmm.hmm.estimation import flat_mixtures
from hushmm.hmm.gaussians import Mixtures
from hushmm.signal.stft import inner_spectra, power_of

_STEP_FRAMES = 64  # a new noise model this often
_ACTIVE_RANGE = 1000  # frames within this ratio of the loudest set the level


def train_speech_hmm(utterances: Sequence[Array], report: Callable[[str], None]) -> Hmm:
    """On the full cepstrum of the band energies of clean speech at 16 kHz."""
    bank = filterbank(MODEL_RATE)
    cepstra = []
    for samples in utterances:
        spectra = inner_spectra(samples, bank.framing, WINDOW_POWER)
        powers = power_of(spectra).mean(axis=1)
        level = float(powers[powers >= powers.max() / _ACTIVE_RANGE].mean()) + 1e-20
        cepstra.append(power_to_cepstra(np.exp(floored_log(bank.energies(spectra), level))))
    return train_hmm(cepstra, HmmOptions(), report)


def _window_gains(speech: Hmm, energies: Array, noise: Array | None, estimator: str) -> Array:
    level = float(energies.mean()) + 1e-30
    power = np.exp(floored_log(energies, level))
    cepstra = power_to_cepstra(power)
    clean = speech.mixtures
    forward, inverse = cepstral_matrices(NUM_BANDS)
    matrices = forward.astype("f"), inverse.astype("f")
    heard = cepstra[energies.any(axis=1)] if energies.any() else cepstra
    spoken = np.arange(len(clean.weights)) != SILENCE
    guess = first_guess(heard, clean.as_one(spoken), matrices)
    all_states = clean.merged().as_one(np.where(spoken, 1, spoken.sum()))
    found = fit_environment(heard, None, guess, all_states, matrices, EnvironmentOptions(em_iterations=3))
    mean = found.noise_mean
    variance = found.noise_variances[0]
    if noise is not None:
        sample = power_to_cepstra(np.exp(floored_log(noise, level)))
        mean = sample.mean(axis=0)
        variance = np.maximum(sample.var(axis=0), variance / 4)
    shifted = Hmm(speech.transitions, Mixtures(clean.weights, clean.means + found.channel, clean.variances))
    model = compose(shifted, Hmm(np.ones((2, 1)), flat_mixtures(1, mean, variance)), PmcOptions())
    posteriors = gaussian_posteriors(model, cepstra, PosteriorOptions())
    estimate = make_estimator(model, EstimatorOptions(estimator))(power, posteriors)
    return np.sqrt(np.minimum(estimate / power, 1))


def paper_gains(speech: Hmm, energies: Array, noise: Array | None, estimator: str, kept: slice) -> Array:
    """Band energies (frames, bands) -> the amplitude gains of the `kept` frames."""
    steps = []
    for start in range(kept.start, kept.stop, _STEP_FRAMES):
        first = max(start - _STEP_FRAMES, 0)
        window = _window_gains(speech, energies[first : start + 2 * _STEP_FRAMES], noise, estimator)
        steps.append(window[start - first :][:_STEP_FRAMES])
    return np.vstack(steps, dtype="f")[: kept.stop - kept.start]
