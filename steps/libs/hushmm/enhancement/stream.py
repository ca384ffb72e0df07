"""Enhancing audio of any length in bounded memory."""

import time
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from hushmm.base import Array, InputError
from hushmm.enhancement.bands import WINDOW_POWER, framing_at
from hushmm.enhancement.methods import Method
from hushmm.signal.resampling import resample
from hushmm.signal.stft import Framing, inner_spectra

MAX_CHANNELS = 32
MIN_NOISE_SECONDS = 0.1
_CHUNK_FRAMES = 64
_BLOCK_VALUES, _BLOCK_CHUNKS = 1 << 21, 40  # limits on the spectra that are cleaned at once
_FEWEST_CHUNKS = 4
_PATIENCE_SECONDS = 0.5  # how long live audio waits for a block to fill

Stalled = Callable[[], bool]  # whether live audio has nothing more just now
Observer = Callable[[Array, Array], None]  # the first channel's spectra, before and after


def _chunks(blocks: Iterable[Array], shift: int) -> Iterator[Array]:
    """(channels, samples) runs that overlap by `shift`, of the audio with both its ends mirrored."""
    size = (_CHUNK_FRAMES + 1) * shift
    held = None
    mirrored = False
    for block in blocks:
        held = block.T if held is None else np.hstack([held, block.T])
        if not mirrored and held.shape[1] > shift:
            held = np.hstack([held[:, shift:0:-1], held])
            mirrored = True
        while held.shape[1] >= size:
            yield held[:, :size]
            held = held[:, size - shift :]
    if held is not None and held.size:
        held = np.pad(held, ((0, 0), (0 if mirrored else shift, shift + -held.shape[1] % shift)), mode="reflect")
        yield held


def _analyse(framing: Framing, chunk: Array) -> Array:
    """Spectra (channels, frames, bins), without the offset. Frames of digital silence stay silent."""
    spectra = []
    for samples in chunk:
        runs = samples.reshape(-1, framing.shift)
        live = (runs != runs[:, :1]).any(axis=1)
        if not live.all():
            runs = (runs - (runs[live].mean() if live.any() else 0)) * live[:, None]
        else:
            runs = runs - runs.mean()
        spectra.append(inner_spectra(runs.ravel(), framing, WINDOW_POWER))
    return np.stack(spectra) if len(spectra) > 1 else spectra[0][None]


def noise_spectra(samples: Array, rate: int, audio_rate: int) -> Array:
    """Spectra of a (samples, channels) noise sample, as they would be in audio at `audio_rate`."""
    if len(samples) < MIN_NOISE_SECONDS * rate or not np.ptp(samples, axis=0).any():
        raise InputError(f"a noise sample needs at least {MIN_NOISE_SECONDS} s that are not digital silence")
    framing = framing_at(audio_rate)
    chunks = _chunks([resample(samples, rate, audio_rate)], framing.shift)
    return np.concatenate([_analyse(framing, chunk) for chunk in chunks], axis=1)


def _cleaned(
    method: Method, chunks: Iterator[Array], is_stalled: Stalled | None, observe: Observer | None
) -> Iterator[Array]:
    """Spectra are cleaned many chunks at a time, with enough to spare on each side that no seam shows."""
    held: list[Array] = []  # the first `done` of these are only context
    margin = -(-method.reach // _CHUNK_FRAMES)
    done = 0
    released = time.monotonic()

    def release(end: int) -> Array:
        spectra = np.concatenate(held, axis=1)
        kept = slice(done * _CHUNK_FRAMES, sum(chunk.shape[1] for chunk in held[:end]))
        cleaned = method(spectra, kept)
        if observe:
            observe(spectra[0, kept], cleaned[0])
        return cleaned

    for chunk in chunks:
        held.append(chunk)
        ready = len(held) - done - margin
        full = ready >= np.clip(_BLOCK_VALUES // chunk.size, _FEWEST_CHUNKS, _BLOCK_CHUNKS)
        if full or (is_stalled and ready > 0 and (time.monotonic() > released + _PATIENCE_SECONDS or is_stalled())):
            yield release(done + ready)
            del held[: max(done + ready - margin, 0)]
            done = min(done + ready, margin)
            released = time.monotonic()
    if len(held) > done:
        yield release(len(held))


def enhance_stream(
    method: Method, blocks: Iterable[Array], is_stalled: Stalled | None = None, observe: Observer | None = None
) -> Iterator[Array]:
    """Blocks of float32 (samples, channels) in, and as many samples out. Live audio is cleaned as it comes."""
    np.empty(30 << 20, np.uint8)  # once glibc has freed a block this large, it reuses smaller ones without page faults
    framing = framing_at(method.rate)
    samples_due = 0
    shift = framing.shift
    window = framing.window(WINDOW_POWER)

    def counted() -> Iterator[Array]:
        nonlocal samples_due
        for block in blocks:
            if block.shape[1] > MAX_CHANNELS:
                raise InputError(f"there are {block.shape[1]} channels, and the limit is {MAX_CHANNELS}")
            samples_due += len(block)
            yield block

    tail: Array | None = None  # the second half of the last frame
    analysed = (_analyse(framing, chunk) for chunk in _chunks(counted(), shift))
    for spectra in _cleaned(method, analysed, is_stalled, observe):
        for start in range(0, spectra.shape[1], 2 * _CHUNK_FRAMES):  # small enough to stay in cache
            frames = np.fft.irfft(spectra[:, start : start + 2 * _CHUNK_FRAMES])
            frames *= window
            halves = frames[..., shift:] if tail is None else np.concatenate([tail, frames[..., shift:]], axis=1)
            waves = halves[:, :-1] + frames[:, 1 if tail is None else 0 :, :shift]
            tail = halves[:, -1:]
            ready = waves.reshape(len(waves), -1).T[:samples_due]
            samples_due -= len(ready)
            yield ready
