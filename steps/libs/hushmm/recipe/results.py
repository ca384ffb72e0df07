"""Stage 9: RESULTS for people, results.tsv and settings.tsv for programs, and the report."""

import dataclasses
import hashlib
import shlex
import shutil
import subprocess
from pathlib import Path

from hushmm.base import flag
from hushmm.io.conf import spell
from hushmm.io.scores import COUNT_COLUMNS, count_cells, read_counts, write_tsv
from hushmm.io.streams import write_text
from hushmm.recipe.experiment import Experiment
from hushmm.recipe.experiments_of_furui import furui_tables
from hushmm.recipe.layout import Table
from hushmm.recipe.quality import ReportOptions, quality_tables
from hushmm.recipe.tables import Score, by_snr, grouped, mixtures_only, pooled, published_table, summary_table
from hushmm.recipe.tasks import Task

_OUTPUTS = ("RESULTS", "results.tsv", "settings.tsv", "report.html")
_DIGEST = ".results"


def for_set(path: Path, part: str) -> Path:
    """Development results stand beside the test results, with _dev in their names."""
    return path if part == "test" else path.with_stem(f"{path.stem}_dev")


def remove_tables(run: Experiment) -> None:
    for name in (_DIGEST, *_OUTPUTS):
        for_set(run.exp / name, run.request.set).unlink(missing_ok=True)


def _command_line(run: Experiment) -> str:
    """The options that decide the results; where the files lie does not."""
    words = ["./run.sh"]
    for field in dataclasses.fields(run.request):
        if (value := getattr(run.request, field.name)) != field.default and field.name not in ("corpora", "out"):
            words += [flag(field.name), spell(value)]
    return shlex.join(words)


def _commit() -> str:
    command = ["git", "describe", "--always", "--dirty"]
    described = shutil.which("git") and subprocess.run(command, capture_output=True, text=True, check=False).stdout
    return (described or "unknown").strip()


def _settings(run: Experiment) -> Table:
    """Every option behind each system. A value that only some noises have is followed by their names."""
    found: dict[tuple[str, str, str], dict[str, dict[str, None]]] = {}
    for system in dict.fromkeys(result.system for result in run.results):
        for result in (result for result in run.results if result.system == system):
            waiting, seen = [result.scoring], set[Task]()
            while waiting:
                task = waiting.pop()
                waiting += [need for need in task.needs if need not in seen]
                seen.update(task.needs)
                for name, value in task.options.items():
                    values = found.setdefault((system, Path(task.command[0]).stem, name), {})
                    values.setdefault(value, {})[result.condition.noise] = None
    rows = [["system", "step", "option", "value"]]
    for key, values in sorted(found.items()):
        everywhere = {noise for noises in values.values() for noise in noises}
        usual = max(values, key=lambda value: len(values[value]))
        texts = (
            value + ("" if value == usual or set(noises) == everywhere else f" ({', '.join(noises)})")
            for value, noises in sorted(values.items())
        )
        rows.append([*key, " / ".join(texts)])
    return Table("Every option of every system", rows, labels=4)


def write_results(run: Experiment) -> str:
    """Returns the text of RESULTS. Nothing is written again while it is current."""
    paths = {name: for_set(run.exp / name, run.request.set) for name in (*_OUTPUTS, _DIGEST, "plots")}
    facts = {"Command": _command_line(run), "Commit": _commit()}
    inputs = (
        facts["Command"],
        run.recipe,
        run.options("report", ReportOptions()),
        [t.digest for t in run.plan.tasks.values()],
    )
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()
    if all(paths[name].exists() for name in (*_OUTPUTS, _DIGEST)) and paths[_DIGEST].read_text() == digest:
        return paths["RESULTS"].read_text(encoding="utf-8")
    remove_tables(run)

    scores, rows = [], [["system", "noise", "snr", *COUNT_COLUMNS, "wer", "given", "details"]]
    for result in run.results:
        condition, folder = result.condition, result.scoring.folder
        scores.append(Score(result.system, condition.noise, condition.snr, read_counts(folder), result.given))
        labels = [result.system, condition.noise, spell(condition.snr)]
        rows.append([*labels, *count_cells(pooled(scores[-1:])), result.given, str(folder.relative_to(run.exp))])
    candidates = [
        by_snr(
            "WER (%) by noise and SNR",
            "noise",
            grouped(mixtures_only(scores), lambda score: score.noise),
            plotted=False,
        ),
        *quality_tables(run),
        published_table(scores, run.recipe),
        *furui_tables(scores, run.networks),
        summary_table(scores, run.recipe),
    ]
    tables, settings = [table for table in candidates if len(table.rows) > 1], _settings(run)
    heading = "".join(f"{line}\n" for line in (run.recipe.title or run.name, *(f"{k}: {v}" for k, v in facts.items())))
    text = "\n".join([heading, *(table.render() for table in tables), run.recipe.notes]).rstrip() + "\n"
    write_tsv(paths["results.tsv"], rows)
    write_tsv(paths["settings.tsv"], settings.rows)
    write_text(paths["RESULTS"], text)

    from hushmm.recipe.report import write_report  # matplotlib is slow to load

    write_report(run, paths["report.html"], paths["plots"], scores, tables, facts, settings)
    write_text(paths[_DIGEST], digest)
    return text
