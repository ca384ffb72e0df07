"""The graphs of a transcript and of a language model. They hold no transition probabilities until they are used."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from hushmm.base import Array, InputError
from hushmm.graph.language_model import BEGIN, END, LanguageModel
from hushmm.hmm.graph import NONE, START, Graph, make_graph

SILENCE_STATES = 3  # pdfs 0, 1 and 2
_PAUSE_LOG_PROB = math.log(0.5)  # of a pause after a word, and of none


@dataclass(frozen=True)
class Chain:
    """One pronunciation, as a left-to-right chain."""

    pdfs: list[int]
    log_prob: float = 0.0


Chains = dict[str, list[Chain]]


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


class _Builder:
    def __init__(self) -> None:
        self._pdfs = [NONE]
        self._words: dict[int, int] = {}
        self._arcs: list[float] = []

    def state(self, pdf: int = NONE) -> int:
        self._pdfs.append(pdf)
        state = len(self._pdfs) - 1
        if pdf != NONE:
            self.arc(state, state)
        return state

    def arc(self, source: int, target: int, log_prob: float = 0.0) -> None:
        self._arcs += (source, target, log_prob)

    def word(self, chains: list[Chain], number: int) -> tuple[list[int], int]:
        """Add a word; returns the first state of each pronunciation, and the state where it has ended."""
        end = self.state()
        self._words[end] = number
        entries = []
        for chain in chains:
            states = [self.state(pdf) for pdf in chain.pdfs]
            for state, following in pairwise(states):
                self.arc(state, following)
            self.arc(states[-1], end, chain.log_prob)
            entries.append(states[0])
        return entries, end

    def pause(self, source: int) -> int:
        """Add optional silence after `source`; returns the state behind it."""
        states = [self.state(pdf) for pdf in range(SILENCE_STATES)]
        after = self.state()
        self.arc(source, after, _PAUSE_LOG_PROB)
        self.arc(source, states[0], _PAUSE_LOG_PROB)
        for pdf, state in enumerate(states):
            for target in pause_arcs(pdf):
                self.arc(state, [*states, after][target], -math.log(len(pause_arcs(pdf))))
        return after

    def finish(self, endings: dict[int, float]) -> Graph:
        words = np.full(len(self._pdfs), NONE)
        words[list(self._words)] = list(self._words.values())
        final = np.full(len(self._pdfs), -np.inf)
        final[list(endings)] = list(endings.values())
        sources, targets, logs = np.array(self._arcs).reshape(-1, 3).T
        return make_graph(np.array(self._pdfs), words, final, sources.astype(int), targets.astype(int), logs)


def with_transitions(graph: Graph, stay: Array, scale: float = 1.0, word_penalty: float = 0.0) -> Graph:
    """Add the HMMs' transitions, from each pdf's self-loop probability, and a cost for entering a word."""
    sources = graph.sources()
    pdfs = graph.pdfs[sources]
    transitions = np.where(graph.targets == sources, np.log(stay)[pdfs], np.log(1 - stay)[pdfs])
    penalties = np.where(graph.pdfs[graph.targets] >= SILENCE_STATES, -word_penalty, 0)
    return replace(graph, log_probs=graph.log_probs + np.where(pdfs == NONE, penalties, scale * transitions))


def transcript_graph(chains: Chains, transcript: Sequence[str]) -> Graph:
    """The given words in order, with optional silence around each."""
    builder = _Builder()
    state = builder.pause(START)
    for word in transcript:
        if word not in chains:
            raise InputError(f"the model cannot say the word '{word}'")
        entries, end = builder.word(chains[word], NONE)
        for entry in entries:
            builder.arc(state, entry)
        state = builder.pause(end)
    return builder.finish({state: 0.0})


def bigram_graph(chains: Chains, grammar: LanguageModel) -> Graph:
    """Every sentence of the grammar's first two orders. Its size is linear in words plus bigrams.

    The grammar must have every word of `chains`. They are numbered in sorted order.
    """
    unigrams = {grammar.words[int(word)]: weights for word, *weights in grammar.grams[0].tolist()}
    has_bigrams = len(grammar.grams) > 1
    followers: dict[str, list[tuple[str, float]]] = {}
    for first, second, log_prob, _ in grammar.grams[1].tolist() if has_bigrams else []:
        followers.setdefault(grammar.words[int(first)], []).append((grammar.words[int(second)], log_prob))

    builder = _Builder()
    entries = {}
    ends = {BEGIN: START}
    for number, word in enumerate(sorted(chains)):
        entries[word], ends[word] = builder.word(chains[word], number)
    endings: dict[int, float] = {}

    def offer(state: int, choices: list[tuple[str, float]]) -> None:
        for word, log_prob in choices:
            if word == END:
                endings[state] = log_prob
            for entry in entries.get(word, ()):
                builder.arc(state, entry, log_prob)

    no_history = builder.state()  # words that start no bigram share one pause
    backed_off = builder.pause(no_history)
    offer(backed_off, [(END, 0.0)] + [(word, weights[0]) for word, weights in unigrams.items()])
    for word, end in ends.items():
        backoff = unigrams.get(word, (0.0, 0.0))[1] if has_bigrams else 0.0
        if word in followers:
            after = builder.pause(end)
            offer(after, followers[word])
            builder.arc(after, backed_off, backoff)
        else:
            builder.arc(end, no_history, backoff)
    return builder.finish(endings)
