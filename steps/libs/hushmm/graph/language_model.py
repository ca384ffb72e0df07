"""Back-off n-gram language models."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hushmm.base import Array

BEGIN = "<s>"
END = "</s>"
NEVER = -99.0  # the log probability of what cannot follow anything, such as BEGIN
Gram = tuple[str, ...]
NgramTable = dict[Gram, tuple[float, float]]  # natural logs of the probability and the back-off weight
_KEY_BASE = np.uint64(2097169)  # a prime whose cube fits 64 bits; the keys of longer n-grams wrap, and are hashes


def _keys(grams: Array) -> Array:
    keys = np.zeros(len(grams), np.uint64)
    for words in grams.T:
        keys = keys * _KEY_BASE + (words + 1).astype(np.uint64)
    return keys


@dataclass(frozen=True)
class LanguageModel:
    words: list[str]
    grams: list[Array]  # for each order n, (count, n + 2): word numbers, log probability, log back-off

    @cached_property
    def _indices(self) -> list[tuple[Array, Array]]:
        """For each order, its n-grams' keys in rising order, and their rows."""
        keys = [_keys(rows[:, :-2]) for rows in self.grams]
        rows = [np.argsort(own, kind="stable") for own in keys]
        return [(own[order], order) for own, order in zip(keys, rows, strict=True)]

    def _weights(self, grams: Array) -> tuple[Array, Array]:
        """Which of some n-grams are listed, and the log probabilities and back-offs of those."""
        keys, rows = self._indices[grams.shape[1] - 1]
        wanted = _keys(grams)
        first, end = (np.searchsorted(keys, wanted, side) for side in ("left", "right"))
        weights = np.zeros((len(grams), 2))
        weights[first < end] = self.grams[grams.shape[1] - 1][rows[first[first < end]], -2:]
        return first < end, weights

    def backed_off(self, grams: Array) -> Array:
        """`log_probs`, as if these n-grams were not listed."""
        return self._weights(grams[:, :-1])[1][:, 1] + self.log_probs(grams[:, 1:])

    def log_probs(self, grams: Array) -> Array:
        """Of the last word in each row of word numbers, after the others. A word that the model lacks costs nothing."""
        grams = grams[:, -len(self.grams) :]
        listed, weights = self._weights(grams)
        if grams.shape[1] > 1:
            weights[~listed, 0] = self.backed_off(grams[~listed])
        return weights[:, 0]

    def emitted(self) -> list[str]:
        """The words that have some probability."""
        unigrams = self.grams[0]
        words = (self.words[int(number)] for number in unigrams[unigrams[:, 1] > NEVER, 0])
        return [word for word in words if word not in (BEGIN, END)]

    def is_loop(self) -> bool:
        """Whether all words are equally likely everywhere."""
        log_probs = self.grams[0][:, 1]
        return len(self.grams) == 1 and len(set(log_probs[log_probs > NEVER].tolist())) == 1


def from_table(table: NgramTable) -> LanguageModel:
    words = sorted({word for gram in table for word in gram})
    number = {word: index for index, word in enumerate(words)}
    orders: list[list[list[float]]] = [[] for _ in range(max(map(len, table)))]
    for gram, weights in table.items():
        orders[len(gram) - 1].append([*map(number.__getitem__, gram), *weights])
    return LanguageModel(words, [np.array(sorted(rows)).reshape(-1, n + 3) for n, rows in enumerate(orders)])


def word_loop(words: Iterable[str]) -> LanguageModel:
    """Any word may follow any other, and all are equally likely."""
    choices = {*words, END}
    return from_table({(BEGIN,): (NEVER, 0.0)} | {(word,): (-math.log(len(choices)), 0.0) for word in choices})


def estimate_ngrams(sentences: Iterable[Sequence[str]], vocabulary: Iterable[str], order: int) -> LanguageModel:
    """Interpolated Witten-Bell estimates, in back-off form. Unseen vocabulary words keep some probability."""
    followers: dict[Gram, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        padded = (BEGIN, *sentence, END)
        for place in range(1, len(padded)):
            for start in range(max(place - order + 1, 0), place + 1):
                followers[padded[start:place]][padded[place]] += 1
    choices = {*vocabulary, *followers[()], END}
    probs: dict[Gram, float] = {}
    backoffs: dict[Gram, float] = {}
    for history in sorted(followers, key=len):
        seen = followers[history]
        mass = seen.total() + len(seen)
        backoffs[history] = len(seen) / mass
        for word in seen if history else choices:
            shorter = probs[(*history[1:], word)] if history else 1 / len(choices)
            probs[(*history, word)] = seen[word] / mass + backoffs[history] * shorter
    probs[(BEGIN,)] = math.exp(NEVER)
    return from_table({gram: (math.log(p), math.log(backoffs.get(gram, 1))) for gram, p in probs.items()})
