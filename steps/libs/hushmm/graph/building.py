"""What all graphs share: silence, and the transition probabilities, which they lack until they are used."""

from dataclasses import dataclass, replace

import numpy as np

from hushmm.base import Array
from hushmm.graph.language_model import LanguageModel
from hushmm.hmm.graph import NONE, Graph

SILENCE_STATES = 3  # pdfs 0, 1 and 2
PAUSE_PROBABILITY = 0.5  # after a word, unless it has been learned


@dataclass(frozen=True)
class DecodingGraph:
    """A stored kind."""

    graph: Graph
    words: list[str]  # in the graph's numbering
    grammar: LanguageModel
    tree_checksum: int


def pause_arcs(state: int) -> list[int]:
    """The other silence states that a silence state leads to. The last one also has a way out, SILENCE_STATES."""
    others = [target for target in range(SILENCE_STATES) if target != state]
    return [*others, SILENCE_STATES] if state == SILENCE_STATES - 1 else others


def with_transitions(graph: Graph, stay: Array, scale: float = 1.0, word_penalty: float = 0.0) -> Graph:
    """Add the HMMs' transitions, from each pdf's self-loop probability, and a cost for entering a word."""
    sources = graph.sources()
    pdfs = graph.pdfs[sources]
    leaving, staying = (np.append(scale * np.log(chance), 0).astype("f") for chance in (1 - stay, stay))  # NONE is last
    log_probs = graph.log_probs.astype("f") + np.where(graph.targets == sources, staying[pdfs], leaving[pdfs])
    if word_penalty:
        log_probs[(pdfs == NONE) & (graph.pdfs[graph.targets] >= SILENCE_STATES)] -= word_penalty
    return replace(graph, log_probs=log_probs)
