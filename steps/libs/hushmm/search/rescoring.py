"""Rescoring the first pass's word lattice with the whole language model."""

import heapq
from collections import defaultdict

import numpy as np

from hushmm.base import Array
from hushmm.graph.language_model import BEGIN, END, Gram, LanguageModel
from hushmm.hmm.graph import NONE, Graph
from hushmm.hmm.jit import Kernel
from hushmm.hmm.viterbi import Trellis

_LATTICE_BEAM = 6.0
_WORDS_PER_FRAME = 12
_HISTORIES_PER_FRAME = 8

Partial = tuple[float, tuple[int, ...]]  # a score, and the token that ends each word so far


def rescore(trellis: Trellis, graph: Graph, words: list[str], grammar: LanguageModel) -> Array:
    """The tokens of the best path under the full grammar.

    Each surviving word end is a lattice edge that began where its previous word ended. Any
    hypothesis that reaches that frame may continue along it, with the bigram score swapped out.
    """
    labels = graph.words[trellis.states]
    previous = _previous_word_end(len(labels), trellis.parents, labels)
    last_frame = np.flatnonzero((trellis.frames == trellis.frames[-1]) & np.isfinite(graph.final[trellis.states]))
    at_frame: dict[int, list[int]] = defaultdict(list)
    for token in _useful_ends(trellis, graph, np.flatnonzero(labels != NONE), previous, last_frame).tolist():
        at_frame[int(trellis.frames[token])].append(token)
    first_pass = set(trellis.path().tolist())
    reaching: dict[int, dict[Gram, Partial]] = {0: {(BEGIN,): (0.0, ())}}

    def extend(token: int, word: str, score: float, into: dict[Gram, Partial]) -> None:
        origin = previous[token]
        earlier = words[labels[origin]] if origin else BEGIN
        acoustic = score - trellis.scores[origin] - _first_pass_log_prob(grammar, earlier, word)
        for history, (total, tokens) in reaching.get(int(trellis.frames[origin]), {}).items():
            total += acoustic + grammar.log_prob(history, word)
            state = (*history, word)[1 - len(grammar.grams) :]
            if state not in into or total > into[state][0]:
                into[state] = (total, (*tokens, token))

    for frame, tokens in sorted(at_frame.items()):
        partials: dict[Gram, Partial] = {}
        tokens.sort(key=lambda token: (token not in first_pass, -trellis.scores[token]))
        for token in tokens[:_WORDS_PER_FRAME]:
            extend(token, words[labels[token]], trellis.scores[token], partials)
        reaching[frame] = dict(heapq.nlargest(_HISTORIES_PER_FRAME, partials.items(), key=lambda item: item[1]))
    finished: dict[Gram, Partial] = {}
    for token in last_frame.tolist():
        extend(token, END, trellis.scores[token] + graph.final[trellis.states[token]], finished)

    path = []
    for end in reversed(max(finished.values())[1]):
        token = end
        while token != previous[end]:
            path.append(token)
            token = trellis.parents[token]
    return np.array(path[::-1], dtype=int)


def _useful_ends(trellis: Trellis, graph: Graph, ends: Array, previous: Array, last_frame: Array) -> Array:
    """The word ends that lie on some complete path within the lattice beam of the best."""
    tokens = np.append(ends, last_frame)
    totals = trellis.scores[tokens] + np.append(np.zeros(len(ends)), graph.final[trellis.states[last_frame]])
    arrivals = np.append(trellis.frames[ends], np.full(len(last_frame), trellis.frames[-1] + 1))
    origins = previous[tokens]
    remaining = _best_remainder(len(tokens), trellis.frames[origins], arrivals, totals - trellis.scores[origins])
    through = totals + remaining[arrivals]
    return ends[through[: len(ends)] >= through[len(ends) :].max() - _LATTICE_BEAM]


@Kernel
def _best_remainder(departures: Array, arrivals: Array, scores: Array) -> Array:
    """The best score from each frame to the end, over edges in order of arrival."""
    best = np.full(arrivals[-1] + 1, -np.inf)
    best[-1] = 0
    for edge in range(len(scores) - 1, -1, -1):
        best[departures[edge]] = max(best[departures[edge]], scores[edge] + best[arrivals[edge]])
    return best


def _first_pass_log_prob(grammar: LanguageModel, earlier: str, word: str) -> float:
    """The graph lets a path back off even where the bigram exists, so the search took the better one."""
    backed_off = grammar.table.get((earlier,), (0.0, 0.0))[1] + grammar.table.get((word,), (0.0, 0.0))[0]
    return max(backed_off, grammar.table.get((earlier, word), (-np.inf, 0.0))[0])


@Kernel
def _previous_word_end(parents: Array, labels: Array) -> Array:
    previous = np.zeros(len(parents), np.int64)
    for token in range(1, len(parents)):
        parent = parents[token]
        previous[token] = parent if labels[parent] != NONE else previous[parent]
    return previous
