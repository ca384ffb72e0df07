"""Recognising one speaker's sentences from their features, adapting on the way to the noise or to the speaker."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hushmm.acoustic.speaker_adaptive import fit_speaker
from hushmm.base import Array
from hushmm.compensation.adaptation import adapt_means
from hushmm.compensation.fmllr import transformed
from hushmm.compensation.mapping import apply_mapping
from hushmm.compensation.noise_profile import lpc_pmc, noise_profile
from hushmm.compensation.shared_mapping import apply_shared_mapping
from hushmm.hmm.estimation import aligned_statistics
from hushmm.hmm.gaussians import Mixtures
from hushmm.network.layers import Network
from hushmm.recognition.recogniser import NoiseMappings, Recogniser
from hushmm.recognition.speakers import for_speaker
from hushmm.search.decoder import Decoder, Hypothesis, apply_silence_rule

_FMLLR_STEPS = 4


class Sentence(NamedTuple):
    statics: Array
    start: int = 0  # frames into its recording
    silence: Array | None = None  # each frame's silence posterior, from the first paper's enhancer


def _network_of(mappings: NoiseMappings, speaker: str | None, other_speaker: bool) -> Network:
    networks = list(mappings.networks.values())
    if other_speaker:
        networks.append(networks.pop(0))
    return for_speaker(dict(zip(mappings.networks, networks, strict=True)), speaker)


class SentenceDecoder:
    def __init__(self, model: Recogniser, decode: Decoder, speaker: str | None) -> None:
        self._model = model
        self._clean = model.hmms_of(speaker or "").mixtures
        self._decode = decode
        self._network = model.mappings and _network_of(model.mappings, speaker, model.settings.speaker.other_speaker)

    def _for_noise(self, mixtures: Mixtures, statics: Array) -> Mixtures:
        model = self._model
        if len(statics) and self._network and model.mappings:
            mapping = apply_shared_mapping if model.mappings.shared else apply_mapping
            return mapping(self._network, mixtures, noise_profile(statics, model.delta_order))
        if len(statics) and model.typical and model.settings.compensation.compensation == "pmc":
            return lpc_pmc(mixtures, model.typical, noise_profile(statics, model.delta_order))
        return mixtures

    def _recognise(self, mixtures: Mixtures, sentence: Sentence, features: Array, rough: bool) -> Hypothesis:
        scores = self._for_noise(mixtures, sentence.statics).log_likelihoods(features)
        if sentence.silence is not None:
            scores = apply_silence_rule(scores, sentence.silence, self._model.settings.silence)
        return self._decode(scores, rough)

    def __call__(self, sentences: Sequence[Sentence]) -> list[Hypothesis]:
        """Unsupervised passes use fMLLR if the model was trained for it, and otherwise adapt the means."""
        model = self._model
        features = model.inputs([sentence.statics for sentence in sentences])
        mixtures = self._clean
        transform = np.eye(mixtures.dim, mixtures.dim + 1)
        passes = model.settings.speaker.unsupervised_passes
        found = [self._recognise(mixtures, *pair, passes > 0) for pair in zip(sentences, features, strict=True)]
        for left in reversed(range(passes)):
            heard = [(frames, best.pdfs) for frames, best in zip(features, found, strict=True) if best.words]
            if not heard:
                break
            frames = np.vstack([frames[: len(pdfs)] for frames, pdfs in heard])
            pdfs = np.hstack([pdfs for _, pdfs in heard])
            inputs = features
            if model.canonical:
                # The first fit is to the model that gave the alignment: raw frames are far from the canonical one.
                transform = fit_speaker(transform, [mixtures, *[model.canonical] * _FMLLR_STEPS], frames, pdfs)
                mixtures = model.canonical
                inputs = [transformed(transform, frames) for frames in features]
            else:
                statistics = aligned_statistics(self._clean, frames, pdfs)
                mixtures = adapt_means(self._clean, statistics, model.classes, model.settings.adaptation)
            found = [self._recognise(mixtures, *pair, left > 0) for pair in zip(sentences, inputs, strict=True)]
        return found
