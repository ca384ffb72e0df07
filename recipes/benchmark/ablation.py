"""What each part of `hushmm enhance` adds, on the development mixtures."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import hushmm
from development import Pair, development_sets
from hushmm.parallel import map_in_processes
from hushmm.recipe.table import Table
from hushmm.signal.quality import pesq, stoi

VARIANTS: dict[str, dict[str, Any]] = {
    "unprocessed": {"max_attenuation": 0},
    "--estimator linear": {"estimator": "linear"},
    "--estimator mmse": {"estimator": "mmse"},
    "--estimator hybrid": {"estimator": "hybrid"},
    "--model fast": {"model": "fast"},
    "the default": {},
}


def _scores(job: tuple[Pair, dict[str, Any]]) -> tuple[float, float]:
    (clean, noisy, rate), options = job
    found = hushmm.enhance(noisy, rate, **options)
    return pesq(clean, found, rate), stoi(clean, found, rate)


def ablation(corpora: Path) -> Iterator[Table]:
    sets = development_sets(corpora)
    rows = [["enhancer", *sets]]
    for name, options in VARIANTS.items():
        scores = (list(map_in_processes(_scores, [(pair, options) for pair in pairs])) for pairs in sets.values())
        rows.append([name, *("{:.2f} / {:.3f}".format(*np.nanmean(part, axis=0)) for part in scores)])
    yield Table("PESQ / STOI on development mixtures", rows)
