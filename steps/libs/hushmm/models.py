"""The kinds of model folder that the paper's pipeline stores. Their names and fields are a file format."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from hushmm.base import InputError
from hushmm.compensation.pmc import Composite
from hushmm.hmm.ergodic import Hmm
from hushmm.recognition.model import EVERYONE, Recogniser
from hushmm.signal.mfcc import MfccOptions
from hushmm.signal.stft import FrameOptions

Part = TypeVar("Part")


@dataclass(frozen=True)
class CepstralHmms:
    features: FrameOptions
    speakers: dict[str, Hmm]


@dataclass(frozen=True)
class ComposedHmms:
    features: FrameOptions
    speakers: dict[str, Composite]


@dataclass(frozen=True)
class SpectralRecognisers:
    """Recognisers whose MFCCs come from the enhancer's power spectra."""

    features: MfccOptions
    speakers: dict[str, Recogniser]


def for_utterance(parts: Mapping[str, Part], key: str, utt2spk: Mapping[str, str]) -> Part:
    if EVERYONE in parts:
        return parts[EVERYONE]
    if key not in utt2spk:
        raise InputError(f"the model is per speaker ({', '.join(parts)}), and no utt2spk gives this speaker")
    if utt2spk[key] not in parts:
        raise InputError(f"the model has no speaker '{utt2spk[key]}', only {', '.join(parts)}")
    return parts[utt2spk[key]]


def by_speaker(keys: list[str], utt2spk: Mapping[str, str]) -> dict[str, list[str]]:
    """The training utterances of each model; with no utt2spk there is one model for everyone."""
    groups: dict[str, list[str]] = {}
    for key in keys:
        if utt2spk and key not in utt2spk:
            raise InputError(f"utt2spk has no entry for '{key}'")
        groups.setdefault(utt2spk.get(key, EVERYONE), []).append(key)
    if not groups:
        raise InputError("there are no utterances")
    return groups
