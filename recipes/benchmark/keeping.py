"""What `hushmm enhance` keeps of a voice, and what it removes from under one. All of it is development data."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from scipy.signal import fftconvolve, lfilter

import hushmm
from development import wideband_sets
from hushmm.base import Array
from hushmm.io.audio import read_audio
from hushmm.io.media.folders import audio_files
from hushmm.recipe.table import Table
from hushmm.signal.mixing import active_level_db, add_noise, amplitude, at_level, level_db, seeded
from hushmm.signal.noises import coloured_noise
from hushmm.signal.quality import stoi
from hushmm.signal.stft import Framing, power_of, stft
from list_enhancer_data import HELD_OUT_FOLD, LAUGHTER, esc50_clips
from systems import OURS

RATE = 16000
WIDE_RATE = 48000
VOWELS = ((730, 1090, 2440, 3400), (300, 2200, 2950, 3600), (450, 800, 2830, 3500))  # formants of a, i and o
Enhance = Callable[[Array, int], Array]


def _in_room_tone(samples: Array, rate: int = RATE, snr: float = 20) -> Array:
    noise = coloured_noise(len(samples), rate, {50: 0, 500: -6, 8000: -24}, seeded(len(samples)))
    return add_noise(samples, noise, active_level_db(samples, rate) - snr, seeded(0)).astype("f")


def _loss(enhance: Enhance, samples: Array, part: slice = slice(None)) -> float:
    return level_db(samples[part]) - level_db(enhance(_in_room_tone(samples), RATE)[part])


def _blocks_with_speech(samples: Array, rate: int) -> Array:
    blocks = samples[: len(samples) // (rate // 50) * (rate // 50)].reshape(-1, rate // 50)
    loud = blocks.std(axis=1) > amplitude(active_level_db(samples, rate) - 10)
    return np.pad(np.repeat(loud, rate // 50), (0, len(samples) - blocks.size))


def sung_note(pitch: float, vibrato: float, formants: tuple[int, ...]) -> Array:
    """4 s from glottal pulses and resonators, which is not how the trainer makes its notes."""
    time = np.arange(4 * RATE) / RATE
    turns = np.cumsum(pitch * (1 + vibrato * np.sin(2 * np.pi * 5.5 * time))) / RATE
    note = sum(np.sin(2 * np.pi * order * turns) / order for order in range(1, int(7000 / pitch)))
    for hertz in formants:
        radius = np.exp(-np.pi * (60 + hertz / 25) / RATE)
        note = lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * hertz / RATE), radius**2], note)
    return at_level(note * np.minimum(20 * np.minimum(time, 4 - time), 1), -26).astype("f")


def tones_fall(enhance: Enhance, samples: Array, rate: int, hertz: Array, strengths: Array, snr: float) -> float:
    """The fall of steady tones at their own frequencies, during the speech, whose own part there is taken off."""
    carriers = np.exp(
        2j * np.pi * np.outer(hertz, np.arange(len(samples)) / rate) + 1j * seeded(rate).uniform(0, 7, (len(hertz), 1))
    )
    tones = at_level(strengths @ carriers.real, active_level_db(samples, rate) - snr)
    speaking = _blocks_with_speech(samples, rate)
    before = tones
    after = enhance((samples + tones).astype("f"), rate) - enhance(samples, rate)
    return level_db(np.abs(carriers @ (before * speaking))) - level_db(np.abs(carriers @ (after * speaking)))


def _treble_db(samples: Array, frames: Array) -> float:
    framing = Framing(WIDE_RATE, 960, 960)
    return float(
        10 * np.log10(power_of(stft(samples, framing))[: len(frames)][frames][:, framing.frequencies > 8500].sum())
    )


def _treble(enhance: Enhance, samples: Array, hiss_snr: float) -> tuple[float, float]:
    """The voice's treble that is lost, and the fall of the hiss in the other frames."""
    framing = Framing(WIDE_RATE, 960, 960)
    treble = power_of(stft(samples, framing))[:, framing.frequencies > 8500].sum(axis=1)
    noisy = add_noise(
        samples, seeded(1).standard_normal(len(samples)), active_level_db(samples, WIDE_RATE) - hiss_snr, seeded(0)
    )
    found = enhance(noisy.astype("f"), WIDE_RATE)
    bright = treble > treble.max() / 10
    dull = treble < np.median(treble)
    return _treble_db(samples, bright) - _treble_db(found, bright), _treble_db(noisy, dull) - _treble_db(found, dull)


