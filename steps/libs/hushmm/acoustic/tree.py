"""Phone states in context, and the decision tree that ties them."""

import heapq
import math
import zlib
from dataclasses import dataclass, field, replace

import numpy as np

from hushmm.base import Array
from hushmm.graph.building import SILENCE_STATES, Chain, Chains
from hushmm.graph.lexicon import Lexicon
from hushmm.hmm.estimation import Statistics

BOUNDARY = 0  # the context at a word's edge, and the phone of the silence states; other phones count from 1
PHONE, POSITION, LEFT, RIGHT = range(4)  # the columns of a table of states


@dataclass(frozen=True)
class Tree:
    """It starts with a pdf for each state of each phone. Each split then moves some contexts to a new pdf."""

    phones: list[str]
    states_per_phone: int
    whole_words: bool  # whether each of the phones is a word
    questions: Array = field(default_factory=lambda: np.zeros((0, 0), bool))  # (questions, phones + 1)
    splits: Array = field(default_factory=lambda: np.zeros((0, 3), int))  # a pdf, LEFT or RIGHT, and a question

    @property
    def num_roots(self) -> int:
        return SILENCE_STATES + len(self.phones) * self.states_per_phone

    @property
    def num_pdfs(self) -> int:
        return self.num_roots + len(self.splits)

    def pdfs(self, states: Array) -> Array:
        """The pdf of each state in context, seen in training or not."""
        first = SILENCE_STATES + (states[:, PHONE] - 1) * self.states_per_phone
        pdfs = np.where(states[:, PHONE] == BOUNDARY, 0, first) + states[:, POSITION]
        for new, (pdf, side, question) in enumerate(self.splits.tolist(), self.num_roots):
            members = np.flatnonzero(pdfs == pdf)
            pdfs[members[self.questions[question, states[members, side]]]] = new
        return pdfs

    def phone_of_pdfs(self) -> list[str]:
        """Silence's is empty."""
        phones = [""] * SILENCE_STATES + [phone for phone in self.phones for _ in range(self.states_per_phone)]
        for pdf, _, _ in self.splits.tolist():
            phones.append(phones[pdf])
        return phones

    def checksum(self) -> int:
        shape = repr((self.phones, self.states_per_phone, self.splits.tolist()))
        return zlib.crc32(shape.encode() + self.questions.tobytes())


@dataclass(frozen=True)
class Contexts:
    """Every distinct state of a lexicon. Silence comes first."""

    states: Array  # (states, 4)
    chains: Chains  # through those states


def expand_lexicon(lexicon: Lexicon, tree: Tree) -> Contexts:
    phone_numbers = {phone: number for number, phone in enumerate(tree.phones, 1)}
    numbers = {(BOUNDARY, position, BOUNDARY, BOUNDARY): position for position in range(SILENCE_STATES)}

    def chain(phones: tuple[str, ...], probability: float) -> Chain:
        padded = [BOUNDARY, *(phone_numbers[phone] for phone in phones), BOUNDARY]
        states = [
            numbers.setdefault((phone, position, left, right), len(numbers))
            for left, phone, right in zip(padded, padded[1:], padded[2:], strict=False)
            for position in range(tree.states_per_phone)
        ]
        return Chain(states, math.log(probability))

    chains = {word: [chain(*pronunciation) for pronunciation in lexicon[word]] for word in sorted(lexicon)}
    return Contexts(np.array(list(numbers)), chains)


def pdf_chains(lexicon: Lexicon, tree: Tree) -> Chains:
    contexts = expand_lexicon(lexicon, tree)
    tying = tree.pdfs(contexts.states).tolist()
    return {
        word: [Chain([tying[state] for state in chain.pdfs], chain.log_prob) for chain in chains]
        for word, chains in contexts.chains.items()
    }


def _log_likelihood(totals: Array, floor: Array) -> Array:
    """Of one Gaussian fitted to each row of summed [x, x^2, 1], up to a constant per frame."""
    variances = Statistics(totals[:, None]).means_and_variances()[1][:, 0]
    return -0.5 * totals[:, -1] * np.log(np.maximum(variances, floor)).sum(axis=1)


def _phone_classes(phones: Array, totals: Array, floor: Array) -> Array:
    """The tree's questions: every cluster met while merging the phones bottom-up by similarity."""
    clusters = np.eye(phones.max() + 1, dtype=bool)
    of_phones = clusters[:, phones] @ totals
    classes = list(clusters)
    while len(clusters) > 2:
        rows = clusters @ of_phones
        first, second = np.triu_indices(len(rows), 1)
        apart = _log_likelihood(rows, floor)
        best = np.argmin(apart[first] + apart[second] - _log_likelihood(rows[first] + rows[second], floor))
        classes.append(clusters[first[best]] | clusters[second[best]])
        clusters = np.vstack([np.delete(clusters, [first[best], second[best]], axis=0), classes[-1]])
    return np.array(classes)


def grow_tree(roots: Tree, states: Array, totals: Array, floor: Array, num_leaves: int, min_frames: float) -> Tree:
    """`totals` is (states, 2 dim + 1). The split that gains most likelihood goes first."""
    questions = _phone_classes(states[:, PHONE], totals, floor)
    answers = np.vstack([questions[:, states[:, side]] for side in (LEFT, RIGHT)])
    pdfs = roots.pdfs(states)
    queue: list[tuple[float, int, int]] = []

    def consider(leaf: int) -> None:
        members = pdfs == leaf
        whole = totals[members].sum(axis=0, keepdims=True)
        yes = answers[:, members] @ totals[members]
        gains = _log_likelihood(yes, floor) + _log_likelihood(whole - yes, floor) - _log_likelihood(whole, floor)
        gains[np.minimum(yes[:, -1], (whole - yes)[:, -1]) < max(min_frames, 1)] = 0
        if gains.max() > 0:
            heapq.heappush(queue, (-gains.max(), leaf, int(gains.argmax())))

    for leaf in range(roots.num_roots):
        consider(leaf)
    splits: list[tuple[int, int, int]] = []
    while queue and (new_leaf := roots.num_roots + len(splits)) < num_leaves:
        _, leaf, row = heapq.heappop(queue)
        pdfs[(pdfs == leaf) & answers[row]] = new_leaf
        side, question = divmod(row, len(questions))
        splits.append((leaf, LEFT + side, question))
        consider(leaf)
        consider(new_leaf)
    return replace(roots, questions=questions, splits=np.array(splits, int).reshape(-1, 3))
