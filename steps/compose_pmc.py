#!/usr/bin/env python3
"""Combine speech HMMs with a noise HMM by parallel model combination (eq. 7-19).

Example: steps/compose_pmc.py --pmc-means=integrate exp/speech exp/noise exp/noisy
"""

from hushmm.base import InputError
from hushmm.cli.command import ModelIn, ModelOut, run_step
from hushmm.compensation.pmc import PmcOptions, compose
from hushmm.enhancement.models import CepstralHmms, ComposedHmms
from hushmm.io.models import load_model, save_model
from hushmm.recognition.speakers import EVERYONE


def main(options: PmcOptions, speech_model: ModelIn, noise_model: ModelIn, noisy_model: ModelOut) -> None:
    speech = load_model(speech_model, CepstralHmms)
    noise = load_model(noise_model, CepstralHmms)
    if speech.features != noise.features:
        raise InputError(f"{speech_model} has {speech.features}, but {noise_model} has {noise.features}")
    if EVERYONE not in noise.speakers:
        raise InputError(f"{noise_model} is per speaker, so it is not a noise model")
    composed = {name: compose(hmm, noise.speakers[EVERYONE], options) for name, hmm in speech.speakers.items()}
    save_model(noisy_model, ComposedHmms(speech.features, composed))


if __name__ == "__main__":
    run_step(main)
