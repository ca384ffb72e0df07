"""What voices do that read speech lacks: whispers, shouts, held notes and laughs, resynthesised from real vowels."""

from collections.abc import Callable, Sequence

import numpy as np
import scipy

from hushmm.base import Array
from hushmm.mixer.acoustics import drift, log_uniform, unit_power, wander
from hushmm.signal.mixing import active_level_db, amplitude, excerpt
from hushmm.signal.resampling import at_speed
from hushmm.signal.stft import Framing, istft, power_of, stft

_FRAMING = Framing(16000, 512, 128)
_FRAMES_PER_SECOND = _FRAMING.rate / _FRAMING.shift
_ENVELOPE_CEPSTRA = 30  # formants, without the harmonics of any voice below 500 Hz
_VOICING_HERTZ = 2500  # a frame with most of its power below this is voiced


def _cepstra(samples: Array) -> tuple[Array, Array]:
    """Each frame's minimum-phase cepstrum of the vocal tract, and the voiced share of its power."""
    power = power_of(stft(samples, _FRAMING))
    power += 1e-7 * power.mean() + 1e-20
    cepstra = scipy.fft.irfft(np.log(power))[:, :_ENVELOPE_CEPSTRA]
    cepstra[:, 0] /= 2
    return cepstra, power[:, _FRAMING.frequencies < _VOICING_HERTZ].sum(axis=1) / power.sum(axis=1)


