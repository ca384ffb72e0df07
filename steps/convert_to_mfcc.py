#!/usr/bin/env python3
"""Turn power spectra, or full cepstra, into MFCCs.

Example: steps/convert_to_mfcc.py --sample-frequency=8000 --num-ceps=15 ark:spectra.ark ark:mfcc.ark
"""

from typing import Annotated

from hushmm.base import blame
from hushmm.cli.command import Rspecifier, Wspecifier, progress, run_step
from hushmm.io.objects import FEATURES
from hushmm.io.tables import read_table, write_table
from hushmm.signal.cepstrum import cepstra_to_power
from hushmm.signal.mfcc import MfccOptions, mel_to_mfcc, power_to_mel


def main(
    options: MfccOptions,
    spectra: Rspecifier,
    mfcc: Wspecifier,
    *,
    from_cepstra: Annotated[bool, "The input is full cepstra."] = False,
) -> None:
    framing = options.framing()
    with write_table(mfcc, FEATURES) as write:
        for key, matrix in progress(read_table(spectra, FEATURES)):
            with blame(f"{spectra}: {key}"):
                power = cepstra_to_power(matrix) if from_cepstra else matrix
                write(key, mel_to_mfcc(power_to_mel(power, options, framing), options))


if __name__ == "__main__":
    run_step(main)
