"""Decoding frame scores into timed words."""

from dataclasses import dataclass

import numpy as np

from hushmm.base import Array, InputError, Options, option
from hushmm.graph.building import SILENCE_STATES, DecodingGraph, with_transitions
from hushmm.hmm.graph import NONE
from hushmm.hmm.viterbi import viterbi
from hushmm.search.rescoring import rescore


@dataclass(frozen=True)
class DecodeOptions(Options):
    acoustic_scale: float = option(0.2, "Scale on the frame scores, against the graph's.", 0.001, 10)
    word_penalty: float = option(0.0, "Log cost of each word.", -100, 1000)
    beam: float = option(200.0, "Paths this far behind the best, after scaling, are dropped.", 1, 10000)
    transition_scale: float = option(1.0, "Scale on the HMMs' transition log probabilities.", 0, 10)
    max_active: int = option(7000, "About the most states kept in a frame.", 10)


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


def apply_silence_rule(scores: Array, silence_posteriors: Array, options: SilenceOptions) -> Array:
    """Seymour and Niranjan, section 5: on silent frames the scores become two constants."""
    if len(scores) != len(silence_posteriors):
        raise InputError(f"there are {len(scores)} frames, but posteriors for {len(silence_posteriors)}")
    constants = np.where(np.arange(scores.shape[1]) < SILENCE_STATES, 0, -options.silence_margin)
    silent = np.minimum(silence_posteriors, 1) > options.silence_threshold
    return np.where(silent[:, None], constants.astype(scores.dtype), scores)


class Decoder:
    """A bigram beam search, followed by lattice rescoring if the grammar has longer n-grams."""

    def __init__(self, graph: DecodingGraph, stay: Array, options: DecodeOptions) -> None:
        self._words = graph.words
        self._grammar = graph.grammar
        self._options = options
        self._graph = with_transitions(graph.graph, stay, options.transition_scale, options.word_penalty)

    def __call__(self, scores: Array) -> Hypothesis:
        """`scores` is (frames, pdfs) of log-likelihoods."""
        options = self._options
        graph = self._graph
        trellis = viterbi(graph, options.acoustic_scale * scores, options.beam, options.max_active)
        path = trellis.path()
        if len(self._grammar.grams) > 2 and trellis.complete:
            path = rescore(trellis, graph, self._words, self._grammar)
        states = trellis.states[path]
        pdfs = graph.pdfs[states]
        pdfs = pdfs[pdfs != NONE]
        ending = graph.words[states] != NONE
        ends = trellis.frames[path[ending]]
        spoken = np.flatnonzero(pdfs >= SILENCE_STATES)
        starts = spoken[np.searchsorted(spoken, np.append(0, ends)[:-1])]
        words = [self._words[number] for number in graph.words[states[ending]]]
        return Hypothesis(words, list(zip(starts.tolist(), ends.tolist(), strict=True)), pdfs)
