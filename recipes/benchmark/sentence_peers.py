"""The outside recognisers of sentences: whisper-base, and Kaldi's tri3b if KALDI_ROOT names a checkout."""

import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from hushmm.base import Array
from hushmm.io.datadir import read_transcripts
from hushmm.io.utterances import read_utterances
from hushmm.parallel import core_count
from hushmm.recognition.scoring import Transcripts, count_errors
from prepare_language import SPOKEN_FORMS
from timing import WORK, Cost, of_process

SENTENCE_DATA = Path("data/librispeech")
SENTENCE_EXP = Path("exp/librispeech")


@cache
def _whisper() -> tuple[Any, Any]:
    import torch
    from transformers import WhisperForConditionalGeneration, WhisperProcessor, logging

    logging.set_verbosity_error()
    torch.set_num_threads(core_count())
    return WhisperProcessor.from_pretrained("openai/whisper-base"), WhisperForConditionalGeneration.from_pretrained(
        "openai/whisper-base"
    )


def whisper_words(audio: Path) -> Transcripts:
    """Greedy, with a cap on the length, so that one runaway repetition does not decide the figure."""
    processor, model = _whisper()
    found = {}
    for key, (samples, rate) in read_utterances(audio):
        features = processor(samples, sampling_rate=rate, return_tensors="pt").input_features
        tokens = model.generate(
            features, language="en", task="transcribe", max_new_tokens=10 + 6 * len(samples) // rate
        )
        words = re.findall(
            r"[A-Z0-9]+(?:'[A-Z]+)*", processor.batch_decode(tokens, skip_special_tokens=True)[0].upper()
        )
        found[key] = [SPOKEN_FORMS.get(word, word) for word in words]
    return found


@dataclass(frozen=True)
class Tri3b:
    name: str = "clean"
    training_set: Path = SENTENCE_DATA / "train"

    @property
    def _folder(self) -> Path:
        return (WORK / f"tri3b_{self.name}").absolute()

    def _run(self, action: str, data: Path, last: object) -> Cost:
        script = "recipes/benchmark/kaldi_sentences.sh"
        return of_process(script, os.environ["KALDI_ROOT"], self._folder, action, data.absolute(), last)

    def train(self) -> Cost:
        return self._run("train", self.training_set, (SENTENCE_DATA / "language").absolute())

    def decode(self, data: Path) -> Cost:
        if not (self._folder / "tri3b/graph/HCLG.fst").exists():
            self.train()
        return self._run("decode", data, "words")

    def errors(self, data: Path) -> Array:
        """Counts (language model weights, utterances, 4)."""
        self.decode(data)
        text = read_transcripts(data / "text")
        unheard: dict[str, list[str]] = {key: [] for key in text}
        found = (unheard | read_transcripts(path) for path in sorted(self._folder.glob("words.*.txt")))
        return np.array([count_errors(text, words) for words in found])
