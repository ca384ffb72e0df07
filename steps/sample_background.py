#!/usr/bin/env python3
"""Write what the microphone hears when nobody speaks, to train a noise HMM on.

That is the pauses of the given utterances, plus --noise at --snr below their median speech level.
Example: steps/sample_background.py --noise=data/demo/noise_car/train.wav --snr=6 data/demo/train exp/background
"""

from itertools import islice
from typing import Annotated

import numpy as np

from hushmm.base import blame
from hushmm.cli.command import Utterances, UtterancesOut, run_step
from hushmm.io.audio import Audio, read_audio
from hushmm.io.datadir import read_labels, refuse_overwrite, write_utterances
from hushmm.io.utterances import read_utterances
from hushmm.signal.mixing import active_level_db, at_level, crossfade, quietest_stretch
from hushmm.signal.resampling import resample

MAX_PAUSES = 50
MAX_NOISE_SECONDS = 30


def main(
    speech: Utterances,
    background: UtterancesOut,
    *,
    noise: Annotated[str, "audio file of noise to add"] = "",
    snr: Annotated[float, "Signal-to-noise ratio in dB."] = 6.0,
) -> None:
    refuse_overwrite(speech, background)
    known_levels = read_labels(speech).get("utt2level", {})
    pauses = []
    levels = []
    rate = 0
    for key, (samples, rate) in islice(read_utterances(speech), MAX_PAUSES):
        pauses.append(quietest_stretch(samples, rate))
        levels.append(float(known_levels[key]) if key in known_levels else active_level_db(samples, rate))
    with blame(speech):
        samples = crossfade(pauses, rate // 50)
    if noise:
        added = resample(*read_audio(noise), rate)[: MAX_NOISE_SECONDS * rate]
        samples = np.resize(samples, len(added)) + at_level(added, float(np.median(levels)) - snr)
    with write_utterances(background, {}) as write:
        write("background", Audio(samples, rate))


if __name__ == "__main__":
    run_step(main)
