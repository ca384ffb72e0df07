"""Remove the noise from speech: a file to a file, a folder to a folder, or a data directory to another.

The output keeps the input's rate, length, channels and, where its format allows, sample type.
`-` is standard input, or 16-bit WAV on standard output.
Example: hushmm enhance noisy.wav clean.wav
"""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from hushmm.api import PRETRAINED, as_float, cached_model
from hushmm.base import Array, InputError, blame
from hushmm.cli.command import log
from hushmm.enhancement.gains import EnhanceOptions
from hushmm.enhancement.stream import enhance_stream, noise_energies
from hushmm.io.audio import audio_files, open_sound, read_blocks
from hushmm.io.data_tools import check_target, read_tables
from hushmm.io.datadir import is_data_dir, wav_path, write_tables
from hushmm.io.recordings import open_recording, write_recording
from hushmm.io.validation import subset
from hushmm.parallel import map_in_processes

MAX_NOISE_SECONDS = 60
_TIME_RANGE = re.compile(r"(\d+\.?\d*|\.\d+)[-:](\d+\.?\d*|\.\d+)")


def _bar(items: Iterable[Any], total: int, unit: str) -> Iterable[Any]:
    from tqdm import tqdm

    return tqdm(items, total=total, unit=unit, delay=2, leave=False, mininterval=0.2 if sys.stderr.isatty() else 10)


@dataclass(frozen=True)
class Cleaner:
    model: Path
    options: EnhanceOptions
    noise: str
    for_kaldi: bool

    def _noise_sample(self, recording: Path, rate: int) -> list[Array] | None:
        if not self.noise:
            return None
        span = None if os.path.exists(self.noise) else _TIME_RANGE.fullmatch(self.noise)
        start, end = map(float, span.groups()) if span else (0, MAX_NOISE_SECONDS)
        with blame(f"--noise {self.noise}"), open_sound(recording if span else Path(self.noise)) as sound:
            if span and not start < end <= sound.frames / rate + 0.5:
                raise InputError(f"not a range within the {sound.frames / rate:.2f} s of the recording")
            first, last = (round(time * sound.samplerate) for time in (start, min(end, start + MAX_NOISE_SECONDS)))
            kept, place = [np.zeros((0, sound.channels), np.float32)], 0
            for block in read_blocks(sound):
                kept.append(block[max(first - place, 0) : last - place].copy())
                if (place := place + len(block)) >= last:
                    break
            return noise_energies(np.vstack(kept), sound.samplerate, rate)

    def clean(self, source: str | Path, target: str | Path, plot: str = "", show_progress: bool = False) -> None:
        with blame(source), open_recording(source) as recording:

            def render() -> Iterator[Array]:
                with open_sound(recording) as sound:
                    rate, picture = sound.samplerate, None
                    if plot:
                        from hushmm.cli.picture import Picture

                        picture = Picture(sound.frames, rate)
                    blocks: Iterable[Array] = map(as_float, read_blocks(sound, 4 * rate))
                    if show_progress and sound.frames > 600 * 8000:  # less is done before a bar would show
                        blocks = _bar(blocks, -(-sound.frames // (4 * rate)), "block")
                    noise = self._noise_sample(recording, rate)
                    yield from enhance_stream(cached_model(self.model), blocks, rate, self.options, noise, picture)
                    if picture:
                        picture.save(Path(plot))

            if (gain := write_recording(target, render, recording, self.for_kaldi)) < 1:
                log(f"{target}: turned down by {-20 * np.log10(gain):.2f} dB so as not to clip")

    def __call__(self, job: tuple[str | Path, Path]) -> str:
        """One file of a batch; returns its error, if it has one."""
        try:
            self.clean(*job)
        except (InputError, OSError) as error:
            return str(error)
        return ""


def _protect(inputs: Iterable[str | Path], outputs: Iterable[str | Path]) -> None:
    def identities(paths: Iterable[str | Path]) -> dict[object, str | Path]:
        return {(os.stat(p).st_dev, os.stat(p).st_ino): p for p in paths if os.path.isfile(p)}

    guarded = identities(inputs)
    for identity, path in identities(outputs).items():
        if identity in guarded:
            raise InputError(f"{path} is an input, and would be overwritten; choose another output")


def _clean_many(cleaner: Cleaner, source: Path, target: Path, jobs: int) -> None:
    if target.exists() and not target.is_dir():
        raise InputError(f"{target} is a file, but the input is a folder")
    work: dict[str, tuple[str | Path, Path]]
    if cleaner.for_kaldi:
        tables = {name: table for name, table in read_tables(source).items() if name not in ("feats.scp", "cmvn.scp")}
        work = {key: (entry, wav_path(target, key)) for key, entry in tables["wav.scp"].items()}
        check_target(target, tables, [source])
    else:
        if target.resolve().is_relative_to(source.resolve()):
            raise InputError(f"{target} is, or lies within, the input folder; choose another output")
        work = {str(path): (path, target / path.relative_to(source)) for path in audio_files(source)}
        if not work:
            raise InputError(f"{source} holds neither a wav.scp nor audio files")
    named = [word.strip("'\"") for entry, _ in work.values() for word in (str(entry), *str(entry).split())]
    _protect([*named, source / "wav.scp", cleaner.noise], [*(path for _, path in work.values()), target / "wav.scp"])

    errors = dict(zip(work, _bar(map_in_processes(cleaner, list(work.values()), jobs), len(work), "file"), strict=True))
    if cleaner.for_kaldi:
        tables["wav.scp"] = {key: str(path) for key, (_, path) in work.items() if not errors[key]}
        owners = {key: value.split()[0] for key, value in tables.get("segments", {}).items()} or {
            key: key for key in work
        }
        write_tables(target, subset(tables, (key for key, recording in owners.items() if not errors[recording])))
    if failures := [f"{key}: " * cleaner.for_kaldi + error for key, error in errors.items() if error]:
        raise InputError("\n  ".join([f"{len(failures)} of {len(work)} files failed; the others are done:", *failures]))


def main(
    options: EnhanceOptions,
    source: Annotated[str, "audio file, folder or data directory"],
    target: Annotated[str, "the same kind, to write"],
    *,
    model: Annotated[str, "Folder from hushmm train, in place of the built-in model."] = "",
    noise: Annotated[str, "Noise alone: an audio file, or seconds START-END of the input."] = "",
    plot: Annotated[str, "Image file for spectrograms before and after, with speech presence."] = "",
    nj: Annotated[int, "Files to work on at once; 0 is the number of cores."] = 0,
) -> None:
    folder = Path(model) if model else PRETRAINED
    cached_model(folder)
    if noise and not (os.path.isfile(noise) or _TIME_RANGE.fullmatch(noise)):
        raise InputError(f"--noise {noise} is neither a file nor a range of seconds such as 0-1.5")
    if os.path.isdir(source):
        if plot:
            raise InputError("--plot draws one file, and the input is a folder")
        _clean_many(Cleaner(folder, options, noise, is_data_dir(Path(source))), Path(source), Path(target), nj)
        return
    if os.path.isdir(target) or target.endswith(os.sep):
        target = os.path.join(target, os.path.basename(source))
    _protect([source, noise], [target, plot])
    ends = [name if name == "-" else Path(name) for name in (source, target)]
    Cleaner(folder, options, noise, for_kaldi=target == "-").clean(ends[0], ends[1], plot, show_progress=True)
