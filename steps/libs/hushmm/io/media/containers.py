"""Everything but plain WAV, through PyAV. FFmpeg forgives damage, so this looks for the signs of it."""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import av
import numpy as np

from hushmm.base import Array, InputError, NotAudioError, log
from hushmm.io.media.sound import BLOCK_VALUES, Rewindable, Sound

# Playlists and the like are left out: they would make FFmpeg open other files, or the network.
_FORMATS = "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dts,eac3,flac,flv,matroska,mov,mp3,mpc,mpc8,mpeg,mpegts,mxf,nistsphere"
_FORMATS += ",ogg,rm,shn,tta,voc,w64,wav,wv"
_EXACT_LENGTHS = ("aiff", "au", "flac", "nistsphere")  # whose headers count the samples
_ROUGH_LENGTHS = ("mp3", "mov", "wv", "ape", "asf")
_TIMED = ("mov", "matroska", "mpegts", "flv")  # whose packets say when they are due
_SLACK_SECONDS = 0.15  # more than any codec pads or trims
_MAX_GAP_SECONDS = 600
_SIGNS_OF_A_CUT = re.compile("ended prematurely|partial file|Packet corrupt|Truncating packet")
_SIGNS_OF_DAMAGE = re.compile("CRC mismatch|CRC error|invalid as first byte of an EBML number")
_TAG = re.compile(rb"TAG|APETAGEX|LYRICSBEGIN|ID3|\0+$")
_ID3 = re.compile(rb"ID3[\2-\4]\0.([\0-\x7f]{4})", re.DOTALL)
_OGG_PAGE_BYTES = 65307
_PCM_TYPES = {"u8": "PCM_U8", "s8": "PCM_U8", "s24": "PCM_24", "s32": "PCM_32", "f32": "FLOAT", "f64": "DOUBLE"}
_PCM_TYPES |= {"mulaw": "ULAW", "alaw": "ALAW"}
_MP3_KILOBITS = (
    (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0),  # below 32 kHz
    (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0),
)


class _Source:
    """A file or a pipe as PyAV wants it, which remembers how it ended."""

    def __init__(self, stream: IO[bytes] | Rewindable) -> None:
        self._stream = stream
        self._tail = b""
        if not isinstance(stream, Rewindable):
            self.seek = stream.seek
            self.tell = stream.tell

    def read(self, size: int) -> bytes:
        if not isinstance(self._stream, Rewindable):
            return self._stream.read(size)
        data = self._stream.read_some(size)
        self._tail = (self._tail + data)[-2 * _OGG_PAGE_BYTES :]
        return data

    def tail(self) -> bytes:
        if isinstance(self._stream, Rewindable):
            return self._tail
        self._stream.seek(max(self.size() - 2 * _OGG_PAGE_BYTES, 0))
        return self._stream.read()

    def size(self) -> int:
        return 0 if isinstance(self._stream, Rewindable) else self._stream.seek(0, io.SEEK_END)


@contextmanager
def heard() -> Iterator[list[Any]]:
    """FFmpeg's warnings, which would otherwise be printed or lost."""
    av.logging.set_level(av.logging.WARNING)
    av.logging.set_skip_repeated(False)
    with av.logging.Capture() as messages:
        yield messages


def open_container(source: Any) -> Any:
    options = {"format_whitelist": _FORMATS}
    if not hasattr(source, "seek"):
        options |= {"probesize": "2048", "analyzeduration": "500000"}  # or it would wait for seconds of input
    try:
        return av.open(source, "r", container_options=options)
    except (av.FFmpegError, EOFError) as error:
        raise NotAudioError(f"not readable as audio: {getattr(error, 'strerror', error)}") from None


def main_track(container: Any) -> Any:
    tracks = [track for track in container.streams.audio if track.codec_context and track.codec_context.sample_rate]
    if not tracks:
        raise NotAudioError("not readable as audio: it has no sound track that can be decoded")
    return max(tracks, key=lambda track: bool(track.disposition & av.stream.Disposition.default))


