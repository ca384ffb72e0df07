"""Remove the noise from speech: a file to a file, a folder to a folder, or a data directory to another.

The output keeps the input's rate, length, channels, tags and picture, and about its bit rate.
`-` is standard input, or 16-bit WAV on standard output.
Example: hushmm enhance noisy.wav clean.wav
"""

import os
from pathlib import Path
from typing import Annotated

from hushmm.base import InputError
from hushmm.cli.cleaner import TIME_RANGE, WRITER, Cleaner
from hushmm.cli.command import Overwrite
from hushmm.enhancement.options import EnhanceOptions
from hushmm.io.loading import load_enhancer
from hushmm.io.media.writer import format_for
from hushmm.io.ownership import STANDARD_INPUT, check_outputs


def main(
    options: EnhanceOptions,
    source: Annotated[str, "audio or video file, folder or data directory"],
    target: Annotated[str, "the same kind, to write"],
    *,
    model: Annotated[str, "fast, for bulk work; or a folder from hushmm train."] = "",
    noise: Annotated[str, "Noise alone: an audio file, or seconds START-END of the input."] = "",
    plot: Annotated[str, "Image file for spectrograms before and after, with speech presence."] = "",
    nj: Annotated[int, "Files to work on at once; 0 is the number of cores."] = 0,
    overwrite: Overwrite = False,
) -> None:
    load_enhancer(model)
    if noise and not (os.path.isfile(noise) or TIME_RANGE.fullmatch(noise)):
        raise InputError(f"--noise {noise} is neither a file nor a range of seconds such as 0-1.5")
    cleaner = Cleaner(model, options, noise, plot)
    if os.path.isdir(source):
        from hushmm.cli.batches import clean_data_dir, clean_folder

        if plot:
            raise InputError("--plot draws one file, and the input is a folder")
        if target == "-" or (os.path.exists(target) and not os.path.isdir(target)):
            raise InputError(f"{target} is a file, but the input is a folder")
        clean_many = clean_data_dir if Path(source, "wav.scp").is_file() else clean_folder
        return clean_many(cleaner, Path(source), Path(target), nj, overwrite)
    if os.path.isdir(target) or target.endswith(os.sep):
        target = os.path.join(target, os.path.basename(source))
    piped = source == "-"
    check_outputs([target, plot], [STANDARD_INPUT if piped else Path(source), Path(noise)], WRITER, overwrite)
    if target != "-" and (os.path.isfile(target) or not os.path.exists(target)):
        format_for(Path(target))
    cleaner.clean(
        "-" if piped else Path(source), "standard input" if piped else source, target if target == "-" else Path(target)
    )
