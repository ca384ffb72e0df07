"""Stage 9: RESULTS for people, and results.tsv for programs."""

import dataclasses
import shlex
import shutil
import subprocess
from pathlib import Path

from hushmm.base import flag
from hushmm.io.conf import spell
from hushmm.io.scores import COUNT_COLUMNS, count_cells, read_counts, write_tsv
from hushmm.io.streams import write_text
from hushmm.recipe.experiment import Experiment
from hushmm.recipe.tables import Score, all_tables, pooled


def table_path(run: Experiment, name: str) -> Path:
    """Development results stand beside the test results, with _dev in their names."""
    path = run.exp / name
    return path if run.request.set == "test" else path.with_stem(f"{path.stem}_dev")


def remove_tables(run: Experiment) -> None:
    for name in ("RESULTS", "results.tsv"):
        table_path(run, name).unlink(missing_ok=True)


def command_line(run: Experiment) -> str:
    """The options that decide the results; where the files lie does not."""
    words = ["./run.sh"]
    for field in dataclasses.fields(run.request):
        if (value := getattr(run.request, field.name)) != field.default and field.name not in ("corpora", "out"):
            words += [flag(field.name), spell(value)]
    return shlex.join(words)


def commit() -> str:
    command = ["git", "describe", "--always", "--dirty"]
    described = shutil.which("git") and subprocess.run(command, capture_output=True, text=True, check=False).stdout
    return (described or "unknown").strip()


def read_scores(run: Experiment) -> list[Score]:
    return [
        Score(result.system, result.condition.noise, result.condition.snr, read_counts(result.scoring.folder), result.given)
        for result in run.results
    ]


def write_results(run: Experiment) -> str:
    scores = read_scores(run)
    rows = [
        [score.system, score.noise, spell(score.snr), *count_cells(pooled([score])), score.given, folder]
        for score, result in zip(scores, run.results, strict=True)
        for folder in [result.scoring.folder.relative_to(run.exp)]
    ]
    write_tsv(table_path(run, "results.tsv"), [["system", "noise", "snr", *COUNT_COLUMNS, "wer", "given", "details"], *rows])
    heading = f"{run.recipe.title or run.name}\nCommand: {command_line(run)}\nCommit: {commit()}\n"
    parts = [heading, *(table.render() for table in all_tables(scores, run.recipe)), run.recipe.notes]
    text = "\n".join(parts).rstrip() + "\n"
    write_text(table_path(run, "RESULTS"), text)
    return text
