"""Recognising a noisy recording from its audio alone: the systems pmc, vts and robust."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hushmm.base import Array, InputError, Options, option
from hushmm.compensation.environment import EnvironmentOptions, first_guess, fit_environment
from hushmm.compensation.vocal_tract import warped
from hushmm.compensation.vts import Environment, compensate, expand
from hushmm.hmm.gaussians import Mixtures
from hushmm.recognition.decoder import DecodeOptions, Decoder, Hypothesis
from hushmm.recognition.evidence import beats_silence, beats_unsteady_noise
from hushmm.recognition.levels import levelled, parts_by_noise
from hushmm.recognition.model import SILENCE_STATES, Recogniser
from hushmm.recognition.pieces import pieces
from hushmm.recognition.state_network import StateNetwork
from hushmm.signal.mfcc import MfccOptions, add_deltas, dct_matrices, mel_energies, mel_to_mfcc
from hushmm.signal.mixing import REFERENCE_LEVEL_DB, at_level, seeded
from hushmm.signal.noises import coloured_noise
from hushmm.signal.resampling import check_rate, resample_blocks

# A faint rumble, relative to the recording, masks what leaks into bands that a filter has emptied.
_MASK_DB, _MASK_SHAPE = -25, {200.0: 0.0, 1200.0: -33.0}
_PIECE_SECONDS = 15
_MOST_DISSENT = 20.0  # log score; in bursts of noise the Gaussians are sure and wrong, and would overrule the network


@dataclass(frozen=True)
class CompensationOptions(Options):
    compensation: str = option("vts", "How the Gaussians are fitted to the noise.", choices=("vts", "pmc"))
    merge_gaussians: bool = option(False, "Merge each state's Gaussians into one, for speed.")
    warps: tuple[float, ...] = option(
        (0.92, 1.08, 1.16, 1.25), "Formant ratios to the training voices that each piece tries besides 1.", 0.5, 2
    )
    network_weight: float = option(0.0, "Share of the network in the frame scores; 0 needs no network.", 0, 1)
    min_evidence: float = option(10.0, "A piece is noise unless some word's best frames beat silence by this.", 0)
    prior_scale: float = option(0.7, "Power of the state priors that the network's posteriors are divided by.", 0, 2)


@dataclass(frozen=True)
class BlindRecogniser:
    """A stored model."""

    features: MfccOptions
    recogniser: Recogniser
    compensation: CompensationOptions = CompensationOptions()
    environment: EnvironmentOptions = EnvironmentOptions()  # noqa: RUF009
    decoding: DecodeOptions = DecodeOptions()  # noqa: RUF009
    network: StateNetwork | None = None

    def check(self) -> None:
        """That the options, which a user may have edited, still describe the arrays."""
        check_rate(self.features.sample_frequency)
        if self.features.num_ceps * (self.recogniser.delta_order + 1) != self.recogniser.mixtures.dim:
            raise InputError("the features do not fit the Gaussians")
        if self.network and self.network.bands.framing() != self.features.framing():
            raise InputError("the features' rate and frames do not fit the network's")


class Word(NamedTuple):
    text: str
    start: float  # seconds
    duration: float


def with_pure_silence(clean: Mixtures) -> Mixtures:
    """Make the heaviest Gaussian of each silence state inaudible, so that compensated it is the noise itself."""
    means, states = clean.means.copy(), np.arange(SILENCE_STATES)
    means[states, clean.weights[states].argmax(axis=1), 0] -= 80
    return replace(clean, means=means)


class _Voice(NamedTuple):
    """The clean Gaussians at one vocal tract length."""

    warp: float
    scoring: Mixtures
    coarse: Mixtures  # one Gaussian for each state
    anything: Mixtures  # those as a single mixture


class Transcriber:
    def __init__(self, model: BlindRecogniser) -> None:
        model.check()
        self._model, self._framing = model, model.features.framing()
        self._matrices, self._decode = dct_matrices(model.features), Decoder(model.recogniser, model.decoding)
        mixtures = model.recogniser.mixtures
        states, spoken = mixtures.merged(), np.arange(len(mixtures.weights)) >= SILENCE_STATES
        self._speech, priors = states.as_one(spoken), np.where(spoken, 1 / spoken.sum(), 1 / SILENCE_STATES)

        def voice(warp: float) -> _Voice:
            scoring, coarse = (
                with_pure_silence(warped(clean, model.features, warp))
                for clean in (states if model.compensation.merge_gaussians else mixtures, states)
            )
            return _Voice(warp, scoring, coarse, coarse.as_one(priors))

        self._voices = [voice(warp) for warp in (1.0, *model.compensation.warps)]
        mask = coloured_noise(1 << 16, self._framing.rate, _MASK_SHAPE, seeded("mask"))
        self._mask = at_level(mask, REFERENCE_LEVEL_DB + _MASK_DB).astype("f")

    def __call__(self, blocks: Iterable[Array], rate: int) -> list[Word]:
        """The words in blocks of mono float audio, at any rate and level."""
        shift, words = self._framing.shift, []
        period = shift / self._framing.rate
        for places, runs in pieces(
            resample_blocks(blocks, rate, self._framing.rate), shift, round(_PIECE_SECONDS / period)
        ):
            rows, found = self._recognise(levelled(runs))
            for text, (first, end) in zip(found.words, found.spans, strict=True):
                start, stop = int(places[rows[first]]), int(places[rows[end - 1]]) + 1
                words.append(Word(text, start * period, (stop - start) * period))
        return words

    def _recognise(self, runs: Array) -> tuple[Array, Hypothesis]:
        """The rows that were decoded, and their words. Parts are scored apart and searched together."""
        parts = [(rows, self._scores(runs[rows])) for rows in parts_by_noise(runs) if len(rows)]
        spoken = [(rows, *scored) for rows, scored in parts if scored]
        if not spoken:
            return np.zeros(0, int), Hypothesis([], [], np.zeros(0, int))
        if len(spoken) == 1:
            rows, scores, found = spoken[0]
            return rows, found or self._decode(scores)
        rows = np.concatenate([rows[: len(scores)] for rows, scores, _ in spoken])
        order = np.argsort(rows)
        return rows[order], self._decode(np.vstack([scores for _, scores, _ in spoken])[order])

    def _scores(self, runs: Array) -> tuple[Array, Hypothesis | None] | None:
        """Frame scores of audio in one noise, with their best path if that is known. None if there is no speech."""
        if runs.size < self._framing.length:
            return None
        model, options = self._model, self._model.compensation
        samples = at_level(runs.ravel() - runs.mean(), REFERENCE_LEVEL_DB)
        energies = mel_energies(samples + np.resize(self._mask, len(samples)), model.features, self._framing)
        features = add_deltas(mel_to_mfcc(energies, model.features), model.recogniser.delta_order)
        voice, guess = self._likeliest_voice(features)

        def gaussian_scores(clean: Mixtures, alignment: Array | None) -> Array:
            environment = fit_environment(features, alignment, guess, clean, self._matrices, model.environment)
            noisy = compensate(voice.scoring, environment, self._matrices, options.compensation, model.environment)
            return noisy.log_likelihoods(features)

        if model.network is None:
            scores = gaussian_scores(voice.anything, None)
        else:
            scores = model.network.log_posteriors(samples, voice.warp) - options.prior_scale * model.network.log_priors
        found, weight = self._decode(scores), options.network_weight
        if not beats_silence(found, scores, options.min_evidence):
            return None
        checked = model.network is None and options.min_evidence > 0  # a network has learned what bursts are
        if checked and not beats_unsteady_noise(found, scores, features, samples, self._framing):
            return None
        if 0 < weight < 1:
            second = gaussian_scores(voice.coarse, found.pdfs)
            second = np.maximum(second, second.max(axis=1, keepdims=True) - _MOST_DISSENT)
            return weight * scores + (1 - weight) * second, None
        return scores, found

    def _likeliest_voice(self, features: Array) -> tuple[_Voice, Environment]:
        """The voice, and the rough environment that it was chosen in."""
        rough = replace(self._model.environment, em_iterations=min(self._model.environment.em_iterations, 1))
        guess, frames = first_guess(features, self._speech, self._matrices), features[::2]
        guess = fit_environment(frames, None, guess, self._voices[0].anything, self._matrices, rough)

        def fit(voice: _Voice) -> float:
            return float(expand(voice.anything, guess, self._matrices, rough).mixtures.log_likelihoods(frames).sum())

        return max(self._voices, key=fit) if len(self._voices) > 1 else self._voices[0], guess
