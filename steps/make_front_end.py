#!/usr/bin/env python3
"""Compute the static features of Furui and Itoh's recogniser. Means and deltas are dealt with on reading.

Example: steps/make_front_end.py --config conf/front_end.conf data/an4/train ark,scp:lpcc.ark,lpcc.scp
"""

from hushmm.base import blame
from hushmm.cli.command import Utterances, Wspecifier, progress, run_step
from hushmm.io.datadir import read_utterances
from hushmm.io.objects import FEATURES
from hushmm.io.tables import write_table
from hushmm.signal.front_end import FrontEndOptions, static_features
from hushmm.signal.stft import inner_spectra, power_of


def main(options: FrontEndOptions, audio: Utterances, features: Wspecifier) -> None:
    with write_table(features, FEATURES) as write:
        for key, (samples, rate) in progress(read_utterances(audio)):
            with blame(f"{audio}: {key}"):
                framing = options.framing(rate)
                write(key, static_features(power_of(inner_spectra(samples, framing)), framing, options))


if __name__ == "__main__":
    run_step(main)
