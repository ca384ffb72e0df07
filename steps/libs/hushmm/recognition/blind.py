"""Recognising a piece of a noisy recording from its samples alone: the systems pmc, vts and robust."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hushmm.base import Array
from hushmm.compensation.environment import first_guess, fit_environment
from hushmm.compensation.vocal_tract import warped
from hushmm.compensation.vts import Environment, compensate, expand
from hushmm.features.front_end import static_features
from hushmm.features.mfcc import add_deltas, dct_matrices, mel_energies, mel_to_mfcc
from hushmm.graph.building import SILENCE_STATES, DecodingGraph
from hushmm.hmm.gaussians import Mixtures
from hushmm.recognition.evidence import beats_silence, beats_unsteady_noise
from hushmm.recognition.levels import levelled, parts_by_noise
from hushmm.recognition.recogniser import Recogniser
from hushmm.search.decoder import Decoder, Hypothesis
from hushmm.signal.mixing import REFERENCE_LEVEL_DB, at_level, seeded
from hushmm.signal.noises import coloured_noise

# A faint rumble, relative to the recording, masks what leaks into bands that a filter has emptied.
_MASK_DB = -25
_MASK_SHAPE = {200.0: 0.0, 1200.0: -33.0}
_MASK_SAMPLES = 1 << 16
_INAUDIBLE_C0 = 80  # below a silence Gaussian's own
_GAUSSIAN_RANGE = 20.0  # of log scores; in bursts of noise they are sure and wrong, and would overrule the network


def with_pure_silence(clean: Mixtures) -> Mixtures:
    """Make the heaviest Gaussian of each silence state inaudible, so that compensated it is the noise itself."""
    means = clean.means.copy()
    states = np.arange(SILENCE_STATES)
    means[states, clean.weights[states].argmax(axis=1), 0] -= _INAUDIBLE_C0
    return replace(clean, means=means)


class _Voice(NamedTuple):
    """The clean Gaussians at one vocal tract length."""

    warp: float
    scoring: Mixtures
    merged: Mixtures  # one Gaussian for each state
    background: Mixtures  # those as a single mixture: a universal background model


class _Fit(NamedTuple):
    features: Array
    voice: _Voice
    environment: Environment  # a rough one


class _Compensator:
    """Fits the Gaussians to a piece's voice, noise, level and channel."""

    def __init__(self, model: Recogniser) -> None:
        self._model = model
        self._mfcc = model.features.compensable()
        self._matrices = dct_matrices(self._mfcc)
        self._options = model.settings.environment
        merged = model.hmms.mixtures.merged()
        scoring = merged if model.settings.compensation.merge_gaussians else model.hmms.mixtures
        is_speech = np.arange(len(merged.weights)) >= SILENCE_STATES
        self._speech = merged.as_one(is_speech)
        priors = np.where(is_speech, 1 / is_speech.sum(), 1 / SILENCE_STATES)
        self._voices = []
        for warp in (1.0, *model.settings.compensation.warps):
            fine, coarse = (with_pure_silence(warped(clean, self._mfcc, warp)) for clean in (scoring, merged))
            self._voices.append(_Voice(warp, fine, coarse, coarse.as_one(priors)))
        mask = coloured_noise(_MASK_SAMPLES, self._mfcc.sample_frequency, _MASK_SHAPE, seeded("mask"))
        self._mask = at_level(mask, REFERENCE_LEVEL_DB + _MASK_DB).astype("f")

    def fit(self, samples: Array) -> _Fit:
        """Choose the likeliest voice, after one EM pass on every second frame."""
        energies = mel_energies(samples + np.resize(self._mask, len(samples)), self._mfcc, self._mfcc.framing())
        features = add_deltas(mel_to_mfcc(energies, self._mfcc), self._model.delta_order)
        frames = features[::2]
        rough = replace(self._options, em_iterations=min(self._options.em_iterations, 1))
        guess = first_guess(features, self._speech, self._matrices)
        guess = fit_environment(frames, None, guess, self._voices[0].background, self._matrices, rough)

        def log_likelihood(voice: _Voice) -> float:
            return float(expand(voice.background, guess, self._matrices, rough).mixtures.log_likelihoods(frames).sum())

        voice = max(self._voices, key=log_likelihood) if len(self._voices) > 1 else self._voices[0]
        return _Fit(features, voice, guess)

    def scores(self, fit: _Fit, alignment: Array | None) -> Array:
        clean = fit.voice.background if alignment is None else fit.voice.merged
        environment = fit_environment(fit.features, alignment, fit.environment, clean, self._matrices, self._options)
        method = self._model.settings.compensation.compensation
        noisy = compensate(fit.voice.scoring, environment, self._matrices, method, self._options)
        return noisy.log_likelihoods(fit.features)


class BlindDecoder:
    def __init__(self, model: Recogniser, graph: DecodingGraph) -> None:
        self._model = model
        self._options = model.settings.compensation
        self._framing = model.features.framing()
        self._decode = Decoder(graph, model.hmms.stay, model.settings.decoding)
        self._compensator = _Compensator(model) if model.settings.fits_environment(model.features) else None

    def __call__(self, runs: Array) -> tuple[Array, Hypothesis | None]:
        """The rows that were decoded, and their words if there is speech. Parts in different noise are scored apart."""
        runs = levelled(runs)
        parts = [(rows, self._scores(runs[rows])) for rows in parts_by_noise(runs) if len(rows)]
        spoken = [(rows, *scored) for rows, scored in parts if scored]
        if not spoken:
            return np.zeros(0, int), None
        if len(spoken) == 1:
            rows, scores, found = spoken[0]
            return rows, found or self._decode(scores)
        rows = np.concatenate([rows[: len(scores)] for rows, scores, _ in spoken])
        order = np.argsort(rows)
        return rows[order], self._decode(np.vstack([scores for _, scores, _ in spoken])[order])

    def _gaussian_scores(self, samples: Array, fit: _Fit | None, alignment: Array | None) -> Array:
        if self._compensator and fit:
            return self._compensator.scores(fit, alignment)
        model = self._model
        statics = static_features(samples, self._framing.rate, model.features)
        return model.hmms.mixtures.log_likelihoods(model.inputs([statics])[0])

    def _scores(self, runs: Array) -> tuple[Array, Hypothesis | None] | None:
        """Frame scores of audio in one noise, with their best path if that is known. None if there is no speech."""
        if runs.size < self._framing.length:
            return None
        options = self._options
        network = self._model.network if options.network_weight else None
        samples = at_level(runs.ravel() - runs.mean(), REFERENCE_LEVEL_DB)
        fit = self._compensator.fit(samples) if self._compensator else None
        if network:
            warp = fit.voice.warp if fit else 1.0
            scores = network.log_posteriors(samples, [warp * ratio for ratio in (1, *options.averaged_warps)])
            scores = scores - options.prior_scale * network.log_priors
        else:
            scores = self._gaussian_scores(samples, fit, None)
        found = self._decode(scores)
        if not beats_silence(found, scores, options.min_evidence):
            return None
        if fit and not network and options.min_evidence > 0:  # a network has learned what bursts are
            is_speech = beats_unsteady_noise(found, scores, fit.features, samples, self._framing)
            return (scores, found) if is_speech else None
        if options.network_weight in (0, 1):
            return scores, found
        gaussian = self._gaussian_scores(samples, fit, found.pdfs)
        gaussian = np.maximum(gaussian, gaussian.max(axis=1, keepdims=True) - _GAUSSIAN_RANGE)
        return options.network_weight * scores + (1 - options.network_weight) * gaussian, None
