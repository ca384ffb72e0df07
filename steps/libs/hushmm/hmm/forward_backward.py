"""State posteriors by the forward-backward recursion (eq. 21-24)."""

import math
from dataclasses import dataclass

import numpy as np

from hushmm.base import Array, InputError
from hushmm.hmm.graph import NONE, Graph
from hushmm.hmm.jit import Kernel

_NEGLIGIBLE = -30.0  # a term this far below a sum's largest changes it by under 1e-13


@dataclass(frozen=True)
class Occupancy:
    log_likelihood: float
    pdfs: Array  # (frames, pdfs) posteriors
    arcs: Array  # (arcs,) expected number of crossings


def forward_backward(graph: Graph, scores: Array) -> Occupancy:
    """`scores` is (frames, pdfs) of log-likelihoods. Every state but the start must emit."""
    if (graph.pdfs[graph.targets] == NONE).any():
        raise ValueError("forward-backward needs a graph whose arcs all lead to emitting states")
    arrays = graph.pdfs, graph.final, graph.first_arc, graph.targets, graph.log_probs
    total, pdfs, arcs = _recursion(len(scores) * len(graph.targets), *arrays, np.ascontiguousarray(scores, np.float64))
    if not np.isfinite(total):
        raise InputError("no path through the model explains these frames")
    return Occupancy(float(total), pdfs, arcs)


@Kernel
def _recursion(
    pdfs: Array, final: Array, first_arc: Array, targets: Array, log_probs: Array, scores: Array
) -> tuple[float, Array, Array]:
    """The backward pass runs in the log domain, where nothing underflows.

    Given beta, the posterior is itself a Markov chain, so the forward pass can carry
    alpha beta / p(Y) of eq. 22 directly, and skip the states where that is zero.
    """
    num_frames, num_states = len(scores), len(pdfs)
    beta = np.empty((num_frames + 1, num_states))
    beta[num_frames] = final
    for t in range(num_frames - 1, -1, -1):
        ahead = beta[t + 1]  # from here on it also holds the score of frame t
        for state in range(1, num_states):
            ahead[state] += scores[t, pdfs[state]]
        for state in range(num_states):
            best = -np.inf
            for arc in range(first_arc[state], first_arc[state + 1]):
                best = max(best, log_probs[arc] + ahead[targets[arc]])
            total = 0.0
            for arc in range(first_arc[state], first_arc[state + 1]):
                gap = log_probs[arc] + ahead[targets[arc]] - best
                if gap == 0:
                    total += 1
                elif gap > _NEGLIGIBLE:
                    total += math.exp(gap)
            beta[t, state] = best + math.log(total) if total > 1 else best

    posteriors, crossings = np.zeros(scores.shape), np.zeros(len(targets))
    here, there = np.zeros(num_states), np.zeros(num_states)
    here[0] = 1
    for t in range(num_frames):
        for state in range(num_states):
            if here[state] > 1e-14:
                norm = beta[t, state] - (scores[t - 1, pdfs[state]] if state else 0.0)
                for arc in range(first_arc[state], first_arc[state + 1]):
                    gap = log_probs[arc] + beta[t + 1, targets[arc]] - norm
                    if gap > _NEGLIGIBLE:
                        flow = here[state] * math.exp(gap)
                        crossings[arc] += flow
                        there[targets[arc]] += flow
        for state in range(num_states):
            here[state], there[state] = there[state], 0.0
            if state:
                posteriors[t, pdfs[state]] += here[state]
    return beta[0, 0], posteriors, crossings
