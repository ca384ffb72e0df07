"""The checkpoint of a network's training. It lies beside the output folder, which `step` empties before a rerun."""

import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from hushmm.base import Array
from hushmm.io.streams import open_output


class CheckpointFile:
    def __init__(self, output: Path, options: object, material: Iterable[Array]) -> None:
        """Only a run with the same options and material goes on from it."""
        self._path = output.absolute().with_name(f".{output.absolute().name}.checkpoint.npz")
        self._run = zlib.crc32(repr(options).encode())
        for array in material:
            self._run = zlib.crc32(array.tobytes(), self._run)

    def load(self) -> Mapping[str, Array]:
        if not self._path.exists():
            return {}
        with np.load(self._path) as saved:
            return dict(saved) if saved["run"] == self._run else {}

    def save(self, state: Mapping[str, Array]) -> None:
        with open_output(self._path) as stream:
            np.savez(stream, allow_pickle=False, run=self._run, **state)

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)
