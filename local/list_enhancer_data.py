#!/usr/bin/env python3
"""List the openly licensed speech and noise that the built-in enhancers learn from, as speech.scp and noise.scp.

CLIPS.tsv credits the source of each ESC-50 clip among them.
Example: local/list_enhancer_data.py downloads data/enhancer
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np

from hushmm.base import InputError, log
from hushmm.cli.command import run_step
from hushmm.io.audio import read_audio
from hushmm.io.media.folders import audio_files
from hushmm.io.streams import read_lines, write_text
from hushmm.io.validation import evenly_spaced


class Corpus(NamedTuple):
    min_range_db: float  # between a file's loud and quiet frames; with less, it is not clean enough
    most_files: int = 10_000  # so that no single voice weighs too much
    repeats: int = 1


class Credit(NamedTuple):
    link: str
    author: str
    licence: str


SPEECH = {
    "LibriSpeech/train-clean-5": Corpus(39, 1000),
    "librispeech_sample": Corpus(35, repeats=3),
    "speechocean762": Corpus(41, 1900),
    "picovoice": Corpus(45, repeats=2),
    "arctic": Corpus(40, 300),
    "kerstin": Corpus(43, 120),
    "nathalie": Corpus(40, 120),
    "an4/wav/an4_clstk": Corpus(42, 300),
}
AMBIENCES = ("blanket", "ambientsounds")
SHARE_ALIKE = ("pink-noise", "white-noise")
# ESC-50's classes
LAUGHTER = 26
BREATH = 23
AMBIGUOUS = (21, 24)  # a sneeze or a cough is neither kept nor removed on purpose
HELD_OUT_FOLD = "5"  # of laughter, for development


def dynamic_range(path: Path) -> float:
    """Of 32 ms frames, in dB. Their differences count too, so that rumble does not decide."""
    samples, rate = read_audio(path)
    frames = samples[: len(samples) // (rate // 31) * (rate // 31)].reshape(-1, rate // 31)
    levels = 10 * np.log10(frames.var(axis=1) + np.diff(frames).var(axis=1) + 1e-12)
    return float(np.ptp(np.percentile(levels, [5, 95])))


def files_of(folder: Path) -> list[Path]:
    if not (files := audio_files(folder) if folder.is_dir() else []):
        raise InputError(f"{folder} holds no audio; docs/training.md says where each corpus comes from")
    return files


def esc50_credits(corpora: Path) -> dict[str, Credit]:
    pattern = re.compile(r"- \[(.+?)\.ogg\].*\((http\S+)\) by (.*) \[(.+)\]")
    entries = (pattern.fullmatch(line) for _, line in read_lines(corpora / "esc50/LICENSE"))
    return {entry[1]: Credit(*entry.groups()[1:]) for entry in entries if entry}


def esc50_clips(corpora: Path) -> Iterator[tuple[Path, int, bool]]:
    """Each clip, its class, and whether its own licence is CC0 or CC BY."""
    licences = {name: credit.licence for name, credit in esc50_credits(corpora).items()}
    for path in files_of(corpora / "esc50/audio"):
        name, _, number = path.stem.rpartition("-")
        yield path, int(number), licences.get(name) in ("CC0", "CC-BY")


def everyday_noises(corpora: Path) -> list[Path]:
    voices = (LAUGHTER, BREATH, *AMBIGUOUS)
    clips = [path for path, kind, is_open in esc50_clips(corpora) if is_open and kind not in voices]
    ambiences = [path for name in AMBIENCES for path in files_of(corpora / name) if path.stem not in SHARE_ALIKE]
    typing = [path for path in files_of(corpora / "keyboards") if path.suffix == ".ogg"]  # the others are single keys
    return clips + ambiences + typing


def main(corpora: Annotated[Path, "folder of corpora"], out: Annotated[Path, "folder to write"]) -> None:
    speech: list[Path] = []
    noise = everyday_noises(corpora)
    for name, corpus in SPEECH.items():
        clean = [str(path) for path in files_of(corpora / name) if dynamic_range(path) >= corpus.min_range_db]
        speech += map(Path, evenly_spaced(clean, corpus.most_files) * corpus.repeats)
        log(f"{name}: {min(len(clean), corpus.most_files)} files")
    for path, kind, is_open in esc50_clips(corpora):
        if is_open and kind == LAUGHTER and not path.name.startswith(HELD_OUT_FOLD):
            speech += [path] * 12
        elif is_open and kind == BREATH and dynamic_range(path) > 25:
            speech.append(path)
    for name, paths in (("speech", speech), ("noise", noise)):
        lines = (f"{number:05d} {path.absolute()}\n" for number, path in enumerate(paths))
        write_text(out / f"{name}.scp", "".join(lines))
    used = {path.stem.rpartition("-")[0] for path in speech + noise}
    credits = sorted({credit for name, credit in esc50_credits(corpora).items() if name in used})
    write_text(out / "CLIPS.tsv", "".join("\t".join(row) + "\n" for row in [Credit._fields, *credits]))


if __name__ == "__main__":
    run_step(main)
