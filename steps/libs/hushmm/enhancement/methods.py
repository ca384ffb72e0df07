"""Cleaning a stretch of spectra with a stored model, by the estimator that the options name."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from hushmm.base import Array
from hushmm.enhancement import stereo
from hushmm.enhancement.bands import filterbank, framing_at
from hushmm.enhancement.denoiser import Denoiser
from hushmm.enhancement.filtering import BINS, filtered
from hushmm.enhancement.hum import without_hum
from hushmm.enhancement.options import EnhanceOptions
from hushmm.enhancement.treble import treble_gains
from hushmm.signal.morphology import sliding_mean
from hushmm.signal.stft import power_of

if TYPE_CHECKING:
    from hushmm.enhancement.band_gains import Enhancer

_BAND_REACH = 128  # frames: more than a band's gain can see to either side
_SETTLING = 64  # frames to either side whose gains the treble's floors and the channels' kinship look at
_SAMPLE_REACH = 4


@dataclass(frozen=True)
class Method:
    model: "Denoiser | Enhancer"
    rate: int
    options: EnhanceOptions
    noise: Array | None = None  # spectra (channels, frames, bins) of the noise alone

    @property
    def reach(self) -> int:
        """The frames of context that a stretch needs on either side."""
        return max(self.model.reach if isinstance(self.model, Denoiser) else 0, _BAND_REACH)

    def __call__(self, spectra: Array, kept: slice) -> Array:
        """Spectra (channels, frames, bins) -> the clean spectra of the `kept` frames."""
        if isinstance(self.model, Denoiser) and self.options.estimator not in ("linear", "mmse"):
            return self._denoise(self.model, spectra, kept)
        gains = np.stack([self._band_gains(part, channel, kept) for channel, part in enumerate(spectra)])
        return spectra[:, kept] * gains

    def _band_gains(self, spectra: Array, channel: int, kept: slice) -> Array:
        from hushmm.enhancement.band_gains import hybrid_gains
        from hushmm.enhancement.paper import paper_gains

        bank = filterbank(self.rate)
        options = self.options
        energies = bank.energies(spectra)
        noise = None if self.noise is None else bank.energies(self.noise[channel % len(self.noise)])
        if isinstance(self.model, Denoiser) or options.estimator in ("linear", "mmse"):
            estimator = "mmse" if options.estimator == "mmse" else "linear"
            gains = paper_gains(self.model.speech, energies, noise, estimator, kept)
        else:
            powers = (1.0, 0.0) if options.estimator == "network" else (options.network_power, options.hmm_power)
            gains = hybrid_gains(self.model, energies, noise, *powers)[kept]
        return bank.spread(np.maximum(gains, options.least_gain))

    def _filter(self, model: Denoiser, spectra: Array, channel: int, frames: slice) -> tuple[Array, Array | None]:
        gains, taps = model.filter(spectra, frames)
        bins = spectra.shape[1]
        gains = np.hstack([gains, treble_gains(spectra[frames], gains)]) if bins > BINS else gains[:, :bins]
        if self.options.estimator == "hybrid":
            gains = (
                gains**self.options.network_power * self._band_gains(spectra, channel, frames) ** self.options.hmm_power
            )
        if self.noise is not None:  # what the sample explains is noise, however like a voice it may be
            steady = power_of(self.noise[channel % len(self.noise)]).mean(axis=0)
            heard = sliding_mean(power_of(spectra[frames]), _SAMPLE_REACH)
            gains = np.minimum(gains, np.sqrt(np.maximum(1 - steady / (heard + 1e-30), 0)))
        return gains, None if taps is None else taps[..., :bins]

    def _denoise(self, model: Denoiser, spectra: Array, kept: slice) -> Array:
        frames = slice(max(kept.start - _SETTLING, 0), min(kept.stop + _SETTLING, spectra.shape[1]))
        alike = all(np.array_equal(channel, spectra[0]) for channel in spectra[1:])
        heard = list(spectra[:1] if alike else spectra)
        # A model that leaves the phase alone is meant for speed.
        channels = [without_hum(part, framing_at(self.rate)) for part in heard] if model.design.phase else heard
        gains, taps = zip(*(self._filter(model, part, n, frames) for n, part in enumerate(channels)), strict=True)
        if len(channels) > 1:
            gains, taps = stereo.share(np.stack([part[frames] for part in channels]), gains, taps)
        least = self.options.least_gain
        inner = slice(kept.start - frames.start, kept.stop - frames.start)
        cleaned = []
        for whole, part, own_gains, own_taps in zip(heard, channels, gains, taps, strict=True):
            cleaned.append(filtered(part[frames], own_gains, own_taps, np, least)[inner])
            if part is not whole:
                cleaned[-1] += least * (whole[kept] - part[kept])
        return np.broadcast_to(cleaned[0], (len(spectra), *cleaned[0].shape)) if alike else np.stack(cleaned)
