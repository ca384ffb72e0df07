"""Phones in context. A triphone is a phone, its left and right neighbours, and its place in the word."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hushmm.base import Array

BOUNDARY = 0  # the phone of silence, and what lies past a word's edge unless contexts cross it; others count from 1
FIRST, LAST = 1, 2  # the bits of a place
PHONE, POSITION, LEFT, RIGHT, PLACE = range(5)  # the columns of a table of states
Triphone = tuple[int, int, int, int]


@dataclass(frozen=True)
class Way:
    """One pronunciation."""

    phones: list[int]
    log_prob: float = 0.0

    def triphones(self, index: int, lefts: Sequence[int], rights: Sequence[int]) -> Iterator[Triphone]:
        """Those of one of its phones, if the words on either side may show these contexts."""
        place = FIRST * (index == 0) + LAST * (index == len(self.phones) - 1)
        for left in lefts if place & FIRST else [self.phones[index - 1]]:
            for right in rights if place & LAST else [self.phones[index + 1]]:
                yield self.phones[index], left, right, place


Ways = dict[str, list[Way]]


def states_of(triphones: Array, states_per_phone: int) -> Array:
    """(triphones, 4) -> their table of states, with each one's together."""
    positions = np.tile(np.arange(states_per_phone), len(triphones))
    return np.insert(np.repeat(triphones, states_per_phone, axis=0), POSITION, positions, axis=1)
