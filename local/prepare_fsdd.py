#!/usr/bin/env python3
"""Make one set of the digit protocol from the Free Spoken Digit Dataset.

Example: local/prepare_fsdd.py downloads/fsdd test data/fsdd/test
"""

import re
from pathlib import Path
from typing import Annotated

from digit_strings import DIGITS, Token, write_strings
from hushmm.base import InputError
from hushmm.cli.command import Rate, run_step
from hushmm.io.audio import read_audio
from hushmm.io.conf import unknown_name
from hushmm.io.media.folders import audio_files
from hushmm.signal.resampling import resample

TAKES = {"test": range(5), "dev": range(5, 10), "train": range(10, 50)}


def main(
    corpus: Annotated[Path, "folder that holds recordings/"],
    part: Annotated[str, "train, dev or test"],
    out: Annotated[Path, "data directory to write"],
    *,
    sample_frequency: Rate = 8000,
) -> None:
    if part not in TAKES:
        raise unknown_name("set", part, TAKES)
    folder = corpus / "recordings"
    speakers: dict[str, list[Token]] = {}
    for path in audio_files(folder):
        if not (name := re.fullmatch(r"(\d)_([^_\s]+)_(\d+)", path.stem)):
            raise InputError(f"{path} is not named <digit>_<speaker>_<take>")
        if int(name[3]) in TAKES[part]:
            samples = resample(*read_audio(path), sample_frequency)
            speakers.setdefault(name[2], []).append((DIGITS[int(name[1])], samples))
    if not speakers:
        raise InputError(f"{folder} holds no recordings of the {part} takes")
    write_strings(speakers, part, sample_frequency, out)


if __name__ == "__main__":
    run_step(main)
