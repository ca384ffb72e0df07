"""Random noises and channels to train networks on, made directly as short-time spectra (frames, bins)."""

from collections.abc import Mapping, Sequence

import numpy as np

from hushmm.base import Array
from hushmm.signal.mfcc import mel_scale
from hushmm.signal.mixing import excerpt, seeded
from hushmm.signal.resampling import resample
from hushmm.signal.stft import Framing, inner_spectra, power_of

_BANK_SECONDS = 20
_SPEED_STEPS = 48
_SPEEDS = (0.7, 0.8, 0.9, 0.96, 1.0, 1.06, 1.15, 1.35)
_CROWDS = (4, 5, 7, 10, 16, 30)  # talkers in a synthetic babble


def wander(count: int, knots: float, rng: np.random.Generator) -> Array:
    """A random curve of about unit spread, with `knots` independent values along `count` points."""
    values = rng.standard_normal(int(knots) + 3)
    return np.interp(rng.random() + np.linspace(0, knots, count), np.arange(len(values)), values).astype("f")


def gain_of(decibels: Array) -> Array:
    return np.exp(decibels * (np.log(10) / 20), dtype=np.float32)


def at_speed(samples: Array, speed: float) -> tuple[Array, float]:
    """The audio played about so much faster, and the exact speed. Simple ratios resample many times as fast."""
    steps = round(_SPEED_STEPS * speed)
    return resample(samples, 400 * steps, 400 * _SPEED_STEPS), steps / _SPEED_STEPS


def unit_power(spectra: Array) -> Array:
    return spectra * np.float32((np.vdot(spectra, spectra).real / spectra.size + 1e-20) ** -0.5)


