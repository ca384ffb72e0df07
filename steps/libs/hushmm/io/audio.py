"""Whole utterances in memory: reading one channel of a file, and WAV entries of tables."""

import io
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from hushmm.base import Array, InputError, log
from hushmm.io.media.reader import archive_entry, decode, open_sound
from hushmm.io.media.sound import Sound
from hushmm.io.media.wav import encoded, make_header
from hushmm.io.objects import Codec
from hushmm.io.streams import open_output

_SILENT_CHANNEL = 1e-3  # of the power of the loudest
_STEADY_DB = 6.0
_SPEECH_SWING_DB = 10.0


class Audio(NamedTuple):
    samples: Array
    rate: int


def _read_channels(stream: IO[bytes]) -> Audio:
    with decode(io.BytesIO(archive_entry(stream))) as sound:
        return Audio(sound.read(), sound.rate)


def _pcm16_wav(audio: Audio, binary: bool) -> bytes:
    """Audio beyond full scale is turned down as a whole rather than clipped."""
    peak = float(np.abs(audio.samples).max(initial=0)) * 32768
    data = encoded(audio.samples * min(1, 32767 / max(peak, 1)), "PCM_16")
    channels = audio.samples.shape[1] if audio.samples.ndim > 1 else 1
    return make_header(Sound(audio.rate, channels, iter(())), len(data)) + data


WAVE: Codec[Audio] = Codec(_read_channels, _pcm16_wav)  # reads (samples, channels)


def _level_swings(samples: Array, rate: int) -> Array:
    """For each channel, the dB between its usual quiet and its loudest tenths of a second."""
    blocks = np.array_split(samples, max(10 * len(samples) // rate, 1))
    levels = 10 * np.log10([np.diff(block, axis=0, prepend=block[:1]).var(axis=0) + 1e-12 for block in blocks])
    return levels.max(axis=0) - np.percentile(levels, 20, axis=0)


def first_channel(sound: Sound, name: object) -> Audio:
    """As Kaldi takes it, unless the speech is plainly elsewhere."""
    samples = sound.read()
    if sound.channels > 1 and len(samples):
        powers = samples.var(axis=0)
        swings = _level_swings(samples, sound.rate)
        advice = "{}: the first channel {}; choose channel {} in wav.scp or segments"
        if powers[0] < _SILENT_CHANNEL * powers.max():
            raise InputError(advice.format(name, "is silent", powers.argmax()))
        if swings[0] < _STEADY_DB and swings.max() > swings[0] + _SPEECH_SWING_DB:
            raise InputError(advice.format(name, "has only steady noise", swings.argmax()))
        log(f"WARNING: {name} has {sound.channels} channels; using the first")
    return Audio(np.ascontiguousarray(samples[:, 0]), sound.rate)


def read_audio(name: str | Path) -> Audio:
    """The first channel of a file, or of what a wav.scp entry points at."""
    with open_sound(name) as sound:
        return first_channel(sound, name)


def write_wav(name: str | Path, audio: Audio) -> None:
    with open_output(name) as stream:
        stream.write(WAVE.write(audio, True))
