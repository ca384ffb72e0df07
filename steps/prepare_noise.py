#!/usr/bin/env python3
"""Split a noise into train.wav (its first half) and test.wav (its second), so that no test excerpt is seen.

Example: steps/prepare_noise.py --sample-frequency=8000 downloads/noisex92/volvo.wav data/fsdd/noise_volvo
"""

from pathlib import Path
from typing import Annotated

import numpy as np

from hushmm.base import InputError
from hushmm.cli.command import Rate, run_step
from hushmm.io.audio import Audio, read_audio, write_wav
from hushmm.signal.mixing import at_level
from hushmm.signal.noises import GENERATED, generate_noise
from hushmm.signal.resampling import resample


def main(
    recording: Annotated[str, "audio file, or generated:car or generated:helicopter"],
    out: Annotated[Path, "folder to write"],
    *,
    sample_frequency: Rate = 8000,
) -> None:
    if recording.startswith(GENERATED):
        samples = generate_noise(recording.removeprefix(GENERATED), sample_frequency)
    else:
        samples = resample(*read_audio(recording), sample_frequency)
    if len(samples) < sample_frequency:
        raise InputError(f"{recording}: a noise must last at least a second")
    for name, half in zip(("train", "test"), np.array_split(samples, 2), strict=True):
        if np.ptp(half) == 0:
            raise InputError(f"{recording}: the half for {name} is digital silence")
        write_wav(out / f"{name}.wav", Audio(at_level(half - half.mean(), -20), sample_frequency))


if __name__ == "__main__":
    run_step(main)