def _vowels(samples: Array, count: int, rng: np.random.Generator) -> Array:
    """The cepstra of some loud voiced frames, all at one level."""
    cepstra, voicing = _cepstra(samples)
    loudest = np.argsort(cepstra[:, 0] + 10 * voicing)[-len(cepstra) // 4 :]
    vowels = cepstra[rng.choice(loudest, count)]
    vowels[:, 0] -= np.log(np.exp(2 * scipy.fft.rfft(vowels, _FRAMING.fft_size).real).mean(axis=1)) / 2
    return vowels


def _synthesise(cepstra: Array, pitch: Array, voicing: Array, rng: np.random.Generator) -> Array:
    """Pulses and breath through a vocal tract. The arguments are by frame; the pitch is in Hz."""
    length = len(cepstra) * _FRAMING.shift
    hertz = np.interp(np.arange(length) / _FRAMING.shift, np.arange(len(pitch)), pitch)
    half_angle = (np.cumsum(hertz / _FRAMING.rate) % 1 - 0.5).astype("f") * np.float32(np.pi) + np.float32(1e-6)
    partials = (_FRAMING.rate / 2 / hertz).astype(int).clip(max=rng.choice([12, 30, 200, 200])).astype("f")
    pulses = unit_power(np.sin((2 * partials + 1) * half_angle) / np.sin(half_angle) - 1)
    onset = log_uniform(1500, 40000, rng)  # breath outweighs the pulses above this frequency
    periodic = (voicing[:, None] / (1 + (_FRAMING.frequencies / onset) ** 3)).astype("f")
    source = stft(pulses, _FRAMING) * np.sqrt(periodic)
    source += stft(rng.standard_normal(length, np.float32), _FRAMING) * np.sqrt(1 - periodic)
    return istft(source * np.exp(scipy.fft.rfft(cepstra.astype("f"), _FRAMING.fft_size)), _FRAMING, length)


def _brightened(cepstra: Array, nepers: float) -> Array:
    """With less bass against the treble, as in a pressed or a whispering voice."""
    return cepstra - nepers * (np.arange(_ENVELOPE_CEPSTRA) > 0) / np.arange(_ENVELOPE_CEPSTRA).clip(1)


def whisper(samples: Array, rng: np.random.Generator) -> Array:
    cepstra, _ = _cepstra(samples)
    return _synthesise(_brightened(cepstra, rng.uniform(0.5, 1.3)), np.full(len(cepstra), 100), 0 * cepstra[:, 0], rng)


def shout(samples: Array, rng: np.random.Generator) -> Array:
    cepstra, voicing = _cepstra(samples)
    slower = np.arange(0, len(cepstra), rng.uniform(0.5, 1)).astype(int).clip(max=len(cepstra) - 1)
    tune = 0.15 * wander(len(slower), 3 * len(slower) / _FRAMES_PER_SECOND, rng) + rng.normal(0, 0.004, len(slower))
    pitch = log_uniform(220, 600, rng) * np.exp(tune)
    voiced = np.clip(3 * voicing[slower] - 1.7, 0, 1)
    return _synthesise(_brightened(cepstra[slower], rng.uniform(0, 0.7)), pitch, voiced, rng)


def _glided(values: Array, frames: int) -> Array:
    """Each column with its steps spread over some frames."""
    totals = np.cumsum(np.pad(values, [(frames, 0)] + [(0, 0)] * (values.ndim - 1), mode="edge"), axis=0)
    return (totals[frames:] - totals[:-frames]) / frames


def song(samples: Array, rng: np.random.Generator) -> Array:
    """A phrase of held notes, with anything from no vibrato to a wide one."""
    notes = rng.choice([1, 1, 2, 4, 8])
    frames = (rng.uniform(2, 7) * _FRAMES_PER_SECOND * rng.dirichlet(np.full(notes, 3))).astype(int) + 10
    time = np.arange(frames.sum()) / _FRAMES_PER_SECOND
    semitones = _glided(np.repeat(rng.integers(-4, 5, notes), frames), int(rng.integers(3, 15)))
    vibrato = np.sin(2 * np.pi * rng.uniform(4.5, 7) * time + 0.4 * wander(len(time), time[-1], rng))
    semitones += vibrato * rng.choice([0, 1, 1]) * log_uniform(0.1, 1, rng)
    semitones += log_uniform(0.01, 0.2, rng) * wander(len(time), time[-1] * log_uniform(2, 20, rng), rng)
    cepstra = _glided(np.repeat(_vowels(samples, notes, rng), frames, axis=0), int(rng.integers(5, 25)))
    swell = np.minimum(time, time[-1] - time) / log_uniform(0.02, 0.4, rng)
    cepstra[:, 0] += np.log(swell.clip(1e-3, 1))
    sung = _synthesise(cepstra, log_uniform(105, 750, rng) * 2 ** (semitones / 12), np.ones(len(time)), rng)
    return sung * drift(len(sung), 2 * time[-1], rng.uniform(0, 2), rng)


def laugh(samples: Array, rng: np.random.Generator) -> Array:
    """Breathy syllables on one vowel, whose pitch and level fall."""
    progress = np.linspace(0, 1, int(rng.uniform(0.8, 2.5) * _FRAMES_PER_SECOND))
    syllables = rng.uniform(4, 7) * len(progress) / _FRAMES_PER_SECOND
    beat = (syllables * progress + 0.1 * wander(len(progress), syllables, rng)) % 1
    voiced = np.sin(np.pi * np.minimum(beat / rng.uniform(0.4, 0.8), 1)) ** 2
    cepstra = np.repeat(_vowels(samples, 1, rng), len(progress), axis=0)
    cepstra[:, 0] += np.log(voiced + log_uniform(0.02, 0.3, rng)) - rng.uniform(0, 1.5) * progress
    tune = 0.1 * wander(len(progress), syllables, rng) - rng.uniform(0, 0.4) * (progress + beat / 2)
    pitch = log_uniform(170, 650, rng) * np.exp(tune)
    return _synthesise(cepstra, pitch, np.minimum(voiced * rng.uniform(0.7, 3), 1), rng)


def laughing_together(samples: Array, rng: np.random.Generator) -> Array:
    """A few people, who would otherwise be taken for babble."""
    total = np.zeros(4 * _FRAMING.rate, np.float32)
    for _ in range(rng.integers(2, 9)):
        voice = laugh(samples, rng) * rng.lognormal(0, 0.5)
        total[rng.integers(int(1.4 * _FRAMING.rate)) :][: len(voice)] += voice
    return np.trim_zeros(total)


_Style = Callable[[Array, np.random.Generator], Array]
_STYLES: tuple[_Style, ...] = (whisper, shout, song, song, laugh, laughing_together)
_STYLED_SHARE = 0.08


def _turn(utterances: Sequence[Array], length: int, rng: np.random.Generator) -> Array:
    """At most about `length` samples of one voice, at an active level of 0 dB."""
    speed = rng.choice([1, log_uniform(0.82, 1.25, rng), log_uniform(1.2, 1.5, rng)], p=[0.25, 0.69, 0.06])
    samples = utterances[int(rng.integers(len(utterances)))]
    level = active_level_db(samples, _FRAMING.rate)
    samples = at_speed(excerpt(samples, min(len(samples), int(length * speed) + 1000), rng), speed)[0]
    if rng.random() < _STYLED_SHARE:
        samples = _STYLES[rng.integers(len(_STYLES))](samples, rng)
        level = active_level_db(samples, _FRAMING.rate)
    return samples * amplitude(-level)


def conversation(utterances: Sequence[Array], length: int, rng: np.random.Generator) -> Array:
    """Turns of random voices at 16 kHz, with pauses and slight overlaps. Some are much quieter than the rest."""
    total = np.zeros(length, np.float32)
    fade = np.linspace(0, 1, 80, dtype="f")
    start = int(rng.choice([0, 0, 0, 1]) * rng.uniform(0, 0.5) * length)
    while start < 0.9 * length:
        longest = length if rng.random() < 0.8 else int(rng.uniform(0.3, 0.7) * length)
        turn = _turn(utterances, longest, rng) * amplitude(rng.uniform(-20, -5) if rng.random() < 0.15 else 0)
        turn[-len(fade) :] *= fade[::-1]
        if start:
            turn[: len(fade)] *= fade
        total[start : start + len(turn)] += turn[: length - start]
        start += len(turn) + int(max(rng.exponential(0.4) - 0.15, -0.1) * _FRAMING.rate)
    return total
