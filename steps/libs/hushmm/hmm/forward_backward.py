"""State posteriors of a fully connected HMM by the forward-backward recursion (eq. 21-24)."""

import math
from dataclasses import dataclass

import numpy as np

from hushmm.base import Array

# With these floors no product underflows, whatever the scores.
_LEAST_TRANSITION = 1e-30
_LEAST_LOG_SCORE = -150.0
_UNSCALED_STEPS = 4
_MOST_STATES_IN_RUNS = 24  # a run's transfer matrix costs the cube of this for each frame


@dataclass(frozen=True)
class Occupancy:
    log_likelihood: float
    states: Array  # (frames, states) posteriors
    crossings: Array  # (states + 1, states) expected uses of each transition


def _propagate(starts: Array, matrices: Array, emissions: Array) -> Array:
    """p[t + 1] = (p[t] * emissions[t]) @ matrix, normalised, for several chains: (chains, frames, states).

    A Python step for each frame would be slow, so the frames are cut into runs that advance side by side.
    Each run is first reduced to one transfer matrix, and those give the exact start of every run.
    """
    chains, frames, size = emissions.shape
    runs = math.isqrt(3 * frames) if size <= _MOST_STATES_IN_RUNS else 1
    length = -(-frames // runs)
    padded = np.ones((chains, runs * length, size))
    padded[:, :frames] = emissions
    steps = np.ascontiguousarray(padded.reshape(chains, runs, length, size).transpose(2, 0, 3, 1))
    found, onward = np.empty_like(steps), np.ascontiguousarray(matrices.mT)  # (length, chains, states, runs)
    found[0, :, :, 0] = starts
    if runs > 1:
        transfers = np.eye(size)[:, :, None]  # (chains, to, from, runs)
        for place, step in enumerate(steps):
            moved = onward @ (transfers * step[:, :, None]).reshape(chains, size, -1)
            transfers = moved.reshape(chains, size, size, runs)
            if place % _UNSCALED_STEPS == 0:
                transfers /= transfers.sum(axis=(1, 2), keepdims=True)
        start = starts[:, :, None]
        for run, transfer in enumerate(np.ascontiguousarray(transfers.transpose(3, 0, 1, 2))[:-1], 1):
            start = transfer @ start
            start /= np.add.reduce(start, 1, keepdims=True)
            found[0, :, :, run : run + 1] = start
    for place in range(1, length):
        np.matmul(onward, found[place - 1] * steps[place - 1], out=found[place])
        if place % _UNSCALED_STEPS == 0:
            found[place] /= np.add.reduce(found[place], 1, keepdims=True)
    found /= found.sum(axis=2, keepdims=True)
    return found.transpose(1, 3, 0, 2).reshape(chains, -1, size)[:, :frames]


def forward_backward(transitions: Array, scores: Array) -> Occupancy:
    """`transitions` is (states + 1, states), initial probabilities first; `scores` (frames, states) log-likelihoods."""
    if not len(scores):
        return Occupancy(0.0, np.zeros(scores.shape), np.zeros(transitions.shape))
    initial = np.maximum(transitions[0], _LEAST_TRANSITION)
    moves = np.maximum(transitions[1:], _LEAST_TRANSITION)
    best = np.asfortranarray(scores).max(axis=1, keepdims=True).astype(np.float64)
    emissions = np.exp(np.maximum(scores - best, _LEAST_LOG_SCORE))
    # Eq. 24 is the same recursion as eq. 23, run backwards.
    predicted, backward = _propagate(
        np.array([initial, np.ones_like(initial)]), np.array([moves, moves.T]), np.array([emissions, emissions[::-1]])
    )
    alpha = predicted * emissions
    ahead = emissions * backward[::-1]
    evidence, totals = (np.einsum("ts,ts->t", predicted, values)[:, None] for values in (emissions, ahead))
    ahead /= totals
    states = predicted * ahead  # eq. 22
    crossings = np.vstack([states[0], moves * ((alpha / evidence)[:-1].T @ ahead[1:])])
    return Occupancy(float(np.log(evidence).sum() + best.sum()), states, crossings)
