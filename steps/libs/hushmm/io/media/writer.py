"""The one way out for audio: a file in the likeness of its source, or a WAV stream."""

import fcntl
import math
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO

from hushmm.base import Array, InputError, log
from hushmm.io.media.formats import FORMATS, Format
from hushmm.io.media.sound import Sound
from hushmm.io.media.wav import data_bytes, encoded, is_wav, make_header
from hushmm.io.streams import published

_HEADROOM = 0.999
_RIFF_BYTES = 0xFFF00000  # a little less than the size fields can count

Render = Callable[[], AbstractContextManager[Sound]]


def format_for(target: Path) -> Format:
    if target.suffix.lower() not in FORMATS:
        raise InputError(f"{target}: the suffix must be one of {' '.join(FORMATS)}")
    return FORMATS[target.suffix.lower()]


def for_kaldi(sound: Sound) -> Sound:
    """Plain 16-bit PCM with no tags."""
    return replace(sound, sample_type="PCM_16", wav_chunks=[], wav_format=b"")


def _peak(block: Array) -> float:
    return max(float(block.max(initial=0)), -float(block.min(initial=0)))


def _report_gain(target: object, gain: float) -> None:
    if gain < 1:
        log(f"{target}: turned down by {-20 * math.log10(gain):.2f} dB so as not to clip")


def _write_wav(path: Path, sound: Sound, kaldi: bool) -> None:
    """Past 4 GB it becomes RF64; or for Kaldi, which cannot read that, a WAV of unknown length."""
    leading = replace(sound, wav_chunks=list(sound.wav_chunks))
    size = 0
    with path.open("r+b") as file:
        start = file.write(make_header(leading, None))
        for block in sound.blocks:
            size += file.write(encoded(block, sound.sample_type))
        trailer = b"\0" * (size % 2) + b"".join(sound.wav_chunks[len(leading.wav_chunks) :])
        file.write(trailer)
        header = make_header(leading, size, len(trailer), roomy=size > _RIFF_BYTES and not kaldi)
        _move_up(file, start, len(header) - start)
        file.seek(0)
        file.write(header)


def _move_up(file: IO[bytes], start: int, distance: int) -> None:
    """Make room at `start`. No header can be trusted to say beforehand whether RF64's will be needed."""
    end = file.tell() if distance else start
    while end > start:
        first = max(end - (1 << 24), start)
        file.seek(first)
        data = file.read(end - first)
        file.seek(first + distance)
        file.write(data)
        end = first


def _write(path: Path, target: Path, sound: Sound, source: Path, kaldi: bool) -> None:
    kind = format_for(target)
    if kaldi:
        return _write_wav(path, for_kaldi(sound), kaldi)
    with source.open("rb") as file:
        from_wav = is_wav(file.read(12))
    if kind.muxer == "wav" and from_wav:
        return _write_wav(path, sound, kaldi)
    from hushmm.io.media import muxing

    if kind.muxer == "wav":
        return _write_wav(path, replace(sound, wav_chunks=muxing.tags_as_wav_chunks(source, target)), kaldi)
    muxing.write_container(path, target, kind, sound, source)


def write_recording(target: Path, render: Render, source: Path, kaldi: bool = False) -> None:
    """Write what `render` opens, with all else that the file `source` has. If it would clip, it is rendered again."""
    peak = 0.0
    gain = 1.0

    def scaled(blocks: Iterator[Array]) -> Iterator[Array]:
        nonlocal peak
        for block in blocks:
            peak = max(peak, _peak(block))
            yield block if gain == 1 else gain * block

    with published(target) as path:
        for _ in range(2):
            os.truncate(path, 0)
            with render() as sound:
                _write(path, target, replace(sound, blocks=scaled(sound.blocks)), source, kaldi)
            floats = sound.sample_type in ("FLOAT", "DOUBLE") and format_for(target).muxer == "wav" and not kaldi
            if gain * peak <= 1 or floats:
                break
            gain = _HEADROOM / peak
    _report_gain(target, gain)


def stream_wav(stream: IO[bytes], sound: Sound, held_seconds: float, name: object) -> None:
    """16-bit WAV for a reader that cannot wait for the end. The level drops, and stays down, where it would clip.

    Audio that ends within `held_seconds` has its true length in the header; other audio has the length that was
    expected, if any, until the end, when a file's header is mended.
    """
    sound = for_kaldi(sound)
    held = []
    count = 0
    for block in sound.blocks:
        held.append(block)
        if (count := count + len(block)) > held_seconds * sound.rate:
            promised = None if sound.expected is None else data_bytes(sound, sound.expected)
            break
    else:
        promised = data_bytes(sound, count)
    start = stream.tell() if _can_be_mended(stream) else None
    stream.write(make_header(sound, promised))
    gain = 1.0
    size = 0
    peak = max(map(_peak, held), default=0)
    for block in chain(held, sound.blocks):
        peak = max(peak, _peak(block))
        gain = _HEADROOM / peak if peak > 1 else 1
        size += stream.write(encoded(gain * block, sound.sample_type))
        stream.flush()
    _report_gain(name, gain)
    if start is not None:
        os.pwrite(stream.fileno(), make_header(sound, size), start)
    elif promised is not None and size > promised:
        raise InputError(f"{name}: the input was longer than its header said, so ours is wrong too; write to a file")


def _can_be_mended(stream: IO[bytes]) -> bool:
    return stream.seekable() and not fcntl.fcntl(stream.fileno(), fcntl.F_GETFL) & os.O_APPEND
