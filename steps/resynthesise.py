#!/usr/bin/env python3
"""Make waveforms from estimated power spectra and the noisy phase, by overlap-add.

Example: steps/resynthesise.py data/demo/test_car_0 ark:spectra.ark exp/enhanced
"""

from hushmm.base import blame
from hushmm.cli.command import Rspecifier, Utterances, UtterancesOut, progress, run_step
from hushmm.enhancement.estimators import resynthesise
from hushmm.io.audio import Audio
from hushmm.io.datadir import read_labels, refuse_overwrite, write_utterances
from hushmm.io.objects import FEATURES
from hushmm.io.tables import lookup
from hushmm.io.utterances import read_utterances
from hushmm.signal.stft import FrameOptions


def main(options: FrameOptions, noisy: Utterances, spectra: Rspecifier, enhanced: UtterancesOut) -> None:
    refuse_overwrite(noisy, enhanced)
    with write_utterances(enhanced, read_labels(noisy)) as write, lookup(spectra, FEATURES) as power_of:
        for key, (samples, rate) in progress(read_utterances(noisy)):
            with blame(f"{noisy}: {key}"):
                write(key, Audio(resynthesise(samples, power_of(key), options.framing(rate)), rate))


if __name__ == "__main__":
    run_step(main)
