#!/usr/bin/env python3
"""Train one recogniser for all speakers on the MFCCs of clean audio, for pmc, vts and robust.

Example: steps/train_clean_model.py --config conf/mfcc.conf --sample-frequency=8000 ark:mfcc.ark text exp/clean
"""

from hushmm.base import log
from hushmm.cli.command import AlignmentsOut, Arpa, JobCount, LexiconFile, ModelOut, Rspecifier, Text, run_step
from hushmm.compensation.environment import level_free
from hushmm.io.datadir import read_transcripts
from hushmm.io.language import language_of
from hushmm.io.models import save_model
from hushmm.io.objects import INT_VECTOR
from hushmm.io.spreading import spread
from hushmm.io.tables import Spool, read_features, write_entries
from hushmm.recognition.blind import BlindRecogniser
from hushmm.recognition.training import RecogniserOptions, train_recogniser
from hushmm.signal.kaldi_mfcc import KaldiMfccOptions
from hushmm.signal.mfcc import add_deltas


def main(
    mfcc_options: KaldiMfccOptions,
    options: RecogniserOptions,
    mfcc: Rspecifier,
    text: Text,
    model: ModelOut,
    *,
    lexicon: LexiconFile = "",
    arpa: Arpa = "",
    alignments: AlignmentsOut = "",
    jobs: JobCount = 1,
) -> None:
    front_end, statics = mfcc_options.compensable(), read_features(mfcc, mfcc_options.num_ceps)
    front_end.framing()  # refuses a missing rate before the work, not after
    features = Spool((key, add_deltas(level_free(matrix, front_end), options.delta_order)) for key, matrix in statics)
    transcripts, language = read_transcripts(text), language_of(lexicon, arpa)
    with spread(jobs, model, features, transcripts) as passes:
        recogniser, aligned = train_recogniser(features, transcripts, options, *language, log, passes)
    write_entries(alignments, INT_VECTOR, aligned)
    save_model(model, BlindRecogniser(front_end, recogniser))


if __name__ == "__main__":
    run_step(main)
