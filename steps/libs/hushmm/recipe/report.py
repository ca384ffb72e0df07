"""Stage 9: report.html, one file that opens offline, and its plots as files of their own."""

import base64
import io
import math
import re
import shutil
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from hushmm.io.audio import WAVE, read_audio
from hushmm.io.conf import spell
from hushmm.io.figures import save_figure, spectrogram_figure
from hushmm.io.objects import VECTOR
from hushmm.io.scores import read_tsv
from hushmm.io.streams import read_mapping
from hushmm.io.tables import read_object
from hushmm.io.validation import evenly_spaced
from hushmm.recipe.description import CLEAN
from hushmm.recipe.experiment import Condition, Experiment
from hushmm.recipe.glossary import effective_confs, noise_table, system_table
from hushmm.recipe.plots import panel_svg, style_of, table_panels, wer_panels, whole_figure
from hushmm.recipe.table import Table
from hushmm.recipe.tables import Score, grouped, pooled, with_snr
from hushmm.recognition.scoring import GAP, error_rate
from hushmm.signal.stft import FrameOptions, power_of, stft

_MAX_EXAMPLE_SECONDS = 15
_SYSTEMS_SHOWN = 5  # in the plots, until the reader chooses


def _data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def _image(figure: Figure, kind: str) -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=100)
    return _data_url(f"image/{kind}", buffer.getvalue())


def _by_word_said(reference: list[str], hypothesis: list[str]) -> list[tuple[str, list[str]]]:
    """Each word said, behind an empty one, with what was heard from there on. So every system has the same columns."""
    columns: list[tuple[str, list[str]]] = [("", [""])]
    for said, heard in zip(reference, hypothesis, strict=True):
        if said == GAP:
            columns[-1][1].append(heard)
        else:
            columns.append((said, [heard]))
    return columns


def _example(run: Experiment, condition: Condition, key: str) -> dict[str, Any]:
    systems = [system for system in run.rows.values() if condition in run.conditions_of(system)]
    sources = {} if condition.origin else {"clean": run.data / run.request.set}
    sources["noisy"] = condition.audio
    sources |= {system.name: run.heard(system, condition) for system in systems if run.enhancer_of(system)}
    whole = {name: read_audio(read_mapping(folder / "wav.scp")[key]) for name, folder in sources.items()}
    rate = whole["noisy"].rate
    clips = {
        name: audio._replace(samples=audio.samples[: _MAX_EXAMPLE_SECONDS * rate]) for name, audio in whole.items()
    }
    framing = FrameOptions().framing(rate)
    silences = {}
    for system in [system for system in systems if "dump_posteriors" in system.steps][:1]:
        index = read_mapping(run.exp / system.name / f"posteriors_{condition.name}/silence.scp")
        values = read_object(index[key], VECTOR)
        share = len(clips["noisy"].samples) / max(len(whole["noisy"].samples), 1)
        silences[f"Silence posterior, {system.name}"] = values[: round(share * len(values))]
    figure = spectrogram_figure(
        {name: power_of(stft(audio.samples, framing)) for name, audio in clips.items()},
        framing.frequencies,
        len(clips["noisy"].samples) / rate,
        silences,
    )
    transcripts = {}
    for system in systems:
        row = next(row for row in read_tsv(run.scoring(system, condition) / "per_utt.tsv") if row["utterance"] == key)
        transcripts[system.name] = _by_word_said(row["reference"].split(" "), row["hypothesis"].split(" "))
    return {
        "title": f"{condition.noise}"
        + (f" at {spell(condition.snr)} dB" if math.isfinite(condition.snr) else "")
        + f": {key}",
        "players": {name: _data_url("audio/wav", WAVE.write(audio, True)) for name, audio in clips.items()},
        "image": _image(figure, "jpeg"),
        "transcripts": transcripts,
    }


def _examples(run: Experiment) -> list[dict[str, Any]]:
    """For each noise, a few utterances spread over its speakers and its SNRs."""
    count = run.report.examples
    conditions = list(dict.fromkeys(c for system in run.rows.values() for c in run.conditions_of(system)))
    examples = []
    for noise in dict.fromkeys(c.noise for c in conditions if c.noise != CLEAN or len(conditions) == 1):
        own = [condition for condition in conditions if condition.noise == noise]
        for index in range(count):
            condition = own[(2 * index + 1) * len(own) // (2 * count)]
            keys = evenly_spaced(sorted(read_mapping(condition.audio / "wav.scp")), count)
            examples += [_example(run, condition, key) for key in keys[index : index + 1]]
    return examples


def _shown_at_first(scores: list[Score]) -> set[str]:
    """The first system, which is usually the baseline, and the best of the others."""
    systems = grouped(with_snr(scores) or scores, lambda score: score.system)
    return {
        *list(systems)[:1],
        *sorted(systems, key=lambda name: error_rate(pooled(systems[name])))[: _SYSTEMS_SHOWN - 1],
    }


def render_report(run: Experiment, plots: Path, scores: list[Score], tables: list[Table], facts: dict[str, str]) -> str:
    """Writes the plots, and returns the page. The last table is the summary."""
    systems = list(run.rows)
    figures = {"WER against SNR: bands are 95% bootstrap intervals": wer_panels(scores)}
    figures |= {table.title: table_panels(table) for table in tables if table.plotted}
    shutil.rmtree(plots, ignore_errors=True)
    drawn = {}
    for title, panels in figures.items():
        if panels:
            figure = whole_figure(title, panels, systems)
            for suffix in ("pdf", "png"):
                name = re.sub(r"\W+", "_", title.partition(":")[0].lower())
                save_figure(figure, plots / f"{name}.{suffix}")
            drawn[title] = [panel_svg(*panel, systems) for panel in panels.items()]
    pages = jinja2.Environment(loader=jinja2.PackageLoader("hushmm.recipe", "."), autoescape=True, trim_blocks=True)
    return pages.get_template("report.html").render(
        title=run.recipe.title or run.name,
        facts=facts,
        notes=run.recipe.notes.split("\n\n"),
        summary=tables[-1],
        glossary=[system_table(run), noise_table(run)],
        styles={name: style_of(number) for number, name in enumerate(systems)},
        shown=_shown_at_first(scores) if len(systems) > _SYSTEMS_SHOWN else systems,
        plots=drawn,
        tables=tables[:-1],
        examples=_examples(run),
        confs=effective_confs(run),
        gap=GAP,
    )
