"""What enhancing does to two recognisers, on LibriSpeech's development sentences in everyday noise.

whisper-base learned from noisy speech. Kaldi's tri3b is trained here on clean speech, if KALDI_ROOT names a checkout.
"""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from development import BACKGROUNDS, first_half, mixed, sounds
from hushmm.base import Array
from hushmm.io.audio import Audio, read_audio, write_wav
from hushmm.io.datadir import read_labels, read_transcripts, write_tables
from hushmm.io.utterances import read_utterances
from hushmm.recipe.table import Table
from hushmm.recognition.scoring import Transcripts, count_errors, error_rate
from sentence_peers import SENTENCE_DATA, Tri3b, whisper_words
from systems import OURS, Command, enhanced, enhancer_commands, ours, scores_of
from timing import WORK, run_recipe

HERE = (WORK / "transcription").absolute()
CLEAN = SENTENCE_DATA.absolute() / "dev"
SNRS = (3, 6, 9, 12)


def _kaldi_rate(folder: Path, text: Transcripts) -> float:
    """At the language model weight that suits each row best."""
    write_tables(HERE / "decoded", read_labels(CLEAN) | {"wav.scp": {key: f"{folder}/{key}.wav" for key in text}})
    return float(min(map(error_rate, Tri3b().errors(HERE / "decoded"))))


def transcription(corpora: Path) -> Iterator[Table]:
    run_recipe("librispeech", corpora, "--set=dev", "--systems=si", "--stop-stage=0")
    text = read_transcripts(CLEAN / "text")
    speech = dict(read_utterances(CLEAN))
    backgrounds = [read_audio(corpora / f"noise16k/{name}.flac").samples for name in BACKGROUNDS]
    backgrounds += [first_half(corpora, name, 16000) for name in ("babble", "factory1")]
    noises = [noise for pair in zip(sounds(corpora), 10 * backgrounds, strict=False) for noise in pair][:-1]
    shutil.rmtree(HERE / "noisy", ignore_errors=True)
    for key, pair in zip(
        speech, mixed([audio.samples for audio in speech.values()], noises, (*SNRS, *SNRS[1:]), 16000), strict=True
    ):
        write_wav(HERE / f"noisy/{key}.wav", Audio(pair.noisy, pair.rate))

    def measure(command: Command | None, source: Path) -> Array:
        folder = enhanced(command, source, HERE / "enhanced")
        kaldi = _kaldi_rate(folder, text) if with_kaldi else np.nan
        return np.array([error_rate(count_errors(text, whisper_words(folder))), kaldi])

    with_kaldi = "KALDI_ROOT" in os.environ
    commands: dict[str, Command | None] = {"clean speech": None, "unprocessed": None}
    commands |= {name: command for name, command in enhancer_commands(corpora).items() if name in ("UL-UNAS", *OURS)}
    commands["hushmm --for recognition"] = ours("--for=recognition")
    rows = [["enhancer", "whisper-base", "Kaldi tri3b, clean-trained"]]
    for name, command in commands.items():
        source = CLEAN / "wav" if name == "clean speech" else HERE / "noisy"
        rates = scores_of(
            name, "whisper and Kaldi" if with_kaldi else "whisper", [source], partial(measure, command, source)
        )
        rows.append([name, *(f"{rate:.1f}" for rate in rates)])
    yield Table(f"WER (%) of {sum(map(len, text.values()))} words, at {SNRS[0]} to {SNRS[-1]} dB", rows)
