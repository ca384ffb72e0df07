"""The front ends: audio to static features, and those to what a model sees."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hushmm.base import Array, InputError, option
from hushmm.features.cepstrum import POWER_FLOOR, power_to_cepstra
from hushmm.features.kaldi_mfcc import KaldiMfccOptions, kaldi_mfcc
from hushmm.features.lpc import lpc_cepstra
from hushmm.features.mfcc import MfccOptions, add_deltas, mel_to_mfcc, power_to_mel
from hushmm.features.splicing import projected
from hushmm.signal.stft import Framing, inner_spectra, power_of, stft

_SPEECH_LOG_MEL = 17.7  # about what speech at -26 dBFS has
_MIN_VARIANCE = 1e-6
_LOUDNESS_FRAMES = 9


def _spectral_mfcc(power: Array, framing: Framing, options: MfccOptions) -> Array:
    return mel_to_mfcc(power_to_mel(power, options, framing), options)


def _short_mfcc(power: Array, framing: Framing, options: "FeatureOptions") -> Array:
    mfcc = MfccOptions(num_ceps=options.cepstral_order + 1, preemphasis_coefficient=options.preemphasis_coefficient)
    return _spectral_mfcc(power, framing, mfcc)


def _lpcc(power: Array, framing: Framing, options: "FeatureOptions") -> Array:
    return lpc_cepstra(power, framing, options.cepstral_order, options.preemphasis_coefficient)


_OF_POWER: dict[str, Callable[[Array, Framing, "FeatureOptions"], Array]] = {
    "cepstra": lambda power, framing, options: power_to_cepstra(power),
    "spectral": _spectral_mfcc,
    "lpcc": _lpcc,
    "mfcc": _short_mfcc,
}
_CENTRED = ("cepstra", "spectral")  # their frames are the enhancer's, which cover the audio to its ends


@dataclass(frozen=True)
class FeatureOptions(KaldiMfccOptions):
    front_end: str = option(
        "kaldi",
        "Kaldi's MFCCs; the first paper's full cepstra, or its MFCCs of power spectra; the second's LPC cepstra, "
        "or MFCCs in their place.",
        choices=("kaldi", *_OF_POWER),
    )
    cepstral_order: int = option(16, "For lpcc and mfcc: the number of cepstra besides the energy or C0.", 1, 22)
    normalisation: str = option(
        "none",
        "Bring each sentence to one level, subtract its mean, or standardise each speaker's features.",
        choices=("none", "level", "sentence", "speaker"),
    )

    @property
    def num_statics(self) -> int:
        if self.front_end == "cepstra":
            return self.framing().num_bins
        return self.cepstral_order + 1 if self.front_end in ("lpcc", "mfcc") else self.num_ceps

    def require_sentences(self) -> None:
        if self.normalisation != "sentence" or self.front_end not in ("lpcc", "mfcc"):
            raise InputError("a sentence's noise HMM needs --front-end=lpcc or mfcc, with --normalisation=sentence")


def features_of_power(power: Array, framing: Framing, options: FeatureOptions) -> Array:
    """Linear power (frames, bins) -> static features (frames, statics), energy first."""
    if options.front_end not in _OF_POWER:
        raise InputError("Kaldi's MFCCs cannot be made from power spectra; set --front-end=spectral")
    return _OF_POWER[options.front_end](power, framing, options)


def static_features(samples: Array, rate: int, options: FeatureOptions) -> Array:
    if options.front_end == "kaldi":
        return kaldi_mfcc(samples, rate, options)
    framing = options.framing(rate)
    if options.front_end in _CENTRED:
        power = np.maximum(power_of(stft(samples, framing)), POWER_FLOOR)
    else:
        power = power_of(inner_spectra(samples, framing))
    return features_of_power(power, framing, options)


def level_free(statics: Array, options: MfccOptions) -> Array:
    """MFCCs with their louder frames brought to one level, whatever the recording's."""
    energy = statics[:, 0]
    loud = energy[energy >= np.percentile(energy, [2, 98]).mean()]
    gain = _SPEECH_LOG_MEL * options.num_mel_bins**0.5 - loud.mean()
    return np.column_stack([energy + gain, statics[:, 1:]])


def normalised(statics: Array, delta_order: int) -> Array:
    """Cepstral mean subtraction over the sentence, and deltas."""
    return add_deltas(statics - statics.mean(axis=0), delta_order)


def model_features(
    sentences: Sequence[Array], options: FeatureOptions, delta_order: int, projection: Array | None = None
) -> list[Array]:
    """The statics of one speaker's sentences -> their normalised features, with deltas or else projected."""
    if options.normalisation == "speaker" and any(map(len, sentences)):
        frames = np.vstack(sentences, dtype=float)
        centre = frames.mean(axis=0)
        deviation = np.sqrt(frames.var(axis=0) + _MIN_VARIANCE)
        sentences = [((statics - centre) / deviation).astype("f") for statics in sentences]

    def prepare(statics: Array) -> Array:
        if len(statics) and options.normalisation == "sentence":
            return normalised(statics, delta_order)
        if len(statics) and options.normalisation == "level":
            statics = level_free(statics, options)
        return add_deltas(statics, delta_order)

    return [projected(prepare(statics), projection) for statics in sentences]


def by_loudness(energy: Array) -> Array:
    """Frame numbers from the quietest to the loudest. Smoothing keeps a lull inside a word from passing as a pause."""
    padded = np.pad(energy, _LOUDNESS_FRAMES // 2, mode="edge")
    return np.argsort(np.convolve(padded, np.ones(_LOUDNESS_FRAMES), "valid"), kind="stable")
