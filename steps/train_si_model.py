#!/usr/bin/env python3
"""Train the speaker-independent tied-state recogniser on the features of make_front_end.py.

Example: steps/train_si_model.py --sample-frequency=8000 --lexicon=an4.dic scp:lpcc.scp text exp/si
"""

from hushmm.base import log
from hushmm.cli.command import AlignmentsOut, Arpa, JobCount, LexiconFile, ModelOut, Rspecifier, Text, run_step
from hushmm.compensation.noise_profile import noise_profile
from hushmm.io.datadir import read_transcripts
from hushmm.io.language import language_of
from hushmm.io.models import save_model
from hushmm.io.objects import INT_VECTOR
from hushmm.io.spreading import spread
from hushmm.io.tables import Spool, read_features, write_entries
from hushmm.recognition.adaptable import AdaptableRecogniser, ClassOptions, average_profile, regression_classes
from hushmm.recognition.training import RecogniserOptions, train_recogniser
from hushmm.signal.front_end import FrontEndOptions


def main(
    front_end: FrontEndOptions,
    options: RecogniserOptions,
    grouping: ClassOptions,
    features: Rspecifier,
    text: Text,
    model: ModelOut,
    *,
    lexicon: LexiconFile = "",
    arpa: Arpa = "",
    alignments: AlignmentsOut = "",
    jobs: JobCount = 1,
) -> None:
    front_end.framing()  # refuses a missing rate before the work, not after
    statics, language = (Spool(read_features(features, front_end.cepstral_order + 1)), language_of(lexicon, arpa))
    full = Spool((key, front_end.prepare(matrix, options.delta_order)) for key, matrix in statics.items())
    transcripts = read_transcripts(text)
    with spread(jobs, model, full, transcripts) as passes:
        recogniser, aligned = train_recogniser(full, transcripts, options, *language, log, passes)
    write_entries(alignments, INT_VECTOR, aligned)
    typical = average_profile([noise_profile(matrix, options.delta_order) for matrix in statics.values()])
    save_model(
        model,
        AdaptableRecogniser(front_end, recogniser, regression_classes(recogniser, language[0], grouping), typical),
    )


if __name__ == "__main__":
    run_step(main)
