"""The librispeech recipe's systems beside Kaldi's pipelines and whisper-base. Run that recipe first.

Kaldi decodes noisy speech slowly, so each speaker is heard in one of the eight noisy conditions, in turn.
All rows have the same sentences. Kaldi's language model weights are chosen on the development speakers.
"""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from hushmm.base import Array
from hushmm.io.datadir import Tables, invert, read_labels, read_transcripts, write_tables
from hushmm.io.streams import read_lines
from hushmm.recipe.table import Table
from hushmm.recognition.scoring import align_words, count_errors, error_rate, interval
from sentence_peers import SENTENCE_DATA, SENTENCE_EXP, Tri3b, whisper_words
from systems import Command, enhanced, enhancer_commands, scores_of
from timing import HEADER, WORK, of_process, row, run_recipe

HERE = (WORK / "sentences").absolute()
PARTS = ("dev", "test")


def _in_noise(part: str) -> Path:
    """A data directory whose keys and speakers begin with their condition."""
    conditions = sorted(path.name for path in SENTENCE_DATA.glob(f"{part}_*_*"))
    labels = read_labels(SENTENCE_DATA / part)
    tables: Tables = {"text": {}, "utt2spk": {}, "wav.scp": {}}
    folder = HERE / f"noisy_{part}"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "wav").mkdir(parents=True)
    for number, (speaker, keys) in enumerate(sorted(invert(labels["utt2spk"]).items())):
        condition = conditions[number % len(conditions)]
        for key in keys:
            name = f"{condition}-{key}"
            copy = shutil.copy(SENTENCE_DATA / condition / f"wav/{key}.wav", folder / f"wav/{name}.wav")
            tables["wav.scp"][name] = str(copy)
            tables["text"][name] = labels["text"][key]
            tables["utt2spk"][name] = f"{condition}-{speaker}"
    write_tables(folder, tables)
    return folder


def _kaldi_errors(model: Tri3b, enhancer: Command | None, data: Path) -> Array:
    folder = enhanced(enhancer, data.absolute() / "wav", HERE / "enhanced")
    labels = read_labels(data)
    write_tables(HERE / "heard", labels | {"wav.scp": {key: f"{folder}/{key}.wav" for key in labels["text"]}})
    return model.errors(HERE / "heard")


def _pipeline_errors(name: str, model: Tri3b, enhancer: Command | None, dev: Path, test: Path) -> Array:
    on_dev, on_test = (
        scores_of(name, "sentences", [data / "wav"], partial(_kaldi_errors, model, enhancer, data))
        for data in (dev, test)
    )
    return on_test[error_rate(on_dev).argmin()]


def _whisper_errors(data: Path) -> Array:
    text = read_transcripts(data / "text")
    return scores_of("whisper-base", "sentences", [data / "wav"], lambda: count_errors(text, whisper_words(data)))


def _our_errors(system: Path, data: Path) -> Array:
    out = HERE / f"{system.name}_{data.name}"
    of_process("steps/decode.py", system, data, out)
    return count_errors(read_transcripts(data / "text"), read_transcripts(out / "hyp.txt"))


def _confidence_row(system: Path) -> list[str]:
    text = read_transcripts(SENTENCE_DATA / "test/text")
    found: dict[str, list[tuple[str, float]]] = {key: [] for key in text}
    for _, line in read_lines(HERE / f"{system.name}_test/words.ctm"):
        key, *_, word, confidence = line.split()
        found[key].append((word, float(confidence)))
    pairs = [pair for key in text for pair in align_words(text[key], [word for word, _ in found[key]])]
    wrong = np.array([said != heard for said, heard in pairs if heard])
    order = np.argsort([confidence for key in text for _, confidence in found[key]], kind="stable")
    overall, lowest = 100 * wrong.mean(), 100 * wrong[order[: len(order) // 10]].mean()
    return [system.name, f"{overall:.1f}", f"{lowest:.1f}", f"{lowest / overall:.1f}"]


def sentences(corpora: Path) -> Iterator[Table]:
    run_recipe("librispeech", corpora, "--set=dev", "--systems=si", "--stop-stage=0")
    clean = [SENTENCE_DATA / part for part in PARTS]
    noisy = [_in_noise(part) for part in PARTS]
    peers = {
        "Kaldi tri3b": (Tri3b(), None),
        "Kaldi tri3b behind UL-UNAS": (Tri3b(), enhancer_commands(corpora)["UL-UNAS"]),
    }
    if (copies := SENTENCE_EXP / "multi/train").exists():  # the training set of the recipe's multi
        peers["Kaldi tri3b, multi-condition"] = Tri3b("multi", copies), None
    systems = sorted(graph.parent for graph in SENTENCE_EXP.glob("*/graph"))
    errors = {system.name: [_our_errors(system, sets[1]) for sets in (clean, noisy)] for system in systems}
    for name, pipeline in peers.items():
        errors[name] = [_pipeline_errors(name, *pipeline, *sets) for sets in (clean, noisy)]
    errors["whisper-base"] = [_whisper_errors(sets[1]) for sets in (clean, noisy)]
    rows = [
        [name, *("{:.1f} [{:.1f}, {:.1f}]".format(float(error_rate(counts)), *interval(counts)) for counts in own)]
        for name, own in errors.items()
    ]
    sizes = (counts[:, 0].sum() for counts in errors["whisper-base"])
    title = "WER (%) with its 95% interval, of {} clean words and {} in noise".format(*sizes)
    yield Table(title, [["system", "clean", "in noise"], *rows])
    header = ["system", "of all", "of the least confident tenth", "ratio"]
    yield Table("Wrong words (%) among those recognised in clean speech", [header, *map(_confidence_row, systems)])


def sentence_speed(corpora: Path) -> Iterator[Table]:
    sat = partial(run_recipe, "librispeech", corpora, "--set=dev", "--systems=sat")
    sat("--stop-stage=0")
    training = sat("--stage=1", "--stop-stage=2", "--force=true")
    rows = [HEADER, row("features, training and graph of sat", "Kaldi tri3b", training, Tri3b().train())]
    data = SENTENCE_DATA / "dev"
    theirs = Tri3b().decode(data)
    shortest = min((data / "wav").iterdir(), key=lambda path: path.stat().st_size)
    for system in ("sat", "robust"):
        recognize = partial(of_process, "hushmm", "recognize", f"--model={SENTENCE_EXP / system}")
        alone = recognize(shortest, repeats=2)
        rows.append(row(f"{system}, the clean development set", "Kaldi tri3b", recognize(data), theirs))
        rows.append(
            [f"{system}, its shortest file", "-", f"{alone.seconds:.3f}", "-", "-", f"{alone.megabytes:.0f}", "-"]
        )
    yield Table("Sentences, on one core", rows, 2)
