"""Putting the whole language model in the place of the bigrams that a lattice was found with."""

import numpy as np

from hushmm.base import Array
from hushmm.graph.arcs import matches
from hushmm.graph.language_model import BEGIN, END, LanguageModel
from hushmm.hmm.graph import NONE
from hushmm.search.lattice import Lattice, pruned


class Rescorer:
    def __init__(self, grammar: LanguageModel, words: list[str]) -> None:
        self._grammar = grammar
        numbers = {word: number for number, word in enumerate(grammar.words)}
        self._begin = numbers.get(BEGIN, NONE)
        self._numbers = np.array([numbers.get(word, NONE) for word in (*words, END)])  # NONE indexes END

    def _grams(self, arcs: Lattice, order: int) -> Array:
        """Each arc's word behind those before it, where all the paths into a node share that many."""
        words = self._numbers[arcs["word"]]
        grams = words[:, None]
        for length in range(1, order):
            histories = np.full((arcs["target"][-1] + 1, length), NONE)
            histories[0, -1] = self._begin
            histories[arcs["target"]] = grams
            grams = np.column_stack([histories[arcs["source"]], words])
        return grams

    def _split(self, arcs: Lattice, length: int) -> Lattice:
        """A node for each history of this length, in place of one for each that is a word shorter."""
        histories = self._grams(arcs, length) * (arcs["word"] != NONE)[:, None]
        nodes, targets = np.unique(np.column_stack([arcs["target"], histories]), axis=0, return_inverse=True)
        chosen, sources = matches(arcs["source"], np.append(0, nodes[:, 0]))
        arcs = arcs[chosen]
        arcs["source"] = sources
        arcs["target"] = targets[chosen] + 1
        return arcs[np.argsort(arcs["target"], kind="stable")]

    def __call__(self, arcs: Lattice, beam: float) -> Lattice:
        """One order at a time, with pruning in between, so that long n-grams do not multiply the nodes."""
        grammar = self._grammar
        for order in range(2, len(grammar.grams) + 1):
            if order == 2:  # the graph lets a path back off even where the bigram exists
                grams = self._grams(arcs, order)
                used = np.maximum(grammar.log_probs(grams), grammar.backed_off(grams))
            else:
                arcs = self._split(arcs, order - 1)
                grams = self._grams(arcs, order)
                used = grammar.log_probs(grams[:, 1:])
            arcs["score"] += grammar.log_probs(grams) - used
            arcs = pruned(arcs, beam)
        return arcs
