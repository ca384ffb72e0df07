#!/usr/bin/env python3
"""Add noise to a data directory. The SNR is the speech level over the level of each utterance's own excerpt.

The speech level comes from utt2level where there is one, and is otherwise measured over the active speech.
Example: steps/mix_noise.py --snr=6 data/demo/test data/demo/noise_car/test.wav data/demo/test_car_6
"""

from typing import Annotated

from hushmm.base import blame
from hushmm.cli.command import Utterances, UtterancesOut, progress, run_step
from hushmm.io.audio import Audio, read_audio
from hushmm.io.conf import convert
from hushmm.io.datadir import read_labels, read_utterances, refuse_overwrite, write_utterances
from hushmm.signal.mixing import active_level_db, add_noise, seeded
from hushmm.signal.resampling import resample


def main(
    clean: Utterances,
    noise: Annotated[str, "audio file"],
    noisy: UtterancesOut,
    *,
    snr: Annotated[float, "Signal-to-noise ratio in dB."] = 6.0,
) -> None:
    refuse_overwrite(clean, noisy)
    labels, recording = read_labels(clean), read_audio(noise)
    levels = labels.setdefault("utt2level", {})
    with write_utterances(noisy, labels) as write:
        for key, (samples, rate) in progress(read_utterances(clean)):
            with blame(f"{clean}: {key}"):
                recording = Audio(resample(*recording, rate), rate)
                levels[key] = levels.get(key) or f"{active_level_db(samples, rate):.2f}"
                level = convert(levels[key], float) - snr
                write(key, Audio(add_noise(samples, recording.samples, level, seeded(key, snr)), rate))


if __name__ == "__main__":
    run_step(main)
