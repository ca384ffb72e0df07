"""Reading and writing Kaldi data directories, and anything else that holds utterances."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from hushmm.base import Array, InputError, blame
from hushmm.io.audio import WAVE, Audio, audio_files, one_channel, read_audio, write_wav
from hushmm.io.objects import INT_VECTOR
from hushmm.io.streams import fields, write_text
from hushmm.io.tables import Spool, is_specifier, read_mapping, read_object, read_table, write_table
from hushmm.signal.resampling import resample
from hushmm.signal.stft import Framing, split_frames

Tables = dict[str, dict[str, str]]  # file name -> key -> rest of the line
LABEL_TABLES = ("text", "utt2spk", "utt2level", "spk2gender")  # what stays true when the audio is processed
_OVERSHOOT_SECONDS = 0.5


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


def _cut(audio: Audio, segment: Segment) -> Audio:
    seconds = len(audio.samples) / audio.rate
    end = seconds if segment.end == -1 else segment.end
    if segment.start >= seconds or end > seconds + _OVERSHOOT_SECONDS:
        raise InputError(f"the segment lies beyond the {seconds:.2f} s of {segment.recording}")
    first, last = (math.floor(time * audio.rate + 0.5) for time in (segment.start, end))
    return Audio(audio.samples[first:last], audio.rate)


def _read_segments(folder: Path) -> Iterator[tuple[str, Audio]]:
    recordings, loaded = read_mapping(folder / "wav.scp"), None
    segments = []
    for key, value in read_mapping(folder / "segments").items():
        with blame(f"{folder / 'segments'}: {key}"):
            segments.append((parse_segment(value), key))
            if segments[-1][0].recording not in recordings:
                raise InputError(f"wav.scp has no recording '{segments[-1][0].recording}'")
    for segment, key in sorted(segments, key=lambda pair: pair[0].recording):  # each recording is read once
        if loaded != segment.recording:
            with blame(f"{folder / 'wav.scp'}: {segment.recording}"):
                audio, loaded = read_object(recordings[segment.recording], WAVE), segment.recording
        with blame(f"{folder / 'segments'}: {key}"):
            yield key, one_channel(_cut(audio, segment), key, segment.channel)


def is_data_dir(path: Path) -> bool:
    return (path / "wav.scp").is_file()


def keyed_files(source: Path) -> dict[str, Path]:
    """A file, or the audio below a folder, keyed by path with no suffix and no spaces."""
    folder, paths = (source, audio_files(source)) if source.is_dir() else (source.parent, [source])
    if not paths:
        raise InputError(f"{source} holds neither a wav.scp nor audio files")
    files: dict[str, Path] = {}
    for path in paths:
        key = "_".join(path.relative_to(folder).with_suffix("").as_posix().split())
        if files.setdefault(key, path) != path:
            raise InputError(f"{files[key]} and {path} would both have the key '{key}'")
    return files


def read_utterances(source: str | Path) -> Iterator[tuple[str, Audio]]:
    """Mono audio from an rspecifier, a data directory, a folder or a file."""
    if isinstance(source, str) and is_specifier(source):
        return ((key, one_channel(audio, key)) for key, audio in read_table(source, WAVE))
    path = Path(source)
    if not is_data_dir(path):
        return ((key, read_audio(file)) for key, file in keyed_files(path).items())
    return _read_segments(path) if (path / "segments").exists() else read_utterances(f"scp:{path}/wav.scp")


def read_at_rate(source: str | Path, rate: int) -> Iterator[tuple[str, Array]]:
    return ((key, resample(*audio, rate)) for key, audio in read_utterances(source))


def read_training_audio(
    audio: str, alignments: str, noises: Iterable[str], framing: Framing
) -> tuple[Spool, Spool, list[Array]]:
    """Clean speech, its alignments and the noise recordings, checked against each other."""
    speech, aligned = Spool(read_at_rate(audio, framing.rate)), Spool(read_table(alignments, INT_VECTOR))
    if not aligned:
        raise InputError(f"{alignments} is empty")
    for key, pdfs in aligned.items():
        if key not in speech or len(split_frames(speech[key], framing)) != len(pdfs):
            raise InputError(f"{alignments}: {key}: {audio} has no utterance of this name with {len(pdfs)} frames")
    return (speech, aligned, [samples for source in noises for _, samples in read_at_rate(source, framing.rate)])


def read_labels(source: str | Path) -> Tables:
    """Those of the label tables that `source` has; none if it is not a data directory."""
    paths = [Path(source) / name for name in LABEL_TABLES] if os.path.isdir(source) else []
    return {path.name: read_mapping(path) for path in paths if path.exists()}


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


def write_tables(folder: Path, tables: Tables) -> None:
    """Write the tables in Kaldi's order, with spk2utt. wav.scp, which marks a data directory, comes last."""
    if "utt2spk" in tables:
        tables = tables | {"spk2utt": {name: " ".join(keys) for name, keys in invert(tables["utt2spk"]).items()}}
    for name in sorted(tables, key=lambda name: name == "wav.scp"):
        lines = (f"{key} {value}".rstrip(" ") + "\n" for key, value in sorted(tables[name].items()))
        write_text(folder / name, "".join(lines))


def wav_path(folder: Path, key: str) -> Path:
    return folder.absolute() / "wav" / f"{quote(key, safe='')}.wav"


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
    paths, durations = {}, {}

    def write(key: str, audio: Audio) -> None:
        paths[key], durations[key] = str(wav_path(folder, key)), f"{len(audio.samples) / audio.rate:.10g}"
        write_wav(Path(paths[key]), audio)

    yield write
    write_tables(folder, {"utt2spk": {key: key for key in paths}, **labels, "utt2dur": durations, "wav.scp": paths})


def refuse_overwrite(source: str | Path, target: str | Path) -> None:
    if isinstance(source, str) and is_specifier(source):  # a data directory's own wav.scp stands for it
        source = source.partition(":")[2]
        source = os.path.dirname(source) or "." if os.path.basename(source) == "wav.scp" else source
    if os.path.exists(source) and os.path.exists(target) and os.path.samefile(source, target):
        raise InputError(f"{target} is the input; choose another output")
