#!/usr/bin/env python3
"""Adapt a recogniser to each speaker's transcribed sentences by MLLR, MAP and VFS, or by any of them alone.

Clean sentences give the speaker-adapted model, and noisy ones a target. Without --utt2spk, each sentence gets a model.
Example: steps/adapt_model.py --methods=mllr --utt2spk=data/adapt/utt2spk exp/si scp:lpcc.scp data/adapt/text exp/sa
"""

from dataclasses import replace
from typing import Annotated

from hushmm.base import InputError
from hushmm.cli.command import ModelIn, ModelOut, Rspecifier, Text, Utt2Spk, run_step, speakers_of
from hushmm.compensation.adaptation import AdaptationOptions
from hushmm.io.datadir import read_transcripts
from hushmm.io.models import load_model, save_model
from hushmm.io.tables import Spool, read_features
from hushmm.models import by_speaker, for_utterance
from hushmm.recognition.adaptable import AdaptableRecogniser, Sentence, adapt


def main(
    options: AdaptationOptions,
    start: ModelIn,
    features: Rspecifier,
    text: Text,
    adapted: ModelOut,
    *,
    utt2spk: Utt2Spk = "",
    clean: Annotated[str, "rspecifier of the same sentences without the noise, to align on"] = "",
) -> None:
    model, transcripts = load_model(start, AdaptableRecogniser), read_transcripts(text)
    dim, order = model.features.cepstral_order + 1, model.recogniser.delta_order
    statics, originals = (Spool(read_features(features, dim)), Spool(read_features(clean, dim) if clean else ()))
    for key, matrix in statics.items():
        if key not in transcripts:
            raise InputError(f"{text} has no transcript for '{key}'")
        if clean and len(originals.get(key, ())) != len(matrix):
            raise InputError(f"{clean} has no utterance '{key}' of {len(matrix)} frames")
    speakers, starts, means = speakers_of(utt2spk) or {key: key for key in statics}, model.speakers(), {}
    for speaker, keys in by_speaker(list(statics), speakers).items():
        sentences = {
            key: Sentence(
                model.features.prepare(statics[key], order),
                transcripts[key],
                model.features.prepare(originals[key], order) if clean else None,
            )
            for key in keys
        }
        means[speaker] = adapt(model, for_utterance(starts, keys[0], speakers), sentences, options).means.astype("f")
    save_model(adapted, replace(model, adapted=means))


if __name__ == "__main__":
    run_step(main)
