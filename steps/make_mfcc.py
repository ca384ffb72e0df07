#!/usr/bin/env python3
"""Compute MFCCs of audio as Kaldi's compute-mfcc-feats does, and deltas as its add-deltas does.

Example: steps/make_mfcc.py --config conf/mfcc.conf data/demo/train ark,scp:mfcc.ark,mfcc.scp
"""

from typing import Annotated

from hushmm.base import blame
from hushmm.cli.command import Utterances, Wspecifier, progress, run_step
from hushmm.io.objects import FEATURES
from hushmm.io.tables import write_table
from hushmm.io.utterances import read_utterances
from hushmm.signal.kaldi_mfcc import KaldiMfccOptions, kaldi_mfcc
from hushmm.signal.mfcc import add_deltas


def main(
    options: KaldiMfccOptions,
    audio: Utterances,
    mfcc: Wspecifier,
    *,
    delta_order: Annotated[int, "Orders of deltas to add."] = 0,
) -> None:
    with write_table(mfcc, FEATURES) as write:
        for key, (samples, rate) in progress(read_utterances(audio)):
            with blame(f"{audio}: {key}"):
                write(key, add_deltas(kaldi_mfcc(samples, rate, options), delta_order))


if __name__ == "__main__":
    run_step(main)
