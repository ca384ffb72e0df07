#!/usr/bin/env python3
"""Add noise to a data directory. The SNR is the speech level over the level of each utterance's own excerpt.

The speech level comes from utt2level where there is one, and is otherwise measured over the active speech.
Given several noises, or --snr-spread, each utterance draws its own.
Example: steps/mix_noise.py --snr=6 data/demo/test data/demo/noise_car/test.wav data/demo/test_car_6
"""

import os
from functools import cache
from typing import Annotated

from hushmm.base import Array, InputError, blame
from hushmm.cli.command import Utterances, UtterancesOut, progress, run_step
from hushmm.io.audio import Audio, read_audio
from hushmm.io.conf import convert
from hushmm.io.datadir import read_labels, refuse_overwrite, write_utterances
from hushmm.io.utterances import read_utterances
from hushmm.signal.mixing import active_level_db, add_noise, seeded
from hushmm.signal.resampling import resample


def main(
    clean: Utterances,
    noises: Annotated[list[str], "audio files"],
    noisy: UtterancesOut,
    *,
    snr: Annotated[float, "Signal-to-noise ratio in dB."] = 6.0,
    snr_spread: Annotated[float, "SNRs are drawn evenly from this far either side of --snr."] = 0.0,
) -> None:
    if not noises:
        raise InputError("at least one noise is needed")
    if os.path.isfile(noisy):
        raise InputError(f"{noisy} is a file; the noises come before the data directory to write")
    refuse_overwrite(clean, noisy)
    labels = read_labels(clean)
    levels = labels.setdefault("utt2level", {})

    @cache
    def recording(index: int, rate: int) -> Array:
        return resample(*read_audio(noises[index]), rate)

    with write_utterances(noisy, labels) as write:
        for key, (samples, rate) in progress(read_utterances(clean)):
            with blame(f"{clean}: {key}"):
                if not len(samples):
                    raise InputError("the audio is empty")
                levels[key] = levels.get(key) or f"{active_level_db(samples, rate):.2f}"
                draw = seeded(key, snr, "condition")
                level = convert(levels[key], float) - snr - snr_spread * draw.uniform(-1, 1)
                noise = recording(int(draw.integers(len(noises))), rate)
                write(key, Audio(add_noise(samples, noise, level, seeded(key, snr)), rate))


if __name__ == "__main__":
    run_step(main)
