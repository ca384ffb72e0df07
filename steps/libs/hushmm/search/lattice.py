"""Word lattices: their best paths, and how sure they are of a word."""

import heapq
from collections.abc import Iterator, Sequence

import numpy as np

from hushmm.base import Array
from hushmm.hmm.graph import NONE
from hushmm.hmm.jit import Kernel

ARC = np.dtype(
    [
        ("score", float),  # all its log probabilities, with the acoustic ones scaled
        ("acoustic", float),  # those alone, unscaled
        ("source", np.int32),
        ("target", np.int32),
        ("word", np.int32),  # in the graph's numbering; NONE on the arcs that close an utterance
        ("start", np.int32),  # the word's first frame, after any pause
        ("end", np.int32),  # the frame after its last
        ("first_pdf", np.int32),
        ("end_pdf", np.int32),
    ]
)
Lattice = Array  # of ARC, in order of target. Arcs lead to higher nodes, from node 0 to the last.


def renumbered(arcs: Lattice) -> Lattice:
    """With no gaps among the numbers of the nodes."""
    arcs["source"], arcs["target"] = np.unique([arcs["source"], arcs["target"]], return_inverse=True)[1].reshape(2, -1)
    return arcs


def joined(lattices: Sequence[Lattice]) -> Lattice:
    """One after another."""
    arcs = np.concatenate([*lattices, np.array([(0, 0, 0, 1, NONE, 0, 0, 0, 0)], ARC)])
    offsets = np.repeat(np.cumsum([0, *(part["target"][-1] for part in lattices)]), [*map(len, lattices), 1])
    arcs["source"] += offsets
    arcs["target"] += offsets
    return arcs


@Kernel
def _sweep(sources: Array, targets: Array, scores: Array, summed: bool) -> Array:
    reach = np.full(max(sources[0], targets[-1]) + 1, -np.inf)
    reach[sources[0]] = 0
    for arc in range(len(scores)):
        offer = reach[sources[arc]] + scores[arc]
        held = reach[targets[arc]]
        reach[targets[arc]] = np.logaddexp(held, offer) if summed else max(held, offer)
    return reach


def _forward_and_backward(arcs: Lattice, summed: bool = False) -> tuple[Array, Array]:
    """For each node, the best or the summed score of the paths to it, and of those from it."""
    sources, targets, scores = (arcs[name].copy() for name in ("source", "target", "score"))
    forward = _sweep(len(arcs), sources, targets, scores, summed)
    return forward, _sweep(len(arcs), targets[::-1].copy(), sources[::-1].copy(), scores[::-1].copy(), summed)


def _through(arcs: Lattice, summed: bool) -> Array:
    """The score of the paths through each arc, against that of all paths."""
    forward, backward = _forward_and_backward(arcs, summed)
    return forward[arcs["source"]] + arcs["score"] + backward[arcs["target"]] - forward[-1]


def pruned(arcs: Lattice, beam: float) -> Lattice:
    return renumbered(arcs[_through(arcs, summed=False) >= -beam - 1e-6])


def best_paths(arcs: Lattice) -> Iterator[Lattice]:
    """The best path of each different sentence, in order of score. It is an A* search from the end."""
    forward = _forward_and_backward(arcs)[0]
    regrets = (forward[arcs["target"]] - (forward[arcs["source"]] + arcs["score"])).tolist()
    first_arc = np.searchsorted(arcs["target"], np.arange(len(forward) + 1)).tolist()
    sources, words = arcs["source"].tolist(), arcs["word"].tolist()
    endings: dict[tuple[int, int], int] = {}  # a number for each word followed by an ending; 0 is no words
    steps: list[tuple[int, int]] = []  # an arc, and the step after it
    seen = set()
    queue = [(0.0, len(forward) - 1, 0, NONE)]
    while queue:
        regret, node, ending, step = heapq.heappop(queue)
        if (node, ending) in seen:
            continue
        seen.add((node, ending))
        for arc in range(first_arc[node], first_arc[node + 1]):
            longer = ending if words[arc] == NONE else endings.setdefault((words[arc], ending), len(endings) + 1)
            steps.append((arc, step))
            heapq.heappush(queue, (regret + regrets[arc], sources[arc], longer, len(steps) - 1))
        if node == 0:
            path = []
            while step != NONE:
                arc, step = steps[step]
                path.append(arc)
            yield arcs[path]


def confidences(arcs: Lattice, spoken: Lattice) -> list[float]:
    """For some arcs with words, the posterior probability that this word is being said at the arc's middle."""
    posteriors = np.exp(_through(arcs, summed=True))
    by_word = np.argsort(arcs["word"], kind="stable")
    bounds = np.searchsorted(arcs["word"][by_word], [spoken["word"], spoken["word"] + 1])
    found = []
    for first, end, middle in zip(*bounds, (spoken["start"] + spoken["end"]) // 2, strict=True):
        same = by_word[first:end]
        covering = (arcs["start"][same] <= middle) & (middle < arcs["end"][same])
        found.append(min(float(posteriors[same[covering]].sum()), 1.0))
    return found
