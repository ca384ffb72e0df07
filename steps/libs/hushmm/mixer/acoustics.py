"""Channels and rooms, as factors on one long spectrum of a whole example."""

from functools import lru_cache

import numpy as np
import scipy

from hushmm.base import Array
from hushmm.features.mfcc import mel_scale

_CURVE_POINTS = 1024
_DECAY_60_DB = np.log(1000)
_DRY_SECONDS = 0.25  # the reverberation time that a room is shortened to


def log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def gain_of(decibels: Array) -> Array:
    return np.exp(decibels * (np.log(10) / 20), dtype=np.float32)


def wander(count: int, knots: float, rng: np.random.Generator) -> Array:
    """A random curve of about unit spread, with `knots` independent values along `count` points."""
    values = rng.standard_normal(int(knots) + 3)
    return np.interp(rng.random() + np.linspace(0, knots, count), np.arange(len(values)), values).astype("f")


def drift(length: int, knots: float, spread_db: float, rng: np.random.Generator) -> Array:
    """Gains (length,) that wander slowly enough to hold still for 16 samples."""
    return np.repeat(gain_of(spread_db * wander(length // 16 + 1, knots, rng)), 16)[:length]


def unit_power(values: Array) -> Array:
    return values * np.float32((np.vdot(values, values).real / values.size + 1e-20) ** -0.5)


@lru_cache(maxsize=256)
def _curve_points(rate: int, length: int) -> tuple[Array, Array]:
    """Frequencies evenly spaced in mel, and the one nearest to each bin."""
    mels = mel_scale(scipy.fft.rfftfreq(length, 1 / rate))
    hertz = 700 * np.expm1(np.linspace(0, mels[-1], _CURVE_POINTS) / 1127)
    return hertz, np.rint(mels / mels[-1] * (_CURVE_POINTS - 1)).astype(np.intp)


class Acoustics:
    """Draws responses for signals of `length` samples. A curve is in dB, at the frequencies `hertz`."""

    def __init__(self, rate: int, length: int, rng: np.random.Generator) -> None:
        self.rate = rate
        self.length = length
        self.rng = rng
        self.seconds = length / rate
        self.hertz, self._point_of_bin = _curve_points(rate, length)

    def spectrum(self, samples: Array) -> Array:
        return scipy.fft.rfft(samples, self.length)

    def waveform(self, spectrum: Array) -> Array:
        return scipy.fft.irfft(spectrum, self.length)

    def response(self, curve: Array) -> Array:
        return gain_of(curve).take(self._point_of_bin)

    def colour(self, spread_db: float) -> Array:
        """A smooth curve with a tilt, as microphones have."""
        tilt = self.rng.normal(0, 1.5) * np.linspace(-1, 1, _CURVE_POINTS)
        return spread_db * (wander(_CURVE_POINTS, self.rng.uniform(1, 9), self.rng) + tilt)

    def slope(self, db_per_octave: float) -> Array:
        """A curve that is flat in the deep bass and then falls, or rises."""
        corner = log_uniform(30, 600, self.rng)
        return db_per_octave * np.log2(1 + self.hertz / corner)

    def band_pass(self, low: float, high: float) -> Array:
        below = (low / (self.hertz + 1)) ** self.rng.uniform(4, 20)
        above = (self.hertz / high) ** self.rng.uniform(20, 90)
        return np.maximum(-10 * np.log10((1 + below) * (1 + above)), self.rng.uniform(-90, -35))

    def _reflections(self, seconds: float) -> Array:
        """Echoes of unit energy: sparse at first, then dense, with the treble dying sooner."""
        rng = self.rng
        count = min(int(seconds * self.rate), self.length)
        time = np.arange(count, dtype="f") / self.rate
        density = np.minimum(0.004 + (time / rng.uniform(0.03, 0.12)) ** 2, 1)
        arrived = (rng.random(count, "f") < density) & (time > rng.uniform(0.001, 0.012))
        echoes = rng.standard_normal(count, "f") * arrived / np.sqrt(density)
        bass = np.convolve(echoes, np.array([0.25, 0.5, 0.25], "f"), "same")
        decay = np.exp(time * np.float32(-_DECAY_60_DB / seconds))
        echoes = bass * decay + (echoes - bass) * decay ** rng.uniform(1, 2)
        return unit_power(echoes) / count**0.5

    def diffuse_room(self) -> Array:
        """The response to a far source."""
        return self.spectrum(self._reflections(self.rng.uniform(0.2, 1.2))) + self.rng.uniform(0, 1)

    def room(self) -> tuple[Array, Array]:
        """The response to a talker, and that of the same room with a short reverberation."""
        seconds = log_uniform(0.15, 1.1, self.rng)
        echoes = self._reflections(seconds) * 10 ** (self.rng.uniform(-14, 4) / 20)
        faster = _DECAY_60_DB * max(1 / _DRY_SECONDS - 1 / seconds, 0) / self.rate
        shortened = echoes * np.exp(-faster * np.arange(len(echoes), dtype="f"), dtype="f")
        return 1 + self.spectrum(echoes), 1 + self.spectrum(shortened)
