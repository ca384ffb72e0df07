"""Running other people's enhancers and recognisers, which get a folder of WAV files."""

import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hushmm.base import InputError, Options, blame, log, option
from hushmm.io.audio import Audio, read_audio, write_wav
from hushmm.io.datadir import wav_path
from hushmm.io.streams import fields, read_lines
from hushmm.io.utterances import read_utterances
from hushmm.signal.resampling import resample

_LENGTH_SLACK_SECONDS = 0.1  # frame-based enhancers lose or add a little at the end


@dataclass(frozen=True)
class OutsideOptions(Options):
    recognise_command: str = option(
        "", "An outside recogniser, which prints Kaldi text lines for the WAV files in {in}."
    )


class _Given(NamedTuple):
    key: str
    rate: int
    length: int


@contextmanager
def _as_files(audio: str) -> Iterator[tuple[Path, dict[str, _Given]]]:
    """A new folder of copies, so that no command can harm the originals; and what each file's stem stands for."""
    with tempfile.TemporaryDirectory(prefix="hushmm") as scratch:
        given = {}
        for key, (samples, rate) in read_utterances(audio):
            path = wav_path(Path(scratch), key)
            write_wav(path, Audio(samples, rate))
            given[path.stem] = _Given(key, rate, len(samples))
        yield Path(scratch, "wav"), given


def _filled(command: str, **folders: Path) -> str:
    for name, folder in folders.items():
        if f"{{{name}}}" not in command:
            raise InputError(f"the command '{command}' needs {{{name}}} where the folder goes")
        command = command.replace(f"{{{name}}}", shlex.quote(str(folder)))
    return command


def enhance_outside(command: str, audio: str) -> Iterator[tuple[str, Audio]]:
    """Each result, at its input's rate and length."""
    with _as_files(audio) as (folder, given):
        (cleaned := folder.with_name("enhanced")).mkdir()
        words = ["bash", "-o", "pipefail", "-c", _filled(command, **{"in": folder, "out": cleaned})]
        if status := subprocess.run(words, stdin=subprocess.DEVNULL, check=False).returncode:
            raise InputError(f"the command '{command}' failed with status {status}")
        for stem, (key, rate, length) in given.items():
            if not (path := cleaned / f"{stem}.wav").is_file():
                raise InputError(f"the command '{command}' wrote no {path.name} for the utterance '{key}'")
            with blame(f"the command '{command}': {key}"):
                samples = resample(*read_audio(path), rate)
            if abs(len(samples) - length) > _LENGTH_SLACK_SECONDS * rate:
                log(f"WARNING: {key}: the command changed the length from {length} to {len(samples)} samples")
            yield key, Audio(np.pad(samples[:length], (0, max(length - len(samples), 0))), rate)


def recognise_outside(command: str, audio: str) -> dict[str, list[str]]:
    found = {}
    with _as_files(audio) as (folder, given):
        keys = {entry.key: entry.key for entry in given.values()} | {stem: entry.key for stem, entry in given.items()}
        for _, line in read_lines(f"{_filled(command, **{'in': folder})} |"):
            name, *words = fields(line)
            if name not in keys or keys[name] in found:
                raise InputError(
                    f"the command '{command}' printed '{line}', whose first word is no key, or a repeated one"
                )
            found[keys[name]] = words
    if missing := sorted(set(keys.values()) - set(found)):
        raise InputError(
            f"the command '{command}' printed no line for '{missing[0]}'; for no words, print the key alone"
        )
    return found
