"""WAV files and streams. Their size fields are often wrong, so the bytes decide how long the audio is."""

import io
import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hushmm.base import Array, InputError
from hushmm.io.media.sound import BLOCK_VALUES, Rewindable, Sound

_TYPES = {(1, 1): "PCM_U8", (1, 2): "PCM_16", (1, 3): "PCM_24", (1, 4): "PCM_32"}  # by format tag and bytes a sample
_TYPES |= {(3, 4): "FLOAT", (3, 8): "DOUBLE", (6, 1): "ALAW", (7, 1): "ULAW"}
_CODES = {name: code for code, name in _TYPES.items()}
SAMPLE_TYPES = tuple(_CODES)
_EXTENSIBLE = 0xFFFE
_WRAP = 1 << 32
UNKNOWN_SIZE = _WRAP - 1
_MAX_TAG_BYTES = 1 << 25
_CHUNK_START = re.compile(rb"\0?([A-Za-z_][\w ]{3})(...[\0\1])", re.DOTALL)
_OTHER_TAGS = re.compile(rb"\0?(ID3[\2-\4]\0|TAG.{125}$|APETAGEX)", re.DOTALL)
_STALE_CHUNKS = (b"fmt ", b"ds64", b"fact", b"PEAK", b"levl", b"MD5 ", b"JUNK", b"junk", b"FLLR", b"PAD ")


