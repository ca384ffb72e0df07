"""The decision tree that ties the states of phones in context."""

import heapq
import math
import zlib
from dataclasses import dataclass, field, replace

import numpy as np

from hushmm.base import Array, added
from hushmm.graph.building import SILENCE_STATES
from hushmm.graph.contexts import BOUNDARY, FIRST, LAST, LEFT, PHONE, PLACE, POSITION, RIGHT, Way, Ways, states_of
from hushmm.graph.lexicon import Lexicon
from hushmm.hmm.estimation import Statistics

_PLACES = np.arange(FIRST + LAST + 1)
_PLACE_QUESTIONS = np.vstack([np.eye(len(_PLACES)), _PLACES & FIRST, _PLACES & LAST]).astype(bool)


@dataclass(frozen=True)
class Tree:
    """It starts with a pdf for each state of each phone. Each split then moves some contexts to a new pdf."""

    phones: list[str]
    states_per_phone: int
    whole_words: bool  # whether each of the phones is a word
    questions: Array = field(default_factory=lambda: np.zeros((0, 0), bool))  # (questions, phones + 1), or of places
    splits: Array = field(default_factory=lambda: np.zeros((0, 3), int))  # a pdf, LEFT, RIGHT or PLACE, and a question
    cross_word: bool = added(False)  # whether a phone at a word's edge depends on the next word's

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
        members: dict[int, Array] = {}
        for new, (pdf, side, question) in enumerate(self.splits.tolist(), self.num_roots):
            own = members[pdf] if pdf in members else np.flatnonzero(pdfs == pdf)
            moved = self.questions[question, states[own, side]]
            members[pdf], members[new] = own[~moved], own[moved]
            pdfs[members[new]] = new
        return pdfs

    def pdfs_of_triphones(self, triphones: Array) -> Array:
        """(triphones, 4) -> (triphones, states of a phone)."""
        keys = np.ravel_multi_index(tuple(triphones.T), (*(len(self.phones) + 1,) * 3, len(_PLACES)))
        _, first, same = np.unique(keys, return_index=True, return_inverse=True)
        return self.pdfs(states_of(triphones[first], self.states_per_phone)).reshape(-1, self.states_per_phone)[same]

    def ways(self, lexicon: Lexicon) -> Ways:
        numbers = {phone: number for number, phone in enumerate(self.phones, 1)}
        return {
            word: [Way([numbers[phone] for phone in way.phones], math.log(way.probability)) for way in lexicon[word]]
            for word in sorted(lexicon)
        }

    def phone_of_pdfs(self) -> list[str]:
        """Silence's is empty."""
        phones = [""] * SILENCE_STATES + [phone for phone in self.phones for _ in range(self.states_per_phone)]
        for pdf, _, _ in self.splits.tolist():
            phones.append(phones[pdf])
        return phones

    def checksum(self) -> int:
        shape = repr((self.phones, self.states_per_phone, self.splits.tolist()))
        return zlib.crc32(shape.encode() + self.questions.tobytes(), self.cross_word)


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
    asked = [(side, question) for side in (LEFT, RIGHT) for question in range(len(questions))]
    if roots.cross_word:  # otherwise the neighbours tell the place
        asked += [(PLACE, len(questions) + question) for question in range(len(_PLACE_QUESTIONS))]
        width = max(questions.shape[1], len(_PLACES))
        questions = np.vstack([np.pad(q, ((0, 0), (0, width - q.shape[1]))) for q in (questions, _PLACE_QUESTIONS)])
    answers = np.column_stack([questions[question, states[:, side]] for side, question in asked])
    pdfs = roots.pdfs(states)
    queue: list[tuple[float, int, int]] = []

    def consider(leaf: int) -> None:
        members = np.flatnonzero(pdfs == leaf)
        whole = totals[members].sum(axis=0, keepdims=True)
        yes = answers[members].T @ totals[members]
        gains = _log_likelihood(yes, floor) + _log_likelihood(whole - yes, floor) - _log_likelihood(whole, floor)
        gains[np.minimum(yes[:, -1], (whole - yes)[:, -1]) < max(min_frames, 1)] = 0
        if gains.max() > 0:
            heapq.heappush(queue, (-gains.max(), leaf, int(gains.argmax())))

    for leaf in range(roots.num_roots):
        consider(leaf)
    splits: list[tuple[int, int, int]] = []
    while queue and (new_leaf := roots.num_roots + len(splits)) < num_leaves:
        _, leaf, row = heapq.heappop(queue)
        members = np.flatnonzero(pdfs == leaf)
        pdfs[members[answers[members, row]]] = new_leaf
        splits.append((leaf, *asked[row]))
        consider(leaf)
        consider(new_leaf)
    return replace(roots, questions=questions, splits=np.array(splits, int).reshape(-1, 3))
