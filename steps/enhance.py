#!/usr/bin/env python3
"""Enhance a data directory with a model of hushmm enhance, or with somebody else's enhancer.

Example: steps/enhance.py --enhancer=builtin data/demo/test_car_0 exp/enhanced
"""

import numpy as np

from hushmm.base import InputError
from hushmm.cli.command import Utterances, UtterancesOut, progress, run_step
from hushmm.io.audio import Audio
from hushmm.io.datadir import read_labels, refuse_overwrite, write_utterances
from hushmm.io.loading import streaming_enhancer
from hushmm.io.outside import enhance_outside
from hushmm.io.utterances import read_utterances
from hushmm.recognition.settings import EnhancerOptions


def main(options: EnhancerOptions, noisy: Utterances, enhanced: UtterancesOut) -> None:
    refuse_overwrite(noisy, enhanced)
    if options.is_model == bool(options.enhance_command):
        raise InputError("give either --enhance-command, or an --enhancer that is builtin, fast or a model folder")
    with write_utterances(enhanced, read_labels(noisy)) as write:
        if options.enhance_command:
            for key, audio in enhance_outside(options.enhance_command, noisy):
                write(key, audio)
        else:
            enhance = streaming_enhancer(options)
            for key, (samples, rate) in progress(read_utterances(noisy)):
                write(key, Audio(np.concatenate([samples[:0], *enhance([samples], rate)]), rate))


if __name__ == "__main__":
    run_step(main)
