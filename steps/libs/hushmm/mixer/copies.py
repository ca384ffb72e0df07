"""Fixed noisy copies of a training set, for multi-condition Gaussians."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hushmm.base import Array, InputError, Options, option
from hushmm.mixer.mixtures import Conditions, Mixer
from hushmm.signal.mixing import active_level_db, amplitude, seeded


@dataclass(frozen=True)
class CopyOptions(Options):
    noisy_copies: int = option(0, "Noisy copies of each training utterance, besides the clean one.", 0, 50)
    copy_snrs: tuple[float, ...] = option((0.0, 20.0), "Their SNRs lie between these, in dB.", -100, 100)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.copy_snrs) != 2:
            raise InputError("--copy-snrs needs two values")


def copy_prefixes(options: CopyOptions) -> list[str]:
    """Of the keys and the speakers, as in Kaldi. The clean original has none."""
    return ["", *(f"noisy{number}-" for number in range(1, options.noisy_copies + 1))]


class Copier:
    def __init__(self, rate: int, noises: Sequence[Array], crowd: Sequence[Array], options: CopyOptions) -> None:
        self._rate = rate
        self._prefixes = copy_prefixes(options)
        self._mixer = Mixer(rate, Conditions(options.copy_snrs, faint_share=0), noises, crowd)

    def __call__(self, key: str, samples: Array) -> Iterator[tuple[str, Array]]:
        """The original and its copies, whose speech keeps its level."""
        yield key, samples
        if not len(samples) or not np.ptp(samples):
            raise InputError("the audio is empty or digital silence")
        gain = amplitude(active_level_db(samples, self._rate))
        for prefix in self._prefixes[1:]:
            yield prefix + key, gain * self._mixer(samples, seeded(prefix, key)).noisy
