"""Building a large graph from arrays of paths, with their common beginnings and endings shared."""

from typing import NamedTuple

import numpy as np

from hushmm.base import Array
from hushmm.hmm.graph import NONE, START, Graph, make_graph


class Arcs(NamedTuple):
    """Sources and targets are states, or else name a *bundle*: a set of arcs that has no state of its own."""

    sources: Array
    targets: Array
    scores: Array

    def select(self, chosen: Array) -> "Arcs":
        return Arcs(self.sources[chosen], self.targets[chosen], self.scores[chosen])

    def into(self, bundles: "Arcs") -> "Arcs":
        """Each arc, continued by every arc of the bundle that it leads to."""
        first, second = matches(self.targets, bundles.sources)
        return Arcs(self.sources[first], bundles.targets[second], self.scores[first] + bundles.scores[second])


def together(*parts: Arcs) -> Arcs:
    return Arcs(*map(np.concatenate, zip(*parts, strict=True)))


def matches(left: Array, right: Array) -> tuple[Array, Array]:
    """All the places i and j, in order of i, where left[i] == right[j]."""
    order = np.argsort(right, kind="stable")
    first, end = (np.searchsorted(right[order], left, side) for side in ("left", "right"))
    counts = end - first
    places = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts - first, counts)
    return np.repeat(np.arange(len(left)), counts), order[places]


def _hashed(values: Array) -> Array:
    """splitmix64's finaliser."""
    values = values.astype(np.uint64)
    values = (values ^ (values >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> 27)) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> 31)


class Network:
    """A graph under construction. A state that emits has a self-loop."""

    def __init__(self) -> None:
        self._count = 0
        self._pdfs: list[Array] = []
        self._arcs: list[Arcs] = []
        self.states(np.array([NONE]))

    def states(self, pdfs: Array) -> Array:
        numbers = np.arange(self._count, self._count + len(pdfs))
        self._count += len(pdfs)
        self._pdfs.append(pdfs)
        self.add(numbers[pdfs != NONE], numbers[pdfs != NONE], 0.0)
        return numbers

    def add(self, sources: Array | int, targets: Array | int, scores: Array | float) -> None:
        arcs = Arcs(*np.broadcast_arrays(np.atleast_1d(sources), targets, scores))
        arcs = arcs.select(np.isfinite(arcs.scores))
        self._arcs.append(Arcs(arcs.sources.astype(np.int32), arcs.targets.astype(np.int32), arcs.scores.astype("f")))

    def shared_states(self, pdfs: Array, bundles: Arcs) -> tuple[Array, Array]:
        """A state for each bundle, and the score that arcs into it must add. Equal bundles share one.

        That score is the best of the bundle's, so a search meets a word's cost as early as it can.
        """
        best = np.full(len(pdfs), -np.inf)
        np.maximum.at(best, bundles.sources, bundles.scores)
        scores = (bundles.scores - best[bundles.sources]).astype("f")
        marks = _hashed(~pdfs)
        np.add.at(marks, bundles.sources, _hashed(bundles.targets << 32 | scores.view(np.uint32)))
        _, first, same = np.unique(marks, return_index=True, return_inverse=True)
        states = self.states(pdfs[first])[same]
        kept = first[same[bundles.sources]] == bundles.sources
        self.add(states[bundles.sources[kept]], bundles.targets[kept], scores[kept])
        return states, best

    def paths(self, arcs: Arcs, sequences: Array, rows: Array, bundles: Arcs | None = None) -> Arcs:
        """Lead each arc through the pdfs of its row of `sequences`, up to any NONE. Returns the first arcs.

        The paths from one source make a prefix tree. With `bundles`, the targets name those.
        """
        levels = []
        for pdfs in (*sequences.T, np.full(len(sequences), NONE)):
            going = pdfs[rows] != NONE
            ended = arcs.select(~going)
            rows = rows[going]
            keys, branches = np.unique(arcs.sources[going] << 24 | pdfs[rows], return_inverse=True)
            levels.append((ended, keys >> 24, keys & (1 << 24) - 1))
            arcs = Arcs(branches, arcs.targets[going], arcs.scores[going])
        for ended, sources, pdfs in reversed(levels):
            onward = Arcs(sources, *self.shared_states(pdfs, arcs))
            arcs = together(ended.into(bundles) if bundles and len(ended.sources) else ended, onward)
        return arcs

    def finish(self, word_ends: Array, words: Array, prepaid: Array, final_states: Array, final_scores: Array) -> Graph:
        """The states are put in depth-first order, so that a word's lie together in memory.

        Each word end's `prepaid` score is taken off every way out of it.
        """
        from scipy.sparse import csgraph, csr_array

        arcs = together(*self._arcs)
        self._arcs.clear()
        links = csr_array((np.ones(len(arcs.sources), bool), arcs[:2]), (self._count, self._count))
        order = csgraph.depth_first_order(links, START, return_predecessors=False)
        numbers = np.full(self._count, NONE, np.int32)
        numbers[order] = np.arange(len(order))
        arcs = arcs.select(numbers[arcs.sources] != NONE)
        labels = np.full(self._count, NONE)
        labels[word_ends] = words
        final = np.full(self._count, -np.inf)
        final[final_states] = final_scores
        paid = np.zeros(self._count, "f")
        paid[word_ends] = prepaid
        states = np.concatenate(self._pdfs)[order], labels[order], (final - paid)[order]
        return make_graph(*states, numbers[arcs.sources], numbers[arcs.targets], arcs.scores - paid[arcs.sources])
