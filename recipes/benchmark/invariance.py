"""How the blind recognisers' WER at 6 dB moves with level, band and the silence at the ends."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy.signal import butter, sosfilt

import hushmm
from hushmm.base import Array
from hushmm.io.datadir import read_transcripts
from hushmm.io.utterances import read_utterances
from hushmm.parallel import map_in_processes
from hushmm.recipe.layout import Table
from hushmm.recognition.scoring import count_errors, error_rate
from hushmm.signal.mixing import amplitude
from timing import DATA, EXP

SYSTEMS = ("vts", "robust")
CHANGES: dict[str, Callable[[Array], Array]] = {
    "none": lambda samples: samples,
    "-20 dB": lambda samples: samples * amplitude(-20),
    "+10 dB": lambda samples: samples * amplitude(10),
    "300-3400 Hz": lambda samples: sosfilt(butter(6, [300, 3400], "band", fs=8000, output="sos"), samples),
    "0.4 s cut from each end": lambda samples: samples[3200:-3200],
}


def _wer(job: tuple[str, str, str]) -> str:
    system, change, folders = job
    counts = []
    for folder in sorted(DATA.glob(folders)):
        found = {}
        for key, (samples, rate) in read_utterances(folder):
            stored = np.rint(32768 * CHANGES[change](samples)).clip(-32768, 32767).astype(np.int16)
            found[key] = [word.text for word in hushmm.recognize(stored, rate, model=EXP / system)]
        counts.append(count_errors(read_transcripts(folder / "text"), found))
    return f"{error_rate(np.vstack(counts)):.1f}"


def invariance(corpora: Path) -> Iterator[Table]:
    rates = map_in_processes(_wer, [(system, change, "test_*_6") for system in SYSTEMS for change in CHANGES])
    rows = [[system, *(next(rates) for _ in CHANGES)] for system in SYSTEMS]
    yield Table("WER (%) of the six noises at 6 dB, changed and stored as 16-bit audio", [["system", *CHANGES], *rows])
    if (EXP / "short_unperturbed/model.yaml").exists():  # from the ablation
        rows = [[system, _wer((system, "300-3400 Hz", "dev_factory1_0"))] for system in ("short", "short_unperturbed")]
        yield Table("WER (%) of development factory1 at 0 dB", [["system", "300-3400 Hz"], *rows])
