"""Decoding frame scores into timed words."""

from dataclasses import dataclass, replace

import numpy as np

from hushmm.base import Array, InputError, Options, option
from hushmm.graph.building import SILENCE_STATES, DecodingGraph, with_transitions
from hushmm.hmm.graph import NONE
from hushmm.hmm.viterbi import viterbi
from hushmm.search.lattice import Lattice, best_paths
from hushmm.search.rescoring import Rescorer
from hushmm.search.word_arcs import word_lattice

_ROUGH_CUT = 4


@dataclass(frozen=True)
class DecodeOptions(Options):
    acoustic_scale: float = option(0.2, "Scale on the frame scores, against the graph's.", 0.001, 10)
    word_penalty: float = option(0.0, "Log cost of each word.", -100, 1000)
    beam: float = option(200.0, "Paths this far behind the best, after scaling, are dropped.", 1, 10000)
    transition_scale: float = option(1.0, "Scale on the HMMs' transition log probabilities.", 0, 10)
    max_active: int = option(7000, "About the most states kept in a frame.", 10)
    lattice_beam: float = option(6.0, "Lattices keep the paths that are this close to the best.", 0, 30)


@dataclass(frozen=True)
class SilenceOptions(Options):
    silence_threshold: float = option(
        0.05, "Frames whose silence posterior is above this are silence; 1 turns the rule off.", 0, 1
    )
    silence_margin: float = option(10.0, "Log score by which silence states win on those frames.", 0, 1000)


@dataclass(frozen=True)
class Hypothesis:
    words: list[str]
    spans: list[tuple[int, int]]  # each word's first frame, and the frame after its last
    pdfs: Array  # (frames,) the alignment
    lattice: Lattice
    path: Lattice  # the arcs of the words


def apply_silence_rule(scores: Array, silence_posteriors: Array, options: SilenceOptions) -> Array:
    """Seymour and Niranjan, section 5: on silent frames the scores become two constants."""
    if len(scores) != len(silence_posteriors):
        raise InputError(f"there are {len(scores)} frames, but posteriors for {len(silence_posteriors)}")
    constants = np.where(np.arange(scores.shape[1]) < SILENCE_STATES, 0, -options.silence_margin)
    silent = np.minimum(silence_posteriors, 1) > options.silence_threshold
    return np.where(silent[:, None], constants.astype(scores.dtype), scores)


class Decoder:
    """A bigram beam search, whose lattice is then rescored with the whole language model."""

    def __init__(self, graph: DecodingGraph, stay: Array, options: DecodeOptions) -> None:
        self._words = graph.words
        self._rescore = Rescorer(graph.grammar, graph.words)
        self._options = options
        self._graph = with_transitions(graph.graph, stay, options.transition_scale, options.word_penalty)

    def __call__(self, scores: Array, rough: bool = False) -> Hypothesis:
        """`scores` is (frames, pdfs) of log-likelihoods. A `rough` search is quicker, and good enough to adapt on."""
        options = self._options
        if rough:
            options = replace(options, max_active=max(options.max_active // _ROUGH_CUT, 10))
        scaled = np.multiply(scores, options.acoustic_scale, dtype="f", order="C")
        trellis = viterbi(self._graph, scaled, options.beam, options.max_active, lattice_beam=options.lattice_beam)
        lattice, pdfs = word_lattice(trellis, self._graph, scaled, options.lattice_beam)
        lattice["acoustic"] /= options.acoustic_scale
        lattice = self._rescore(lattice, options.lattice_beam)
        path = next(best_paths(lattice))
        alignment = np.concatenate([pdfs[first:end] for first, end in path[["first_pdf", "end_pdf"]].tolist()])
        path = path[path["word"] != NONE]
        words = [self._words[number] for number in path["word"]]
        return Hypothesis(words, path[["start", "end"]].tolist(), alignment, lattice, path)
