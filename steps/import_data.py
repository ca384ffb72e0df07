#!/usr/bin/env python3
"""Copy a data directory as plain 16-bit WAV files at one rate: pipes run and segments are cut only once.

Example: steps/import_data.py --sample-frequency=8000 ~/corpus/train data/mine/train
"""

from pathlib import Path
from typing import Annotated

from hushmm.cli.command import Rate, UtterancesOut, progress, run_step
from hushmm.io.audio import Audio
from hushmm.io.datadir import read_labels, refuse_overwrite, write_utterances
from hushmm.io.utterances import read_utterances
from hushmm.io.validation import require_consistent
from hushmm.signal.resampling import resample


def main(source: Annotated[Path, "data directory"], target: UtterancesOut, *, sample_frequency: Rate = 0) -> None:
    refuse_overwrite(source, target)
    require_consistent(source)
    with write_utterances(target, read_labels(source)) as write:
        for key, (samples, rate) in progress(read_utterances(source)):
            write(key, Audio(resample(samples, rate, sample_frequency or rate), sample_frequency or rate))


if __name__ == "__main__":
    run_step(main)
