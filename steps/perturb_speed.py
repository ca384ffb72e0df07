#!/usr/bin/env python3
"""Copy a training set at several speeds. Each copy is a new speaker, named in Kaldi's way: sp0.9-anna.

Example: steps/perturb_speed.py data/train 0.9 1 1.1 data/train_sp
"""

from pathlib import Path
from typing import Annotated

from hushmm.base import InputError
from hushmm.cli.command import DataDir, progress, run_step
from hushmm.io.audio import Audio
from hushmm.io.datadir import prefixed_labels, read_labels, refuse_overwrite, write_utterances
from hushmm.io.utterances import read_utterances
from hushmm.signal.resampling import at_speed


def main(
    source: DataDir,
    speeds: Annotated[list[float], "from 0.5 to 2; 1 keeps the original"],
    target: Annotated[Path, "data directory to write"],
) -> None:
    refuse_overwrite(source, target)
    if not speeds or not all(0.5 <= speed <= 2 for speed in speeds):
        raise InputError("give at least one speed, each between 0.5 and 2")
    prefixes = {speed: "" if speed == 1 else f"sp{speed:g}-" for speed in speeds}
    with write_utterances(target, prefixed_labels(read_labels(source), prefixes.values())) as write:
        for key, (samples, rate) in progress(read_utterances(source)):
            for speed, prefix in prefixes.items():
                write(prefix + key, Audio(at_speed(samples, speed)[0], rate))


if __name__ == "__main__":
    run_step(main)
