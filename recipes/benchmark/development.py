"""The development mixtures on which every choice about the enhancer is made.

The speech is from LibriSpeech's development speakers and FSDD's development takes. No model trains on it, or on the
noises: ESC-50's clips that are not openly licensed, Speech Commands' backgrounds, and NOISEX-92's first halves.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.signal import butter, sosfilt

from hushmm.base import Array
from hushmm.io.audio import read_audio
from hushmm.io.media.folders import audio_files
from hushmm.io.utterances import read_at_rate
from hushmm.signal.mixing import active_level_db, add_noise, seeded
from hushmm.signal.resampling import resample
from list_enhancer_data import AMBIGUOUS, BREATH, LAUGHTER, dynamic_range, esc50_clips
from prepare_librispeech import speakers_of

PROTOCOL_NOISES = ("volvo", "babble", "f16", "m109", "factory1", "white")
BACKGROUNDS = ("doing_the_dishes", "running_tap", "exercise_bike")


class Pair(NamedTuple):
    clean: Array
    noisy: Array
    rate: int


def sentences(corpora: Path, count: int) -> list[Path]:
    """Clean ones of 4 to 10 s, by each speaker in turn."""
    ranked: list[tuple[int, Path]] = []
    for speaker in speakers_of(corpora / "LibriSpeech", "dev"):
        fitting = (path for path in audio_files(speaker) if 4 < len(read_audio(path).samples) / 16000 < 10)
        ranked += enumerate(path for path in fitting if dynamic_range(path) > 38)
    return [path for _, path in sorted(ranked)[:count]]


def sounds(corpora: Path) -> list[Array]:
    clips = [
        path
        for path, kind, is_open in esc50_clips(corpora)
        if not is_open and kind not in (LAUGHTER, BREATH, *AMBIGUOUS)
    ]
    return [read_audio(clips[index]).samples for index in seeded("sounds").permutation(len(clips))]


def first_half(corpora: Path, name: str, rate: int) -> Array:
    return np.array_split(resample(*read_audio(corpora / f"noisex92/{name}.wav"), rate), 2)[0]


def mixed(speech: Sequence[Array], noises: Sequence[Array], snrs: Sequence[float], rate: int) -> Iterator[Pair]:
    rng = seeded("development")
    for clean, noise, snr in zip(speech, cycle(noises), cycle(snrs)):
        yield Pair(clean, add_noise(clean, noise - noise.mean(), active_level_db(clean, rate) - snr, rng), rate)


@cache
def _speech(corpora: Path) -> list[Array]:
    return [read_audio(path).samples for path in sentences(corpora, 200)]


def wideband_sets(corpora: Path) -> dict[str, list[Pair]]:
    speech = _speech(corpora)
    backgrounds = [read_audio(corpora / f"noise16k/{name}.flac").samples for name in BACKGROUNDS]
    backgrounds += [first_half(corpora, name, 16000) for name in ("babble", "volvo", "factory1", "babble")]
    return {
        "sounds": list(mixed(speech[:84], sounds(corpora), (0, 5, 10, 15, 20), 16000)),
        "backgrounds": list(mixed(speech[84:140], backgrounds, (2.5, 7.5, 12.5, 17.5), 16000)),
        "clean": [Pair(samples, samples, 16000) for samples in speech[:20]],
    }


def development_sets(corpora: Path) -> dict[str, list[Pair]]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "local/prepare_fsdd.py", corpora / "fsdd", "dev", folder], check=True)
        digits = [samples for _, samples in read_at_rate(folder, 8000)]

    def telephone(samples: Array) -> Array:
        return sosfilt(butter(3, [300, 3400], "band", fs=8000, output="sos"), samples).astype("f")

    calls = [telephone(resample(samples, 16000, 8000)) for samples in _speech(corpora)[140:]]
    streets = [telephone(first_half(corpora, name, 8000)) for name in ("babble", "m109", "factory1")]
    protocol = [first_half(corpora, name, 8000) for name in PROTOCOL_NOISES]
    return {
        "telephone": list(mixed(calls, streets, (0, 5, 10, 15), 8000)),
        "digits": list(mixed(digits, protocol, (-6, 0, 6, 12, 18), 8000)),
    } | wideband_sets(corpora)
