#!/usr/bin/env python3
"""Recognise audio with pmc, vts or robust, which get the audio and nothing else.

Example: steps/decode_audio.py --ctm=words.ctm exp/demo/robust data/demo/test_car_0 ark,t:hyp.txt
"""

from hushmm.cli.command import Ctm, ModelIn, Utterances, Wspecifier, run_step
from hushmm.cli.recognize import transcribe


def main(model: ModelIn, audio: Utterances, words: Wspecifier, *, ctm: Ctm = "") -> None:
    transcribe(model, audio, words, ctm)


if __name__ == "__main__":
    run_step(main)
