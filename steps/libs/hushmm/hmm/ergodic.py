"""Fully connected HMMs of speech and of noise, trained by Baum-Welch (section 5)."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

import numpy as np

from hushmm.base import Array, InputError, Options, option
from hushmm.hmm.estimation import Counts, Statistics, flat_mixtures, soft_statistics, split, update
from hushmm.hmm.forward_backward import Occupancy, forward_backward
from hushmm.hmm.gaussians import Mixtures

SILENCE = 0  # the state of a speech HMM that models pauses
_TRANSITION_FLOOR = 1e-6
_SEED_FRAMES = 20_000


@dataclass(frozen=True)
class Hmm:
    transitions: Array  # (states + 1, states); row 0 holds the initial probabilities
    mixtures: Mixtures

    def occupancy(self, frames: Array, scale: float = 1.0) -> tuple[Occupancy, Array]:
        """State posteriors (eq. 22), and Gaussian posteriors (eq. 28) as (frames, states, slots)."""
        log_likelihoods, shares = self.mixtures.posteriors(frames)
        found = forward_backward(self.transitions, scale * log_likelihoods)
        shares *= np.asfortranarray(found.states, frames.dtype)[..., None]
        return found, shares


@dataclass(frozen=True)
class HmmOptions(Options):
    num_states: int = option(8, "Number of states, besides silence.", 1, 1024)
    num_gaussians: int = option(7, "Gaussians in each of those states.", 1, 256)
    silence_state: bool = option(True, "Add a one-Gaussian silence state.")
    iterations: int = option(3, "Baum-Welch passes after each round of splitting.", 1, 1000)
    variance_floor: float = option(0.01, "Smallest variance, as a share of the data's.", 0, 1)


def accumulate(hmm: Hmm, utterances: Iterable[Array]) -> Counts:
    """The E step: Gaussian statistics, transition counts and the total log-likelihood."""
    statistics = Statistics(np.zeros((*hmm.mixtures.weights.shape, 2 * hmm.mixtures.dim + 1)))
    crossings = np.zeros(hmm.transitions.shape)
    log_likelihood = 0.0
    for frames in utterances:
        if len(frames):
            states, gaussians = hmm.occupancy(frames)
            statistics += soft_statistics(frames, gaussians)
            crossings += states.crossings
            log_likelihood += states.log_likelihood
    return Counts(statistics, crossings, log_likelihood)


def maximise(hmm: Hmm, counts: Counts, variance_floor: Array) -> Hmm:
    """The M step."""
    crossings = np.maximum(counts.events, _TRANSITION_FLOOR * (1 + counts.events.sum(axis=1, keepdims=True)))
    return Hmm(
        crossings / crossings.sum(axis=1, keepdims=True), update(hmm.mixtures, counts.statistics, variance_floor)
    )


def train_hmm(
    utterances: Collection[Array],
    options: HmmOptions,
    report: Callable[[str], None] = lambda line: None,
    jobs: Callable[[Hmm], Counts] | None = None,
) -> Hmm:
    """Train on (frames, dim) arrays whose first column rises with energy, adding Gaussians gradually."""
    stride = sum(map(len, utterances)) // _SEED_FRAMES + 1
    sample = np.concatenate([frames[::stride].copy() for frames in utterances] or [np.zeros(0)])
    if len(sample) < 2:
        raise InputError("there are too few frames to train on")
    floor = options.variance_floor * sample.var(axis=0, dtype=np.float64)
    hmm = _initial_hmm(sample, options, floor)
    size = 0
    while size < options.num_gaussians:
        size = min(max(size + 1, size * 3 // 2), options.num_gaussians)
        sizes = np.full(len(hmm.mixtures.weights), size)
        if options.silence_state:
            sizes[SILENCE] = 1
        hmm = Hmm(hmm.transitions, split(hmm.mixtures, sizes))
        for _ in range(options.iterations):
            counts = jobs(hmm) if jobs else accumulate(hmm, utterances)
            hmm = maximise(hmm, counts, floor)
            report(
                f"{size} Gaussians a state: log-likelihood {counts.log_likelihood / counts.events.sum():.4f} a frame"
            )
    return hmm


def _initial_hmm(sample: Array, options: HmmOptions, floor: Array) -> Hmm:
    """Silence takes the quietest frames, and k-means shares the rest among the other states."""
    energy = sample[:, 0]
    low, high = np.percentile(energy, [2, 98])
    quiet = (energy < low + 0.1 * (high - low)) & options.silence_state
    labels = np.full(len(sample), SILENCE)
    labels[~quiet] = options.silence_state + _cluster(sample[~quiet], options.num_states)
    size = options.num_states + options.silence_state
    statistics = soft_statistics(sample, np.eye(size, dtype=sample.dtype)[labels][..., None])
    mixtures = update(flat_mixtures(size, sample.mean(axis=0), sample.var(axis=0)), statistics, floor)
    return Hmm(np.vstack([np.full(size, 1 / size), 0.8 * np.eye(size) + 0.2 / size]), mixtures)


def _cluster(frames: Array, count: int) -> Array:
    labels = frames[:, 0].argsort(kind="stable").argsort() * count // len(frames)
    frames = frames - frames.mean(axis=0)
    for _ in range(10):
        members = np.eye(count, dtype=frames.dtype)[labels]
        centres = members.T @ frames / np.maximum(members.sum(axis=0), 1)[:, None]
        labels = np.argmax(frames @ centres.T - 0.5 * (centres**2).sum(axis=1), axis=1)
    return labels
