"""Synthetic noises."""

import numpy as np

from hushmm.base import Array, InputError
from hushmm.signal.mixing import seeded

GENERATED = "generated:"  # in place of a recording, in front of a generator's name
_SECONDS = 60


def coloured_noise(length: int, rate: int, decibels_at: dict[float, float], rng: np.random.Generator) -> Array:
    """Gaussian noise of unit power whose spectrum passes through the given {hertz: dB} points."""
    hertz = np.fft.rfftfreq(length, 1 / rate)
    gains = np.interp(np.log(hertz + 1), np.log(list(decibels_at)), list(decibels_at.values()))
    noise = np.fft.irfft(np.fft.rfft(rng.standard_normal(length)) * 10 ** (gains / 20), length)
    return noise / noise.std()


def _car(time: Array, rate: int, rng: np.random.Generator) -> Array:
    road = coloured_noise(len(time), rate, {20: -10, 80: 0, 400: -10, 1000: -18, 4000: -32}, rng)
    turns = np.cumsum(45 + 2 * np.sin(0.4 * time)) / rate
    return road + sum(0.4 / order * np.sin(2 * np.pi * order * turns) for order in range(1, 5))


def _helicopter(time: Array, rate: int, rng: np.random.Generator) -> Array:
    wash = coloured_noise(len(time), rate, {20: -6, 150: 0, 800: -5, 2000: -14, 4000: -20}, rng)
    blades = 1 + 0.5 * np.sin(np.pi * 21 * time) ** 6
    return wash * blades + 0.15 * np.sin(2 * np.pi * 1150 * time) + 0.08 * np.sin(2 * np.pi * 2300 * time)


def generate_noise(name: str, rate: int) -> Array:
    generators = {"car": _car, "helicopter": _helicopter}
    if name not in generators:
        raise InputError(f"there is no generator '{name}', only {' and '.join(generators)}")
    return generators[name](np.arange(_SECONDS * rate) / rate, rate, seeded(name)).astype("f")