def format_of(container: Any) -> str:
    return container.format.name.partition(",")[0]


def _sample_type(codec: Any) -> str:
    if match := re.fullmatch(r"pcm_([a-z]+\d*?)(le|be)?(_planar)?", codec.name):
        return _PCM_TYPES.get(match[1], "PCM_16")
    return "PCM_24" if codec.codec.lossless and codec.format and codec.format.bits > 16 else "PCM_16"


def _samples(frame: Any) -> Array:
    values = frame.to_ndarray()
    values = values.T if frame.format.is_planar else values.reshape(-1, frame.layout.nb_channels)
    if values.dtype.kind == "f":
        return values.astype("f", copy=False)
    scaled = np.multiply(values, 2.0 ** (1 - frame.format.bits), dtype=np.float32)
    return scaled - 1 if values.dtype.kind == "u" else scaled


def _mp3_frame_is_whole(data: bytes, rate: int) -> bool:
    if len(data) < 4 or data[0] != 0xFF or data[1] & 0xE6 != 0xE2:
        return True  # not a layer III frame
    full_rate = rate >= 32000
    return len(data) >= (144000 if full_rate else 72000) * _MP3_KILOBITS[full_rate][data[2] >> 4] // rate


def _check_ogg_ending(tail: bytes, name: object) -> None:
    for page in reversed(list(re.finditer(b"OggS\0", tail))):
        flags, count = struct.unpack("<5xB20xB", tail[page.start() :][:27].ljust(27, b"\xff"))
        end = page.start() + 27 + count + sum(tail[page.start() + 27 :][:count])
        if end == len(tail) or (end < len(tail) and _TAG.match(tail[end:])):
            if not flags & 4:  # as in many phones' voice notes
                log(f"WARNING: {name} has no end mark, so it may have been cut off; all that it holds was read")
            return
    raise InputError("truncated: the last Ogg page is cut off")


