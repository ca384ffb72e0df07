"""The best path through a graph, by token passing with a beam."""

from dataclasses import dataclass

import numpy as np

from hushmm.base import Array
from hushmm.hmm.graph import NONE, START, Graph
from hushmm.hmm.jit import Kernel
from hushmm.hmm.scratch import filled, scratch

STATE, PARENT, FRAMES, LAST_WORD_END, FIRST_RIVAL = range(5)  # the columns of the tokens
RIVAL_PARENT, NEXT_RIVAL = range(2)
_MOST_EXPECTED_TOKENS = 20_000  # in a frame; the arrays grow if there are more


@dataclass(frozen=True)
class Trellis:
    """Every token that survived. Token 0 is the start. The arrays hold only until this thread's next search.

    A token's rivals are the paths that it beat, and that came from another word end. Lattices are made of them.
    """

    tokens: Array  # (tokens, 5); FRAMES is how many it has consumed
    scores: Array
    rivals: Array  # (rivals, 2)
    rival_scores: Array
    endings: Array  # what the last frame's tokens score by stopping
    complete: bool  # whether the best of them consumed every frame and reached a final state

    @property
    def best(self) -> int:
        return len(self.scores) - len(self.endings) + int(self.endings.argmax())

    def path(self) -> Array:
        """The states of the best path in order, without the start."""
        return _trace(int(self.tokens[self.best, FRAMES]), self.tokens, self.best)


def viterbi(
    graph: Graph,
    scores: Array,
    beam: float = np.inf,
    max_active: int = 1 << 30,
    start: int = START,
    lattice_beam: float = 0.0,
) -> Trellis:
    """`scores` is (frames, pdfs) of log-likelihoods."""
    arcs = graph.first_arc, graph.first_silent_arc, graph.targets, graph.log_probs
    size = len(graph.pdfs)
    capacity = 1 + (len(scores) + 1) * min(size, _MOST_EXPECTED_TOKENS, 3 * max_active // 2)
    room = scratch("tokens", capacity, np.int32, 5), scratch("totals", capacity, float)
    rivalry = scratch("rivals", capacity, np.int32, 2), scratch("rival scores", capacity, float)
    offers = (
        filled("offers", size, float, -np.inf),
        scratch("offered", size, np.int32, 2),
        scratch("reached", size, np.int32),
    )
    pruning = float(beam), max_active, float(lattice_beam)
    steps = (len(scores) + 1) * len(graph.targets)
    tokens, totals, rivals, rival_scores, last_frame = _search(
        steps,
        graph.pdfs,
        graph.words,
        *arcs,
        np.ascontiguousarray(scores, np.float32),
        *pruning,
        start,
        *room,
        *rivalry,
        *offers,
    )
    endings = totals[last_frame:] + graph.final[tokens[last_frame:, STATE]]
    complete = bool(np.isfinite(endings.max()) and tokens[-1, FRAMES] == len(scores))
    return Trellis(tokens, totals, rivals, rival_scores, endings if complete else totals[last_frame:], complete)


@Kernel
def _search(
    pdfs: Array,
    words: Array,
    first_arc: Array,
    first_silent_arc: Array,
    targets: Array,
    log_probs: Array,
    scores: Array,
    beam: float,
    max_active: int,
    lattice_beam: float,
    start: int,
    tokens: Array,
    totals: Array,
    rivals: Array,
    rival_scores: Array,
    offers: Array,
    offered: Array,
    reached: Array,
) -> tuple[Array, Array, Array, Array, int]:
    """Each round makes tokens of the best offer to each state, and then offers from those tokens.

    A frame has one round through the arcs that emit, and further ones while other arcs lead anywhere.
    `offered` holds each offer's parent and first rival. Also returns the first token of the last frame.
    """
    reached[0] = start
    offers[start] = 0.0
    offered[start] = NONE
    num_reached = 1
    count = num_rivals = frame_start = t = 0
    cutoff = -np.inf
    width = beam
    emitting = True
    while True:
        while count + num_reached > len(totals):
            tokens = np.concatenate((tokens, tokens))
            totals = np.concatenate((totals, totals))
        round_start = count
        for state in reached[:num_reached]:
            if offers[state] >= cutoff:
                parent = offered[state, 0]
                inherits = count > 0 and (emitting or words[state] == NONE)
                tokens[count, STATE] = state
                tokens[count, PARENT] = parent
                tokens[count, FRAMES] = t
                tokens[count, LAST_WORD_END] = tokens[parent, LAST_WORD_END] if inherits else state
                tokens[count, FIRST_RIVAL] = offered[state, 1]
                totals[count] = offers[state]
                count += 1
            offers[state] = -np.inf
        if count == round_start and (emitting or t == len(scores)):
            return tokens[:count], totals[:count], rivals[:num_rivals], rival_scores[:num_rivals], frame_start
        if emitting:
            frame_start = round_start
        emitting = count == round_start
        first = frame_start if emitting else round_start
        num_reached = 0
        cutoff = -np.inf
        if emitting:  # the best token's offers give a cutoff to begin with
            best = first + np.argmax(totals[first:count])
            for arc in range(first_arc[tokens[best, STATE]], first_silent_arc[tokens[best, STATE]]):
                cutoff = max(cutoff, totals[best] + log_probs[arc] + scores[t, pdfs[targets[arc]]] - width)
        if num_rivals + 2 * (count - first) > len(rivals):
            rivals = np.concatenate((rivals, rivals))
            rival_scores = np.concatenate((rival_scores, rival_scores))
        for token in range(first, count):
            state = tokens[token, STATE]
            total = totals[token]
            low = first_arc[state] if emitting else first_silent_arc[state]
            for arc in range(low, first_silent_arc[state] if emitting else first_arc[state + 1]):
                target = targets[arc]
                offer = total + log_probs[arc] + (scores[t, pdfs[target]] if emitting else 0.0)
                if offer < cutoff or offer == -np.inf:
                    continue
                held = offers[target]
                if held == -np.inf:
                    reached[num_reached] = target
                    num_reached += 1
                    offered[target, 1] = NONE
                elif abs(offer - held) < lattice_beam and num_rivals < len(rivals):
                    holder = offered[target, 0]
                    if tokens[holder, LAST_WORD_END] != tokens[token, LAST_WORD_END]:
                        rivals[num_rivals, RIVAL_PARENT] = holder if offer > held else token
                        rivals[num_rivals, NEXT_RIVAL] = offered[target, 1]
                        rival_scores[num_rivals] = min(offer, held)
                        offered[target, 1] = num_rivals
                        num_rivals += 1
                if offer > held:
                    offers[target] = offer
                    offered[target, 0] = token
                    cutoff = max(cutoff, offer - width)
        if emitting:
            t += 1
            width = beam
            if num_reached > max_active:  # the next frame will be as crowded, so it starts with a narrower beam
                made = offers[reached[:num_reached]]
                cutoff = max(cutoff, np.partition(made, num_reached - max_active)[num_reached - max_active])
                width = min(beam, made.max() - cutoff + 0.5)


@Kernel
def _trace(tokens: Array, last: int) -> Array:
    states = []
    while last > 0:
        states.append(tokens[last, STATE])
        last = tokens[last, PARENT]
    return np.array(states[::-1], np.int32)
