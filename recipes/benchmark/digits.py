"""Kaldi on the digit protocol."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from hushmm.base import Array
from hushmm.io.datadir import read_transcripts
from hushmm.recipe.table import Table
from hushmm.recognition.scoring import count_errors, error_rate
from kaldi_peer import KaldiDigits
from recognisers import SEEN_NOISES, kaldi_multi
from timing import DATA


def _errors(model: KaldiDigits, folders: Iterable[Path]) -> Array:
    return np.vstack([count_errors(read_transcripts(data / "text"), model.decode(data)) for data in sorted(folders)])


def kaldi_digits(corpora: Path) -> Iterator[Table]:
    noisy = set(DATA.glob("test_*_*"))
    of_seen = {folder for noise in SEEN_NOISES for folder in DATA.glob(f"test_{noise}_*")}
    clean, seen, unseen = (_errors(kaldi_multi(), folders) for folders in ([DATA / "test"], of_seen, noisy - of_seen))
    rates = (f"{error_rate(counts):.1f}" for counts in (clean, np.vstack([seen, unseen]), seen, unseen))
    header = ["system", "clean", "all noises", "seen noises", "unseen noises"]
    yield Table(f"WER (%) of the test set, clean and in {len(noisy)} conditions", [header, ["Kaldi multi", *rates]])
