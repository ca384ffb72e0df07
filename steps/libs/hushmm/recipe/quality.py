"""PESQ and STOI of the enhanced audio, on the same files for every system."""

import importlib.util
import math
from dataclasses import dataclass

import numpy as np

from hushmm.base import Options, option
from hushmm.io.scores import read_tsv
from hushmm.recipe.experiment import Experiment
from hushmm.recipe.layout import Table
from hushmm.recipe.tasks import Task, new_file

UNPROCESSED = "unprocessed"


@dataclass(frozen=True)
class ReportOptions(Options):
    quality_files: int = option(10, "Files of each condition that get PESQ and STOI; 0 for all.", 0)
    examples: int = option(2, "Utterances of each noise that get players and spectrograms.", 0, 100)


def measures() -> list[str]:
    return ["pesq", "stoi"] if importlib.util.find_spec("pesq") else ["stoi"]


def plan_quality(run: Experiment) -> None:
    files = str(run.options("report", ReportOptions()).quality_files)
    for result in run.results:
        condition = result.condition
        if result.enhanced and condition.clean and condition.on_grid:
            for system, audio in ((UNPROCESSED, condition.data), (result.system, result.enhanced)):
                folder = run.exp / "quality" / f"{system}_{condition.name}"
                arguments = (condition.clean, audio, new_file("quality.tsv"))
                task = run.plan.add(
                    9, "steps/score_quality.py", folder, *arguments, files=files, measures=" ".join(measures())
                )
                run.quality.setdefault(system, {})[condition.noise, condition.snr] = task


def _values(tasks: dict[tuple[str, float], Task], measure: str) -> list[tuple[str, float]]:
    return [
        (noise, float(row[measure]))
        for (noise, _), task in tasks.items()
        for row in read_tsv(task.folder / "quality.tsv")
    ]


def quality_tables(run: Experiment) -> list[Table]:
    tables = []
    for measure in measures() if run.quality else []:
        found = {system: _values(tasks, measure) for system, tasks in run.quality.items()}
        noises = np.array([noise for noise, _ in found[UNPROCESSED]])
        values = {system: np.array([value for _, value in pairs]) for system, pairs in found.items()}
        shared = np.isfinite(sum(values.values()))
        columns = {str(noise): shared & (noises == noise) for noise in dict.fromkeys(noises)} | {"mean": shared}
        digits = 2 if measure == "pesq" else 3
        rows = [["system", *columns, "undefined"]]
        for system, own in values.items():
            means = (f"{own[kept].mean():.{digits}f}" if kept.any() else "-" for kept in columns.values())
            rows.append([system, *means, str(sum(map(math.isnan, own)))])
        tables.append(Table(f"{measure.upper()} on the {shared.sum()} files where every system has a score", rows))
    return tables
