#!/usr/bin/env python3
"""Adapt a recogniser to each speaker's transcribed sentences by MLLR, MAP and VFS, or by any of them alone.

Clean sentences give the speaker-adapted model, and noisy ones a target. Without --utt2spk, each sentence gets a model.
Example: steps/adapt_model.py --methods=mllr --utt2spk=data/adapt/utt2spk exp/si scp:lpcc.scp data/adapt/text exp/sa
"""

from dataclasses import replace
from typing import Annotated

from hushmm.base import InputError, log
from hushmm.cli.command import ModelIn, ModelOut, Rspecifier, Text, Utt2Spk, run_step, speakers_of
from hushmm.compensation.adaptation import AdaptationOptions
from hushmm.graph.lexicon import spoken_words
from hushmm.io.datadir import read_transcripts
from hushmm.io.models import save_model
from hushmm.io.recognisers import load_lexicon, load_recogniser
from hushmm.io.tables import Spool, read_features
from hushmm.recognition.speakers import by_speaker, speakers_features
from hushmm.recognition.supervised import Labelled, adapt
from hushmm.recognition.vocabulary import in_phones_of


def main(
    options: AdaptationOptions,
    start: ModelIn,
    features: Rspecifier,
    text: Text,
    adapted: ModelOut,
    *,
    lexicon: Annotated[str, "Pronunciation lexicon; by default that of the model's graph."] = "",
    utt2spk: Utt2Spk = "",
    clean: Annotated[str, "rspecifier of the same sentences without the noise, to align on"] = "",
) -> None:
    model = load_recogniser(start)
    spoken = spoken_words(read_transcripts(text), load_lexicon(start, lexicon))
    sayable = in_phones_of(model.tree, spoken.lexicon)[0]
    statics, originals = (Spool(read_features(t, model.features.num_statics) if t else ()) for t in (features, clean))
    speakers = speakers_of(utt2spk) or {key: key for key in statics}
    heard, unmixed = (
        Spool(speakers_features(s, speakers, model.features, model.delta_order, model.projection)) if s else s
        for s in (statics, originals)
    )
    means = {}
    for speaker, keys in by_speaker(statics, speakers).items():
        sentences = {}
        for key in keys:
            if key not in spoken.transcripts:
                raise InputError(f"{text} has no transcript for '{key}'")
            if clean and len(unmixed.get(key, ())) != len(heard[key]):
                raise InputError(f"{clean} has no utterance '{key}' of {len(heard[key])} frames")
            if unsayable := set(spoken.transcripts[key]) - sayable.keys():
                log(f"WARNING: {text}: {key} is not adapted on, since the model cannot say '{min(unsayable)}'")
            else:
                sentences[key] = Labelled(heard[key], spoken.transcripts[key], unmixed.get(key))
        mixtures = adapt(model, speaker, sayable, sentences, options) if sentences else model.hmms_of(speaker).mixtures
        means[speaker] = mixtures.means.astype("f")
    save_model(adapted, replace(model, adapted=means))


if __name__ == "__main__":
    run_step(main)
