"""Kaldi tables, named by rspecifiers and wspecifiers."""

import copy
import io
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from hushmm.base import Array, InputError, blame
from hushmm.io.objects import FEATURES, Codec, Value
from hushmm.io.streams import decode, is_specifier, open_input, open_output, os_errors, read_mapping

_READ_FLAGS = {"ark", "scp", "s", "cs", "o", "p", "bg", "ns", "ncs", "no", "np", "t", "b"}
_WRITE_FLAGS = {"ark", "scp", "t", "b", "f", "nf", "p"}
_MAX_KEY_BYTES = 4096
_ROW_OVERSHOOT = 3  # as in Kaldi: ranges are made from times, which give a few frames too many


def _parse(specifier: str, allowed: set[str]) -> tuple[list[str], str]:
    head, _, name = specifier.partition(":")
    if not is_specifier(specifier) or not name or not set(head.split(",")) <= allowed:
        raise InputError(f"'{specifier}' is not a table specifier, such as ark:file or scp:file")
    return head.split(","), name


def _read_key(stream: IO[bytes]) -> tuple[str, bool]:
    """The next key ('' at the end), and whether anything follows it on its line."""
    key = b""
    while len(key) < _MAX_KEY_BYTES:
        byte = stream.read(1)
        if byte and not byte.isspace():
            key += byte
        elif (text := decode(key)) or not byte:
            return text, byte in (b" ", b"\t")
    raise InputError("not a Kaldi archive")


def _select(matrix: Any, ranges: str) -> Any:
    for axis, text in enumerate(ranges.split(",")):
        if text != ":":
            match = re.fullmatch(r"(\d+):(\d+)", text)
            shape = getattr(matrix, "shape", ())
            size = shape[axis] if axis < len(shape) else 0
            first, last = map(int, match.groups()) if match else (size, size)
            if not (first < size and first <= last < size + (_ROW_OVERSHOOT if axis == 0 else 0)):
                raise InputError(f"the range [{ranges}] does not fit the shape {shape}")
            matrix = matrix.take(range(first, min(last + 1, size)), axis)
    return matrix


def read_object(name: str | Path, codec: Codec[Value]) -> Value:
    """What one scp entry points at."""
    if isinstance(name, str):
        if ranged := re.fullmatch(r"(.*)\[([\d:,]{1,80})\]", name):
            return _select(read_object(ranged[1], codec), ranged[2])
        if name.endswith("|"):  # the command must have ended well before its output counts
            with open_input(name) as stream:
                output = stream.read()
            return codec.read(io.BytesIO(output))
    with open_input(name) as stream:
        return codec.read(stream)


def parse_rspecifier(rspecifier: str) -> tuple[list[str], str]:
    flags, name = _parse(rspecifier, _READ_FLAGS)
    if {"ark", "scp"} <= set(flags):
        raise InputError(f"'{rspecifier}': a table is read from ark or from scp, not both")
    return flags, name


def read_table(rspecifier: str, codec: Codec[Value]) -> Iterator[tuple[str, Value]]:
    flags, name = parse_rspecifier(rspecifier)
    if "scp" in flags:
        for key, target in read_mapping(name).items():
            try:
                with blame(f"{name}: {key}"):
                    value = read_object(target, codec)
            except InputError as error:
                if "p" not in flags:
                    raise
                print(f"WARNING: skipping {error}", file=sys.stderr)
            else:
                yield key, value
        return
    seen = set()
    with open_input(name) as stream:
        while True:
            with blame(name):
                key, filled = _read_key(stream)
            if not key:
                return
            with blame(f"{name}: {key}"):
                if key in seen:
                    raise InputError("the key appears twice")
                seen.add(key)
                value = codec.read(stream if filled else io.BytesIO(b"\n"))
            yield key, value


def read_features(rspecifier: str, dim: int) -> Iterator[tuple[str, Array]]:
    """Float32 matrices of `dim` columns, also where Kaldi stored an empty one as 0 x 0."""
    for key, matrix in read_table(rspecifier, FEATURES):
        if matrix.size and matrix.shape[1] != dim:
            raise InputError(f"{rspecifier}: {key}: the features have {matrix.shape[1]} values, not {dim}")
        yield key, matrix.reshape(-1, dim)


@contextmanager
def lookup(rspecifier: str, codec: Codec[Value]) -> Iterator[Callable[[str], Value]]:
    """Yields `take(key)`, which gives each entry once and holds only those that it had to read past."""
    entries = read_table(rspecifier, codec) if rspecifier else iter(())
    passed: dict[str, Value] = {}

    def take(key: str) -> Value:
        while key not in passed:
            if (entry := next(entries, None)) is None:
                raise InputError(f"{rspecifier} has no entry for '{key}'")
            passed[entry[0]] = entry[1]
        return passed.pop(key)

    yield take
    for _ in entries:  # a pipe reports its failure only at the end
        pass


@contextmanager
def write_table(wspecifier: str, codec: Codec[Value]) -> Iterator[Callable[[str, Value], None]]:
    """Yields `write(key, value)`. An empty specifier discards, as Kaldi's optional outputs do."""
    if not wspecifier:
        yield lambda key, value: None
        return
    flags, name = _parse(wspecifier, _WRITE_FLAGS)
    indexed = "scp" in flags
    archive_name, _, index_name = name.partition(",") if indexed else (name, "", "")
    if indexed and ("ark" not in flags[: flags.index("scp")] or not index_name):
        raise InputError(f"'{wspecifier}': write an index as ark,scp:file.ark,file.scp")
    if indexed and (archive_name == "-" or archive_name.startswith("|")):
        raise InputError(f"'{wspecifier}': an index needs the archive to be a file")
    with ExitStack() as stack:
        index = stack.enter_context(open_output(index_name)) if indexed else None
        archive = stack.enter_context(open_output(archive_name))
        location = os.path.abspath(archive_name)

        def write(key: str, value: Value) -> None:
            if key.encode().split() != [key.encode()]:
                raise InputError(f"'{key}' cannot be a key: it is empty or holds white space")
            with blame(key):
                data = codec.write(value, "t" not in flags)
            archive.write(key.encode() + (b"" if data == b"\n" else b" "))
            if index:
                index.write(f"{key} {location}:{archive.tell()}\n".encode())
            archive.write(data)

        yield write


def write_entries(wspecifier: str, codec: Codec[Value], entries: Mapping[str, Value]) -> None:
    with write_table(wspecifier, codec) as write:
        for key in sorted(entries):
            write(key, entries[key])


class Spool(Mapping[str, Array]):
    """Arrays parked in a temporary file, for trainers that pass over more data than memory holds."""

    def __init__(self, entries: Iterable[tuple[str, Array]]) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._places: dict[str, tuple[int, tuple[int, ...], np.dtype[Any]]] = {}
        for key, values in entries:
            self.add(key, values)
        self._places = dict(sorted(self._places.items()))

    def add(self, key: str, values: Array) -> None:
        self._places[key] = (self._file.tell(), values.shape, values.dtype)
        with os_errors(f"cannot keep a copy in {tempfile.gettempdir()}"):
            self._file.write(values.tobytes())
            self._file.flush()

    def only(self, keys: Iterable[str]) -> "Spool":
        view = copy.copy(self)
        view._places = {key: self._places[key] for key in keys}
        return view

    def __getitem__(self, key: str) -> Array:
        offset, shape, dtype = self._places[key]
        values = np.empty(shape, dtype)
        os.preadv(self._file.fileno(), [values.reshape(-1).view("u1").data], offset)
        return values

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
