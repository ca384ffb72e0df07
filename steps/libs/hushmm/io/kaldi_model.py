"""Kaldi's GMM models (final.mdl), binary or text. The transition model passes through untouched."""

import io
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from hushmm.base import Array, InputError, blame
from hushmm.hmm.gaussians import Mixtures
from hushmm.io.objects import BINARY, MATRIX, MAX_VALUES, VECTOR, Codec
from hushmm.io.streams import open_input, open_output, read_lines

_END_OF_TRANSITIONS = b"</TransitionModel>"


@dataclass(frozen=True)
class KaldiModel:
    transitions: bytes  # from the start of the file to the end of the transition model
    mixtures: Mixtures

    @property
    def binary(self) -> bool:
        return self.transitions.startswith(BINARY)


class _Reader:
    def __init__(self, data: bytes, binary: bool) -> None:
        self._stream: IO[bytes] = io.BytesIO(data)
        self._binary = binary

    def token(self, *expected: str) -> str:
        word = b""
        while len(word) < 40 and (byte := self._stream.read(1)) and not (byte.isspace() and word):
            word += byte.strip()
        text = word.decode("latin-1")
        if expected and text not in expected:
            raise InputError(f"not a Kaldi GMM model: expected {expected[0]}, found {text!r}")
        return text

    def count(self, name: str) -> int:
        self.token(name)
        text = str(struct.unpack("<xi", self._stream.read(5).ljust(5, b"\xff"))[0]) if self._binary else self.token()
        if not (text.isascii() and text.isdigit() and int(text)):
            raise InputError(f"{name} is {text!r}")
        return int(text)

    def array(self, codec: Codec[Array]) -> Array:
        if self._binary:  # inside a model, an object has no binary marker of its own
            self._stream.seek(-len(BINARY), io.SEEK_CUR)
            self._stream.write(BINARY)
            self._stream.seek(-len(BINARY), io.SEEK_CUR)
        return codec.read(self._stream).astype(np.float64)

    def mixture(self, dim: int) -> tuple[Array, Array, Array]:
        self.token("<DiagGMM>")
        if self.token("<WEIGHTS>", "<GCONSTS>") == "<GCONSTS>":
            self.array(VECTOR)
            self.token("<WEIGHTS>")
        weights = self.array(VECTOR)
        self.token("<MEANS_INVVARS>")
        scaled_means = self.array(MATRIX)
        self.token("<INV_VARS>")
        precisions = self.array(MATRIX)
        self.token("</DiagGMM>")
        if (
            not scaled_means.shape == precisions.shape == (len(weights), dim)
            or not len(weights)
            or precisions.min() <= 0
        ):
            raise InputError("a Gaussian mixture has the wrong shape, or variances that are not positive")
        return weights, scaled_means / precisions, 1 / precisions


def read_kaldi_model(name: str) -> KaldiModel:
    with open_input(name) as stream:
        head, end, rest = stream.read().partition(_END_OF_TRANSITIONS)
    with blame(name):
        if not end:
            raise InputError("not a Kaldi model: it has no transition model")
        reader = _Reader(rest, head.startswith(BINARY))
        dim = reader.count("<DIMENSION>")
        parts = [reader.mixture(dim) for _ in range(reader.count("<NUMPDFS>"))]
        slots = max(len(weights) for weights, _, _ in parts)
        if len(parts) * slots * dim > MAX_VALUES // 8:
            raise InputError(f"{len(parts)} pdfs of up to {slots} Gaussians are more than can be held")
    weights = np.array([np.pad(part[0], (0, slots - len(part[0]))) for part in parts])
    means, variances = (np.array([part[i].take(range(slots), axis=0, mode="clip") for part in parts]) for i in (1, 2))
    return KaldiModel(head + end, Mixtures(weights, means, variances))


def write_kaldi_model(name: str, model: KaldiModel) -> None:
    mixtures = model.mixtures
    binary = model.binary

    def count(value: int) -> bytes:
        return struct.pack("<Bi", 4, value) if binary else b"%d " % value

    def array(values: Array) -> bytes:
        return MATRIX.write(values.astype("f"), binary).removeprefix(BINARY)

    with open_output(name) as stream:
        stream.write(
            model.transitions + b" <DIMENSION> " + count(mixtures.dim) + b"<NUMPDFS> " + count(len(mixtures.weights))
        )
        for weights, means, variances in zip(mixtures.weights, mixtures.means, mixtures.variances, strict=True):
            used = weights > 0
            stream.write(b"<DiagGMM> <WEIGHTS> " + array(weights[used]))
            stream.write(b"<MEANS_INVVARS> " + array(means[used] / variances[used]))
            stream.write(b"<INV_VARS> " + array(1 / variances[used]) + b"</DiagGMM> ")


def refuse_transformed(folder: Path) -> None:
    """Kaldi's training scripts leave a record of the feature pipeline beside the model."""

    def recorded(name: str) -> list[str]:
        return (
            [word for _, line in read_lines(folder / name) for word in line.split()]
            if (folder / name).is_file()
            else []
        )

    if (folder / "final.mat").exists():
        raise InputError("there is a final.mat beside it, and LDA features cannot be compensated")
    if (folder / "cmvn_opts").exists() and "--norm-means=false" not in recorded("cmvn_opts"):
        raise InputError("its cmvn_opts lacks --norm-means=false, and mean-normalised features cannot be compensated")
    if windows := [
        word for word in recorded("delta_opts") if word.startswith("--delta-window") and word != "--delta-window=2"
    ]:
        raise InputError(f"its delta_opts has {windows[0]}, and only the default of 2 is supported")
