"""Grouping utterances by speaker, and finding a speaker's part of a model."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

from hushmm.base import Array, InputError
from hushmm.features.front_end import FeatureOptions, model_features

EVERYONE = "*"  # the speaker of a speaker-independent model
Part = TypeVar("Part")


def for_speaker(parts: Mapping[str, Part], speaker: str | None) -> Part:
    if EVERYONE in parts:
        return parts[EVERYONE]
    if speaker is None:
        raise InputError(f"the model is per speaker ({', '.join(parts)}), and no utt2spk or --speaker names this one")
    if speaker not in parts:
        raise InputError(f"the model has no speaker '{speaker}', only {', '.join(parts)}")
    return parts[speaker]


def by_speaker(keys: Iterable[str], utt2spk: Mapping[str, str]) -> dict[str, list[str]]:
    """With no utt2spk, all the utterances are EVERYONE's."""
    groups: dict[str, list[str]] = {}
    for key in keys:
        if utt2spk and key not in utt2spk:
            raise InputError(f"utt2spk has no entry for '{key}'")
        groups.setdefault(utt2spk.get(key, EVERYONE), []).append(key)
    if not groups:
        raise InputError("there are no utterances")
    return groups


def part_for(parts: Mapping[str, Part], key: str, utt2spk: Mapping[str, str]) -> Part:
    return for_speaker(parts, utt2spk.get(key))


def speakers_features(
    statics: Mapping[str, Array],
    utt2spk: Mapping[str, str],
    options: FeatureOptions,
    delta_order: int,
    projection: Array | None = None,
) -> Iterator[tuple[str, Array]]:
    """What a model sees of each utterance. A whole speaker is in memory only if the normalisation needs that."""
    groups: Iterable[list[str]] = ([key] for key in statics)
    if options.normalisation == "speaker":
        if not utt2spk:
            raise InputError("--normalisation=speaker needs --utt2spk")
        groups = by_speaker(statics, utt2spk).values()
    for keys in groups:
        features = model_features([statics[key] for key in keys], options, delta_order, projection)
        yield from zip(keys, features, strict=True)
