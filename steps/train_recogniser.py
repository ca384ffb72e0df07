#!/usr/bin/env python3
"""Train the paper's whole-word recogniser on the MFCCs of convert_to_mfcc.py.

With --utt2spk, each speaker gets a model.
Example: steps/train_recogniser.py --sample-frequency=8000 --num-ceps=15 ark:mfcc.ark data/train/text exp/words
"""

from hushmm.base import log
from hushmm.cli.command import Arpa, JobCount, LexiconFile, ModelOut, Rspecifier, Text, Utt2Spk, run_step, speakers_of
from hushmm.io.datadir import read_transcripts
from hushmm.io.language import language_of
from hushmm.io.models import save_model
from hushmm.io.spreading import spread
from hushmm.io.tables import Spool, read_features
from hushmm.models import SpectralRecognisers, by_speaker
from hushmm.recognition.training import RecogniserOptions, train_recogniser
from hushmm.signal.mfcc import MfccOptions, add_deltas


def main(
    mfcc_options: MfccOptions,
    options: RecogniserOptions,
    mfcc: Rspecifier,
    text: Text,
    model: ModelOut,
    *,
    utt2spk: Utt2Spk = "",
    lexicon: LexiconFile = "",
    arpa: Arpa = "",
    jobs: JobCount = 1,
) -> None:
    statics = read_features(mfcc, mfcc_options.num_ceps)
    features = Spool((key, add_deltas(matrix, options.delta_order)) for key, matrix in statics)
    transcripts, language = read_transcripts(text), language_of(lexicon, arpa)
    recognisers = {}
    for speaker, keys in by_speaker(list(features), speakers_of(utt2spk)).items():
        with spread(jobs, model, features.only(keys), transcripts) as passes:
            recognisers[speaker], _ = train_recogniser(
                features.only(keys), transcripts, options, *language, log, passes
            )
    save_model(model, SpectralRecognisers(mfcc_options, recognisers))


if __name__ == "__main__":
    run_step(main)