def talkers(audio: Mapping[str, Array], most: int = 300) -> list[Array]:
    """An even sample of the utterances, small enough to hold."""
    return [audio[key] for key in sorted(audio)[:: len(audio) // most + 1]]


class Scenery:
    """Draws noises and channels for spectra of one framing."""

    def __init__(
        self, framing: Framing, window_power: float, recordings: Sequence[Array], speech: Sequence[Array]
    ) -> None:
        """Babble is made from `speech`. Long recordings count with their first two minutes."""
        self.framing, self._window_power = framing, window_power
        self._hertz = framing.frequencies
        self._mel = mel_scale(self._hertz) / mel_scale(self._hertz[-1])
        rng, length = seeded("scenery"), _BANK_SECONDS * framing.rate
        self._white = unit_power(self.spectra(rng.standard_normal(3 * length, np.float32)))
        self._recorded = [
            self.spectra(at_speed(samples[: 6 * length], speed)[0]) for samples in recordings for speed in _SPEEDS
        ]
        self._babble = [self.spectra(self._crowd(speech, talkers, 2 * length, rng)) for talkers in _CROWDS]

    def spectra(self, samples: Array) -> Array:
        return inner_spectra(samples, self.framing, self._window_power)

    def _crowd(self, speech: Sequence[Array], talkers: int, length: int, rng: np.random.Generator) -> Array:
        total = np.zeros(length, np.float32)
        for _ in range(2 * talkers):  # utterances are about half pauses
            start = 0
            while start < length:
                voice = at_speed(speech[int(rng.integers(len(speech)))], rng.uniform(0.8, 1.3))[0]
                voice = voice[:: rng.choice([1, -1])][rng.integers(len(voice) // 2 + 1) :][: length - start]
                total[start : start + len(voice)] += voice / (voice.std() + 1e-9)
                start += max(len(voice), 1)
        return total

    def colour(self, spread_db: float, rng: np.random.Generator) -> Array:
        """A smooth random frequency response (bins,)."""
        curve = wander(64, rng.uniform(1, 9), rng) + rng.normal(0, 1.5) * np.linspace(-1, 1, 64)
        return gain_of(spread_db * np.interp(self._mel, np.linspace(0, 1, 64), curve))

    def band_limits(self, rng: np.random.Generator) -> Array:
        """The response of a telephone-like band-pass filter (bins,)."""
        low, high = rng.uniform(60, 400), rng.uniform(3000, max(4000, 0.8 * self._hertz[-1]))
        response = (1 + (low / (self._hertz + 1)) ** rng.uniform(4, 20)) * (
            1 + (self._hertz / high) ** rng.uniform(20, 90)
        )
        return np.maximum(response**-0.5, 10 ** rng.uniform(-3.5, -1.5)).astype("f")

    def hiss(self, frames: int, rng: np.random.Generator) -> Array:
        return excerpt(self._white, frames, rng)

    def _generated(self, frames: int, rng: np.random.Generator) -> Array:
        slope = gain_of(rng.uniform(-9, 2) * np.log2(self._hertz + rng.uniform(30, 600)))
        ripple = gain_of(rng.uniform(0, 3) * wander(len(self._hertz), rng.uniform(10, 60), rng))
        return self.hiss(frames, rng) * (self.colour(rng.uniform(0, 7), rng) * ripple * slope / slope.max())

    def _strikes(self, frames: int, rng: np.random.Generator) -> Array:
        """Knocks, clatter and bursts: sudden onsets that die away, at random or in rhythm."""
        per_second = self.framing.rate / self.framing.shift
        gap = per_second / np.exp(rng.uniform(np.log(0.5), np.log(12)))
        onsets = np.cumsum(gap * rng.gamma(shape := rng.choice([1, 1, 50]), 1 / shape, int(frames / gap) + 2)) - gap / 2
        ages = np.arange(frames)[:, None] - np.floor(onsets)
        decay = per_second * np.exp(rng.uniform(np.log(0.01), np.log(0.25)))
        hold = rng.choice([0, 0, 0.1, 0.4]) * per_second * rng.random(len(onsets))
        strengths = rng.lognormal(0, 0.6, len(onsets)) * (
            wander(len(onsets), frames / per_second * 2, rng) > rng.uniform(-3, 0.5)
        )
        envelopes = np.where(ages >= 0, np.exp(-np.clip((ages - hold) / decay, 0, 20)), 0) * strengths
        timbres = np.stack([self.colour(5, rng) for _ in range(3)])[rng.integers(3, size=len(onsets))]
        return self._generated(frames, rng) * (envelopes.astype("f") @ timbres + 10 ** rng.uniform(-2.3, -0.7))

    def _tones(self, frames: int, rng: np.random.Generator) -> Array:
        """Hum, whine and sirens: a few partials whose pitch may drift."""
        base, count = np.exp(rng.uniform(np.log(40), np.log(2500))), rng.integers(1, 9)
        ratios = np.arange(1, count + 1) if rng.random() < 0.6 else rng.uniform(1, 8, count)
        length = (frames - 1) * self.framing.shift + self.framing.length
        pitch = base * np.exp(rng.choice([0, 0.005, 0.1]) * wander(length, length / self.framing.rate, rng))
        turns = np.cumsum(pitch, dtype=float) / self.framing.rate
        ratios = ratios[ratios * base < self._hertz[-1]]
        partials = np.sin((2 * np.pi * ratios).astype("f")[:, None] * turns.astype("f"))
        tones = unit_power(self.spectra(rng.lognormal(0, 1, len(ratios)).astype("f") @ partials))
        return tones + unit_power(self._generated(frames, rng)) * rng.uniform(0.05, 1)

    def _source(self, frames: int, rng: np.random.Generator) -> Array:
        kind = rng.random()
        if kind < 0.15:
            return self._strikes(frames, rng)
        if kind < 0.2:
            return self._tones(frames, rng)
        if kind < 0.42 or (kind > 0.55 and not self._recorded):
            noise = self._generated(frames, rng)
        else:
            bank = self._recorded if kind > 0.55 else self._babble
            recording, direction = bank[rng.integers(len(bank))], rng.choice([1, 1, -1])
            noise = excerpt(recording, frames, rng)[::direction] * self.colour(rng.uniform(0, 5), rng)
        if rng.random() < 0.35:
            seconds = frames * self.framing.shift / self.framing.rate
            noise *= gain_of(rng.uniform(1, 5) * wander(frames, seconds * np.exp(rng.uniform(-1, 3)), rng))[:, None]
        return noise

    def noise(self, frames: int, rng: np.random.Generator) -> Array:
        """One to three sources together, at unit mean power."""
        total = unit_power(self._source(frames, rng))
        for _ in range(rng.choice([0, 0, 0, 1, 1, 2])):
            total += unit_power(self._source(frames, rng)) * 10 ** rng.uniform(-0.8, 0)
        return unit_power(total)


def active_power(spectra: Array) -> float:
    """The mean power of the frames within 30 dB of the loudest."""
    powers = power_of(spectra).mean(axis=1)
    return float(powers[powers >= powers.max() / 1000].mean()) + 1e-20
