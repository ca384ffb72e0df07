"""The one way in for audio: a file, standard input, a command's output, or an entry of an archive."""

import io
import os
import select
import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np

from hushmm.base import Array, InputError, blame
from hushmm.io.media.sound import Rewindable, Sound
from hushmm.io.media.wav import is_placeholder, is_wav, read_wav
from hushmm.io.streams import has_offset, open_input, os_errors, read_exactly

_STALL_SECONDS = 0.05
_LOUDEST = 1e12  # float32 could not square the spectra of more
_STREAMABLE = (b"OggS", b"fLaC", b"ID3", b"\xff", b"\x1a\x45\xdf\xa3", b".snd")  # the others may need to seek


def check_samples(samples: Array) -> Array:
    if not max(float(samples.max(initial=0)), -float(samples.min(initial=0))) < _LOUDEST:
        raise InputError("the audio holds NaN, infinite or absurdly large samples")
    return samples


def archive_entry(stream: IO[bytes]) -> bytes:
    """One audio file of an archive. A WAV ends where its header says, since the next entry follows."""
    head = stream.read(8)
    size = struct.unpack("<I", head[4:])[0] if head.startswith(b"RIFF") and len(head) == 8 else 0
    if size < 36 or is_placeholder(size):
        return head + stream.read()
    return head + read_exactly(stream, size - 1) + stream.read(1)  # some writers omit a counted pad byte


@contextmanager
def _on_disk(stream: Any) -> Iterator[IO[bytes]]:
    import shutil
    import tempfile

    with os_errors(f"cannot keep a copy in {tempfile.gettempdir()}"):
        copy = tempfile.NamedTemporaryFile()  # noqa: SIM115
        shutil.copyfileobj(stream, copy, 1 << 20)
        copy.seek(0)
    with copy:
        yield copy


@contextmanager
def decode(stream: IO[bytes], name: object = "the audio", seekable: bool = True) -> Iterator[Sound]:
    rewindable = Rewindable(stream)
    if not (head := rewindable.peek(12)):
        raise InputError("not readable as audio: it is empty")
    with ExitStack() as stack:
        if not (sound := read_wav(rewindable) if is_wav(head) else None):
            from hushmm.io.media.containers import read_container

            source: IO[bytes] | Rewindable = rewindable
            if seekable:
                stream.seek(0)
                source = stream
            elif not head.startswith(_STREAMABLE):
                source = stack.enter_context(_on_disk(rewindable))
            sound = stack.enter_context(read_container(source, name))
        if sound.sample_type in ("FLOAT", "DOUBLE"):
            sound.blocks = map(check_samples, sound.blocks)
        if not seekable:
            sound.is_stalled = lambda: not select.select([stream], [], [], _STALL_SECONDS)[0]
        yield sound


def is_plain_file(source: str | Path) -> bool:
    return source != "-" and os.path.isfile(source) and not str(source).endswith(".gz")


@contextmanager
def _open_bytes(source: str | Path) -> Iterator[IO[bytes]]:
    with open_input(source) as stream:
        yield io.BytesIO(archive_entry(stream)) if has_offset(source) else stream


@contextmanager
def open_sound(source: str | Path, name: object = None) -> Iterator[Sound]:
    """Faults of the recording are blamed on `name`, or the source. Those of the caller's block are left alone."""
    name = name or source
    with ExitStack() as stack:

        def blocks(inner: Iterator[Array]) -> Iterator[Array]:
            with blame(name), os_errors("cannot read it"), stack:  # a command's status counts as part of the reading
                yield from inner

        with blame(name), os_errors("cannot read it"), ExitStack() as opening:
            stream = opening.enter_context(_open_bytes(source))
            sound = opening.enter_context(decode(stream, name, is_plain_file(source) or has_offset(source)))
            stack.push(opening.pop_all())
        yield replace(sound, blocks=blocks(sound.blocks))


@contextmanager
def rereadable(source: str | Path, name: object = None) -> Iterator[Path]:
    """A file that can be read more than once. Pipes and archive entries go to disk first."""
    if is_plain_file(source):
        yield Path(source)
        return
    with ExitStack() as stack:
        with blame(name or source), _open_bytes(source) as stream:
            copy = stack.enter_context(_on_disk(stream))
        yield Path(copy.name)


def mixed_down(blocks: Iterator[Array]) -> Iterator[Array]:
    """The mean of the channels, so that no talker is lost. One that was wired in reverse is turned back first."""
    products = np.zeros((1, 1))
    for block in blocks:
        if block.shape[1] == 1:
            yield block[:, 0]
            continue
        products = products + (block.T @ block).astype(float)
        norms = np.sqrt(np.diag(products)) + 1e-30
        correlations = products[norms.argmax()] / norms / norms.max()
        yield block @ (np.where(correlations < -0.3, -1, 1) / block.shape[1]).astype("f")
