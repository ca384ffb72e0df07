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


@dataclass(frozen=True)
class LanguageModel:
    words: list[str]
    grams: list[Array]  # for each order n, (count, n + 2): word numbers, log probability, log back-off

    @cached_property
    def table(self) -> NgramTable:
        names = np.array(self.words, dtype=object)
        return {
            tuple(gram): (log_prob, backoff)
            for rows in self.grams
            for gram, (log_prob, backoff) in zip(
                names[rows[:, :-2].astype(int)].tolist(), rows[:, -2:].tolist(), strict=True
            )
        }

    def emitted(self) -> list[str]:
        """The words that have some probability."""
        unigrams = self.grams[0]
        words = (self.words[int(number)] for number in unigrams[unigrams[:, 1] > NEVER, 0])
        return [word for word in words if word not in (BEGIN, END)]

    def is_loop(self) -> bool:
        """Whether all words are equally likely everywhere."""
        log_probs = self.grams[0][:, 1]
        return len(self.grams) == 1 and len(set(log_probs[log_probs > NEVER].tolist())) == 1

    def log_prob(self, history: Gram, word: str) -> float:
        history = history[max(len(history) - len(self.grams) + 1, 0) :]
        if entry := self.table.get((*history, word)):
            return entry[0]
        if not history:
            return -math.inf
        return self.table.get(history, (0.0, 0.0))[1] + self.log_prob(history[1:], word)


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
