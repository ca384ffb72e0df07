"""Stage 9: report.html, one file that opens offline, and its plots as files of their own."""

import base64
import io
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
from hushmm.io.streams import write_text
from hushmm.io.tables import read_mapping, read_object
from hushmm.io.validation import evenly_spaced
from hushmm.recipe.experiment import Condition, Experiment
from hushmm.recipe.layout import Table
from hushmm.recipe.plots import table_figure, wer_figure
from hushmm.recipe.quality import ReportOptions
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
    results = [result for result in run.results if result.condition is condition]
    sources = {"clean": condition.clean, "noisy": condition.data} | {
        result.system: result.enhanced for result in results
    }
    whole = {name: read_audio(read_mapping(task.folder / "wav.scp")[key]) for name, task in sources.items() if task}
    rate = whole["noisy"].rate
    clips = {
        name: audio._replace(samples=audio.samples[: _MAX_EXAMPLE_SECONDS * rate]) for name, audio in whole.items()
    }
    framing, share = (FrameOptions().framing(rate), len(clips["noisy"].samples) / max(len(whole["noisy"].samples), 1))
    silences = {
        f"Silence posterior, {result.system}": read_object(
            read_mapping(result.posteriors.folder / "silence.scp")[key], VECTOR
        )
        for result in results
        if result.posteriors
    }
    figure = spectrogram_figure(
        {name: power_of(stft(audio.samples, framing)) for name, audio in clips.items()},
        framing.frequencies,
        len(clips["noisy"].samples) / rate,
        {name: values[: round(share * len(values))] for name, values in list(silences.items())[:1]},
    )
    transcripts = {}
    for result in results:
        row = next(row for row in read_tsv(result.scoring.folder / "per_utt.tsv") if row["utterance"] == key)
        transcripts[result.system] = list(zip(row["reference"].split(" "), row["hypothesis"].split(" "), strict=True))
    return {
        "title": f"{condition.noise}" + (f" at {spell(condition.snr)} dB" if condition.on_grid else "") + f": {key}",
        "players": {name: _data_url("audio/wav", WAVE.write(audio, True)) for name, audio in clips.items()},
        "image": _image(figure, "jpeg"),
        "transcripts": transcripts,
    }


def _examples(run: Experiment) -> list[dict[str, Any]]:
    """For each noise, a few utterances spread over its speakers and its SNRs."""
    count, examples = run.options("report", ReportOptions()).examples, []
    conditions = {result.condition.name: result.condition for result in run.results}
    for noise in dict.fromkeys(c.noise for c in conditions.values() if c.data is not c.clean or len(conditions) == 1):
        own = [condition for condition in conditions.values() if condition.noise == noise]
        for index, key in enumerate(evenly_spaced(sorted(read_mapping(own[0].data.folder / "wav.scp")), count)):
            examples.append(_example(run, own[(2 * index + 1) * len(own) // (2 * count)], key))
    return examples


def write_report(
    run: Experiment,
    path: Path,
    plots: Path,
    scores: list[Score],
    tables: list[Table],
    facts: dict[str, str],
    settings: Table,
) -> None:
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
    page = pages.get_template("report.html").render(
        title=run.recipe.title or run.name,
        facts=facts,
        notes=run.recipe.notes.split("\n\n"),
        images=images,
        tables=tables[::-1],
        examples=_examples(run),
        settings=settings,
        gap=GAP,
    )
    write_text(path, page)
