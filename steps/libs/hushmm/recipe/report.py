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
from hushmm.recipe.plots import table_figure, wer_figure
from hushmm.recipe.table import Table
from hushmm.recipe.tables import Score
from hushmm.recognition.scoring import GAP
from hushmm.signal.stft import FrameOptions, power_of, stft

_MAX_EXAMPLE_SECONDS = 15


def _data_url(kind: str, data: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def _image(figure: Figure, kind: str = "png") -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=100)
    return _data_url(f"image/{kind}", buffer.getvalue())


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
        transcripts[system.name] = list(zip(row["reference"].split(" "), row["hypothesis"].split(" "), strict=True))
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


def render_report(
    run: Experiment, plots: Path, scores: list[Score], tables: list[Table], facts: dict[str, str], settings: Table
) -> str:
    """Writes the plots, and returns the page."""
    figures = {"WER against SNR": wer_figure(scores)} | {
        table.title: table_figure(table, scores) for table in tables if table.plotted
    }
    shutil.rmtree(plots, ignore_errors=True)
    images = {}
    for title, figure in figures.items():
        if figure:
            name = re.sub(r"\W+", "_", title.partition(":")[0].lower())
            for suffix in ("pdf", "png"):
                save_figure(figure, plots / f"{name}.{suffix}")
            images[title] = _data_url("image/png", (plots / f"{name}.png").read_bytes())
    pages = jinja2.Environment(loader=jinja2.PackageLoader("hushmm.recipe", "."), autoescape=True, trim_blocks=True)
    return pages.get_template("report.html").render(
        title=run.recipe.title or run.name,
        facts=facts,
        notes=run.recipe.notes.split("\n\n"),
        images=images,
        tables=tables[::-1],
        examples=_examples(run),
        settings=settings,
        gap=GAP,
    )
