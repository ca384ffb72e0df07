"""Decoding with a model that is adapted on the way: to each sentence's noise, or to the speaker without labels."""

from dataclasses import dataclass

import numpy as np

from hushmm.base import Array, InputError, Options, option
from hushmm.compensation.adaptation import AdaptationOptions
from hushmm.compensation.fmllr import transformed
from hushmm.compensation.mapping import apply_mapping
from hushmm.compensation.noise_profile import lpc_pmc, noise_profile
from hushmm.compensation.shared_mapping import apply_shared_mapping
from hushmm.hmm.gaussians import Mixtures
from hushmm.network.layers import Network
from hushmm.recognition.adaptable import AdaptableRecogniser, NoiseMappings, Sentence, adapt
from hushmm.recognition.decoder import Decoder, Hypothesis
from hushmm.recognition.speaker_adaptive import fit_speaker


@dataclass(frozen=True)
class AdaptedDecodeOptions(Options):
    lpc_pmc: bool = option(False, "Compensate by PMC for each sentence's noise.")
    other_speaker: bool = option(False, "Use the next speaker's networks, as in section 3.3.")
    unsupervised_passes: int = option(0, "Times to adapt to a speaker's own hypotheses and decode again.", 0, 20)


def speaker_networks(model: AdaptableRecogniser, mappings: NoiseMappings, other_speaker: bool) -> dict[str, Network]:
    if mappings.features != model.features:
        raise InputError(f"the networks were trained on {mappings.features}, but the model has {model.features}")
    networks = list(mappings.networks.values())
    if not mappings.shared and len(networks[0].layers[0].biases) != len(model.classes):
        raise InputError("the networks belong to a model with another number of states")
    return dict(zip(mappings.networks, networks[other_speaker:] + networks[:other_speaker], strict=True))


def decode_speaker(
    model: AdaptableRecogniser,
    clean: Mixtures,
    network: Network | None,
    statics: dict[str, Array],
    decode: Decoder,
    options: AdaptedDecodeOptions,
    adaptation: AdaptationOptions,
) -> dict[str, list[str]]:
    """The words of one speaker's sentences. Unsupervised passes use fMLLR if the model was trained for it."""
    order = model.recogniser.delta_order
    features = {key: model.features.prepare(matrix, order) for key, matrix in statics.items() if len(matrix)}

    def for_noise(mixtures: Mixtures, key: str) -> Mixtures:
        if network:
            stacked = network.layers[0].biases.ndim == 3
            return (apply_mapping if stacked else apply_shared_mapping)(
                network, mixtures, noise_profile(statics[key], order)
            )
        return (
            lpc_pmc(mixtures, model.lpc_typical(), noise_profile(statics[key], order)) if options.lpc_pmc else mixtures
        )

    def recognise(mixtures: Mixtures, inputs: dict[str, Array] = features) -> dict[str, Hypothesis]:
        return {key: decode(for_noise(mixtures, key).log_likelihoods(frames)) for key, frames in inputs.items()}

    found, transform = recognise(clean), np.eye(clean.dim, clean.dim + 1)
    for number in range(options.unsupervised_passes):
        heard = {key: found[key] for key in sorted(found) if found[key].words}
        if heard and model.canonical:
            frames = np.vstack([features[key][: len(hypothesis.pdfs)] for key, hypothesis in heard.items()])
            pdfs = np.hstack([hypothesis.pdfs for hypothesis in heard.values()])
            # Untransformed frames are still far from the canonical model.
            transform = fit_speaker(transform, model.canonical if number else clean, frames, pdfs)
            found = recognise(model.canonical, {key: transformed(transform, features[key]) for key in features})
        elif heard:
            sentences = {key: Sentence(features[key], hypothesis.words) for key, hypothesis in heard.items()}
            found = recognise(adapt(model, clean, sentences, adaptation))
    return {key: found[key].words if key in found else [] for key in statics}
