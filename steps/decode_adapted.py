#!/usr/bin/env python3
"""Recognise the features of make_front_end.py with si, sa or a target model, through networks if given.

Example: steps/decode_adapted.py --mappings=exp/nn --utt2spk=data/test/utt2spk exp/sa scp:lpcc.scp ark,t:hyp.txt
"""

from pathlib import Path
from typing import Annotated

from hushmm.base import blame
from hushmm.cli.command import ModelIn, Rspecifier, Utt2Spk, Wspecifier, run_step, speakers_of
from hushmm.compensation.adaptation import AdaptationOptions
from hushmm.io.models import load_model
from hushmm.io.objects import WORDS
from hushmm.io.tables import Spool, read_features, write_entries
from hushmm.models import by_speaker, for_utterance
from hushmm.recognition.adaptable import AdaptableRecogniser, NoiseMappings
from hushmm.recognition.adapted_decoding import AdaptedDecodeOptions, decode_speaker, speaker_networks
from hushmm.recognition.decoder import DecodeOptions, Decoder


def main(
    options: AdaptedDecodeOptions,
    decoding: DecodeOptions,
    adaptation: AdaptationOptions,
    recogniser: ModelIn,
    features: Rspecifier,
    words: Wspecifier,
    *,
    utt2spk: Utt2Spk = "",
    mappings: Annotated[str, "folder from train_mapping.py or train_shared_mapping.py"] = "",
) -> None:
    model = load_model(recogniser, AdaptableRecogniser)
    networks = (
        speaker_networks(model, load_model(Path(mappings), NoiseMappings), options.other_speaker) if mappings else {}
    )
    statics = Spool(read_features(features, model.features.cepstral_order + 1))
    speakers, models = speakers_of(utt2spk) or {key: key for key in statics}, model.speakers()
    decode, found = Decoder(model.recogniser, decoding), dict[str, list[str]]()
    for keys in by_speaker(list(statics), speakers).values():
        with blame(f"{features}: {keys[0]}"):
            clean = for_utterance(models, keys[0], speakers)
            network = for_utterance(networks, keys[0], speakers) if networks else None
        found |= decode_speaker(model, clean, network, dict(statics.only(keys)), decode, options, adaptation)
    write_entries(words, WORDS, found)


if __name__ == "__main__":
    run_step(main)
