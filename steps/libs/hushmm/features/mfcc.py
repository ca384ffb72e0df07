"""Mel filterbanks, MFCCs and deltas, with Kaldi's conventions."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from hushmm.base import Array, InputError, option
from hushmm.signal.stft import FrameOptions, Framing, frame_spectra, power_of, split_frames

INT16_SCALE = 32768.0  # Kaldi's features see samples on this scale
ENERGY_FLOOR = float(np.finfo(np.float32).eps)
_DELTA_TAPS = np.arange(-2, 3) / 10
_BLOCK_FRAMES = 1024


@dataclass(frozen=True)
class MfccOptions(FrameOptions):
    num_ceps: int = option(13, "Number of cepstra, with C0.", 1, 256)
    num_mel_bins: int = option(23, "Number of mel filters.", 3, 256)
    low_freq: float = option(20.0, "Lower edge of the mel filters in Hz.", 0)
    high_freq: float = option(0.0, "Upper edge in Hz; zero or less counts down from Nyquist.")
    preemphasis_coefficient: float = option(0.97, "Pre-emphasis.", 0, 1)
    cepstral_lifter: float = option(22.0, "Lifter constant; 0 for none.", 0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.num_ceps > self.num_mel_bins:
            raise InputError("--num-ceps must not exceed --num-mel-bins")


def mel_scale(hertz: Array) -> Array:
    return 1127 * np.log1p(hertz / 700)


def triangles(points: Array, edges: Array) -> Array:
    """(points, edges - 2) weights; filter k rises from edge k to 1 at edge k + 1 and falls to edge k + 2."""
    return np.stack([np.interp(points, edges, peak) for peak in np.eye(len(edges))[1:-1]], 1).astype("f")


def _mel_edges(options: MfccOptions, framing: Framing) -> Array:
    nyquist = framing.rate / 2
    high = options.high_freq if options.high_freq > 0 else nyquist + options.high_freq
    if not options.low_freq < high <= nyquist:
        raise InputError(f"--low-freq and --high-freq must lie in order between 0 and {nyquist:g} Hz")
    low_mel, high_mel = mel_scale(np.array([options.low_freq, high]))
    return np.linspace(low_mel, high_mel, options.num_mel_bins + 2)


@cache
def mel_filters(options: MfccOptions, framing: Framing) -> Array:
    """Filter weights (bins, filters)."""
    return triangles(mel_scale(framing.frequencies), _mel_edges(options, framing))


@cache
def band_warp(options: MfccOptions, factor: float) -> Array:
    """The matrix (filters, filters) that moves each formant of a log-mel column to `factor` times its frequency."""
    edges = _mel_edges(options, options.framing())
    sources = 1127 * np.log1p(np.expm1(edges[1:-1] / 1127) / factor)
    return triangles(np.clip(sources, edges[1], edges[-2]), edges)


@cache
def dct_matrices(options: MfccOptions) -> tuple[Array, Array]:
    """The liftered DCT (ceps, filters), and the matrix that maps cepstra back to smoothed log-mel."""
    order = np.arange(options.num_ceps)
    size = options.num_mel_bins
    dct = np.sqrt(2 / size) * np.cos(np.pi * np.outer(order, np.arange(size) + 0.5) / size)
    dct[0] /= np.sqrt(2)
    if lifter := options.cepstral_lifter:
        dct *= (1 + lifter / 2 * np.sin(np.pi * order / lifter))[:, None]
    return dct.astype("f"), np.linalg.pinv(dct).astype("f")


def mel_energies(samples: Array, options: MfccOptions, framing: Framing) -> Array:
    """Linear mel energies (frames, filters) as in compute-mfcc-feats with no dither."""
    frames = split_frames(samples, framing)
    filters = mel_filters(options, framing)
    povey = (np.hanning(framing.length) ** 0.85 * INT16_SCALE).astype("f")
    emphasis = np.float32(options.preemphasis_coefficient)
    # The window is zero on a frame's first sample, so emphasis need not restart in each frame.
    emphasised = samples.astype(np.float32)
    emphasised[1:] -= emphasis * samples[:-1]
    emphasised_frames = split_frames(emphasised, framing)
    offsets = np.einsum("ij->i", frames)[:, None] * ((1 - emphasis) / framing.length)
    energies = np.empty((len(frames), filters.shape[1]), np.float32)
    for start in range(0, len(frames), _BLOCK_FRAMES):
        block = slice(start, start + _BLOCK_FRAMES)
        spectra = frame_spectra(emphasised_frames[block] - offsets[block], povey, framing.fft_size)
        energies[block] = power_of(spectra) @ filters
    return energies


@cache
def emphasis_tilt(coefficient: float, framing: Framing) -> Array:
    """The power response (bins,) of pre-emphasis, and of the step to the 16-bit scale."""
    return np.abs(INT16_SCALE * (1 - coefficient * np.exp(-2j * np.pi * framing.frequencies / framing.rate))) ** 2


def power_to_mel(power: Array, options: MfccOptions, framing: Framing) -> Array:
    """Linear power (frames, bins) -> linear mel energies, with pre-emphasis applied as a spectral tilt."""
    if power.size and power.shape[1] != framing.num_bins:
        raise InputError(f"spectra have {power.shape[1]} bins, but these options give {framing.num_bins}")
    tilt = emphasis_tilt(options.preemphasis_coefficient, framing)
    return power.reshape(-1, framing.num_bins) @ (mel_filters(options, framing) * tilt[:, None]).astype("f")


def mel_to_mfcc(energies: Array, options: MfccOptions) -> Array:
    return np.log(np.maximum(energies, ENERGY_FLOOR)) @ dct_matrices(options)[0].T


def add_deltas(features: Array, order: int) -> Array:
    """(frames, dim) -> (frames, dim * (order + 1)), as in add-deltas."""
    count, dim = features.shape
    result = np.zeros((order + 1, count, dim), features.dtype)
    result[0] = features
    taps = np.ones(1)
    for level in range(1, order + 1 if count else 0):
        taps = np.convolve(taps, _DELTA_TAPS)
        padded = features[np.clip(np.arange(-2 * level, count + 2 * level), 0, count - 1)]
        for offset, tap in enumerate(taps.tolist()):
            result[level] += tap * padded[offset : offset + count]
    return np.hstack(list(result))
