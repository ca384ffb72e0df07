"""Short-time spectra (eq. 2) and their inverse by overlap-add."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import as_strided

from hushmm.base import Array, InputError, Options, option


@dataclass(frozen=True)
class Framing:
    """Frame sizes in samples."""

    rate: int
    length: int
    shift: int
    zero_padded: bool = True  # up to a power of two

    @property
    def fft_size(self) -> int:
        return 1 << (self.length - 1).bit_length() if self.zero_padded else self.length

    @property
    def num_bins(self) -> int:
        return self.fft_size // 2 + 1

    @property
    def frequencies(self) -> Array:
        return np.arange(self.num_bins) * (self.rate / self.fft_size)

    @cache  # noqa: B019 (there are only a few framings)
    def window(self, power: float = 1.0) -> Array:
        """A Hann window to the given power, sampled so that it is nowhere zero."""
        return (np.sin(np.pi * (np.arange(self.length) + 0.5) / self.length) ** (2 * power)).astype("f")


@dataclass(frozen=True)
class FrameOptions(Options):
    sample_frequency: int = option(0, "Sample rate in Hz; 0 means the audio's own.", 0, 384000)
    frame_length: float = option(25.0, "Frame length in ms.", 2, 200)
    frame_shift: float = option(10.0, "Frame period in ms.", 1, 200)

    def framing(self, audio_rate: int = 0) -> Framing:
        rate = self.sample_frequency or audio_rate
        if not rate:
            raise InputError("--sample-frequency is needed, because this step reads no audio")
        if audio_rate not in (0, rate):
            raise InputError(f"the audio is at {audio_rate} Hz, but --sample-frequency is {rate}")
        if self.frame_shift > self.frame_length:
            raise InputError("--frame-shift must not exceed --frame-length")
        return Framing(rate, int(rate * self.frame_length / 1000), max(int(rate * self.frame_shift / 1000), 1))


def split_frames(samples: Array, framing: Framing) -> Array:
    """A (frames, length) view of the frames that fit wholly inside `samples`."""
    if len(samples) < framing.length:
        return np.zeros((0, framing.length), samples.dtype)
    count = (len(samples) - framing.length) // framing.shift + 1
    step = samples.strides[0]
    return as_strided(samples, (count, framing.length), (framing.shift * step, step), writeable=False)


def frame_spectra(frames: Array, window: Array, fft_size: int) -> Array:
    """The unnormalised DFT of each windowed frame: (frames, length) -> complex64 (frames, bins)."""
    padded = np.empty((len(frames), fft_size), np.float32)
    padded[:, len(window) :] = 0
    # With its default norm numpy goes through float64, at a fifth of the speed.
    np.multiply(frames, window * np.float32(fft_size), out=padded[:, : len(window)])
    return np.fft.rfft(padded, norm="forward")


def inner_spectra(samples: Array, framing: Framing, window_power: float = 1.0) -> Array:
    """Spectra of the frames that fit wholly inside `samples`, as Kaldi frames them."""
    return frame_spectra(split_frames(samples, framing), framing.window(window_power), framing.fft_size)


def stft(samples: Array, framing: Framing, window_power: float = 1.0) -> Array:
    """Spectra (ceil(samples / shift), bins). Frame t is centred on the t-th run of `shift` samples."""
    count = -(-len(samples) // framing.shift)
    if count:
        before = (framing.length - framing.shift) // 2
        after = (count - 1) * framing.shift + framing.length - before - len(samples)
        samples = np.pad(samples, (before, after), mode="reflect")
    return inner_spectra(samples, framing, window_power)


def istft(spectra: Array, framing: Framing, num_samples: int, window_power: float = 1.0) -> Array:
    """The least-squares inverse of `stft`."""
    window = framing.window(window_power)
    frames = np.fft.irfft(spectra, framing.fft_size)[:, : framing.length]
    frames *= window
    before = (framing.length - framing.shift) // 2
    kept = slice(before, before + num_samples)
    weight = overlap_add(np.broadcast_to(window**2, frames.shape), framing.shift)
    return overlap_add(frames, framing.shift)[kept] / weight[kept]


def overlap_add(frames: Array, shift: int) -> Array:
    count, length = frames.shape
    total = np.zeros((count + (length - 1) // shift, shift), frames.dtype)
    for hop, start in enumerate(range(0, length, shift)):
        part = frames[:, start : start + shift]
        total[hop : hop + count, : part.shape[1]] += part
    return total.ravel()


def power_of(spectra: Array) -> Array:
    magnitude = np.abs(spectra)
    return np.square(magnitude, out=magnitude)
