"""The one mixer: clean speech in, and a noisy recording of it out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from hushmm.base import Array
from hushmm.mixer.acoustics import Acoustics, drift, log_uniform, unit_power
from hushmm.mixer.soundscape import Soundscape, Sources
from hushmm.signal.mixing import active_level_db, amplitude

TELEPHONE_HERTZ = 4000
_FAINT_NOISE_SNR = 45


@dataclass(frozen=True)
class Conditions:
    """What a network is to meet. Shares are of all examples."""

    snrs: tuple[float, ...]  # in dB; most examples lie between these two
    faint_share: float  # with a higher SNR
    clean_share: float = 0.0
    speechless_share: float = 0.0
    room_share: float = 0.0
    telephone_share: float = 0.0  # band-passed
    narrow_share: float = 0.0  # with nothing above some frequency, mostly as at 8 kHz
    noise_jump_share: float = 0.0  # in which the noise starts, stops or changes its level
    edit_share: float = 0.0  # in which everything does
    channel_db: float = 0.0  # spread of the speech's colour
    drift_db: float = 0.0  # most spread of its level
    sources: Sources = Sources()  # noqa: RUF009


class Mixture(NamedTuple):
    noisy: Array
    target: Array  # the speech in it, in a drier room; its active level is 0 dB
    bandwidth: float  # Hz


def talkers(audio: Mapping[str, Array], most: int = 300) -> list[Array]:
    """An even sample of the utterances, small enough to hold."""
    return [audio[key] for key in sorted(audio)[:: len(audio) // most + 1]]


class Mixer:
    def __init__(self, rate: int, conditions: Conditions, noises: Sequence[Array], crowd: Sequence[Array]) -> None:
        """Babble is made from the utterances in `crowd`."""
        self._rate = rate
        self._conditions = conditions
        self._soundscape = Soundscape(conditions.sources, noises, crowd)

    def __call__(self, speech: Array, rng: np.random.Generator) -> Mixture:
        scene = Acoustics(self._rate, scipy.fft.next_fast_len(len(speech), real=True), rng)
        conditions = self._conditions
        channel, bandwidth = self._channel(scene)
        heard, target = self._speech(scene, speech, channel)
        noise = scene.waveform(self._soundscape(scene) * channel)
        noise = unit_power(noise[: len(speech)] * self._jump(len(speech), conditions.noise_jump_share, rng))
        if rng.random() < conditions.speechless_share:
            return Mixture(noise, np.zeros_like(target), bandwidth)
        edit = self._jump(len(speech), conditions.edit_share, rng)
        return Mixture(edit * (heard + noise * amplitude(-self._snr(rng))), edit * target, bandwidth)

    def _jump(self, length: int, share: float, rng: np.random.Generator) -> Array | float:
        """Now and then, gains that turn one end down, or off."""
        if rng.random() >= share:
            return 1.0
        gains = np.ones(length, np.float32)
        count = int(rng.uniform(0, 0.7) * length)
        gains[:count] = amplitude(rng.uniform(-40, -3)) if rng.random() < 0.7 else 0
        return gains[:: rng.choice([1, -1])]

    def _snr(self, rng: np.random.Generator) -> float:
        kind = rng.random()
        conditions = self._conditions
        if kind < conditions.clean_share:
            return np.inf
        if kind < conditions.clean_share + conditions.faint_share:
            return rng.uniform(conditions.snrs[1], _FAINT_NOISE_SNR)
        return rng.uniform(conditions.snrs[0], conditions.snrs[1])

    def _channel(self, scene: Acoustics) -> tuple[Array, float]:
        """What speech and noise both pass through, and the highest frequency that is left."""
        rng = scene.rng
        conditions = self._conditions
        bandwidth = self._rate / 2
        kind = rng.random()
        curve = np.zeros_like(scene.hertz)
        if kind < conditions.telephone_share:
            curve = scene.band_pass(rng.uniform(60, 400), rng.uniform(3000, TELEPHONE_HERTZ))
            curve += conditions.channel_db * rng.uniform(0, 1) * np.log2(scene.hertz / 1000 + 0.1)
            bandwidth = min(bandwidth, TELEPHONE_HERTZ)
        elif kind < conditions.telephone_share + conditions.narrow_share:
            bandwidth = min(bandwidth, TELEPHONE_HERTZ if rng.random() < 0.7 else log_uniform(2000, 8000, rng))
        curve[scene.hertz > bandwidth] = -np.inf
        return scene.response(curve), bandwidth

    def _speech(self, scene: Acoustics, speech: Array, channel: Array) -> tuple[Array, Array]:
        """The speech as it is heard, and as it should sound."""
        rng = scene.rng
        conditions = self._conditions
        spectrum = scene.spectrum(speech * drift(len(speech), scene.seconds, rng.uniform(0, conditions.drift_db), rng))
        spectrum *= channel * scene.response(scene.colour(conditions.channel_db * rng.uniform(0, 1.5)))
        if rng.random() < conditions.room_share:
            heard, target = (scene.waveform(spectrum * room)[: len(speech)] for room in scene.room())
        else:
            heard = target = scene.waveform(spectrum)[: len(speech)]
        gain = amplitude(-active_level_db(target, self._rate))
        return gain * heard, gain * target
