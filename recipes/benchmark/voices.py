"""The digit recognisers on voices that none of them has heard, beside Kaldi: AN4's sentences of digits."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import hushmm
from hushmm.io.data_tools import read_tables
from hushmm.io.datadir import read_transcripts, write_tables
from hushmm.io.utterances import read_utterances
from hushmm.io.validation import subset
from hushmm.recipe.table import Table
from hushmm.recognition.scoring import Transcripts, count_errors, error_rate
from recognisers import kaldi_multi
from timing import DATA, EXP, WORK, of_process

SNRS = (12, 6, 0)
NOISES = ("volvo", "babble", "f16", "m109", "factory1", "white")


def _recognised(system: str, data: Path) -> Transcripts:
    if system == "Kaldi multi":
        return kaldi_multi().decode(data)
    found = ((key, hushmm.recognize(*audio, model=EXP / system)) for key, audio in read_utterances(data))
    return {key: [word.text for word in words] for key, words in found}


def voices(corpora: Path) -> Iterator[Table]:
    whole = WORK / "an4"
    clean = WORK / "an4_digits"
    of_process("local/prepare_an4.py", "--sample-frequency=8000", corpora / "an4", "train", whole)
    digits = {word for sentence in read_transcripts(DATA / "train/text").values() for word in sentence}
    text = {key: " ".join(words).lower().split() for key, words in read_transcripts(whole / "text").items()}
    text = {key: words for key, words in text.items() if set(words) <= digits}
    write_tables(clean, subset(read_tables(whole), set(text)))
    sets = {"clean": clean} | {f"{snr} dB": WORK / f"an4_digits_{snr}" for snr in SNRS}
    for snr in SNRS:
        noises = (DATA / f"noise_{name}/train.wav" for name in NOISES)
        of_process("steps/mix_noise.py", f"--snr={snr}", clean, *noises, sets[f"{snr} dB"])
    women = np.array([key.startswith("f") for key in text])
    rows = [["system", *sets]]
    for system in ("Kaldi multi", "vts", "robust"):
        counts = (count_errors(text, _recognised(system, data)) for data in sets.values())
        rows.append([system, *(f"{error_rate(part[~women]):.1f} / {error_rate(part[women]):.1f}" for part in counts)])
    yield Table(f"WER (%) of men / women on {sum(map(len, text.values()))} connected digits from AN4", rows)