def _pan_wander(enhance: Enhance, samples: Array) -> float:
    """The spread over time of the level difference, for a talker panned by 10 dB in independent noise."""
    noises = [_in_room_tone(np.roll(samples, shift), snr=10) - np.roll(samples, shift) for shift in (0, 1)]
    stereo = np.column_stack([samples + noises[0], samples * amplitude(-10) + noises[1][::-1]])
    blocks = enhance(stereo, RATE)[_blocks_with_speech(samples, RATE)].reshape(-1, RATE // 50, 2)
    return float(np.std(np.diff(10 * np.log10(blocks.var(axis=1)))))


def _stoi_gain_in_a_room(enhance: Enhance, samples: Array, seconds: float) -> float:
    time = np.arange(int(seconds * RATE)) / RATE
    echoes = seeded(seconds).standard_normal(len(time)) * 1000 ** (-time / seconds) * (time > 0.005)
    heard = (samples + fftconvolve(samples, echoes / np.linalg.norm(echoes))[: len(samples)]).astype("f")
    return stoi(samples, enhance(heard, RATE), RATE) - stoi(samples, heard, RATE)


def _measures(corpora: Path, enhance: Enhance) -> dict[str, list[float]]:
    speech = [pair.clean for pair in wideband_sets(corpora)["clean"]]
    onsets = [samples[np.argmax(_blocks_with_speech(samples, RATE)) :] for samples in speech]
    laughs = [
        path
        for path, kind, is_open in esc50_clips(corpora)
        if kind == LAUGHTER and (not is_open or path.name[0] == HELD_OUT_FOLD)
    ]
    notes = [sung_note(*note) for note in product((130, 220, 330, 523), (0, 0.02), VOWELS)]
    wide = [read_audio(path).samples for path in audio_files(corpora / "nathalie")[::60]]
    orders = np.arange(1, 41)
    lost, fallen = zip(*(_treble(enhance, samples, 25) for samples in wide), strict=True)
    return {
        "a file's first syllable: dB lost": [_loss(enhance, samples, slice(RATE // 5)) for samples in onsets],
        "a 4 s sung note (synthetic): dB lost": [_loss(enhance, np.pad(note, RATE // 2)) for note in notes],
        "a laugh: dB lost": [_loss(enhance, read_audio(path).samples) for path in laughs],
        "a second speaker 15 dB down: dB lost": [
            _loss(
                enhance,
                np.append(at_level(loud, -26), at_level(quiet[: 2 * RATE], -41)).astype("f"),
                slice(len(loud), None),
            )
            for loud, quiet in zip(speech, onsets[1:], strict=False)
        ],
        "the voice above 8.5 kHz, in hiss: dB lost": list(lost),
        "that hiss: dB removed": list(fallen),
        "mains buzz under speech: dB removed": [
            tones_fall(enhance, samples, RATE, orders * (50.02, 59.97)[n % 2], 1 / orders, 10)
            for n, samples in enumerate(speech)
        ],
        "11 kHz whine under speech: dB removed": [
            tones_fall(enhance, samples, WIDE_RATE, np.array([11000]), np.ones(1), 15) for samples in wide
        ],
        "a 10 dB pan: dB of wander": [_pan_wander(enhance, samples) for samples in speech],
        "rooms of 0.3 to 1.2 s (synthetic): STOI x 100 gained": [
            100 * _stoi_gain_in_a_room(enhance, samples, 0.3 * (n % 4 + 1)) for n, samples in enumerate(speech)
        ],
    }


def keeping(corpora: Path) -> Iterator[Table]:
    found = [_measures(corpora, partial(hushmm.enhance, model=model)) for model in OURS.values()]
    rows = [
        [
            name,
            str(len(values)),
            *("{:.1f} ({:.1f} to {:.1f})".format(*np.percentile(each[name], [50, 0, 100])) for each in found),
        ]
        for name, values in found[0].items()
    ]
    yield Table("The median case, and the range", [["measure", "cases", *OURS], *rows])
