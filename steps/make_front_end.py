#!/usr/bin/env python3
"""Compute the static features of Furui and Itoh's recogniser. Sentence means and deltas come on reading.

Example: steps/make_front_end.py --config conf/front_end.conf data/an4/train ark,scp:lpcc.ark,lpcc.scp
"""

from collections.abc import Iterator

import numpy as np

from hushmm.base import Array, InputError, blame
from hushmm.cli.command import Utt2Spk, Utterances, Wspecifier, progress, run_step, speakers_of
from hushmm.hmm.estimation import MIN_VARIANCE, pooled_moments
from hushmm.io.objects import FEATURES
from hushmm.io.tables import Spool, write_table
from hushmm.io.utterances import read_utterances
from hushmm.models import by_speaker
from hushmm.signal.front_end import FrontEndOptions, static_features
from hushmm.signal.stft import inner_spectra, power_of


def compute(options: FrontEndOptions, audio: str) -> Iterator[tuple[str, Array]]:
    for key, (samples, rate) in progress(read_utterances(audio)):
        with blame(f"{audio}: {key}"):
            framing = options.framing(rate)
            yield key, static_features(power_of(inner_spectra(samples, framing)), framing, options)


def standardise(statics: Spool, speakers: dict[str, str]) -> Iterator[tuple[str, Array]]:
    for keys in by_speaker(list(statics), speakers).values():
        mean, variance = pooled_moments(statics.only(keys).values())
        yield from ((key, ((statics[key] - mean) / np.sqrt(variance + MIN_VARIANCE)).astype("f")) for key in keys)


def main(options: FrontEndOptions, audio: Utterances, features: Wspecifier, *, utt2spk: Utt2Spk = "") -> None:
    entries = compute(options, audio)
    if options.normalisation == "speaker":
        if not utt2spk:
            raise InputError("--normalisation=speaker needs --utt2spk")
        entries = standardise(Spool(entries), speakers_of(utt2spk))
    with write_table(features, FEATURES) as write:
        for key, matrix in entries:
            write(key, matrix)


if __name__ == "__main__":
    run_step(main)