class _Decoder:
    def __init__(self, source: _Source, name: object) -> None:
        self._source = source
        self._name = name
        with heard() as messages:
            self.container = open_container(source)
        self._warnings = {text for _, _, text in messages}
        self.track = main_track(self.container)
        self._format = format_of(self.container)
        self.rate = self.track.codec_context.sample_rate
        self.channels = self.track.codec_context.channels
        self.promised = self._promised_samples()
        self._count = 0
        self._last_packet = None
        self._tag_end = -1

    def _promised_samples(self) -> int | None:
        if self._format not in (*_EXACT_LENGTHS, *_ROUGH_LENGTHS) or not self.track.duration:
            return None
        samples = round(self.track.duration * self.track.time_base * self.rate)
        guessed = any("Estimating duration" in text for text in self._warnings)
        streamed = self._format == "aiff" and samples * self.track.codec_context.bit_rate / self.rate > 8 * 0x7E000000
        return None if guessed or streamed else samples

    def _decode(self, packet: Any) -> list[Any]:
        """Where files were joined, their tags come as packets."""
        if self._format in ("mp3", "aac") and packet.size:
            data = bytes(packet)
            after_tag = self._tag_end - (packet.pos or 0)
            if _TAG.match(data):
                tag = _ID3.search(data)
                after_tag = tag.end() + sum(byte << 7 * (3 - n) for n, byte in enumerate(tag[1])) if tag else len(data)
                after_tag = 128 if data.startswith(b"TAG\0") and not tag else after_tag
                self._tag_end = (packet.pos or 0) + after_tag
            if after_tag > 0:
                try:
                    return self.track.decode(av.Packet(data[after_tag:])) if after_tag < len(data) else []
                except av.InvalidDataError:
                    return []
        self._last_packet = packet if packet.size else self._last_packet
        return packet.decode()

    def _frames(self) -> Iterator[Any]:
        packets = self.container.demux(self.track)
        while True:
            with heard() as messages:
                try:
                    packet = next(packets, None)
                    frames = [] if packet is None else self._decode(packet)
                except av.FFmpegError as error:
                    cause = messages[0][2].strip() if messages else error.strerror
                    if isinstance(error, av.error.PatchWelcomeError):
                        raise InputError(f"the stream changes its kind after {self._seconds}: {cause}") from None
                    raise InputError(f"the audio is cut off or damaged at {self._seconds}: {cause}") from None
            self._warnings.update(text for _, _, text in messages if len(self._warnings) < 1000)
            if packet is None:
                return
            yield from frames

    @property
    def _seconds(self) -> str:
        return f"{self._count / self.rate:.2f} s"

    def _uniform(self) -> Iterator[Array]:
        """Joined files may change their rate or channels, and a video's sound may have gaps, which stay silent."""
        start = None
        resampler = None
        kind = None
        layout = self.track.codec_context.layout
        for frame in self._frames():
            if self._format in _TIMED and frame.time is not None:
                start = frame.time if start is None else start
                gap = frame.time - start - self._count / self.rate
                if gap > _MAX_GAP_SECONDS:
                    raise InputError(f"the sound track's time jumps by {gap:.0f} s at {self._seconds}")
                for _ in range(round(100 * gap) if gap > 0.05 else 0):
                    yield np.zeros((self.rate // 100, self.channels), np.float32)
            if kind != (kind := (frame.rate, frame.layout.nb_channels)):
                yield from map(_samples, resampler.resample(None) if resampler else [])
                resampler = av.AudioResampler("fltp", layout, self.rate) if kind != (self.rate, self.channels) else None
            yield from map(_samples, resampler.resample(frame) if resampler else [frame])
        yield from map(_samples, resampler.resample(None) if resampler else [])

    def blocks(self, size: int) -> Iterator[Array]:
        parts = []
        start = 0
        for part in self._uniform():
            parts.append(part)
            self._count += len(part)
            if self._count >= start + size:
                yield np.concatenate(parts)
                parts = []
                start = self._count
        self._check_ending()
        if parts:
            yield np.concatenate(parts)

    def _check_ending(self) -> None:
        slack = 0 if self._format in _EXACT_LENGTHS else _SLACK_SECONDS * self.rate
        if self.promised and self._count + slack < self.promised:
            raise InputError(
                f"truncated: the header promises {self.promised / self.rate:.2f} s, and {self._seconds} follow"
            )
        for text in sorted(self._warnings):
            if _SIGNS_OF_DAMAGE.search(text) or (_SIGNS_OF_A_CUT.search(text) and self._format not in ("caf", "wav")):
                raise InputError(f"the file is cut off or damaged: {text.strip()}")
        last = self._last_packet
        if (
            self._format == "mp3"
            and last
            and not _mp3_frame_is_whole(bytes(last), self.track.codec_context.sample_rate)
        ):
            raise InputError(f"truncated: the last MP3 frame, at {self._seconds}, is cut off")
        if self._format == "ogg":
            _check_ogg_ending(self._source.tail(), self._name)
        if self._format in ("aiff", "au", "caf", "w64", "wav") and not self.container.streams.video:
            unread = self._source.size() - (last.pos + last.size if last and last.pos else 0)
            if unread > 1 << 14:
                raise InputError(
                    f"the header's length is wrong: {unread} bytes follow the {self._seconds} that it gives"
                )


@contextmanager
def read_container(stream: IO[bytes] | Rewindable, name: object) -> Iterator[Sound]:
    """A Rewindable is a pipe, whose audio is passed on as it arrives."""
    decoder = _Decoder(_Source(stream), name)
    size = decoder.rate // 10 if isinstance(stream, Rewindable) else BLOCK_VALUES // decoder.channels
    with decoder.container:
        sample_type = _sample_type(decoder.track.codec_context)
        yield Sound(decoder.rate, decoder.channels, decoder.blocks(size), sample_type, decoder.promised)
