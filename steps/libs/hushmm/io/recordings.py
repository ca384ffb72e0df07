"""Streaming a recording of any length from a file, and into one of the same kind."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile

from hushmm.base import Array, InputError
from hushmm.io.audio import AUDIO_SUFFIXES, copy_sound, open_sound
from hushmm.io.streams import open_input, open_output, published

_FLOATS = ("FLOAT", "DOUBLE")
_LOSSY = ("MPEG", "VORBIS", "OPUS")
_RIFF_BYTES = 0xFFFF0000


@contextmanager
def open_recording(source: str | Path) -> Iterator[Path]:
    """A file to read, more than once if need be. Standard input, pipes and archive entries go to disk first."""
    if os.path.isfile(source):
        yield Path(source)
        return
    with tempfile.NamedTemporaryFile() as copy:
        with open_input(source) as stream:
            copy_sound(stream, copy, whole=str(source) == "-" or str(source).endswith("|"))
        copy.flush()
        yield Path(copy.name)


def output_kind(sound: soundfile.SoundFile, target: Path) -> tuple[str, str]:
    """The format that the target's suffix names, and in it the sample type nearest to the input's."""
    if (container := AUDIO_SUFFIXES.get(target.suffix.lower())) is None:
        raise InputError(f"{target}: the suffix must be one of {' '.join(AUDIO_SUFFIXES)}")
    if container == "WAV" and sound.format in ("WAVEX", "RF64"):
        container = sound.format
    sample_bytes = {"DOUBLE": 8, "FLOAT": 4, "PCM_32": 4, "PCM_24": 3}.get(sound.subtype, 2)
    if container in ("WAV", "WAVEX") and sound.frames * sound.channels * sample_bytes > _RIFF_BYTES:
        container = "RF64"
    # Block codecs would pad the length, and a lossy codec belongs only in its own container.
    plain = sound.subtype.startswith(("PCM", "ULAW", "ALAW", *_FLOATS))
    choices = [sound.subtype] * (plain or (container == sound.format and sound.subtype.startswith(_LOSSY)))
    choices += {"PCM_U8": ["PCM_S8"], "PCM_S8": ["PCM_U8"]}.get(sound.subtype, ["PCM_24"] * (sample_bytes > 2))
    choices = ["OPUS"] if target.suffix.lower() == ".opus" else [*choices, soundfile.default_subtype(container)]
    return container, next(choice for choice in choices if soundfile.check_format(container, choice))


def _write(path: Path, blocks: Iterable[Array], rate: int, channels: int, kind: tuple[str, str]) -> float:
    peak = 0.0
    try:
        with soundfile.SoundFile(path, "w", rate, channels, kind[1], format=kind[0]) as sound:
            for block in blocks:
                peak = max(peak, float(block.max(initial=0)), -float(block.min(initial=0)))
                if kind[1] in ("PCM_16", "PCM_S8", "PCM_U8", "ULAW", "ALAW"):
                    step = 256 if kind[1].endswith("8") else 1  # libsndfile would round down, not to nearest
                    block = np.rint(block * (32768 / step)).clip(-32767 // step, 32767 // step).astype(np.int16) * step
                sound.write(block)
    except soundfile.LibsndfileError as error:
        raise InputError(
            f"cannot write {kind[0]} at {rate} Hz with {channels} channels: {error.error_string}"
        ) from None
    return peak


def write_recording(target: str | Path, render: Callable[[], Iterable[Array]], like: Path, for_kaldi: bool) -> float:
    """Write what `render` yields, in the shape of the file `like`. Returns the gain that kept it from clipping."""
    with open_sound(like) as sound:
        rate, channels = sound.samplerate, sound.channels
        kind = ("WAV", "PCM_16") if for_kaldi else output_kind(sound, Path(target))
    # A header's lengths are filled in last, so a pipe gets a copy of a finished file.
    direct = isinstance(target, Path) and (target.is_file() or not target.exists())
    with published(Path(target)) if direct else _through_file(target) as path:
        peak, gain = _write(path, render(), rate, channels, kind), 1.0
        if peak > 1 and kind[1] not in _FLOATS:
            gain = 0.999 / peak
            _write(path, (gain * block for block in render()), rate, channels, kind)
    return gain


@contextmanager
def _through_file(target: str | Path) -> Iterator[Path]:
    with tempfile.NamedTemporaryFile() as file:
        yield Path(file.name)
        with open_output(target) as stream:
            shutil.copyfileobj(file, stream)