class Header(NamedTuple):
    format: bytes  # the body of the fmt chunk
    chunks: list[bytes]
    size: int | None  # of the audio, in bytes
    raw: bytes

    @property
    def layout(self) -> tuple[int, int, str | None]:
        """The rate, the channels, and the sample type unless it is compressed."""
        tag, channels, rate, _, frame_bytes = struct.unpack_from("<HHIIH", self.format)
        if tag == _EXTENSIBLE:
            tag = int.from_bytes(self.format[24:26], "little")
        return rate, channels, _TYPES.get((tag, frame_bytes // max(channels, 1)))


def is_wav(head: bytes) -> bool:
    return head[:4] in (b"RIFF", b"RF64", b"BW64") and head[8:12] == b"WAVE"


def is_placeholder(size: int) -> bool:
    """Programs that write to a pipe, or crash, leave no length or about the largest that fits."""
    return size == 0 or 0x7FFF0000 <= size <= 0x80000000 or 0xFFFF0000 <= size < _WRAP


def chunk(name: bytes, body: bytes) -> bytes:
    return name + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)


def read_header(stream: Rewindable) -> Header:
    raw = stream.read(12)
    bodies = []
    while len(head := stream.read(8)) == 8 and not head.startswith(b"data"):
        size = int.from_bytes(head[4:], "little")
        if len(raw) + size > _MAX_TAG_BYTES:
            raise InputError("not readable as audio: the WAV header is damaged")
        body = stream.read(size + (size % 2 and stream.peek(size + 1).endswith(b"\0")))  # some writers omit the pad
        raw += head + body
        bodies.append((head[:4], body[:size]))
    named = dict(bodies)
    if len(head) < 8 or len(named.get(b"fmt ", b"")) < 16:
        raise InputError("not readable as audio: the WAV header is cut off or damaged")
    size = int.from_bytes(named[b"ds64"][8:16] if b"ds64" in named else head[4:], "little")
    chunks = [chunk(name, body) for name, body in bodies if name not in _STALE_CHUNKS]
    return Header(named[b"fmt "], chunks, None if is_placeholder(size) else size, raw + head)


def _trailing_chunks(stream: Rewindable) -> list[bytes] | None:
    """The tags from here to the end of this WAV; or None, with nothing consumed, if what follows is more audio."""
    chunks: list[bytes] = []
    while len(head := stream.peek(130)) > 1 and not is_wav(head.removeprefix(b"\0")):
        if _OTHER_TAGS.match(head) or (len(head) < 130 and not any(head)):
            stream.read(_MAX_TAG_BYTES)
            break
        start = _CHUNK_START.match(head)
        size = int.from_bytes(start[2], "little") if start else 0
        whole = stream.read(start.end() + size) if start else b""
        if not start or len(whole) < start.end() + size:
            if chunks:  # a damaged tag after sound ones
                stream.read(_MAX_TAG_BYTES)
                break
            stream.unread(whole)
            return None
        chunks.append(chunk(start[1], whole[start.end() :]))
    return [whole for whole in chunks if whole[:4] not in _STALE_CHUNKS]


def _audio_bytes(stream: Rewindable, header: Header, chunks: list[bytes], block_bytes: int) -> Iterator[bytes]:
    """Audio may go on past a size that is stale or has wrapped around, and another WAV may follow."""
    promised = header.size or 0
    done = 0
    end = promised
    while True:
        while done < end and (data := stream.read_some(min(block_bytes, end - done))):
            done += len(data)
            yield data
        if done + 1 < promised:  # some writers count a pad byte that they leave out
            raise InputError(f"truncated: the header promises {promised} bytes of audio, and {done} follow")
        if (tags := _trailing_chunks(stream)) is not None:
            break
        end += _WRAP
    chunks += tags
    if not stream.peek(1).strip(b"\0"):
        stream.read(1)
    if is_wav(stream.peek(12)):
        following = read_header(stream)
        if following.layout != header.layout:
            raise InputError("it is several WAV files joined, which differ in rate, channels or sample type")
        yield from _audio_bytes(stream, following, [], block_bytes)


def _decoded(data: bytes, channels: int, sample_type: str) -> Array:
    if sample_type == "PCM_16":  # numpy converts several times as fast as libsndfile
        return np.multiply(np.frombuffer(data, "<i2"), 1 / 32768, dtype=np.float32).reshape(-1, channels)
    import soundfile

    layout = {"samplerate": 1, "channels": channels, "format": "RAW", "subtype": sample_type, "endian": "LITTLE"}
    return soundfile.read(io.BytesIO(data), dtype="float32", always_2d=True, **layout)[0]


def read_wav(stream: Rewindable) -> Sound | None:
    """None, with nothing consumed, if the samples are compressed."""
    header = read_header(stream)
    rate, channels, sample_type = header.layout
    if sample_type is None:
        stream.unread(header.raw)
        return None
    frame_bytes = channels * _CODES[sample_type][1]
    chunks = list(header.chunks)

    def blocks() -> Iterator[Array]:
        spare = b""
        for data in _audio_bytes(stream, header, chunks, BLOCK_VALUES * _CODES[sample_type][1]):
            data = spare + data
            whole = len(data) - len(data) % frame_bytes
            spare = data[whole:]
            yield _decoded(data[:whole], channels, sample_type)

    extensible = header.format if header.format.startswith(struct.pack("<H", _EXTENSIBLE)) else b""
    expected = header.size and header.size // frame_bytes
    return Sound(rate, channels, blocks(), sample_type, expected, chunks, extensible)


def integers(block: Array, bits: int) -> Array:
    """Rounded to so many bits, and left-aligned in int16 or int32. Libraries would round down, or wrap."""
    kind = np.int16 if bits <= 16 else np.int32
    full = 2 ** (bits - 1)
    scaled = np.multiply(block, full, dtype="f" if bits <= 24 else "d", order="C")
    rounded = np.rint(scaled, out=scaled).clip(-full, full - 1, out=scaled).astype(kind)
    return rounded << (8 * rounded.itemsize - bits) if bits % 16 else rounded


def encoded(block: Array, sample_type: str) -> bytes:
    if sample_type == "PCM_16":
        return integers(block, 16).astype("<i2", copy=False).tobytes()
    import soundfile

    if sample_type not in ("FLOAT", "DOUBLE"):
        block = integers(block, 8 * _CODES[sample_type][1] if sample_type.startswith("PCM") else 16)
        block = block.clip(min=-np.iinfo(block.dtype).max) if sample_type.endswith("LAW") else block
    soundfile.write(buffer := io.BytesIO(), block, 1, sample_type, "LITTLE", "RAW")
    return buffer.getvalue()


def data_bytes(sound: Sound, samples: int) -> int:
    return samples * sound.channels * _CODES[sound.sample_type][1]


def make_header(sound: Sound, size: int | None, trailer: int = 0, roomy: bool = False) -> bytes:
    """For `size` bytes of audio, or a stream of unknown length. A roomy header becomes RF64 if it has to."""
    tag, width = _CODES[sound.sample_type]
    frame_bytes = sound.channels * width
    body = struct.pack("<HHIIHH", tag, sound.channels, sound.rate, sound.rate * frame_bytes, frame_bytes, 8 * width)
    chunks = chunk(b"fmt ", sound.wav_format or (body if tag == 1 else body + b"\0\0")) + b"".join(sound.wav_chunks)
    room = chunk(b"JUNK", bytes(28)) * roomy
    total = 4 + len(room) + len(chunks) + 8 + (size or 0) + trailer
    form = b"RIFF"
    sizes = (total, size)
    if size is None or total >= 0xFFFF0000:
        sizes = (UNKNOWN_SIZE, UNKNOWN_SIZE)
        if size and roomy:
            form = b"RF64"
            room = chunk(b"ds64", struct.pack("<QQQI", total, size, size // frame_bytes, 0))
    return form + struct.pack("<I", sizes[0]) + b"WAVE" + room + chunks + b"data" + struct.pack("<I", sizes[1])
