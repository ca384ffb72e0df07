"""The mean-normalised features of Furui and Itoh's recogniser: LPC cepstra, or MFCCs in their place."""

from dataclasses import dataclass

import numpy as np

from hushmm.base import Array, InputError, option
from hushmm.signal.lpc import lpc_cepstra
from hushmm.signal.mfcc import MfccOptions, add_deltas, mel_to_mfcc, power_to_mel
from hushmm.signal.stft import FrameOptions, Framing


@dataclass(frozen=True)
class FrontEndOptions(FrameOptions):
    front_end: str = option("lpcc", "Kind of cepstra.", choices=("lpcc", "mfcc"))
    cepstral_order: int = option(16, "Number of cepstra, besides the energy or C0.", 1, 22)
    preemphasis_coefficient: float = option(0.97, "Pre-emphasis.", 0, 1)
    normalisation: str = option(
        "sentence",
        "Subtract each sentence's mean, or standardise each speaker's features.",
        choices=("sentence", "speaker"),
    )

    def prepare(self, statics: Array, delta_order: int) -> Array:
        """Stored statics -> what the model sees. A speaker's normalisation is already in them."""
        return (normalised if self.normalisation == "sentence" else add_deltas)(statics, delta_order)

    def require_sentences(self) -> None:
        if self.normalisation != "sentence":
            raise InputError("a sentence's own noise HMM needs features with --normalisation=sentence")


def static_features(power: Array, framing: Framing, options: FrontEndOptions) -> Array:
    """Linear power (frames, bins) -> (frames, order + 1), energy first and with the mean still in."""
    if options.front_end == "lpcc":
        return lpc_cepstra(power, framing, options.cepstral_order, options.preemphasis_coefficient)
    mfcc = MfccOptions(num_ceps=options.cepstral_order + 1, preemphasis_coefficient=options.preemphasis_coefficient)
    return mel_to_mfcc(power_to_mel(power, mfcc, framing), mfcc)


def normalised(statics: Array, delta_order: int) -> Array:
    """Cepstral mean subtraction over the sentence, and deltas."""
    return add_deltas(statics - statics.mean(axis=0) if len(statics) else statics, delta_order)


def by_loudness(energy: Array) -> Array:
    """Frame numbers from the quietest to the loudest. Smoothing keeps a lull inside a word from passing as a pause."""
    return np.argsort(np.convolve(np.pad(energy, 4, mode="edge"), np.ones(9), "valid"), kind="stable")
