#!/usr/bin/env python3
"""Compensate a Kaldi GMM model for a noise. Its transitions are kept, so its tree and graphs still fit.

The model must be trained on MFCCs with true C0 and deltas, with no mean normalisation and no LDA.
Give the mfcc.conf that it was trained with, and a sample of the noise at the level that the decoder will hear.
Example: steps/compensate_kaldi_model.py --config conf/mfcc.conf exp/mono/final.mdl noise.wav exp/mono/noisy.mdl
"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from hushmm.base import InputError, blame
from hushmm.cli.command import Utterances, run_step
from hushmm.compensation.offline import for_noise
from hushmm.features.kaldi_mfcc import KALDI_RATE, KaldiMfccOptions
from hushmm.io.datadir import refuse_overwrite
from hushmm.io.kaldi_model import read_kaldi_model, refuse_transformed, write_kaldi_model
from hushmm.io.utterances import read_at_rate


def main(
    mfcc_options: KaldiMfccOptions,
    clean: Annotated[str, "final.mdl to read"],
    noise: Utterances,
    noisy: Annotated[str, "final.mdl to write"],
    *,
    compensation: Annotated[str, "vts or pmc."] = "vts",
    gain_db: Annotated[float, "How much louder the speech will be than in training."] = 0.0,
) -> None:
    if compensation not in ("vts", "pmc"):
        raise InputError(f"--compensation must be vts or pmc, not '{compensation}'")
    refuse_overwrite(clean, noisy)
    options = replace(mfcc_options.compensable(), sample_frequency=mfcc_options.sample_frequency or KALDI_RATE)
    model = read_kaldi_model(clean)
    with blame(clean):
        refuse_transformed(Path(clean).parent)
        samples = (samples for _, samples in read_at_rate(noise, options.sample_frequency))
        mixtures = for_noise(model.mixtures, options, samples, compensation, gain_db)
    write_kaldi_model(noisy, replace(model, mixtures=mixtures))


if __name__ == "__main__":
    run_step(main)
