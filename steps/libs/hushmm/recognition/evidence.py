"""Whether decoded words are speech. With a free level, a decoder can always find some in noise."""

import numpy as np

from hushmm.base import Array
from hushmm.graph.building import SILENCE_STATES
from hushmm.hmm.gaussians import Mixtures
from hushmm.search.decoder import Hypothesis
from hushmm.signal.morphology import sliding, sliding_mean
from hushmm.signal.stft import Framing, power_of, stft

_BEST_FRAMES = 8
_LOUDNESS_CLASSES = 4
_FEWEST_FRAMES = 200  # with fewer, the loudest class is the word itself
_CLEAR_MARGIN = 20.0  # a margin counts towards a word's clarity up to this
_MARGIN_WEIGHT = 0.8
_ABSENT_CLARITY = 5.0  # of a second word that is not there
_MIN_CLARITY = 12.0  # of the best two, on average
_MIN_HARMONICITY = 0.16  # noises without a pitch stay below 0.15
_PITCH_HERTZ = (60, 400)
_HARMONIC_HERTZ = (80, 2000)


def _best_frames(found: Hypothesis, scores: Array) -> tuple[list[Array], Array]:
    """Each word's frames that beat silence by most, and by how much on average."""
    margins = scores[np.arange(len(found.pdfs)), found.pdfs] - scores[: len(found.pdfs), :SILENCE_STATES].max(axis=1)
    frames = [first + np.argsort(margins[first:end])[-_BEST_FRAMES:] for first, end in found.spans]
    return frames, np.array([margins[best].mean() for best in frames])


def beats_silence(found: Hypothesis, scores: Array, min_evidence: float) -> bool:
    """Words found in steady noise are all faint."""
    return bool(_best_frames(found, scores)[1].max(initial=0) > min_evidence)


def _as_unsteady_noise(features: Array) -> Array:
    """Frame log-likelihoods under the recording's own Gaussians, one for each class of loudness."""
    classes = [features[rows] for rows in np.array_split(np.argsort(features[:, 0]), _LOUDNESS_CLASSES)]
    means, variances = (
        np.stack([moment(frames, axis=0) for frames in classes])[:, None] for moment in (np.mean, np.var)
    )
    return Mixtures(np.ones((len(classes), 1)), means, variances + 1e-3).log_likelihoods(features).max(axis=1)


def harmonicity(samples: Array, rate: int, shift: int) -> Array:
    """For each frame, the depth of the strongest comb of harmonics that lasts 60 ms. Steady hum does not count."""
    framing = Framing(rate, rate // 20, shift)
    power = power_of(stft(samples, framing))
    steady = sliding_mean(np.median(power, axis=0), 2) + 1e-4 * power.mean() + 1e-30
    band = (framing.frequencies > _HARMONIC_HERTZ[0]) & (framing.frequencies < _HARMONIC_HERTZ[1])
    magnitudes = np.sqrt(power / steady)[:, band]
    ripple = magnitudes / (sliding_mean(magnitudes.T, 10).T + 1e-9) - 1
    periods = np.arange(1 / _PITCH_HERTZ[1], 1 / _PITCH_HERTZ[0], 1 / 8000)
    combs = ripple @ np.cos(2 * np.pi * np.outer(framing.frequencies[band], periods)) / band.sum()
    nearby = sliding(np.maximum, combs.T, 1).T  # the pitch may glide
    return ((combs + np.roll(nearby, 3, axis=0) + np.roll(nearby, -3, axis=0)) / 3).max(axis=1)


def beats_unsteady_noise(found: Hypothesis, scores: Array, features: Array, samples: Array, framing: Framing) -> bool:
    """One noise Gaussian fits bursts so badly that any word beats it. `scores` are log-likelihoods of the features.

    Speech beats a richer model of the noise too; or, if the voice is unlike the model's, it has a pitch.
    """
    if len(features) < _FEWEST_FRAMES:
        return True
    frames, margins = _best_frames(found, scores)
    rival = _as_unsteady_noise(features)
    leads = np.array([np.mean(scores[best, found.pdfs[best]] - rival[best]) for best in frames])
    clarity = leads + _MARGIN_WEIGHT * np.minimum(margins, _CLEAR_MARGIN)
    if np.sort(np.append(clarity, _ABSENT_CLARITY))[-2:].mean() > _MIN_CLARITY:
        return True
    clear = [span for span, margin in zip(found.spans, margins, strict=True) if margin > _CLEAR_MARGIN]
    depths = harmonicity(samples, framing.rate, framing.shift) if clear else np.zeros(0)
    return any(np.sort(depths[first:end])[-4:].mean() > _MIN_HARMONICITY for first, end in clear)
