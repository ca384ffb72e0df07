"""Furui and Itoh's recogniser, and its adaptation to a speaker or a noise."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from hushmm.base import Array, InputError, Options, blame, option
from hushmm.compensation.adaptation import AdaptationOptions, adapt_means
from hushmm.compensation.noise_profile import NoiseProfile
from hushmm.hmm.estimation import aligned_statistics
from hushmm.hmm.gaussians import Mixtures
from hushmm.network.layers import Network
from hushmm.recognition.decoder import align
from hushmm.recognition.model import EVERYONE, SILENCE_STATES, Recogniser
from hushmm.recognition.tying import Lexicon
from hushmm.signal.front_end import FrontEndOptions


@dataclass(frozen=True)
class ClassOptions(Options):
    vowel_groups: tuple[str, ...] = option(
        ("AA+AE+AH+AW+AY", "IH+IY", "UH+UW", "EH+ER+EY", "AO+OW+OY"), "MLLR classes besides silence and consonants."
    )


@dataclass(frozen=True)
class AdaptableRecogniser:
    """A stored model."""

    features: FrontEndOptions
    recogniser: Recogniser
    classes: Array  # (pdfs,) MLLR class
    typical: NoiseProfile  # the training set's average
    adapted: dict[str, Array] = field(default_factory=dict)  # speaker -> means; empty if speaker-independent
    canonical: Mixtures | None = None  # for frames that a speaker's fMLLR transform has been applied to

    def speakers(self) -> dict[str, Mixtures]:
        mixtures = self.recogniser.mixtures
        adapted = {name: replace(mixtures, means=means.astype(float)) for name, means in self.adapted.items()}
        return adapted or {EVERYONE: mixtures}

    def lpc_typical(self) -> NoiseProfile:
        self.features.require_sentences()
        if self.features.front_end != "lpcc":
            raise InputError("PMC of mean-normalised features needs --front-end=lpcc")
        return self.typical


@dataclass(frozen=True)
class NoiseMappings:
    """A stored model: each speaker's stack of per-state networks, or one network for all states."""

    features: FrontEndOptions
    shared: bool
    networks: dict[str, Network]


class Sentence(NamedTuple):
    features: Array
    words: list[str]
    clean: Array | None = None  # the same frames before noise was added


def regression_classes(recogniser: Recogniser, lexicon: Lexicon | None, options: ClassOptions) -> Array:
    """0 for silence, 1 for consonants and whole words, and from 2 on the vowel groups."""
    classes = (np.arange(len(recogniser.mixtures.weights)) >= SILENCE_STATES).astype(int)
    groups = {
        phone: 2 + index for index, group in enumerate(options.vowel_groups) for phone in group.upper().split("+")
    }
    for word, ways in (lexicon or {}).items():
        for phones, chain in zip(ways, recogniser.topology.chains[word], strict=True):
            labels = [groups.get(phone.upper().rstrip("012"), 1) for phone in phones]  # digits mark stress
            classes[chain] = np.repeat(labels, len(chain) // len(phones))
    return classes


def average_profile(profiles: Sequence[NoiseProfile]) -> NoiseProfile:
    mean, variance, noise, speech, offset = (
        np.mean(part, axis=0) for part in zip(*map(dataclasses.astuple, profiles), strict=True)
    )
    return NoiseProfile(mean, variance, float(noise), float(speech), offset)


def adapt(
    model: AdaptableRecogniser, start: Mixtures, sentences: dict[str, Sentence], options: AdaptationOptions
) -> Mixtures:
    """Adapt `start` to the sentences. Each pass aligns with the last one's result, or `start` with a clean copy."""

    def alignment(key: str, mixtures: Mixtures, features: Array) -> Array:
        with blame(key):
            return align(model.recogniser.topology, sentences[key].words, mixtures.log_likelihoods(features))

    keys, current = sorted(sentences), start
    frames = np.vstack([sentences[key].features for key in keys])
    known = {key: alignment(key, start, clean) for key in keys if (clean := sentences[key].clean) is not None}
    for _ in range(options.adaptation_passes):
        pdfs = [known[key] if key in known else alignment(key, current, sentences[key].features) for key in keys]
        current = adapt_means(start, aligned_statistics(current, frames, np.hstack(pdfs)), model.classes, options)
    return current
