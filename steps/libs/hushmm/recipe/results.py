"""Stage 9: RESULTS for people, results.tsv and settings.tsv for programs, and the report."""

import dataclasses
import shlex
import shutil
import subprocess

from hushmm.base import flag
from hushmm.io.conf import spell, spelled
from hushmm.io.scores import COUNT_COLUMNS, count_cells, read_counts, write_tsv
from hushmm.io.streams import write_text
from hushmm.recipe.experiment import Experiment, for_set
from hushmm.recipe.experiments_of_furui import Training, furui_tables
from hushmm.recipe.options import PaperOptions, TargetOptions
from hushmm.recipe.quality import quality_tables
from hushmm.recipe.report import render_report
from hushmm.recipe.systems import NOISE_STEPS, PAPER_STEPS, System
from hushmm.recipe.tables import Score, by_snr, grouped, pooled, published_table, summary_table, with_snr

_Overrides = dict[tuple[str, str], dict[str, str]]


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


def _steps(run: Experiment, system: System) -> dict[str, System]:
    """Each step behind a row, and whose conf it follows."""
    enhancer = run.enhancer_of(system) or system
    return dict.fromkeys(system.steps, system) | {s: enhancer for s in enhancer.steps if s in (*PAPER_STEPS, "enhance")}


def _overrides(run: Experiment, system: System) -> _Overrides:
    """By step and option, the values that noises' confs put in place of the system's."""
    found: _Overrides = {}
    for step, owner in _steps(run, system).items():
        usual = run.options(owner, step)
        for noise in run.noises if step in NOISE_STEPS else []:
            for name, value in run.options(owner, step, noise).items():
                if value != usual[name] and name in owner.used_options():
                    found.setdefault((step, name), {})[noise] = value
    return found


def _settings(run: Experiment, changes: dict[str, _Overrides]) -> list[list[str]]:
    """A value that only one noise has is followed by that noise's name."""
    rows = [["system", "step", "option", "value"]]
    for system in run.rows.values():
        overrides = changes[system.name]
        options = {step: run.options(owner, step) for step, owner in _steps(run, system).items()}
        if not system.is_outside:
            options["system"] = spelled(system.model)
        for step, group in (("train_hmm", PaperOptions), ("train_mapping", TargetOptions)):
            if step in options:
                options[step] |= spelled(_steps(run, system)[step][group])
        for step, own in options.items():
            for name, value in own.items():
                others = (f"{text} ({noise})" for noise, text in overrides.get((step, name), {}).items())
                rows.append([system.name, step, name, " / ".join([value, *others])])
    return rows


def _networks(run: Experiment) -> dict[str, Training]:
    return {
        name: Training(
            system[TargetOptions].train_noises, system[TargetOptions].mapping_snrs, system.usage.speaker.other_speaker
        )
        for name, system in run.rows.items()
        if system.model.mapping == "states"
    }


def write_results(run: Experiment) -> str:
    """Returns the text of RESULTS."""
    scores = []
    rows = [["system", "noise", "snr", *COUNT_COLUMNS, "wer", "given", "details", "group"]]
    changes = {name: _overrides(run, system) for name, system in run.rows.items()}
    overrides = {
        name: "; ".join(f"{noise}: {key[1]}={text}" for key, own in changed.items() for noise, text in own.items())
        for name, changed in changes.items()
    }
    for name, system in run.rows.items():
        for condition in run.conditions_of(system):
            folder = run.scoring(system, condition)
            score = Score(
                name, condition.noise, condition.snr, read_counts(folder), run.given(system, condition), condition.group
            )
            labels = [score.given, str(folder.relative_to(run.exp)), score.group]
            rows.append([name, score.noise, spell(score.snr), *count_cells(pooled([score])), *labels])
            scores.append(score)
    candidates = [
        by_snr("WER (%) by noise and SNR", "noise", grouped(with_snr(scores), lambda s: s.noise), plotted=False),
        *quality_tables(run),
        published_table(scores, run.recipe),
        *furui_tables(scores, _networks(run)),
        summary_table(scores, run.recipe, overrides),
    ]
    tables = [table for table in candidates if len(table.rows) > 1]
    facts = {"Command": _command_line(run), "Commit": _commit()}
    write_tsv(for_set(run.exp / "results.tsv", run.request.set), rows)
    write_tsv(for_set(run.exp / "settings.tsv", run.request.set), _settings(run, changes))
    page = render_report(run, for_set(run.exp / "plots", run.request.set), scores, tables, facts)
    write_text(for_set(run.exp / "report.html", run.request.set), page)
    heading = "".join(f"{line}\n" for line in (run.recipe.title or run.name, *(f"{k}: {v}" for k, v in facts.items())))
    return "\n".join([heading, *(table.render() for table in tables), run.recipe.notes]).rstrip() + "\n"
