"""Cutting recordings into the pieces that the mixer draws from."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from hushmm.base import Array
from hushmm.signal.mixing import active_level_db, amplitude

_PIECE_SECONDS = 8
_PAUSE_DB = -30  # against the recording's active level
_KEPT_PAUSE_SECONDS = 0.4


def pieces(samples: Array, rate: int) -> Iterator[Array]:
    """A few seconds each, without their offset. Digital silence and scraps teach nothing."""
    for piece in np.array_split(samples, len(samples) // (_PIECE_SECONDS * rate) + 1):
        if len(piece) >= rate // 8 and np.ptp(piece) > 0:
            yield piece - piece.mean()


def speech_pieces(samples: Array, rate: int) -> Iterator[Array]:
    """Pieces with their long pauses cut down, or one of room tone alone would be taken for speech."""
    runs = samples[: len(samples) // (rate // 50) * (rate // 50)].reshape(-1, rate // 50)
    if len(runs):
        loud = runs.std(axis=1) > amplitude(active_level_db(samples, rate) + _PAUSE_DB)
        reach = int(50 * _KEPT_PAUSE_SECONDS)
        near_speech = np.convolve(loud, np.ones(2 * reach + 1))[reach:-reach] > 0
        yield from pieces(runs[near_speech].ravel(), rate)


class Pieces(Sequence[Array]):
    """A mapping's arrays by number, which may stay on disk."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = arrays
        self._keys = sorted(arrays)

    def __getitem__(self, index: Any) -> Any:
        return self._arrays[self._keys[index]]

    def __len__(self) -> int:
        return len(self._keys)
