#!/usr/bin/env python3
"""Train Furui and Itoh's per-state networks, for each speaker of the clean model or for all if it has none.

Each noise condition is a pair: a target model from adapt_model.py (or the word pmc), and its noisy features.
Example: steps/train_mapping.py --utt2spk=utt2spk exp/sa exp/nn exp/target_car_7 scp:car_7.scp pmc scp:car_2.scp
"""

from pathlib import Path
from typing import Annotated

from hushmm.base import InputError, blame, log
from hushmm.cli.command import ModelIn, ModelOut, Utt2Spk, run_step, speakers_of
from hushmm.compensation.mapping import Example, MappingOptions, train_mapping
from hushmm.compensation.noise_profile import lpc_pmc, noise_profile
from hushmm.io.models import load_model, save_model
from hushmm.io.tables import read_features
from hushmm.models import EVERYONE, for_utterance
from hushmm.recognition.adaptable import AdaptableRecogniser, NoiseMappings


def main(
    options: MappingOptions,
    clean_model: ModelIn,
    mappings: ModelOut,
    *conditions: Annotated[str, "target, rspecifier, target, rspecifier, ..."],
    utt2spk: Utt2Spk = "",
) -> None:
    if not conditions or len(conditions) % 2:
        raise InputError("expected one or more pairs of a target and an rspecifier")
    model, known = load_model(clean_model, AdaptableRecogniser), speakers_of(utt2spk)
    model.features.require_sentences()
    sources = model.speakers()
    examples: dict[str, list[Example]] = {}
    for target, features in zip(conditions[::2], conditions[1::2], strict=True):
        targets = None if target == "pmc" else load_model(Path(target), AdaptableRecogniser).speakers()
        for key, statics in sorted(read_features(features, model.features.cepstral_order + 1)):
            with blame(f"{features}: {key}"):
                speakers = known or {key: key}
                clean, profile = (
                    for_utterance(sources, key, speakers),
                    noise_profile(statics, model.recogniser.delta_order),
                )
                wanted = (
                    for_utterance(targets, key, speakers) if targets else lpc_pmc(clean, model.lpc_typical(), profile)
                )
            examples.setdefault(speakers[key] if model.adapted else EVERYONE, []).append(
                Example(clean, profile, wanted.means)
            )
    networks = {}
    for speaker, own in sorted(examples.items()):
        log(f"speaker {speaker}: {len(own)} examples")
        networks[speaker] = train_mapping(own, options)
    save_model(mappings, NoiseMappings(model.features, False, networks))


if __name__ == "__main__":
    run_step(main)
