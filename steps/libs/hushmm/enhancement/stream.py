"""Enhancing audio of any length in bounded memory."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from hushmm.base import Array, InputError
from hushmm.enhancement.bands import WINDOW_POWER, Filterbank, filterbank
from hushmm.enhancement.gains import EnhanceOptions, Enhancer, estimate_gains
from hushmm.signal.stft import inner_spectra, overlap_add

MAX_CHANNELS = 32
MIN_NOISE_SECONDS = 0.1
_CHUNK_FRAMES = 128  # two seconds: more than a gain can see to either side, so blocks leave no seams
_BLOCK_SAMPLES, _BLOCK_CHUNKS = 1 << 22, 32  # limits on what is held at once

Observer = Callable[[Array, Array, Array], None]  # the first channel's band energies, gains and presence


def _chunks(blocks: Iterable[Array], shift: int) -> Iterator[Array]:
    """(channels, samples) runs that overlap by `shift`, of the audio with both its ends mirrored."""
    size, held, mirrored = (_CHUNK_FRAMES + 1) * shift, None, False
    for block in blocks:
        held = block.T if held is None else np.hstack([held, block.T])
        if not mirrored and held.shape[1] > shift:
            held, mirrored = np.hstack([held[:, shift:0:-1], held]), True
        while held.shape[1] >= size:
            yield held[:, :size]
            held = held[:, size - shift :]
    if held is not None and held.size:
        held = np.pad(held, ((0, 0), (0 if mirrored else shift, shift + -held.shape[1] % shift)), mode="reflect")
        yield held


def _analyse(bank: Filterbank, chunk: Array) -> list[Array]:
    """Each channel's spectra, without its offset. Frames of digital silence stay silent."""
    spectra = []
    for samples in chunk:
        runs = samples.reshape(-1, bank.framing.shift)
        live = (runs != runs[:, :1]).any(axis=1)
        if not live.all():
            runs = (runs - (runs[live].mean() if live.any() else 0)) * live[:, None]
        else:
            runs = runs - runs.mean()
        spectra.append(inner_spectra(runs.ravel(), bank.framing, WINDOW_POWER))
    return spectra


def noise_energies(samples: Array, rate: int, audio_rate: int) -> list[Array]:
    """Each channel's band energies of a (samples, channels) noise sample, on the scale of audio at `audio_rate`."""
    if len(samples) < MIN_NOISE_SECONDS * rate or not np.ptp(samples, axis=0).any():
        raise InputError(f"a noise sample needs at least {MIN_NOISE_SECONDS} s that are not digital silence")
    bank, target = filterbank(rate), filterbank(audio_rate)
    chunks = [_analyse(bank, chunk) for chunk in _chunks([samples], bank.framing.shift)]
    scale = (target.framing.length * audio_rate / (bank.framing.length * rate)) * target.analysis.any(axis=0)
    return [bank.energies(np.vstack(channel)) * scale.astype("f") for channel in zip(*chunks, strict=True)]


def enhance_stream(
    model: Enhancer,
    blocks: Iterable[Array],
    rate: int,
    options: EnhanceOptions,
    noise: list[Array] | None = None,
    observe: Observer | None = None,
) -> Iterator[Array]:
    """Blocks of float32 (samples, channels) in, and as many samples out. Channels are treated apart."""
    np.empty(30 << 20, np.uint8)  # once glibc has freed a block this large, it reuses smaller ones without page faults
    bank, owed = filterbank(rate), 0
    shift, window = bank.framing.shift, bank.framing.window(WINDOW_POWER)

    def counted() -> Iterator[Array]:
        nonlocal owed
        for block in blocks:
            if block.shape[1] > MAX_CHANNELS:
                raise InputError(f"there are {block.shape[1]} channels, and the limit is {MAX_CHANNELS}")
            owed += len(block)
            yield block

    tails: Array | None = None
    for spectra in _scaled_chunks(model, bank, _chunks(counted(), shift), options, noise, observe):
        waves = np.stack([overlap_add(np.fft.irfft(channel) * window, shift) for channel in spectra], axis=1)
        if tails is None:
            waves = waves[shift:]
        else:
            waves[:shift] += tails
        ready, tails = waves[:-shift][:owed], waves[-shift:]
        owed -= len(ready)
        yield ready


def _scaled_chunks(
    model: Enhancer,
    bank: Filterbank,
    chunks: Iterator[Array],
    options: EnhanceOptions,
    noise: list[Array] | None,
    observe: Observer | None,
) -> Iterator[list[Array]]:
    """Each chunk's spectra, scaled. Gains are found for many chunks at once, with one to spare on each side."""
    waiting: list[list[Array]] = []
    energies: list[list[Array]] = []  # of the waiting chunks, behind those of the chunk before them

    def release(count: int) -> Iterator[list[Array]]:
        first = _CHUNK_FRAMES * (len(energies) - len(waiting))
        for channel, parts in enumerate(zip(*energies, strict=True)):
            heard = np.vstack(parts)
            gains, presence = estimate_gains(model, heard, noise[channel % len(noise)] if noise else None, options)
            end = first
            for spectra in waiting[:count]:
                start, end = end, end + len(spectra[channel])
                bank.apply(spectra[channel], gains[start:end])
            if observe and channel == 0:
                observe(heard[first:end], gains[first:end], presence[first:end])
        del energies[:-2]
        for _ in range(count):
            yield waiting.pop(0)

    for chunk in chunks:
        if len(waiting) > max(min(_BLOCK_SAMPLES // max(chunk.size, 1), _BLOCK_CHUNKS), 1) and chunk.size:
            yield from release(len(waiting) - 1)
        waiting.append(_analyse(bank, chunk))
        energies.append([bank.energies(spectra) for spectra in waiting[-1]])
    yield from release(len(waiting))
