#!/usr/bin/env python3
"""Recognise MFCCs with the paper's recogniser, and with its silence rule if --silence is given.

Example: steps/decode_features.py --utt2spk=data/test/utt2spk exp/words ark:mfcc.ark ark,t:hyp.txt
"""

from typing import Annotated

from hushmm.base import blame
from hushmm.cli.command import AlignmentsOut, ModelIn, Rspecifier, Utt2Spk, Wspecifier, progress, run_step, speakers_of
from hushmm.io.models import load_model
from hushmm.io.objects import INT_VECTOR, VECTOR, WORDS
from hushmm.io.tables import lookup, read_features, write_table
from hushmm.models import SpectralRecognisers, for_utterance
from hushmm.recognition.decoder import DecodeOptions, Decoder, SilenceOptions, apply_silence_rule
from hushmm.signal.mfcc import add_deltas


def main(
    options: DecodeOptions,
    rule: SilenceOptions,
    model: ModelIn,
    mfcc: Rspecifier,
    words: Wspecifier,
    *,
    utt2spk: Utt2Spk = "",
    silence: Annotated[str, "rspecifier of silence posteriors, from dump_posteriors.py"] = "",
    alignments: AlignmentsOut = "",
) -> None:
    models, speakers = load_model(model, SpectralRecognisers), speakers_of(utt2spk)
    parts = {name: (recogniser, Decoder(recogniser, options)) for name, recogniser in models.speakers.items()}
    with (
        write_table(words, WORDS) as write_words,
        write_table(alignments, INT_VECTOR) as write_alignment,
        lookup(silence, VECTOR) as silence_of,
    ):
        for key, frames in progress(read_features(mfcc, models.features.num_ceps)):
            with blame(f"{mfcc}: {key}"):
                recogniser, decode = for_utterance(parts, key, speakers)
                scores = recogniser.mixtures.log_likelihoods(add_deltas(frames, recogniser.delta_order))
                hypothesis = decode(apply_silence_rule(scores, silence_of(key), rule) if silence else scores)
            write_words(key, hypothesis.words)
            write_alignment(key, hypothesis.pdfs)


if __name__ == "__main__":
    run_step(main)
