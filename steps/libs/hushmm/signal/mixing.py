"""Levels, and adding noise to speech at a chosen SNR."""

import zlib

import numpy as np

from hushmm.base import Array, InputError

REFERENCE_LEVEL_DB = -26.0  # speech level of prepared corpora, in dBFS


def seeded(*labels: object) -> np.random.Generator:
    """A generator that depends on the labels alone, so results never depend on the order of work."""
    return np.random.default_rng([zlib.crc32(str(label).encode()) for label in labels])


def level_db(samples: Array) -> float:
    return float(10 * np.log10(np.mean(np.square(samples, dtype=np.float64)) + 1e-30))


def amplitude(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def at_level(samples: Array, decibels: float) -> Array:
    return samples * amplitude(decibels - level_db(samples))


def _blocks(samples: Array, size: int) -> Array:
    size = max(min(size, len(samples)), 1)
    return samples[: len(samples) // size * size].reshape(-1, size)


def active_level_db(samples: Array, rate: int) -> float:
    """The level in dBFS of the 20 ms blocks that lie within 30 dB of the loudest."""
    blocks = _blocks(samples - samples.mean(), rate // 50)
    powers = np.mean(blocks**2, axis=1)
    return level_db(blocks[powers >= powers.max() / 1000])


def quietest_stretch(samples: Array, rate: int) -> Array:
    """The quietest 200 ms of an utterance, which stands for its background."""
    blocks = _blocks(samples, rate // 5)
    return blocks[np.argmin(blocks.var(axis=1))]


def crossfade(pieces: list[Array], overlap: int) -> Array:
    """Join unrelated pieces of noise at constant power and with no clicks."""
    rise = np.sin(np.pi / 2 * (np.arange(overlap) + 0.5) / overlap).astype("f")
    usable = [piece.copy() for piece in pieces if len(piece) >= 2 * overlap]
    if not usable:
        raise InputError("the audio is too short to take a background sample from")
    for earlier, later in zip(usable, usable[1:], strict=False):  # noqa: RUF007
        later[:overlap] = later[:overlap] * rise + earlier[-overlap:] * rise[::-1]
    return np.concatenate([piece[:-overlap] for piece in usable])


def excerpt(noise: Array, length: int, rng: np.random.Generator) -> Array:
    """A random run of `length` rows, repeating the noise only if it is too short."""
    if length > len(noise):
        return noise.take(rng.integers(len(noise)) + np.arange(length), axis=0, mode="wrap")
    start = rng.integers(len(noise) - length + 1)
    return noise[start : start + length]


def add_noise(speech: Array, noise: Array, noise_level_db: float, rng: np.random.Generator) -> Array:
    """Eq. 1, with a random excerpt of the noise brought to an exact level."""
    piece = excerpt(noise, len(speech), rng)
    if not piece.any():
        raise InputError("the noise excerpt is digital silence, so it cannot be scaled to an SNR")
    return speech + at_level(piece, noise_level_db)
