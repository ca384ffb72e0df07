#!/usr/bin/env python3
"""Compute Seymour and Niranjan's full cepstra (eq. 2-6), from which the power spectra can be recovered.

Example: steps/make_cepstra.py --config conf/cepstra.conf data/demo/test ark:cepstra.ark
"""

from hushmm.base import blame
from hushmm.cli.command import Utterances, Wspecifier, progress, run_step
from hushmm.io.objects import FEATURES
from hushmm.io.tables import write_table
from hushmm.io.utterances import read_utterances
from hushmm.signal.cepstrum import power_to_cepstra
from hushmm.signal.stft import FrameOptions, power_of, stft


def main(options: FrameOptions, audio: Utterances, cepstra: Wspecifier) -> None:
    with write_table(cepstra, FEATURES) as write:
        for key, (samples, rate) in progress(read_utterances(audio)):
            with blame(f"{audio}: {key}"):
                write(key, power_to_cepstra(power_of(stft(samples, options.framing(rate)))))


if __name__ == "__main__":
    run_step(main)
