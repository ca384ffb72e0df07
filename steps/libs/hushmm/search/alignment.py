"""Aligning frames to a transcript, in time and memory that grow with the length alone."""

from dataclasses import replace

import numpy as np

from hushmm.base import Array, InputError
from hushmm.graph.building import with_transitions
from hushmm.hmm.gaussians import Mixtures
from hushmm.hmm.graph import NONE, START, Graph
from hushmm.hmm.viterbi import viterbi

_WINDOW_FRAMES = 2000
_EXACT_TOKENS = 200_000  # frames times states; above this a beam is tried first
_BEAM = 300.0
_MOST_TOKENS = 4_000_000  # and above this, windows


def _frames_to_finish(graph: Graph) -> Array:
    """For each state, the fewest frames on a path to the end."""
    from scipy.sparse import csgraph, csr_array

    lengths = np.where(graph.pdfs[graph.targets] == NONE, 1e-9, 1)  # a length of zero would mean no arc
    backwards = csr_array((lengths, (graph.targets, graph.sources().astype(np.int32))), (len(graph.pdfs),) * 2)
    return np.rint(csgraph.dijkstra(backwards, indices=np.flatnonzero(np.isfinite(graph.final)), min_only=True))


def _chance_to_finish(needed: Array, frames: int, pace: float) -> Array:
    """The binomial log probability of `needed` moves in so many frames, if a share `pace` of all frames moves on."""
    from scipy.special import rel_entr

    share = needed / frames
    return -frames * (rel_entr(share, pace) + rel_entr(1 - share, 1 - pace))


def _best_states(graph: Graph, scores: Array, start: int, beam: float = np.inf) -> Array:
    for width in dict.fromkeys((beam, np.inf)):
        if (trellis := viterbi(graph, scores, width, start=start)).complete:
            states = trellis.path()
            return states[graph.pdfs[states] != NONE]
    raise InputError("there are too few frames for the transcript")


def best_states(graph: Graph, scores: Array) -> Array:
    """The state of each frame on the best complete path.

    A long utterance is searched a window at a time, and the first half of each window's path is kept. That path
    must leave a likely amount of the transcript for the frames that remain.
    """
    if len(scores) <= _WINDOW_FRAMES or len(scores) * len(graph.pdfs) <= _MOST_TOKENS:
        return _best_states(graph, scores, START, _BEAM if len(scores) * len(graph.pdfs) > _EXACT_TOKENS else np.inf)
    needed = _frames_to_finish(graph)
    pace = np.clip(needed[START] / len(scores), 0.01, 0.99)
    parts = []
    state = START
    while len(scores) > _WINDOW_FRAMES:
        endings = _chance_to_finish(needed, len(scores) - _WINDOW_FRAMES, pace)
        parts.append(_best_states(replace(graph, final=endings), scores[:_WINDOW_FRAMES], state)[: _WINDOW_FRAMES // 2])
        state = int(parts[-1][-1])
        scores = scores[_WINDOW_FRAMES // 2 :]
    return np.concatenate([*parts, _best_states(graph, scores, state)])


def align(graph: Graph, tying: Array, mixtures: Mixtures, stay: Array, features: Array) -> Array:
    """Each frame's context state. Those are the pdfs of a transcript's graph, and `tying` maps them to the model's."""
    used, columns = np.unique(np.where(graph.pdfs == NONE, NONE, tying[graph.pdfs]), return_inverse=True)
    scores = mixtures.log_likelihoods(features, used[1:])  # used[0] is NONE
    tied = with_transitions(replace(graph, pdfs=(columns - 1).astype(np.int32)), stay[used[1:]])
    return graph.pdfs[best_states(tied, scores)]
