#!/usr/bin/env python3
"""Train Furui and Itoh's per-state networks, for each speaker of the clean model or for all if it has none.

Each noise condition is a pair: a target model from adapt_model.py (or the word pmc), and its noisy features.
Example: steps/train_mapping.py --utt2spk=utt2spk exp/sa exp/target_car_7 scp:car_7.scp pmc scp:car_2.scp exp/nn
"""

from pathlib import Path
from typing import Annotated

from hushmm.base import InputError, blame, log
from hushmm.cli.command import ModelIn, ModelOut, Utt2Spk, run_step, speakers_of
from hushmm.compensation.mapping import Example, MappingOptions, train_mapping
from hushmm.compensation.noise_profile import lpc_pmc, noise_profile
from hushmm.io.models import save_model
from hushmm.io.recognisers import load_recogniser
from hushmm.io.tables import read_features
from hushmm.recognition.recogniser import NoiseMappings
from hushmm.recognition.speakers import EVERYONE, for_speaker


def main(
    options: MappingOptions,
    clean_model: ModelIn,
    conditions: Annotated[list[str], "target, rspecifier, target, rspecifier, ..."],
    mappings: ModelOut,
    *,
    utt2spk: Utt2Spk = "",
) -> None:
    if not conditions or len(conditions) % 2:
        raise InputError("expected one or more pairs of a target and an rspecifier")
    model = load_recogniser(clean_model)
    model.features.require_sentences()
    speakers = speakers_of(utt2spk)
    examples: dict[str, list[Example]] = {}
    for target, features in zip(conditions[::2], conditions[1::2], strict=True):
        targets = None if target == "pmc" else load_recogniser(Path(target)).adapted
        for key, statics in sorted(read_features(features, model.features.num_statics)):
            speaker = speakers.get(key, key)
            clean = model.hmms_of(speaker).mixtures
            with blame(f"{features}: {key}"):
                profile = noise_profile(statics, model.delta_order)
                if targets is None and model.typical:
                    wanted = lpc_pmc(clean, model.typical, profile).means
                else:
                    wanted = for_speaker(targets or {}, speaker).astype(float)
            examples.setdefault(speaker if model.adapted else EVERYONE, []).append(Example(clean, profile, wanted))
    networks = {}
    for speaker, own in sorted(examples.items()):
        log(f"speaker {speaker}: {len(own)} examples")
        networks[speaker] = train_mapping(own, options)
    save_model(mappings, NoiseMappings(model.features, False, networks))


if __name__ == "__main__":
    run_step(main)
