"""What enhancing does to two recognisers, on LibriSpeech's development sentences in everyday noise.

whisper-base learned from noisy speech. Kaldi's tri3b is trained here on clean speech, if KALDI_ROOT names a checkout.
"""

import os
import re
import shutil
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from development import BACKGROUNDS, first_half, mixed, sounds
from hushmm.base import Array
from hushmm.io.audio import Audio, read_audio, write_wav
from hushmm.io.datadir import read_labels, read_transcripts, write_tables
from hushmm.io.utterances import read_utterances
from hushmm.parallel import core_count
from hushmm.recipe.table import Table
from hushmm.recognition.scoring import Transcripts, count_errors, error_rate
from prepare_language import SPOKEN_FORMS
from systems import OURS, Command, enhanced, enhancer_commands, ours, scores_of
from timing import WORK, of_process

HERE = (WORK / "transcription").absolute()
SNRS = (3, 6, 9, 12)


@cache
def _whisper() -> tuple[Any, Any]:
    import torch
    from transformers import WhisperForConditionalGeneration, WhisperProcessor, logging

    logging.set_verbosity_error()
    torch.set_num_threads(core_count())
    return WhisperProcessor.from_pretrained("openai/whisper-base"), WhisperForConditionalGeneration.from_pretrained(
        "openai/whisper-base"
    )


def _whisper_words(folder: Path) -> Transcripts:
    """Greedy, with a cap on the length, so that one runaway repetition does not decide the figure."""
    processor, model = _whisper()
    found = {}
    for key, (samples, rate) in read_utterances(folder):
        features = processor(samples, sampling_rate=rate, return_tensors="pt").input_features
        tokens = model.generate(
            features, language="en", task="transcribe", max_new_tokens=10 + 6 * len(samples) // rate
        )
        words = re.findall(
            r"[A-Z0-9]+(?:'[A-Z]+)*", processor.batch_decode(tokens, skip_special_tokens=True)[0].upper()
        )
        found[key] = [SPOKEN_FORMS.get(word, word) for word in words]
    return found


def _kaldi(*arguments: object) -> None:
    of_process("recipes/benchmark/kaldi_sentences.sh", os.environ["KALDI_ROOT"], HERE / "kaldi", *arguments)


def _kaldi_rate(corpora: Path, folder: Path, text: Transcripts) -> float:
    """At the language model weight that suits each row best."""
    if not (HERE / "kaldi/tri3b/graph/HCLG.fst").exists():
        of_process("local/prepare_librispeech.py", corpora / "LibriSpeech", "train", HERE / "train")
        of_process(
            "local/prepare_language.py",
            *(corpora / name for name in ("LibriSpeech", "books", "cmudict")),
            HERE / "language",
        )
        _kaldi("train", HERE / "train", HERE / "language")
    write_tables(
        HERE / "decoded", read_labels(HERE / "clean") | {"wav.scp": {key: f"{folder}/{key}.wav" for key in text}}
    )
    _kaldi("decode", HERE / "decoded", "words")
    unheard: dict[str, list[str]] = {key: [] for key in text}
    found = (unheard | read_transcripts(path) for path in HERE.glob("kaldi/words.*.txt"))
    return min(float(error_rate(count_errors(text, words))) for words in found)


def transcription(corpora: Path) -> Iterator[Table]:
    of_process("local/prepare_librispeech.py", corpora / "LibriSpeech", "dev", HERE / "clean")
    text = read_transcripts(HERE / "clean/text")
    speech = dict(read_utterances(HERE / "clean"))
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
        kaldi = _kaldi_rate(corpora, folder, text) if with_kaldi else np.nan
        return np.array([error_rate(count_errors(text, _whisper_words(folder))), kaldi])

    with_kaldi = "KALDI_ROOT" in os.environ
    commands: dict[str, Command | None] = {"clean speech": None, "unprocessed": None}
    commands |= {name: command for name, command in enhancer_commands(corpora).items() if name in ("UL-UNAS", *OURS)}
    commands["hushmm --for recognition"] = ours("--for=recognition")
    rows = [["enhancer", "whisper-base", "Kaldi tri3b, clean-trained"]]
    for name, command in commands.items():
        source = HERE / ("clean/wav" if name == "clean speech" else "noisy")
        rates = scores_of(
            name, "whisper and Kaldi" if with_kaldi else "whisper", [source], partial(measure, command, source)
        )
        rows.append([name, *(f"{rate:.1f}" for rate in rates)])
    yield Table(f"WER (%) of {sum(map(len, text.values()))} words, at {SNRS[0]} to {SNRS[-1]} dB", rows)
