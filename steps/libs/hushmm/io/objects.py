"""The objects inside Kaldi archives, binary and text.

kaldiio decodes compressed matrices, but only from bytes that were sized and checked here. It is never
given a stream: it would unpickle entries, and shorten truncated vectors without a word.
"""

import io
import math
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Generic, TypeVar

import numpy as np

from hushmm.base import Array, InputError
from hushmm.io.streams import decode, read_exactly

Value = TypeVar("Value")
BINARY = b"\0B"
MAX_VALUES = 1 << 30
_FLOAT_TYPES = {b"FM": ("<f4", 2), b"DM": ("<f8", 2), b"FV": ("<f4", 1), b"DV": ("<f8", 1)}
_INT_CELL = np.dtype([("size", "u1"), ("value", "<i4")])


@dataclass(frozen=True)
class Codec(Generic[Value]):
    read: Callable[[IO[bytes]], Value]
    write: Callable[[Value, bool], bytes]  # the flag asks for binary


@dataclass(frozen=True)
class Posterior:
    """Kaldi's sparse posteriors: frame t owns the next `counts[t]` of the ids and weights."""

    counts: Array
    ids: Array
    weights: Array

    @classmethod
    def from_dense(cls, matrix: Array) -> "Posterior":
        frames, ids = np.nonzero(matrix > 0)
        return cls(np.bincount(frames, minlength=len(matrix)), ids, matrix[frames, ids])

    def dense(self, width: int) -> Array:
        if len(self.ids) and not 0 <= self.ids.min() <= self.ids.max() < width:
            raise InputError(f"the posteriors have ids outside the model's 0 to {width - 1}")
        cells = np.repeat(np.arange(len(self.counts)) * width, self.counts) + self.ids
        return np.bincount(cells, self.weights, len(self.counts) * width).astype("f").reshape(-1, width)


def _checked(*sizes: int) -> int:
    if min(sizes) < 0 or max(*sizes, math.prod(sizes)) > MAX_VALUES:
        raise InputError(f"the header claims an impossible size, {' x '.join(map(str, sizes))}")
    return math.prod(sizes)


def _read_size(stream: IO[bytes]) -> int:
    width, size = struct.unpack("<Bi", read_exactly(stream, 5))
    if width != 4:
        raise InputError("not the expected kind of Kaldi object")
    return _checked(size)


def _int_cells(values: Array | list[int]) -> bytes:
    cells = np.empty(len(values), _INT_CELL)
    cells["size"], cells["value"] = 4, values
    return cells.tobytes()


def _cell_values(data: bytes) -> Array:
    cells = np.frombuffer(data, _INT_CELL)
    if (cells["size"] != 4).any():
        raise InputError("the entries are not 32 bits wide")
    return cells["value"].copy()


def _text_line(stream: IO[bytes]) -> str | None:
    """The object's first line, or None if it is binary."""
    first = stream.read(1)
    if first == BINARY[:1]:
        if stream.read(1) != BINARY[1:]:
            raise InputError("the binary marker is damaged")
        return None
    return decode(first if first == b"\n" else first + stream.readline()).strip()


def _numbers(words: list[str] | list[list[str]], dtype: str) -> Array:
    try:
        with np.errstate(over="ignore"):
            return np.array(words, dtype=dtype)
    except (ValueError, OverflowError) as error:
        raise InputError(f"not a table of numbers ({str(error)[:80]})") from None


def _finite(values: Array) -> Array:
    if not np.isfinite(values).all():
        raise InputError("it holds NaN or infinity")
    return values


def _read_binary_floats(stream: IO[bytes]) -> Array:
    token = read_exactly(stream, 3).rstrip()
    if token in _FLOAT_TYPES:
        dtype, rank = _FLOAT_TYPES[token]
        shape = [_read_size(stream) for _ in range(rank)]
        return np.frombuffer(read_exactly(stream, _checked(*shape) * int(dtype[-1])), dtype).reshape(shape).copy()
    if token not in (b"CM", b"CM2", b"CM3"):
        raise InputError(f"not a Kaldi matrix or vector (its type is {token!r})")
    header = read_exactly(stream, 16 + len(token) - 2)[-16:]
    rows, columns = struct.unpack("<ii", header[8:])
    if not (size := _checked(rows, columns)):
        return np.zeros((0, 0), np.float32)
    body = read_exactly(stream, {b"CM": size + 8 * columns, b"CM2": 2 * size, b"CM3": size}[token])
    try:
        from kaldiio.matio import read_matrix_or_vector
    except ImportError:
        raise InputError("a compressed matrix needs kaldiio, which the extra 'recipes' installs") from None

    with np.errstate(all="ignore"):
        return np.array(read_matrix_or_vector(io.BytesIO(BINARY + token + b" " + header + body)), "f", order="C")


