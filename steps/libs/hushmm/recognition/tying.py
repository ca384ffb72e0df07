"""Phone states in context, and the decision tree that ties them."""

import heapq
import itertools
from dataclasses import dataclass

import numpy as np

from hushmm.base import Array
from hushmm.hmm.estimation import Statistics
from hushmm.recognition.model import SILENCE_STATES

Lexicon = dict[str, list[list[str]]]  # word -> pronunciations
BOUNDARY = ""  # the context at a word's edge, and the phone of the silence states


@dataclass(frozen=True)
class Contexts:
    """Every distinct (phone, position, left, right) of a lexicon. Silence comes first."""

    states: list[tuple[str, int, str, str]]
    chains: dict[str, list[list[int]]]

    def monophones(self) -> Array:
        """The tying that ignores context: a pdf for each state."""
        pdfs: dict[tuple[str, int], int] = {}
        return np.array([pdfs.setdefault(state[:2], len(pdfs)) for state in self.states])


def expand_lexicon(lexicon: Lexicon, states_per_phone: int) -> Contexts:
    numbers = {(BOUNDARY, position, BOUNDARY, BOUNDARY): position for position in range(SILENCE_STATES)}

    def chain(phones: list[str]) -> list[int]:
        return [
            numbers.setdefault((phone, position, left, right), len(numbers))
            for left, phone, right in zip([BOUNDARY, *phones], phones, [*phones[1:], BOUNDARY], strict=False)
            for position in range(states_per_phone)
        ]

    chains = {word: [chain(phones) for phones in lexicon[word]] for word in sorted(lexicon)}
    return Contexts(list(numbers), chains)


def _log_likelihood(totals: Array, floor: Array) -> Array:
    """Of one Gaussian fitted to each row of summed [x, x^2, 1], up to a constant per frame."""
    variances = Statistics(totals[:, None]).means_and_variances()[1][:, 0]
    return -0.5 * totals[:, -1] * np.log(np.maximum(variances, floor)).sum(axis=1)


def phone_classes(contexts: Contexts, totals: Array, floor: Array) -> list[frozenset[str]]:
    """The tree's questions: every cluster met while merging the phones bottom-up by similarity."""
    phones = np.array([state[0] for state in contexts.states])
    clusters = {frozenset([phone]): totals[phones == phone].sum(axis=0) for phone in sorted(set(phones.tolist()))}
    classes = list(clusters)
    while len(clusters) > 2:
        names, rows = list(clusters), np.array(list(clusters.values()))
        first, second = np.triu_indices(len(names), 1)
        apart = _log_likelihood(rows, floor)
        best = np.argmin(apart[first] + apart[second] - _log_likelihood(rows[first] + rows[second], floor))
        one, other = names[first[best]], names[second[best]]
        clusters[one | other] = clusters.pop(one) + clusters.pop(other)
        classes.append(one | other)
    return classes


def grow_tree(contexts: Contexts, totals: Array, floor: Array, num_leaves: int, min_frames: float) -> Array:
    """The pdf of each context state, seen or not. `totals` is (states, 2 dim + 1).

    Starting from the monophone states, the split that gains most likelihood goes first.
    """
    classes = phone_classes(contexts, totals, floor)
    answers = np.array([[state[side] in group for state in contexts.states] for side in (2, 3) for group in classes])
    pdfs = contexts.monophones()
    queue: list[tuple[float, int, int]] = []

    def consider(leaf: int) -> None:
        members = pdfs == leaf
        whole = totals[members].sum(axis=0, keepdims=True)
        yes = answers[:, members] @ totals[members]
        gains = _log_likelihood(yes, floor) + _log_likelihood(whole - yes, floor) - _log_likelihood(whole, floor)
        gains[np.minimum(yes[:, -1], (whole - yes)[:, -1]) < max(min_frames, 1)] = 0
        if gains.max() > 0:
            heapq.heappush(queue, (-gains.max(), leaf, int(gains.argmax())))

    for leaf in range(pdfs.max() + 1):
        consider(leaf)
    for new_leaf in itertools.takewhile(lambda _: queue, range(pdfs.max() + 1, num_leaves)):
        _, leaf, question = heapq.heappop(queue)
        pdfs[(pdfs == leaf) & answers[question]] = new_leaf
        consider(leaf)
        consider(new_leaf)
    return pdfs
