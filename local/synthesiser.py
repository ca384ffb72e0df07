"""A small source-filter synthesiser of the ten English digits."""

from typing import NamedTuple

import numpy as np

from hushmm.base import Array
from hushmm.signal.stft import Framing, istft, stft


class Voice(NamedTuple):
    pitch: float  # Hz
    formant_scale: float
    tempo: float
    breath: float


class Sound(NamedTuple):
    formants: tuple[float, float, float]  # Hz, for an adult male
    voicing: float
    friction: float
    friction_centre: float
    seconds: float


def _vowel(first: float, second: float, third: float, seconds: float = 0.13, voicing: float = 1.0) -> Sound:
    return Sound((first, second, third), voicing, 0.0, 3000, seconds)


def _hiss(strength: float, centre: float, seconds: float, voicing: float = 0.0) -> Sound:
    return Sound((300, 1500, 2500), voicing, strength, centre, seconds)


SOUNDS = {
    "i": _vowel(280, 2250, 2950),
    "I": _vowel(400, 1950, 2550, 0.1),
    "e": _vowel(470, 2000, 2600),
    "E": _vowel(550, 1780, 2480, 0.11),
    "a": _vowel(720, 1180, 2450, 0.15),
    "^": _vowel(630, 1200, 2400),
    "@": _vowel(500, 1450, 2450, 0.06),
    "O": _vowel(550, 850, 2420, 0.15),
    "o": _vowel(450, 900, 2350),
    "u": _vowel(310, 900, 2250, 0.2),
    "r": _vowel(400, 1150, 1550, 0.08, 0.7),
    "w": _vowel(300, 620, 2200, 0.08, 0.5),
    "n": _vowel(250, 1400, 2600, 0.09, 0.3),
    "s": _hiss(0.3, 3600, 0.12),
    "z": _hiss(0.2, 3500, 0.09, 0.2),
    "f": _hiss(0.1, 2000, 0.1),
    "v": _hiss(0.06, 2000, 0.06, 0.2),
    "T": _hiss(0.1, 2900, 0.1),
    "t": _hiss(0.35, 3200, 0.05),
    "k": _hiss(0.3, 1900, 0.04),
    "-": _hiss(0.005, 2000, 0.05),  # a stop's closure
}
SPELLINGS = {
    "zero": "zIro",
    "one": "w^n",
    "two": "tu",
    "three": "Trii",
    "four": "fOr",
    "five": "faIv",
    "six": "sI-ks",
    "seven": "sEv@n",
    "eight": "ei-t",
    "nine": "naIn",
}
_BANDWIDTHS = (90, 120, 170, 250)


def say(word: str, voice: Voice, rate: int, rng: np.random.Generator) -> Array:
    """One token. Its timing, pitch, formants and loudness vary from call to call."""
    framing = Framing(rate, rate // 50, rate // 200)
    sounds = [SOUNDS[letter] for letter in SPELLINGS[word]]
    seconds = np.array([sound.seconds for sound in sounds]) * voice.tempo
    seconds *= rng.lognormal(0, 0.1) * rng.lognormal(0, 0.12, len(sounds))
    length = int(seconds.sum() * rate)
    ends = np.cumsum(seconds)
    frame_times = np.arange(0, length, framing.shift) / rate

    def track(targets: list[float], spread: float) -> Array:
        """Each target holds through the middle of its sound, and glides to the next."""
        knots = np.column_stack([ends - 0.75 * seconds, ends - 0.25 * seconds]).ravel()
        return np.interp(frame_times, knots, np.repeat(targets * rng.lognormal(0, spread, len(targets)), 2))[:, None]

    hertz = framing.frequencies
    tract = 1 / np.hypot(1, hertz / 300)  # the glottal source's slope
    for index, bandwidth in enumerate(_BANDWIDTHS):
        centre = voice.formant_scale * track([(*sound.formants, 3500)[index] for sound in sounds], 0.035)
        tract = tract / np.hypot(1 - (hertz / centre) ** 2, hertz * bandwidth / centre**2)
    tract *= track([sound.voicing for sound in sounds], 0.15) / np.sqrt(np.mean(tract**2, axis=1, keepdims=True))
    centre = voice.formant_scale * track([sound.friction_centre for sound in sounds], 0.04)
    hiss = 2 * track([sound.friction for sound in sounds], 0.2) / (1 + ((hertz - centre) / 600) ** 2)

    pitch = voice.pitch * rng.lognormal(0, 0.07) * np.linspace(1.1, rng.uniform(0.8, 1), length)
    pulses = np.diff(np.floor(np.cumsum(pitch) / rate), prepend=0) * np.sqrt(rate / pitch)
    glottis = pulses - pulses.mean() + voice.breath * rng.standard_normal(length)
    spectra = stft(glottis, framing) * tract + stft(rng.standard_normal(length), framing) * hiss
    fade = np.minimum(np.minimum(np.arange(length), np.arange(length)[::-1]) / (0.02 * rate), 1)
    return istft(spectra, framing, length) * fade