def _read_floats(stream: IO[bytes], rank: int) -> Array:
    if (line := _text_line(stream)) is None:
        values = _read_binary_floats(stream)
    else:
        if not line.startswith("["):
            raise InputError(f"not a Kaldi matrix or vector (it starts with {line[:12]!r})")
        lines = [line[1:]]
        while not lines[-1].endswith("]"):
            if not (more := stream.readline()):
                raise InputError("truncated: the closing ] is missing")
            lines.append(decode(more).strip())
        rows = [words for text in lines if (words := text.removesuffix("]").split())]
        values = _numbers(rows, "f") if rows else np.zeros((0, 0), np.float32)
        if rank == 1 and len(rows) < 2:
            values = values.ravel()
    if values.ndim != rank:
        raise InputError("a matrix where a vector was expected" if rank == 1 else "a vector, not a matrix")
    return _finite(values)


def _write_floats(values: Array, binary: bool) -> bytes:
    if not _finite(values).size:
        values = values.reshape((0,) * values.ndim)
    if binary:
        token = (b"D" if values.dtype == np.float64 else b"F") + (b"M" if values.ndim == 2 else b"V")
        data = values.astype(_FLOAT_TYPES[token][0], copy=False).tobytes()
        return BINARY + token + b" " + _int_cells(list(values.shape)) + data
    rows = [" ".join(f"{value:.9g}" for value in row) for row in np.atleast_2d(values).tolist()]
    separator = "\n  " if values.ndim == 2 else " "
    return (" [" + "".join(separator + row for row in rows) + " ]\n").encode()


def _read_ints(stream: IO[bytes]) -> Array:
    if (line := _text_line(stream)) is None:
        return _cell_values(read_exactly(stream, 5 * _read_size(stream)))
    return _numbers(line.split(), "int32")


def _write_ints(values: Array, binary: bool) -> bytes:
    if binary:
        return BINARY + _int_cells(np.append(len(values), values))
    return (" ".join(map(str, values.tolist())) + " \n").encode()


def _read_posterior(stream: IO[bytes]) -> Posterior:
    if (line := _text_line(stream)) is None:
        frames = [read_exactly(stream, 10 * _read_size(stream)) for _ in range(_read_size(stream))]
        cells = _cell_values(b"".join(frames))
        counts = [len(frame) // 10 for frame in frames]
        ids = cells[::2]
        weights = cells[1::2].view("<f4")
    else:
        groups = [group.split() for group in re.findall(r"\[([^][]*)\]", line)]
        if re.sub(r"\[[^][]*\]", "", line).strip() or any(len(group) % 2 for group in groups):
            raise InputError("not a Kaldi posterior, which is [ id weight ... ] for each frame")
        words = [word for group in groups for word in group]
        counts = [len(group) // 2 for group in groups]
        ids = _numbers(words[::2], "int32")
        weights = _numbers(words[1::2], "f")
    return Posterior(np.array(counts, dtype=int), ids, _finite(weights))


def _write_posterior(posterior: Posterior, binary: bool) -> bytes:
    starts = np.cumsum(posterior.counts) - posterior.counts
    if binary:
        pairs = np.column_stack([posterior.ids, posterior.weights.astype("<f4").view("<i4")]).ravel()
        return BINARY + _int_cells(np.append(len(starts), np.insert(pairs, 2 * starts, posterior.counts)))
    entries = [f"{index} {weight:.9g} " for index, weight in zip(posterior.ids, posterior.weights, strict=True)]
    frames = (entries[start : start + count] for start, count in zip(starts, posterior.counts, strict=True))
    return ("".join(f"[ {''.join(frame)}] " for frame in frames) + "\n").encode()


MATRIX: Codec[Array] = Codec(lambda stream: _read_floats(stream, 2), _write_floats)
FEATURES: Codec[Array] = Codec(lambda stream: _read_floats(stream, 2).astype("f", copy=False), _write_floats)
VECTOR: Codec[Array] = Codec(lambda stream: _read_floats(stream, 1), _write_floats)
INT_VECTOR: Codec[Array] = Codec(_read_ints, _write_ints)
POSTERIOR: Codec[Posterior] = Codec(_read_posterior, _write_posterior)
WORDS: Codec[list[str]] = Codec(
    lambda stream: [decode(word) for word in stream.readline().split()],
    lambda words, _: (" ".join(words) + "\n").encode(),
)
