#!/usr/bin/env python3
"""Add noisy copies to a training set. Each copy is a new speaker, in the given noises and generated ones.

Example: steps/add_noisy_copies.py --noisy-copies=2 data/demo/train data/demo/noise_car/train.wav data/train_multi
"""

from hushmm.base import blame
from hushmm.cli.command import DataDir, Noises, UtterancesOut, progress, run_step
from hushmm.io.audio import Audio
from hushmm.io.datadir import prefixed_labels, read_labels, refuse_overwrite, write_utterances
from hushmm.io.tables import Spool
from hushmm.io.utterances import read_at_rate, read_noises, read_utterances
from hushmm.mixer.copies import Copier, CopyOptions, copy_prefixes
from hushmm.mixer.mixtures import talkers


def main(options: CopyOptions, clean: DataDir, noises: Noises, target: UtterancesOut) -> None:
    refuse_overwrite(clean, target)
    rate = next(read_utterances(clean))[1].rate
    speech = Spool(read_at_rate(clean, rate))
    copies_of = Copier(rate, list(read_noises(noises, rate)), talkers(speech), options)
    with write_utterances(target, prefixed_labels(read_labels(clean), copy_prefixes(options))) as write:
        for key, samples in progress(speech.items()):
            with blame(f"{clean}: {key}"):
                for name, copy in copies_of(key, samples):
                    write(name, Audio(copy, rate))


if __name__ == "__main__":
    run_step(main)
