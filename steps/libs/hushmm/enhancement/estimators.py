"""Estimators of the clean power spectrum (eq. 30-42), and resynthesis."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hushmm.base import Array, InputError, Options, option
from hushmm.compensation.pmc import Composite, flat_gaussians, log_spectral
from hushmm.features.cepstrum import POWER_FLOOR, cepstral_matrices
from hushmm.hmm.jit import Kernel
from hushmm.signal.stft import Framing, istft, power_of, stft

LogNormal = tuple[Array, Array]  # log-spectral means and variances, each (gaussians, bins)
Estimator = Callable[[Array, Array], Array]  # noisy power (frames, bins), posteriors -> clean power

_LOG_POWER_STEP = 0.5
_LOG_POWERS = np.arange(-24, 10, _LOG_POWER_STEP)  # every power that audio within full scale can have
_LOG_RATIOS = np.arange(-24, 24.1, 0.75)  # nodes in log(s / (y - s))


def linear_estimator(speech: LogNormal, noise: LogNormal) -> Estimator:
    """Eq. 37, with the noise statistics in eq. 41 and 42. The result can be negative."""
    speech_mean, noise_mean = (np.exp(mean + variance / 2) for mean, variance in (speech, noise))  # eq. 10
    speech_variance = speech_mean**2 * np.expm1(speech[1])  # eq. 11
    slope = speech_variance / (speech_variance + noise_mean**2 * np.expm1(noise[1]))
    offset = speech_mean - slope * (speech_mean + noise_mean)
    slope = slope.astype("f")
    offset = offset.astype("f")
    return lambda power, posteriors: (posteriors @ slope) * power + posteriors @ offset


def mmse_estimator(speech: LogNormal, noise: LogNormal) -> Estimator:
    """Eq. 31, from a table of E[s | y] / y over log y for each Gaussian and bin.

    With u = log(s / (y - s)), the factor 1 / (s (y - s)) of eq. 33 and 34 cancels against ds / du,
    and what is left of the integrand is the product of two Gaussians.
    """
    log_share = -np.logaddexp(0, -_LOG_RATIOS)
    log_speech = _LOG_POWERS + log_share[:, None]
    log_noise = log_speech - _LOG_RATIOS[:, None]
    terms = np.stack([log_speech, log_speech**2, log_noise, log_noise**2], axis=-1).astype("f")
    sums = np.stack([np.exp(log_share), np.ones_like(log_share)]).astype("f")
    forms = np.stack([speech[0] / speech[1], -0.5 / speech[1], noise[0] / noise[1], -0.5 / noise[1]], axis=1)
    table = np.empty((*speech[0].shape, len(_LOG_POWERS)), np.float32)
    for gaussian, form in enumerate(forms.astype("f")):
        density = (terms.reshape(-1, 4) @ form).reshape(len(_LOG_RATIOS), -1)
        density -= density.max(axis=0)
        weighted, total = sums @ np.exp(np.maximum(density, -50, out=density), out=density)
        table[gaussian] = (weighted / total).reshape(len(_LOG_POWERS), -1).T

    def estimate(power: Array, posteriors: Array) -> Array:
        places = (np.log(np.maximum(power, POWER_FLOOR)) - float(_LOG_POWERS[0])) / _LOG_POWER_STEP
        places = places.clip(0, len(_LOG_POWERS) - 1.001).astype("f")
        return power * _mix_gains(power.size, table, places, np.ascontiguousarray(posteriors, "f"))

    return estimate


@Kernel
def _mix_gains(table: Array, places: Array, posteriors: Array) -> Array:
    gains = np.zeros_like(places)
    for t in range(len(places)):
        cells = places[t].astype(np.uint32)
        fractions = places[t] - cells.astype(np.float32)
        for gaussian in range(len(table)):
            weight = posteriors[t, gaussian]
            if weight > 0:
                for k in range(len(cells)):
                    low = table[gaussian, k, cells[k]]
                    high = table[gaussian, k, cells[k] + np.uint32(1)]
                    gains[t, k] += weight * (low + fractions[k] * (high - low))
    return gains


ESTIMATORS = {"linear": linear_estimator, "mmse": mmse_estimator}


@dataclass(frozen=True)
class EstimatorOptions(Options):
    estimator: str = option("linear", "Eq. 37 or eq. 31.", choices=tuple(ESTIMATORS))
    prior_floor_db: float = option(
        0.0, "Floor against the speech model's own prediction, or the noisy power if that is less.", -200, 20
    )
    gain_floor_db: float = option(-80.0, "Floor against the noisy power.", -200, 0)


def make_estimator(model: Composite, options: EstimatorOptions) -> Estimator:
    """The chosen estimator for a composed model, floored."""
    _, inverse = cepstral_matrices(model.noisy.mixtures.dim)
    speech, noise = (
        log_spectral(*flat_gaussians(source.mixtures, chosen), inverse)
        for source, chosen in zip((model.speech, model.noise), model.parents(), strict=True)
    )
    raw = ESTIMATORS[options.estimator](speech, noise)
    prior = (speech[0] + np.log(10) * options.prior_floor_db / 10).astype("f")
    least_gain = 10 ** (options.gain_floor_db / 10)

    def estimate(power: Array, posteriors: Array) -> Array:
        if len(power) != len(posteriors):
            raise InputError(f"there are {len(power)} frames, but posteriors for {len(posteriors)}")
        # Where eq. 37 goes negative, a fixed floor would leave holes that the recogniser never saw.
        floor = np.clip(np.exp(posteriors @ prior), least_gain * power, power)
        return np.maximum(raw(power, posteriors), floor, out=floor)

    return estimate


def resynthesise(noisy: Array, clean_power: Array, framing: Framing) -> Array:
    """Estimated power spectra with the noisy phase, overlapped and added to the input's length."""
    if not (len(noisy) or clean_power.size):
        return noisy
    spectra = stft(noisy, framing)
    if spectra.shape != clean_power.shape:
        raise InputError(f"the audio gives spectra of shape {spectra.shape}, not {clean_power.shape}")
    spectra *= np.sqrt(clean_power / np.maximum(power_of(spectra), 1e-20))
    return istft(spectra, framing, len(noisy))
