"""The digit protocol: strings of five tokens of one speaker, at one level, over a white floor."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from hushmm.base import Array
from hushmm.io.audio import Audio
from hushmm.io.datadir import Tables, write_utterances
from hushmm.signal.mixing import REFERENCE_LEVEL_DB, amplitude, at_level, seeded

DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
TOKENS_PER_STRING = 5
FLOOR_DB = -70
EDGE_SECONDS = 0.4
PAUSE_SECONDS = (0.2, 0.5)

Token = tuple[str, Array]  # the word and its samples


def join_tokens(tokens: list[Array], rate: int, rng: np.random.Generator) -> Array:
    pauses = [*rng.uniform(*PAUSE_SECONDS, len(tokens) - 1), EDGE_SECONDS]
    pieces = [np.zeros(round(EDGE_SECONDS * rate))]
    for token, pause in zip(tokens, pauses, strict=True):
        pieces += [at_level(token - token.mean(), REFERENCE_LEVEL_DB), np.zeros(round(pause * rate))]
    samples = np.concatenate(pieces)
    return (samples + amplitude(FLOOR_DB) * rng.standard_normal(len(samples))).astype("f")


def write_strings(speakers: Mapping[str, list[Token]], part: str, rate: int, folder: Path) -> None:
    labels: Tables = {"text": {}, "utt2spk": {}, "utt2level": {}}
    with write_utterances(folder, labels) as write:
        for speaker, tokens in speakers.items():
            rng = seeded(speaker, part)
            order = rng.permutation(len(tokens))
            for number, start in enumerate(range(0, len(order), TOKENS_PER_STRING)):
                chosen = [tokens[index] for index in order[start : start + TOKENS_PER_STRING]]
                key = f"{speaker}-{part}-{number:03d}"
                write(key, Audio(join_tokens([samples for _, samples in chosen], rate, rng), rate))
                labels["text"][key] = " ".join(word for word, _ in chosen)
                labels["utt2spk"][key], labels["utt2level"][key] = speaker, f"{REFERENCE_LEVEL_DB:g}"
