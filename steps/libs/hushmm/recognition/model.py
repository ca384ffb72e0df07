"""A recogniser, and the graphs that are built from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hushmm.base import Array, InputError
from hushmm.hmm.gaussians import Mixtures
from hushmm.hmm.graph import NONE, START, Graph, make_graph
from hushmm.recognition.language_model import BEGIN, END, LanguageModel

EVERYONE = "*"  # the speaker of a speaker-independent model
SILENCE_STATES = 3  # pdfs 0, 1 and 2
_HALF = math.log(0.5)


@dataclass(frozen=True)
class Topology:
    """Each word as left-to-right chains of pdfs, one chain for each pronunciation."""

    chains: dict[str, list[list[int]]]
    stay: Array  # (pdfs,) self-loop probabilities

    @cached_property
    def words(self) -> list[str]:
        """Graphs number the words in this order."""
        return sorted(self.chains)


@dataclass(frozen=True)
class Recogniser:
    mixtures: Mixtures
    topology: Topology
    grammar: LanguageModel
    delta_order: int  # the model's features are the stored ones with this many orders of deltas


def pause_arcs(state: int) -> list[int]:
    """The other silence states that a silence state leads to; SILENCE_STATES is the way out."""
    return [target for target in range(SILENCE_STATES + (state == SILENCE_STATES - 1)) if target != state]


class _Builder:
    def __init__(self, topology: Topology, scale: float = 1.0) -> None:
        self._chains = topology.chains
        self._stay, self._leave = (scale * np.log([topology.stay, 1 - topology.stay])).tolist()
        self._pdfs = [NONE]
        self._words: dict[int, int] = {}
        self._arcs: list[float] = []

    def state(self, pdf: int = NONE) -> int:
        self._pdfs.append(pdf)
        state = len(self._pdfs) - 1
        if pdf != NONE:
            self.arc(state, state, self._stay[pdf])
        return state

    def arc(self, source: int, target: int, log_prob: float) -> None:
        self._arcs += (source, target, log_prob)

    def word(self, word: str, number: int) -> tuple[list[int], int]:
        """Add a word; returns the first state of each pronunciation, and the state where it has ended."""
        end, entries = self.state(), []
        self._words[end] = number
        for chain in self._chains[word]:
            states = [self.state(pdf) for pdf in chain]
            for state, pdf, following in zip(states, chain, [*states[1:], end], strict=True):
                self.arc(state, following, self._leave[pdf])
            entries.append(states[0])
        return entries, end

    def pause(self, source: int) -> int:
        """Add optional silence after `source`; returns the state behind it."""
        states, after = [self.state(pdf) for pdf in range(SILENCE_STATES)], self.state()
        self.arc(source, after, _HALF)
        self.arc(source, states[0], _HALF)
        for pdf, state in enumerate(states):
            for target in pause_arcs(pdf):
                self.arc(state, [*states, after][target], self._leave[pdf] - math.log(len(pause_arcs(pdf))))
        return after

    def finish(self, endings: dict[int, float]) -> Graph:
        words, final = np.full(len(self._pdfs), NONE), np.full(len(self._pdfs), -np.inf)
        words[list(self._words)], final[list(endings)] = list(self._words.values()), list(endings.values())
        sources, targets, logs = np.array(self._arcs).reshape(-1, 3).T
        return make_graph(np.array(self._pdfs), words, final, sources.astype(int), targets.astype(int), logs)


def transcript_graph(topology: Topology, transcript: Sequence[str]) -> Graph:
    """The given words in order, with optional silence around each."""
    builder = _Builder(topology)
    state = builder.pause(START)
    for word in transcript:
        if word not in topology.chains:
            raise InputError(f"the word '{word}' is not in the lexicon")
        entries, end = builder.word(word, NONE)
        for entry in entries:
            builder.arc(state, entry, 0.0)
        state = builder.pause(end)
    return builder.finish({state: 0.0})


def bigram_graph(topology: Topology, grammar: LanguageModel, word_penalty: float, transition_scale: float) -> Graph:
    """Every sentence of the grammar's first two orders. Its size is linear in words plus bigrams."""
    unigrams = {grammar.words[int(word)]: weights for word, *weights in grammar.grams[0].tolist()}
    followers: dict[str, list[tuple[str, float]]] = {}
    for first, second, log_prob, _ in grammar.grams[1].tolist() if len(grammar.grams) > 1 else []:
        followers.setdefault(grammar.words[int(first)], []).append((grammar.words[int(second)], log_prob))

    builder = _Builder(topology, transition_scale)
    entries, ends = {}, {BEGIN: START}
    for number, word in enumerate(topology.words):
        if word in unigrams:
            entries[word], ends[word] = builder.word(word, number)
    if not entries:
        raise InputError("the lexicon and the language model have no word in common")
    endings: dict[int, float] = {}

    def offer(state: int, choices: list[tuple[str, float]]) -> None:
        for word, log_prob in choices:
            if word == END:
                endings[state] = log_prob
            for entry in entries.get(word, ()):
                builder.arc(state, entry, log_prob - word_penalty)

    forgotten = builder.state()  # words that start no bigram share one pause
    backed_off = builder.pause(forgotten)
    offer(backed_off, [(END, 0.0)] + [(word, weights[0]) for word, weights in unigrams.items()])
    for word, end in ends.items():
        backoff = unigrams.get(word, (0.0, 0.0))[1] if len(grammar.grams) > 1 else 0.0
        if word in followers:
            after = builder.pause(end)
            offer(after, followers[word])
            builder.arc(after, backed_off, backoff)
        else:
            builder.arc(end, forgotten, backoff)
    return builder.finish(endings)
