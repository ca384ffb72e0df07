"""The graphs of transcripts, through every distinct state that they can be said with."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hushmm.base import Array, InputError
from hushmm.graph.building import PAUSE_PROBABILITY, SILENCE_STATES, pause_arcs
from hushmm.graph.contexts import BOUNDARY, FIRST, Triphone, Way, Ways, states_of
from hushmm.hmm.graph import NONE, START, Graph, make_graph


class _Builder:
    def __init__(self) -> None:
        self._pdfs = [NONE]
        self._arcs: list[float] = []

    def state(self, pdf: int = NONE) -> int:
        self._pdfs.append(pdf)
        return len(self._pdfs) - 1

    def arc(self, source: int, target: int, log_prob: float = 0.0) -> None:
        self._arcs += (source, target, log_prob)

    def chain(self, sources: Iterable[int], pdfs: range) -> int:
        """Returns its last state."""
        first = len(self._pdfs)
        self._pdfs += pdfs
        for source in sources:
            self.arc(source, first)
        for state in range(first + 1, len(self._pdfs)):
            self.arc(state - 1, state)
        return len(self._pdfs) - 1

    def pause(self, source: int, optional: bool) -> int:
        """Add silence after `source`; returns the state behind it."""
        states = [self.state(pdf) for pdf in (*range(SILENCE_STATES), NONE)]
        if optional:
            self.arc(source, states[-1], math.log(1 - PAUSE_PROBABILITY))
        self.arc(source, states[0], math.log(PAUSE_PROBABILITY))
        for pdf in range(SILENCE_STATES):
            for target in pause_arcs(pdf):
                self.arc(states[pdf], states[target], -math.log(len(pause_arcs(pdf))))
        return states[-1]

    def finish(self, last: int) -> Graph:
        pdfs = np.array(self._pdfs)
        loops = np.flatnonzero(pdfs != NONE)
        arcs = np.vstack([np.column_stack([loops, loops, 0 * loops]), np.reshape(self._arcs, (-1, 3))])
        final = np.where(np.arange(len(pdfs)) == last, 0, -np.inf)
        sources, targets = arcs[:, :2].astype(int).T
        return make_graph(pdfs, np.full(len(pdfs), NONE), final, sources, targets, arcs[:, 2])


@dataclass(frozen=True)
class Contexts:
    """Some words, and the triphones that some transcripts of them need. Their states follow those of silence."""

    ways: Ways
    states_per_phone: int
    cross_word: bool
    triphones: Array  # (triphones, 4)

    @classmethod
    def of(cls, ways: Ways, states_per_phone: int, cross_word: bool, texts: Iterable[Sequence[str]]) -> "Contexts":
        contexts = cls(ways, states_per_phone, cross_word, np.zeros((0, 4), int))
        sayable = [[word] for word in ways] + [words for words in texts if cross_word and ways.keys() >= set(words)]
        needed = {
            triphone
            for words in sayable
            for word, lefts, rights in contexts._neighbours(words)
            for way in ways[word]
            for index in range(len(way.phones))
            for triphone in way.triphones(index, lefts, rights)
        }
        return replace(contexts, triphones=np.array(sorted(needed), int).reshape(-1, 4))

    @cached_property
    def states(self) -> Array:
        silence = states_of(np.full((1, 4), BOUNDARY), SILENCE_STATES)
        return np.vstack([silence, states_of(self.triphones, self.states_per_phone)])

    @cached_property
    def _chains(self) -> dict[Triphone, range]:
        size = self.states_per_phone
        firsts = range(SILENCE_STATES, len(self.states), size)
        return {tuple(row): range(at, at + size) for row, at in zip(self.triphones.tolist(), firsts, strict=True)}

    def _neighbours(self, words: Sequence[str]) -> Iterator[tuple[str, list[int], list[int]]]:
        """Each word, with the contexts that may come before it and after it."""

        def edges(place: int, end: int) -> list[int]:
            ways = self.ways[words[place]] if self.cross_word and 0 <= place < len(words) else []
            return sorted({BOUNDARY, *(way.phones[end] for way in ways)})

        if unknown := [word for word in words if word not in self.ways]:
            raise InputError(f"the model cannot say the word '{unknown[0]}'")
        for place, word in enumerate(words):
            yield word, edges(place - 1, -1), edges(place + 1, 0)

    def plain_states(self, words: Sequence[str]) -> list[int]:
        """Of each word's first pronunciation, said alone."""
        ways = [self.ways[word][0] for word, _, _ in self._neighbours(words)]
        triphones = (next(w.triphones(n, [BOUNDARY], [BOUNDARY])) for w in ways for n in range(len(w.phones)))
        return [state for triphone in triphones for state in self._chains[triphone]]

    def _add_way(self, builder: _Builder, way: Way, entries: dict[int, int], rights: list[int]) -> dict[int, list[int]]:
        """From the states that each left context leads to, to the last states before each right context."""
        ends: dict[int, list[int]] = {}
        for index in range(len(way.phones)):
            earlier, ends = ends, {}
            for triphone in way.triphones(index, list(entries), rights):
                phone, left, right, place = triphone
                sources = [entries[left]] if place & FIRST else earlier[phone]
                ends.setdefault(right, []).append(builder.chain(sources, self._chains[triphone]))
        return ends

    def graph(self, words: Sequence[str]) -> Graph:
        """The words in order, with optional silence around each. Its pdfs are rows of `states`."""
        builder = _Builder()
        paused = builder.pause(START, optional=True)
        junctions: dict[tuple[int, int], int] = {}  # between a word's last phone and the next one's first
        for word, _, rights in self._neighbours(words):
            arrivals, junctions = junctions, {}
            pausing = builder.state()
            for way in self.ways[word]:
                entries = {left: state for (left, first), state in arrivals.items() if first == way.phones[0]}
                for right, ends in self._add_way(builder, way, {BOUNDARY: paused} | entries, rights).items():
                    pair = way.phones[-1], right
                    if right != BOUNDARY and pair not in junctions:
                        junctions[pair] = builder.state()
                    running_on = 0 if right == BOUNDARY else math.log(1 - PAUSE_PROBABILITY)
                    for end in ends:
                        builder.arc(end, junctions.get(pair, pausing), way.log_prob + running_on)
            paused = builder.pause(pausing, optional=not junctions)
        return builder.finish(paused)
