"""What was recognised in one recording: its timed words, and if they are kept, the other sentences it may hold."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from hushmm.base import Array, InputError
from hushmm.hmm.graph import NONE
from hushmm.search.decoder import Hypothesis
from hushmm.search.lattice import Lattice, best_paths, confidences, joined

MAX_NBEST = 1000


class Word(NamedTuple):
    text: str
    start: float  # seconds
    duration: float
    confidence: float  # from 0 to 1


class Alternative(NamedTuple):
    words: list[Word]
    score: float  # its log probability, less the best sentence's


def check_nbest(count: int) -> None:
    if not 1 <= count <= MAX_NBEST:
        raise InputError(f"an n-best list has 1 to {MAX_NBEST} sentences, not {count}")


class Transcript:
    def __init__(self, vocabulary: list[str], period: float, keep_lattice: bool) -> None:
        """`period` is the frame shift in seconds."""
        self.words: list[Word] = []
        self._vocabulary = vocabulary
        self._period = period
        self._keep_lattice = keep_lattice
        self._lattices: list[Lattice] = []

    def _words(self, lattice: Lattice, path: Lattice) -> list[Word]:
        spoken = path[path["word"] != NONE]
        arcs = zip(spoken[["word", "start", "end"]].tolist(), confidences(lattice, spoken), strict=True)
        return [
            Word(self._vocabulary[word], start * self._period, (end - start) * self._period, confidence)
            for (word, start, end), confidence in arcs
        ]

    def add(self, found: Hypothesis, frames: Array) -> None:
        """The next piece, whose frames have these numbers in the recording."""

        def timed(arcs: Lattice) -> Lattice:
            arcs = arcs.copy()
            spoken = np.flatnonzero(arcs["word"] != NONE)
            arcs["start"][spoken] = frames[arcs["start"][spoken]]
            arcs["end"][spoken] = frames[arcs["end"][spoken] - 1] + 1
            return arcs

        lattice = timed(found.lattice)
        self.words += self._words(lattice, timed(found.path))
        if self._keep_lattice:
            self._lattices.append(lattice)

    def lattice(self) -> Lattice:
        return joined(self._lattices)

    def alternatives(self, count: int) -> list[Alternative]:
        """The best different sentences in order, or as many as the lattice holds."""
        lattice = self.lattice()
        paths = list(islice(best_paths(lattice), count))
        best = paths[0]["score"].sum()
        return [Alternative(self._words(lattice, path), float(path["score"].sum() - best)) for path in paths]
