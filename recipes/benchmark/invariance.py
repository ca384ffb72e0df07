"""How the blind recognisers bear changes of level, band and silence, and what they make of noise alone."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy.signal import butter, sosfilt

import hushmm
from hushmm.base import Array
from hushmm.io.audio import read_audio
from hushmm.io.datadir import read_transcripts
from hushmm.io.utterances import read_utterances
from hushmm.parallel import map_in_processes
from hushmm.recipe.table import Table
from hushmm.recognition.scoring import count_errors, error_rate
from hushmm.signal.mixing import amplitude, seeded
from timing import DATA, EXP, run_recipe

SYSTEMS = ("vts", "robust")
CHANGES: dict[str, Callable[[Array], Array]] = {
    "none": lambda samples: samples,
    "-20 dB": lambda samples: samples * amplitude(-20),
    "+10 dB": lambda samples: samples * amplitude(10),
    "300-3400 Hz": lambda samples: sosfilt(butter(6, [300, 3400], "band", fs=8000, output="sos"), samples),
    "0.4 s cut from each end": lambda samples: samples[3200:-3200],
    "2 s of dither first": lambda samples: np.append(seeded(len(samples)).triangular(-1, 0, 1, 16000) / 32768, samples),
    "a tail 30 dB down": lambda samples: np.append(samples, np.tile(samples[:3200], 5) * amplitude(-30)),
    "20 dB jump up": lambda samples: samples * amplitude(-20) ** (np.arange(len(samples)) < len(samples) // 2),
    "20 dB jump down": lambda samples: samples * amplitude(-20) ** (np.arange(len(samples)) > len(samples) // 2),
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
    run_recipe("fsdd", corpora, "--set=dev", "--snrs=6", "--systems=vts", "--stop-stage=0")
    rates = map_in_processes(_wer, [(system, change, "dev_*_6") for change in CHANGES for system in SYSTEMS])
    rows = [[change, *(next(rates) for _ in SYSTEMS)] for change in CHANGES]
    yield Table(
        "WER (%) of development speech in the six noises at 6 dB, changed and stored as 16-bit audio",
        [["change", *SYSTEMS], *rows],
    )
    if (EXP / "short_unperturbed/model.yaml").exists():  # from the ablation
        rows = [[system, _wer((system, "300-3400 Hz", "dev_factory1_0"))] for system in ("short", "short_unperturbed")]
        yield Table("WER (%) of development factory1 at 0 dB", [["system", "300-3400 Hz"], *rows])


def noise_alone(corpora: Path) -> Iterator[Table]:
    names = ("volvo", "babble", "f16", "m109", "factory1", "white", "machinegun")
    clips = [read_audio(corpora / f"noisex92/{name}.wav").samples[-80 * 8000 :].reshape(20, -1) for name in names]
    rows = [
        [
            system,
            *(str(sum(bool(hushmm.recognize(clip, 8000, model=EXP / system)) for clip in noise)) for noise in clips),
        ]
        for system in SYSTEMS
    ]
    yield Table("Clips of 4 s that gave a word, of each noise's last 20", [["system", *names], *rows])
