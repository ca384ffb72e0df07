"""A sentence's one-Gaussian noise HMM, taken from its own pauses, and PMC of mean-normalised LPC cepstra."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np

from hushmm.base import Array, InputError
from hushmm.compensation.vts import Environment, combine_dynamic
from hushmm.features.cepstrum import cepstral_matrices
from hushmm.features.front_end import by_loudness, normalised
from hushmm.hmm.gaussians import Mixtures

_PAUSE_SHARE = 0.2
_SPEECH_SHARE = 0.4
_PMC_BINS = 33


@dataclass(frozen=True)
class NoiseProfile:
    """All but `offset` are in the sentence's mean-normalised features, so the recording's level drops out."""

    mean: Array  # (dim,)
    variance: Array  # (dim,)
    noise_energy: float  # log
    speech_energy: float  # log, of the louder frames less the noise
    offset: Array  # (statics,) the mean that was subtracted


def noise_profile(statics: Array, delta_order: int) -> NoiseProfile:
    if not len(statics):
        raise InputError("there are no frames to take a noise model from")
    features = normalised(statics, delta_order)
    order = by_loudness(features[:, 0])
    pauses = features[order[: int(_PAUSE_SHARE * len(order)) + 1]]
    loud = features[order[-int(_SPEECH_SHARE * len(order)) - 1 :]]
    noise, noisy = (np.exp(frames[:, 0], dtype=float).mean() for frames in (pauses, loud))
    speech = np.log(max(noisy - noise, 0.05 * noise))
    variance = np.maximum(pauses.var(axis=0), 0.02 * features.var(axis=0) + 1e-6)
    return NoiseProfile(pauses.mean(axis=0), variance, float(np.log(noise)), float(speech), statics.mean(axis=0))


def average_profile(profiles: Sequence[NoiseProfile]) -> NoiseProfile:
    mean, variance, noise, speech, offset = (
        np.mean(part, axis=0) for part in zip(*map(astuple, profiles), strict=True)
    )
    return NoiseProfile(mean, variance, float(noise), float(speech), offset)


def lpc_pmc(clean: Mixtures, typical: NoiseProfile, profile: NoiseProfile) -> Mixtures:
    """PMC for a model of mean-normalised LPC cepstra. `typical` is the average profile of its training set.

    The subtracted means are put back first; the training set's has to stand in for this speaker's clean one.
    """
    size = len(profile.offset)
    forward, inverse = cepstral_matrices(_PMC_BINS)

    def envelope_energy(cepstra: Array) -> Array:
        """Log energy less c0: what the envelope's shape adds to its gain."""
        return np.log(np.exp(cepstra[..., 1:size] @ inverse[:, 1:size].T) @ forward[0])

    speech = clean.means.copy()
    noise = profile.mean[:size].astype(float)
    speech[..., 1:size] += typical.offset[1:]
    speech[..., 0] += profile.speech_energy - typical.speech_energy - envelope_energy(speech)
    noise[1:] += profile.offset[1:]
    noise[0] -= envelope_energy(noise)
    environment = Environment(noise, profile.variance.reshape(-1, size), np.zeros(size), np.zeros(size))
    noisy = combine_dynamic(
        replace(clean, means=speech), environment, (forward[:size].astype("f"), inverse[:, :size].astype("f"))
    )
    noisy.means[..., 0] += envelope_energy(noisy.means)
    noisy.means[..., 1:size] -= profile.offset[1:]
    return noisy
