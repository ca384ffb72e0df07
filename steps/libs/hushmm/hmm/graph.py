"""The state graph that the Viterbi search runs on."""

from dataclasses import dataclass

import numpy as np

from hushmm.base import Array

START = 0
NONE = -1  # the pdf of a state that emits nothing, and the word of a state that ends no word


@dataclass(frozen=True)
class Graph:
    """State 0 is the start and emits nothing. States that emit nothing must not form a cycle."""

    pdfs: Array  # (states,)
    words: Array  # (states,) the word that ends on reaching the state
    final: Array  # (states,) log probability of stopping there
    first_arc: Array  # (states + 1,) arcs are sorted by source
    first_silent_arc: Array  # (states,) a state's arcs into non-emitting states come last
    targets: Array  # (arcs,)
    log_probs: Array  # (arcs,)

    def sources(self) -> Array:
        return np.repeat(np.arange(len(self.pdfs), dtype=np.int32), np.diff(self.first_arc))


def make_graph(pdfs: Array, words: Array, final: Array, sources: Array, targets: Array, logs: Array) -> Graph:
    keys = 2 * sources.astype(np.int64) + (pdfs[targets] == NONE)
    order = np.argsort(keys, kind="stable")
    bounds = np.append(0, np.cumsum(np.bincount(keys, minlength=2 * len(pdfs)))).astype(np.int32)
    return Graph(
        pdfs.astype(np.int32),
        words.astype(np.int32),
        final.astype(np.float64),
        bounds[::2].copy(),
        bounds[1::2].copy(),
        targets[order].astype(np.int32),
        logs[order].astype(np.float32),
    )
