"""Kaldi data directories: their tables, and writing utterances into one."""

import hashlib
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from hushmm.base import InputError
from hushmm.io.audio import WAVE, Audio, write_wav
from hushmm.io.ownership import STEP_SCRIPT, check_outputs, sign
from hushmm.io.streams import fields, is_specifier, read_mapping, write_text
from hushmm.io.tables import write_table

Tables = dict[str, dict[str, str]]  # file name -> key -> rest of the line
LABEL_TABLES = ("text", "utt2spk", "utt2level", "spk2gender")  # what stays true when the audio is processed
_MAX_NAME_BYTES = 200


class Segment(NamedTuple):
    recording: str
    start: float
    end: float  # -1 is the end of the recording
    channel: int | None


def parse_segment(value: str) -> Segment:
    try:
        recording, start, end, *channel = fields(value, 3)
        segment = Segment(recording, float(start), float(end), int(channel[0]) if channel else None)
    except ValueError:
        raise InputError(f"expected 'recording start end', not '{value}'") from None
    if not (0 <= segment.start < (1e9 if segment.end == -1 else segment.end) <= 1e9):
        raise InputError(f"the times {start} and {end} are not in order")
    return segment


def is_data_dir(path: Path) -> bool:
    return (path / "wav.scp").is_file()


def read_labels(source: str | Path) -> Tables:
    """Those of the label tables that `source` has; none if it is not a data directory."""
    paths = [Path(source) / name for name in LABEL_TABLES] if os.path.isdir(source) else []
    return {path.name: read_mapping(path) for path in paths if path.exists()}


def prefixed_labels(labels: Tables, prefixes: Collection[str]) -> Tables:
    """The labels of copies of the utterances, each of a new speaker."""
    return {
        name: {
            prefix + key: prefix + value if name == "utt2spk" else value
            for prefix in prefixes
            for key, value in table.items()
        }
        for name, table in labels.items()
    }


def read_transcripts(name: str | Path) -> dict[str, list[str]]:
    """A `text` file, also when it is given as an ark rspecifier."""
    if isinstance(name, str) and is_specifier(name):
        name = name.partition(":")[2]
    return {key: fields(line) for key, line in read_mapping(name).items()}


def invert(utt2spk: Mapping[str, str]) -> dict[str, list[str]]:
    spk2utt: dict[str, list[str]] = {}
    for key in sorted(utt2spk):
        spk2utt.setdefault(utt2spk[key], []).append(key)
    return spk2utt


def write_tables(folder: Path, tables: Tables, writer: str = STEP_SCRIPT) -> None:
    """Write the tables in Kaldi's order, with spk2utt. wav.scp, which marks a data directory, comes last."""
    if "utt2spk" in tables:
        tables = tables | {"spk2utt": {name: " ".join(keys) for name, keys in invert(tables["utt2spk"]).items()}}
    for name in sorted(tables, key=lambda name: name == "wav.scp"):
        lines = (f"{key} {value}".rstrip(" ") + "\n" for key, value in sorted(tables[name].items()))
        write_text(folder / name, "".join(lines))
        sign(folder / name, writer)


def check_tables(folder: Path, names: Iterable[str]) -> None:
    """Tables that were written or edited by hand are not replaced."""
    check_outputs([folder / name for name in (*names, "spk2utt")], [], STEP_SCRIPT, False, advice="remove that folder")


def wav_path(folder: Path, key: str) -> Path:
    """Any key gives a plain name of its own. One that is too long ends in a digest."""
    name = "".join(letter if letter.isalnum() else quote(letter, safe="") for letter in key)
    if len(name.encode()) > _MAX_NAME_BYTES:
        name = (
            name.encode()[: _MAX_NAME_BYTES - 20].decode(errors="ignore")
            + "%%"
            + hashlib.sha256(key.encode()).hexdigest()[:16]
        )
    return folder.absolute() / "wav" / f"{name}.wav"


@contextmanager
def write_utterances(target: str | Path, labels: Tables) -> Iterator[Callable[[str, Audio], None]]:
    """Yields `write(key, audio)` into a wspecifier, or into a data directory that also gets the labels."""
    if isinstance(target, str) and is_specifier(target):
        with write_table(target, WAVE) as write_entry:
            yield write_entry
        return
    folder = Path(target)
    if (folder / "segments").exists():
        raise InputError(f"{folder} holds a data directory with segments; choose another folder")
    check_tables(folder, [*labels, "utt2spk", "utt2dur", "wav.scp"])
    paths = {}
    durations = {}

    def write(key: str, audio: Audio) -> None:
        paths[key] = str(wav_path(folder, key))
        durations[key] = f"{len(audio.samples) / audio.rate:.10g}"
        write_wav(Path(paths[key]), audio)

    yield write
    write_tables(folder, {"utt2spk": {key: key for key in paths}, **labels, "utt2dur": durations, "wav.scp": paths})


def refuse_overwrite(source: str | Path, target: str | Path) -> None:
    if isinstance(source, str) and is_specifier(source):  # a data directory's own wav.scp stands for it
        source = source.partition(":")[2]
        source = os.path.dirname(source) or "." if os.path.basename(source) == "wav.scp" else source
    if os.path.exists(source) and os.path.exists(target) and os.path.samefile(source, target):
        raise InputError(f"{target} is the input; choose another output")
