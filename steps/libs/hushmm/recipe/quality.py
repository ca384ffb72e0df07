"""PESQ and STOI of the enhanced audio, on the same files for every system."""

import importlib.util
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from hushmm.io.scores import read_tsv
from hushmm.recipe.experiment import Condition, Experiment
from hushmm.recipe.systems import UNPROCESSED
from hushmm.recipe.table import Table


def measures() -> list[str]:
    return ["pesq", "stoi"] if importlib.util.find_spec("pesq") else ["stoi"]


def rated(run: Experiment) -> Iterator[tuple[str, Condition, Path]]:
    """Each row's name, its conditions that have a clean reference, and its audio."""
    mixtures = [condition for condition in run.conditions if condition.is_mixture]
    systems = [system for system in run.rows.values() if run.enhancer_of(system)]
    systems = [system for system in systems if any(c.is_mixture for c in run.conditions_of(system))]
    for condition in mixtures if systems else []:
        yield UNPROCESSED, condition, condition.audio
        yield from ((system.name, condition, run.heard(system, condition)) for system in systems)


def quality_tables(run: Experiment) -> Iterator[Table]:
    files: dict[str, list[dict[str, str]]] = {}
    for name, condition, _ in rated(run):
        rows = read_tsv(run.exp / "quality" / name / f"{condition.name}.tsv")
        files.setdefault(name, []).extend(row | {"noise": condition.noise} for row in rows)
    for measure in measures() if files else []:
        noises = np.array([row["noise"] for row in files[UNPROCESSED]])
        values = {system: np.array([float(row[measure]) for row in own]) for system, own in files.items()}
        shared = np.isfinite(sum(values.values()))
        columns = [shared & (noises == noise) for noise in dict.fromkeys(noises)] + [shared]
        digits = 2 if measure == "pesq" else 3
        cells = [["system", *dict.fromkeys(noises.tolist()), "mean", "undefined"]]
        for system, own in values.items():
            means = (f"{own[kept].mean():.{digits}f}" if kept.any() else "-" for kept in columns)
            cells.append([system, *means, str(np.isnan(own).sum())])
        yield Table(f"{measure.upper()} on the {shared.sum()} files where every system has a score", cells)
