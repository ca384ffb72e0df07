#!/usr/bin/env python3
"""PESQ and STOI of `hushmm enhance` with parts left out, on development mixtures. It needs hushmm[pesq].

The speech is FSDD's development takes and AN4's held-out speakers; no noise comes from a test half.
Example: recipes/enhancer/ablate.py downloads
"""

import subprocess
import sys
from itertools import cycle, product
from pathlib import Path
from typing import Annotated

import numpy as np
from hushmm.enhancement.gains import EnhanceOptions
from scipy.signal import butter, sosfilt

from hushmm.api import PRETRAINED, cached_model
from hushmm.base import Array
from hushmm.cli.command import run_step
from hushmm.enhancement.stream import enhance_stream
from hushmm.io.audio import read_audio
from hushmm.io.conf import apply_settings, parse_setting
from hushmm.io.utterances import read_at_rate
from hushmm.recipe.layout import Table
from hushmm.signal.mixing import active_level_db, add_noise, seeded
from hushmm.signal.quality import pesq, stoi
from hushmm.signal.resampling import resample

DATA = Path("data/enhancer")
VARIANTS: tuple[str, ...] = (
    "--max-attenuation=0",
    "--estimator=linear",
    "--estimator=mmse",
    "--network-power=0 --hmm-power=1",
)
VARIANTS += ("--network-power=0.85 --hmm-power=0", "--estimator=hybrid")
Pairs = list[tuple[Array, Array, int]]


def mixtures(
    corpora: Path, corpus: str, rate: int, noises: list[str], snrs: tuple[int, ...], band: bool = False
) -> Pairs:
    def heard(samples: Array) -> Array:
        return sosfilt(butter(3, [300, 3400], "band", fs=rate, output="sos"), samples).astype("f") if band else samples

    subprocess.run([sys.executable, f"local/prepare_{corpus}.py", corpora, "dev", DATA / f"dev_{corpus}"], check=True)
    long_enough = [samples for _, samples in read_at_rate(DATA / f"dev_{corpus}", rate) if len(samples) > 2.5 * rate]
    rng, pairs = seeded(corpus, rate), []
    sentences = cycle(long_enough[index] for index in rng.permutation(len(long_enough)))
    for name, snr in product(noises, snrs):
        # NOISEX-92's second halves belong to the test set; the others' were kept out of training.
        noise = np.array_split(resample(*read_audio(corpora / name), rate), 2)[name.startswith("noise16k")]
        clean = heard(next(sentences))
        pairs.append(
            (clean, add_noise(clean, heard(noise - noise.mean()), active_level_db(clean, rate) - snr, rng), rate)
        )
    return pairs


def main(
    corpora: Annotated[Path, "folder of corpora"],
    *,
    model: Annotated[str, "Model folder."] = str(PRETRAINED),
    variants: Annotated[str, "Settings to compare, separated by semicolons."] = ";".join(VARIANTS),
) -> None:
    protocol = [f"noisex92/{name}.wav" for name in ("volvo", "babble", "f16", "m109", "factory1", "white")]
    wide = [f"noise16k/{name}.flac" for name in ("doing_the_dishes", "running_tap", "factory2", "exercise_bike")]
    sets = {
        "digits": mixtures(corpora, "fsdd", 8000, protocol, (-6, 0, 6, 12, 18)),
        "telephone band": mixtures(corpora, "an4", 8000, [protocol[1], *protocol[3:5]] * 2, (0, 5, 10, 15), band=True),
        "16 kHz": mixtures(corpora, "an4", 16000, wide, (0, 5, 10, 15)),
    }
    sets["clean"] = [(clean, clean, rate) for pairs in sets.values() for clean, _, rate in pairs[::8]]
    rows = [["options", *sets]]
    for variant in variants.split(";"):
        options = apply_settings(EnhanceOptions(), [parse_setting(word, "--variants") for word in variant.split()])
        rows.append([variant])
        for pairs in sets.values():
            scores = []
            for clean, noisy, rate in pairs:
                found = np.vstack(list(enhance_stream(cached_model(model), [noisy[:, None]], rate, options)))[:, 0]
                scores.append((pesq(clean, found, rate), stoi(clean, found, rate)))
            rows[-1].append("{:.3f} / {:.4f}".format(*np.nanmean(scores, axis=0)))
    print(Table("PESQ / STOI on development mixtures", rows).render("markdown"))


if __name__ == "__main__":
    run_step(main)
