"""Audio files. In memory, audio is float32 with full scale at 1, whatever the file holds."""

import io
import re
import shutil
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import soundfile

from hushmm.base import Array, InputError, blame
from hushmm.io.objects import Codec
from hushmm.io.streams import open_output, read_exactly
from hushmm.io.tables import read_object

AUDIO_SUFFIXES = {".wav": "WAV", ".flac": "FLAC", ".ogg": "OGG", ".oga": "OGG", ".opus": "OGG", ".mp3": "MP3"}
AUDIO_SUFFIXES |= {".sph": "NIST", ".aif": "AIFF", ".aiff": "AIFF", ".au": "AU"}
_UNKNOWN_LENGTH = 0x7FFF0000  # programs that write to a pipe claim this many bytes or more, or none
_UNKNOWN_FRAMES = 1 << 62


class Audio(NamedTuple):
    samples: Array
    rate: int


class _Sequential(soundfile.SoundFile):
    def seekable(self) -> bool:
        """soundfile seeks after every read if it may, and that garbles the MP3 decoder's state."""
        return False


@contextmanager
def open_sound(source: Path | IO[bytes]) -> Iterator[soundfile.SoundFile]:
    try:
        with _Sequential(source) as sound:
            # libsndfile reads a cut-off file as a shorter one, and says so only in its log.
            cut = re.search(r"^\s*(?:data|SSND) *: (\d+) \(should be (\d+)\)", sound.extra_info, re.MULTILINE)
            if cut and int(cut[2]) + 1 < int(cut[1]) < _UNKNOWN_LENGTH:
                raise InputError(f"truncated: the header promises {cut[1]} bytes of audio, and {cut[2]} follow")
            yield sound
    except soundfile.LibsndfileError as error:
        raise InputError(f"not readable as audio: {error.error_string}") from None


def read_blocks(sound: soundfile.SoundFile, size: int = 1 << 18) -> Iterator[Array]:
    """The samples in order, as (at most `size`, channels) blocks."""
    size, count = max(min(size, sound.frames, (1 << 22) // sound.channels), 1), 0
    while True:
        try:
            if sound.subtype == "PCM_16":  # numpy converts several times as fast as libsndfile
                block = np.multiply(sound.read(size, "int16", always_2d=True), 1 / 32768, dtype=np.float32)
            else:
                block = sound.read(size, "float32", always_2d=True)
        except soundfile.LibsndfileError as error:
            raise InputError(f"the audio is damaged: {error.error_string}") from None
        if not len(block):
            break
        if not np.isfinite(block).all():
            raise InputError("the audio holds NaN or infinite samples")
        count += len(block)
        yield block
    if count < sound.frames < _UNKNOWN_FRAMES and sound.format != "MP3":  # an MP3's length may be a guess
        raise InputError(f"truncated: the header promises {sound.frames} samples, and {count} follow")


def copy_sound(stream: IO[bytes], target: IO[bytes], whole: bool = False) -> None:
    """Copy one audio file. Unless it is the whole stream, a WAV ends where its header says: an archive goes on."""
    head = stream.read(8)
    size = struct.unpack("<I", head[4:])[0] if head.startswith(b"RIFF") and len(head) == 8 else -1
    if 36 <= size < _UNKNOWN_LENGTH and not whole:
        target.write(head + read_exactly(stream, size - 1) + stream.read(1))  # some writers omit a counted pad byte
        return
    # A streamed header may claim a length of zero, which libsndfile would take at its word.
    rest = stream.read(200)
    target.write(head + (rest.replace(b"data\0\0\0\0", b"data\xff\xff\xff\xff", 1) if size >= 0 else rest))
    shutil.copyfileobj(stream, target)


def _read_channels(stream: IO[bytes]) -> Audio:
    data = io.BytesIO()
    copy_sound(stream, data)
    data.seek(0)
    with open_sound(data) as sound:
        return Audio(np.vstack([np.zeros((0, sound.channels), np.float32), *read_blocks(sound)]), sound.samplerate)


def _pcm16_wav(audio: Audio, binary: bool) -> bytes:
    """Audio beyond full scale is turned down as a whole rather than clipped."""
    peak = float(np.abs(audio.samples).max(initial=0)) * 32768
    scale = 32768 * min(1, 32767 / max(peak, 1))
    buffer = io.BytesIO()
    soundfile.write(buffer, np.rint(audio.samples * scale).astype(np.int16), audio.rate, "PCM_16", format="WAV")
    return buffer.getvalue()


WAVE: Codec[Audio] = Codec(_read_channels, _pcm16_wav)  # reads (samples, channels)


def one_channel(audio: Audio, name: object, channel: int | None = None) -> Audio:
    count = audio.samples.shape[1]
    if channel is None and count > 1:
        print(f"WARNING: {name} has {count} channels; using the first", file=sys.stderr)
    if not 0 <= (channel or 0) < count:
        raise InputError(f"{name}: there is no channel {channel}")
    return Audio(np.ascontiguousarray(audio.samples[:, channel or 0]), audio.rate)


def read_audio(name: str | Path) -> Audio:
    """The first channel of a file, or of what a wav.scp entry points at."""
    with blame(name):
        return one_channel(read_object(name, WAVE), name)


def write_wav(name: str | Path, audio: Audio) -> None:
    with open_output(name) as stream:
        stream.write(WAVE.write(audio, True))


def audio_files(folder: Path) -> list[Path]:
    """Every audio file below a folder, hidden ones aside."""
    found = (path for path in folder.rglob("*") if path.suffix.lower() in AUDIO_SUFFIXES)
    return sorted(path for path in found if not path.name.startswith(".") and not path.is_dir())
