"""Random noises: recordings, crowds, and generated hiss, knocks, hum and music."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from hushmm.base import Array
from hushmm.mixer.acoustics import Acoustics, drift, log_uniform, unit_power, wander
from hushmm.signal.mixing import excerpt, seeded

_WHITE_SAMPLES = 1 << 20
_MAINS_HERTZ = (50, 60, 100, 120)
_SCALE = (0, 2, 4, 5, 7, 9, 11, 12, 14, 16)  # semitones
_CYCLE_POINTS = 4096


@dataclass(frozen=True)
class Sources:
    """How often each kind of noise is drawn, against the others. The defaults suit a small network."""

    hiss: float = 22
    knocks: float = 18
    hum: float = 2
    whine: float = 3
    music: float = 0
    babble: float = 13
    recording: float = 42
    steadied: float = 0
    ambience: float = 0
    variety: float = 0.15  # from 0 to 1: how often a recording is muffled, put in a room or played at a far speed


class Soundscape:
    """Each source is a method that returns a spectrum of the scene's length, at any level."""

    def __init__(self, sources: Sources, recordings: Sequence[Array], talkers: Sequence[Array]) -> None:
        self._recordings = recordings
        self._talkers = talkers
        self._variety = sources.variety
        self._white = seeded("white").standard_normal(_WHITE_SAMPLES, np.float32)
        shares = {self._hiss: sources.hiss, self._knocks: sources.knocks, self._hum: sources.hum}
        shares |= {self._whine: sources.whine, self._music: sources.music, self._babble: sources.babble}
        if len(recordings):
            shares |= {self._recording: sources.recording, self._steadied: sources.steadied}
            shares |= {self._ambience: sources.ambience}
        self._sources = list(shares)
        self._shares = np.array(list(shares.values())) / sum(shares.values())

    def __call__(self, scene: Acoustics) -> Array:
        """One to three sources together."""
        rng = scene.rng
        total = np.zeros(scene.length // 2 + 1, np.complex64)
        for number in range(rng.choice([1, 1, 1, 2, 2, 3])):
            source = self._sources[rng.choice(len(self._sources), p=self._shares)]
            total += unit_power(source(scene)) * (10 ** rng.uniform(-1, 0) if number else 1)
        return total

    def _played(self, scene: Acoustics, sounds: Sequence[Array], count: int, speeds: tuple[float, float]) -> Array:
        """The sum of some sounds, played at another speed by cutting or padding their spectrum."""
        rng = scene.rng
        length = scipy.fft.next_fast_len(int(scene.length * log_uniform(*speeds, rng)), real=True)
        total = np.zeros(length, np.float32)
        spread = rng.uniform(0.1, 0.5)
        for index in rng.integers(len(sounds), size=count):
            part = excerpt(sounds[index], length, rng)
            total += unit_power(part)[:: rng.choice([1, 1, 1, -1])] * rng.lognormal(0, spread)
        spectrum = scipy.fft.rfft(self._modulated(scene, total))
        bins = scene.length // 2 + 1
        return np.pad(spectrum[:bins], (0, max(bins - len(spectrum), 0)))

    def _modulated(self, scene: Acoustics, samples: Array) -> Array:
        rng = scene.rng
        if rng.random() > 0.3:
            return samples
        return samples * drift(len(samples), scene.seconds * log_uniform(0.3, 20, rng), rng.uniform(1, 5), rng)

    def _recoloured(self, scene: Acoustics, spectrum: Array, room_share: float) -> Array:
        """Much everyday noise is heard through walls and from afar, which leaves its bass."""
        rng = scene.rng
        curve = scene.colour(rng.uniform(0, 5))
        if rng.random() < 0.4 * self._variety:
            curve += scene.slope(rng.uniform(-7, 0))
        spectrum *= scene.response(curve)
        return spectrum * scene.diffuse_room() if rng.random() < room_share * self._variety else spectrum

    def _recording(self, scene: Acoustics) -> Array:
        speeds = (0.6, 1.5) if scene.rng.random() < 0.5 * self._variety else (0.93, 1.15)
        return self._recoloured(scene, self._played(scene, self._recordings, 1, speeds), 0.15)

    def _ambience(self, scene: Acoustics) -> Array:
        count = int(scene.rng.integers(3, 9))
        return self._recoloured(scene, self._played(scene, self._recordings, count, (0.7, 1.4)), 0.7)

    def _steadied(self, scene: Acoustics) -> Array:
        """A recording's spectrum with random phase."""
        magnitudes = np.abs(self._played(scene, self._recordings, 1, (0.6, 1.5)))
        white = excerpt(self._white, 2 * len(magnitudes), scene.rng).view(np.complex64)
        return self._recoloured(scene, magnitudes * white, 0)

    def _babble(self, scene: Acoustics) -> Array:
        voices = round(log_uniform(5, 30, scene.rng))
        return self._recoloured(scene, self._played(scene, self._talkers, voices, (0.85, 1.2)), 0.7)

    def _shaped(self, scene: Acoustics, samples: Array) -> Array:
        rng = scene.rng
        ripple = rng.uniform(0, 3) * wander(len(scene.hertz), rng.uniform(10, 60), rng)
        curve = scene.slope(rng.uniform(-9, 2)) + scene.colour(rng.uniform(0, 7)) + ripple
        return scene.spectrum(samples) * scene.response(curve - curve.max())

    def _hiss(self, scene: Acoustics) -> Array:
        return self._shaped(scene, self._modulated(scene, excerpt(self._white, scene.length, scene.rng)))

    def _knocks(self, scene: Acoustics) -> Array:
        """Clicks, clatter and bursts: sudden onsets that die away, at random or in rhythm. Some of them ring."""
        rng = scene.rng
        gap = scene.rate / log_uniform(0.5, 12, rng)
        regularity = rng.choice([1, 1, 50])
        gaps = gap * rng.gamma(regularity, 1 / regularity, int(scene.length / gap) + 2)
        onsets = (np.cumsum(gaps) - gaps[0] * rng.random()).astype(int)
        decay = scene.rate * log_uniform(0.002, 0.25, rng)
        hold = scene.rate * rng.choice([0, 0, 0, 0.1, 0.3])
        ages = np.arange(int(hold + 7 * decay), dtype="f")
        shape = np.exp(-np.maximum(ages - hold, 0) / decay, dtype="f")
        ringing = rng.random() < 0.4
        samples = excerpt(self._white, scene.length, rng) * 10 ** rng.uniform(-3, -0.7)
        for onset in onsets[onsets < scene.length]:
            strike = excerpt(self._white, len(ages), rng) * shape
            if ringing:
                modes = np.sin(rng.uniform(0.1, np.pi, (3, 1)).astype("f") * ages).sum(axis=0)
                strike = strike * shape**4 + modes * shape
            samples[onset : onset + len(strike)] += strike[: scene.length - onset] * rng.lognormal(0, 0.6)
        return self._shaped(scene, samples)

    def _hum(self, scene: Acoustics) -> Array:
        """The buzz of mains or an engine: a low note with many partials and no vibrato."""
        rng = scene.rng
        bins = scene.length // 2 + 1
        pitch = rng.choice(_MAINS_HERTZ) * rng.normal(1, 0.003) if rng.random() < 0.7 else rng.uniform(20, 85)
        orders = np.arange(1, min(log_uniform(3, 300, rng), scene.rate / 2 / pitch), rng.choice([1, 1, 2]))
        strengths = orders ** rng.uniform(-1.5, 0) * rng.lognormal(0, rng.uniform(0, 1), len(orders))
        phases = rng.uniform(0, 2 * np.pi, len(orders)) * rng.choice([0, 1])  # in phase, they make pulses
        spectrum = np.zeros(bins, np.complex64)
        spectrum[np.rint(orders * pitch * scene.seconds).astype(int).clip(max=bins - 1)] = strengths * np.exp(
            1j * phases
        )
        return spectrum * scene.response(scene.colour(rng.uniform(0, 3)))

    def _whine(self, scene: Acoustics) -> Array:
        """Whistles, beeps and sirens: a few partials whose pitch may drift."""
        rng = scene.rng
        base = log_uniform(150, 0.45 * scene.rate, rng)
        count = rng.integers(1, 5)
        ratios = np.arange(1, count + 1) if rng.random() < 0.4 else np.append(1, rng.uniform(1, 8, count - 1))
        ratios = ratios[ratios * base < scene.rate / 2]
        pitch = base * drift(scene.length, scene.seconds, rng.choice([0, 0, 0.05, 1]), rng)
        turns = np.cumsum(pitch, dtype=float) / scene.rate
        samples = np.zeros(scene.length, np.float32)
        for ratio in ratios:
            samples += rng.lognormal(0, 1) * np.sin((2 * np.pi * ratio * turns).astype("f"))
        if rng.random() < 0.3:
            samples *= np.arange(scene.length) * (log_uniform(0.5, 6, rng) / scene.rate) % 1 < rng.uniform(0.2, 0.8)
        return scene.spectrum(samples)

    def _music(self, scene: Acoustics) -> Array:
        """Chords on a beat, plucked or held, from two instruments."""
        rng = scene.rng
        samples = np.zeros(scene.length, np.float32)
        beat = int(scene.rate * log_uniform(0.12, 0.9, rng))
        key = log_uniform(55, 110, rng)
        for octave in rng.integers(0, 4, 2):
            orders = np.arange(1, rng.integers(3, 14) if octave < 3 else 4)
            partials = orders ** rng.uniform(-2, -0.5) * rng.lognormal(0, 0.7, len(orders))
            cycle = scipy.fft.irfft(
                np.append(0, partials * np.exp(6j * rng.random(len(orders)))), _CYCLE_POINTS
            ).astype("f")
            period = beat * rng.choice([1, 2, 4])
            plucked = rng.random() < 0.7
            ages = np.arange(int(period * rng.uniform(0.8, 2)), dtype="f")
            shape = np.minimum(np.minimum(ages, ages[::-1]) / (scene.rate * (0.003 if plucked else 0.05)), 1)
            shape *= np.exp(ages * (-plucked / scene.rate / log_uniform(0.1, 1, rng)))
            for onset in range(-int(rng.integers(period)), scene.length, period):
                heard = slice(max(-onset, 0), scene.length - onset)
                for semitones in rng.choice(_SCALE, rng.integers(1, 4) if plucked else 3, replace=False):
                    step = float(key * 2 ** (octave + semitones / 12) / scene.rate * _CYCLE_POINTS)
                    note = cycle[(ages[heard] * step).astype(np.int32) % _CYCLE_POINTS] * shape[heard]
                    samples[max(onset, 0) :][: len(note)] += note * rng.uniform(0.4, 1)
        return self._recoloured(scene, scene.spectrum(samples), 0.7)
