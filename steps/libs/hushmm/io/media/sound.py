"""A recording that is open for reading. In memory, audio is float32 with full scale at 1, whatever the file holds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import IO

import numpy as np

from hushmm.base import Array

BLOCK_VALUES = 1 << 17


@dataclass
class Sound:
    rate: int
    channels: int
    blocks: Iterator[Array]  # (samples, channels)
    sample_type: str = "PCM_16"  # by libsndfile's name; for a lossy codec, what suffices to hold it
    expected: int | None = None  # samples, if a header gives a believable figure; only the blocks can tell for sure
    wav_chunks: list[bytes] = field(default_factory=list)  # tags, time code and so on; whole once the blocks are read
    wav_format: bytes = b""  # the body of an extensible WAV's format chunk, which names the loudspeakers
    is_stalled: Callable[[], bool] | None = None  # of a pipe: whether reading on would have to wait

    def read(self) -> Array:
        return np.concatenate([np.zeros((0, self.channels), np.float32), *self.blocks])


class Rewindable:
    """A stream that takes back what was read too far. It may be a pipe."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._returned = b""

    def unread(self, data: bytes) -> None:
        self._returned = data + self._returned

    def read_some(self, size: int) -> bytes:
        """What has arrived, without waiting for all of `size`."""
        if not self._returned:
            return self._stream.read1(size)  # type: ignore[attr-defined]
        data = self._returned[:size]
        self._returned = self._returned[size:]
        return data

    def read(self, size: int) -> bytes:
        parts = []
        while size > 0 and (part := self.read_some(min(size, 1 << 20))):
            parts.append(part)
            size -= len(part)
        return b"".join(parts)

    def peek(self, size: int) -> bytes:
        self.unread(data := self.read(size))
        return data
