#!/usr/bin/env python3
"""Train a recogniser's tree and Gaussians from a flat start. The folder also gets the alignments, as ali.scp.

Give the feature options that make_features.py had.
Example: steps/train_gaussians.py --config conf/mfcc.conf --sample-frequency=8000 scp:feats.scp text exp/gaussians
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from hushmm.acoustic.accumulation import Shard
from hushmm.acoustic.training import GaussianOptions, Passes
from hushmm.base import InputError, log
from hushmm.cli.command import (
    JobCount,
    LexiconFile,
    ModelOut,
    Rspecifier,
    Text,
    Utt2Spk,
    run_step,
    speakers_of,
    table_in,
)
from hushmm.compensation.adaptation import ClassOptions
from hushmm.compensation.noise_profile import average_profile, noise_profile
from hushmm.features.front_end import FeatureOptions
from hushmm.io.language import read_spoken
from hushmm.io.models import save_model
from hushmm.io.objects import INT_VECTOR
from hushmm.io.spreading import spread
from hushmm.io.tables import Spool, read_features, write_entries
from hushmm.recognition.speakers import by_speaker, speakers_features
from hushmm.recognition.training import train_recogniser


def main(
    front_end: FeatureOptions,
    options: GaussianOptions,
    grouping: ClassOptions,
    features: Rspecifier,
    text: Text,
    model: ModelOut,
    *,
    lexicon: LexiconFile = "",
    utt2spk: Utt2Spk = "",
    jobs: JobCount = 1,
) -> None:
    front_end.framing()  # refuses a missing rate before the work, not after
    if (options.per_speaker or options.speaker_adaptive) and not utt2spk:
        raise InputError("--per-speaker and --speaker-adaptive need --utt2spk")
    statics = Spool(read_features(features, front_end.num_statics))
    spoken = read_spoken(text, lexicon, statics)
    speakers = speakers_of(utt2spk)
    full = Spool(speakers_features(statics, speakers, front_end, options.delta_order))

    @contextmanager
    def passes_over(keys: Sequence[str]) -> Iterator[Passes]:
        with spread(jobs, model, full.only(keys), spoken.transcripts) as passes:
            yield passes or Shard(full.only(keys), spoken.transcripts)

    corpus = (full, spoken.transcripts, by_speaker(full, speakers), spoken.lexicon, not lexicon, passes_over)
    trained, alignments = train_recogniser(*corpus, front_end, options, grouping, log)
    if front_end.normalisation == "sentence":
        profiles = [noise_profile(matrix, options.delta_order) for matrix in statics.values()]
        trained = replace(trained, typical=average_profile(profiles))
    write_entries(table_in(str(model), "ali"), INT_VECTOR, alignments)
    save_model(model, trained)


if __name__ == "__main__":
    run_step(main)
