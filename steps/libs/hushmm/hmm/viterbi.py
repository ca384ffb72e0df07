"""The best path through a graph, by token passing with a beam."""

from dataclasses import dataclass

import numpy as np

from hushmm.base import Array
from hushmm.hmm.graph import START, Graph
from hushmm.hmm.jit import Kernel


@dataclass(frozen=True)
class Trellis:
    """Every token that survived. Token 0 is the start."""

    states: Array
    parents: Array
    frames: Array  # frames consumed so far
    scores: Array
    best: int  # the last token of the best path
    complete: bool  # whether that path consumed every frame and reached a final state

    def path(self) -> Array:
        """The tokens of the best path in order, without the start."""
        return _trace(int(self.frames[self.best]), self.parents, self.best)


def viterbi(
    graph: Graph, scores: Array, beam: float = np.inf, max_active: int = 1 << 30, start: int = START
) -> Trellis:
    """`scores` is (frames, pdfs) of log-likelihoods."""
    arcs = graph.first_arc, graph.first_silent_arc, graph.targets, graph.log_probs
    steps = (len(scores) + 1) * len(graph.targets)
    links, totals, last_frame = _search(
        steps, graph.pdfs, *arcs, np.ascontiguousarray(scores, np.float32), float(beam), max_active, start
    )
    states, parents, frames = links.T
    ending = totals[last_frame:] + graph.final[states[last_frame:]]
    complete = bool(np.isfinite(ending.max()) and frames[-1] == len(scores))
    best = last_frame + int(np.argmax(ending if complete else totals[last_frame:]))
    return Trellis(states, parents, frames, totals, best, complete)


@Kernel
def _search(
    pdfs: Array,
    first_arc: Array,
    first_silent_arc: Array,
    targets: Array,
    log_probs: Array,
    scores: Array,
    beam: float,
    max_active: int,
    start: int,
) -> tuple[Array, Array, int]:
    """Returns each token's (state, parent, frames), its score, and the first token of the last frame."""
    num_states = len(pdfs)
    capacity = 2 * num_states + len(scores) * min(num_states, 256)
    links = np.empty((capacity, 3), np.int32)
    totals = np.empty(capacity)
    offers = np.full(num_states, -np.inf)
    offered_by = np.zeros(num_states, np.int32)
    reached = np.zeros(num_states, np.int32)
    reached[0] = start
    offers[start] = 0.0
    offered_by[start] = -1
    num_reached = 1
    count = 0
    frame_start = 0
    cutoff = -np.inf
    for t in range(len(scores) + 1):
        if num_reached == 0:
            break
        frame_start = count
        while num_reached:  # store the offers, then follow their arcs into non-emitting states
            if count + num_reached > len(totals):
                links = np.concatenate((links, links))
                totals = np.concatenate((totals, totals))
            round_start = count
            for index in range(num_reached):
                state = reached[index]
                if offers[state] >= cutoff:
                    links[count, 0], links[count, 1], links[count, 2] = state, offered_by[state], t
                    totals[count] = offers[state]
                    count += 1
                offers[state] = -np.inf
            num_reached = 0
            cutoff = -np.inf
            for token in range(round_start, count):
                state = links[token, 0]
                for arc in range(first_silent_arc[state], first_arc[state + 1]):
                    target = targets[arc]
                    offer = totals[token] + log_probs[arc]
                    if offer > offers[target]:
                        if offers[target] == -np.inf:
                            reached[num_reached] = target
                            num_reached += 1
                        offers[target] = offer
                        offered_by[target] = token
        if t == len(scores):
            break
        frame_scores = scores[t]
        for token in range(frame_start, count):
            state = links[token, 0]
            total = totals[token]
            for arc in range(first_arc[state], first_silent_arc[state]):
                target = targets[arc]
                offer = total + log_probs[arc] + frame_scores[pdfs[target]]
                if offer > offers[target] and offer >= cutoff:
                    if offers[target] == -np.inf:
                        reached[num_reached] = target
                        num_reached += 1
                    offers[target] = offer
                    offered_by[target] = token
                    cutoff = max(cutoff, offer - beam)
        if num_reached > max_active:  # tighten the beam by bisection
            loose = offers[reached[0]]
            tight = -np.inf
            for index in range(num_reached):
                loose = min(loose, offers[reached[index]])
                tight = max(tight, offers[reached[index]])
            for _ in range(8):
                middle = (loose + tight) / 2
                above = 0
                for index in range(num_reached):
                    above += offers[reached[index]] >= middle
                loose, tight = (middle, tight) if above > max_active else (loose, middle)
            cutoff = max(cutoff, loose)
    return links[:count], totals[:count], frame_start


@Kernel
def _trace(parents: Array, last: int) -> Array:
    length = 0
    token = last
    while token > 0:
        length = length + 1
        token = parents[token]
    path = np.empty(length, np.int64)
    token = last
    for index in range(length - 1, -1, -1):
        path[index] = token
        token = parents[token]
    return path
