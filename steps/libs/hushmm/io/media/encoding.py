"""Choosing the codec and bit rate that are nearest to a source's, and encoding with them."""

import io
import struct
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
import soundfile

from hushmm.base import InputError
from hushmm.io.media.formats import Format
from hushmm.io.media.sound import Sound
from hushmm.io.media.wav import integers
from hushmm.signal.resampling import resample_blocks

_FRAME_FORMATS = {"int16": "s16", "int32": "s32", "float32": "flt"}
_MP3_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)
_LOSSLESS = ("pcm", "flac", "alac", "wavpack")
_BITS = {"PCM_U8": 8, "PCM_24": 24, "PCM_32": 32, "FLOAT": 32, "DOUBLE": 64}
_MAX_VORBIS_RATE = 192000  # libvorbis crashes a little above this
_VORBIS_BLOCK = 4096  # and on long blocks, which it keeps on the stack
_MEASURED_PACKETS = 30_000  # about ten minutes
_MP2_KILOBITS = (32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384)


class Original(NamedTuple):
    """The sound track that is being replaced."""

    codec: str
    bit_rate: int | None  # if it was lossy
    nominal: int | None  # the bit rate that a Vorbis header names, which says more of its quality
    steady: bool  # a constant bit rate
    layout: Any
    start: Fraction  # the time of its first sample, in seconds


def describe(container: Any, track: Any) -> Original:
    """Measured on the packets, since a header's bit rate may be missing or that of the first frame."""
    codec = track.codec_context.codec
    start = None
    sizes = []
    ticks = 0
    lossy = codec.lossy and not codec.lossless and not codec.name.startswith(("pcm", "adpcm"))
    with suppress(av.FFmpegError):  # the reader will meet the damage too, and say where it is
        for packet in container.demux(track):
            if start is None and packet.size and (frames := packet.decode()):
                start = (frames[0].pts or 0) * Fraction(track.time_base.numerator, track.time_base.denominator)
            if packet.size and packet.duration:
                sizes.append(packet.size)
                ticks += packet.duration
            if start is not None and (not lossy or len(sizes) > _MEASURED_PACKETS):
                break
    bit_rate = round(8 * sum(sizes) / float(ticks * track.time_base)) if lossy and ticks else None
    steady = bool(sizes) and bool(np.ptp(np.percentile(sizes, [5, 95])) <= 2)
    name = "pcm" if codec.name.startswith("pcm") else codec.canonical_name
    nominal = track.codec_context.bit_rate if name == "vorbis" else None
    return Original(name, bit_rate, nominal, steady, track.codec_context.layout, start or Fraction(0))


def choose_codec(kind: Format, original: Original, sound: Sound) -> str:
    kept = original.codec in kind.codecs and (original.codec != "pcm" or kind.muxer in ("mov", "avi", "matroska"))
    codec = original.codec if kept else kind.codecs[0]
    if codec == "vorbis" and sound.rate > _MAX_VORBIS_RATE:
        return "flac" if "flac" in kind.codecs else "opus"
    return codec


def _pcm_encoder(muxer: str, sample_type: str) -> str:
    order = "be" if muxer in ("aiff", "au") else "le"
    if sample_type in ("ULAW", "ALAW"):
        return {"ULAW": "pcm_mulaw", "ALAW": "pcm_alaw"}[sample_type]
    if sample_type == "PCM_U8":
        return "pcm_s8" if muxer in ("aiff", "au", "caf") else "pcm_u8"
    return f"pcm_{'f' if sample_type in ('FLOAT', 'DOUBLE') else 's'}{_BITS.get(sample_type, 16)}{order}"


def _bit_rate(original: Original, sound: Sound) -> int:
    """From a lossless source, enough to lose little."""
    return original.bit_rate or sound.channels * min(max(3 * sound.rate, 32000), 96000)


def _nearest_rate(rates: Sequence[int], rate: int) -> int:
    return min((supported for supported in rates if supported >= rate), default=max(rates))


def _layout(original: Original, channels: int) -> str:
    """The source's loudspeakers if it names them, and otherwise the usual ones."""
    if original.layout.nb_channels == channels and "channels" not in original.layout.name:
        return original.layout.name
    return av.AudioLayout(f"{channels}c").name if channels <= 8 else f"{channels} channels"


def _configure(context: Any, codec: str, original: Original, sound: Sound) -> int:
    """Returns the bits that samples are to be rounded to, or 0 for floats."""
    bits = 0
    if codec not in _LOSSLESS:
        bit_rate = _bit_rate(original, sound)
        if codec == "mp2":
            bit_rate = 1000 * min(_MP2_KILOBITS, key=lambda kilobits: abs(1000 * kilobits - bit_rate))
        context.bit_rate = min(bit_rate, 256000 * sound.channels) if codec == "opus" else bit_rate
    elif not context.name.startswith("pcm_f"):
        bits = min(_BITS.get(sound.sample_type, 16), 32 if codec == "pcm" else 24)
    wanted = "s32" if bits > 16 else "s16" if bits else "flt"
    formats = context.codec.audio_formats
    context.format = next((known for known in formats if known.name.startswith(wanted)), formats[0])
    return bits


def add_track(output: Any, codec: str, original: Original, sound: Sound) -> tuple[Any, Iterator[Any]]:
    """The new stream, and its packets."""
    if codec in ("mp3", "mp2", "wmav2") and sound.channels > 2:
        raise InputError(f"{codec} holds at most two channels, and there are {sound.channels}")
    if codec in ("vorbis", "mp3"):
        return _add_from_libsndfile(output, codec, original, sound)
    name = _pcm_encoder(output.format.name, sound.sample_type) if codec == "pcm" else codec.replace("opus", "libopus")
    layout = _layout(original, sound.channels)
    layout = layout.removesuffix("(side)") if codec == "opus" else layout
    rate = _nearest_rate(av.Codec(name, "w").audio_rates or [sound.rate], sound.rate)
    track = output.add_stream(name, rate, layout=layout)
    bits = _configure(track.codec_context, codec, original, sound)

    def packets() -> Iterator[Any]:
        position = round(original.start * sound.rate)
        for block in filter(len, sound.blocks):
            values = integers(block, bits) if bits else np.ascontiguousarray(block)
            frame = av.AudioFrame.from_ndarray(values.reshape(1, -1), _FRAME_FORMATS[values.dtype.name], layout)
            frame.rate = sound.rate
            frame.time_base = Fraction(1, sound.rate)
            frame.pts = position
            position += len(block)
            yield from track.encode(frame)
        yield from track.encode(None)

    return track, packets()


def _vorbis_settings(original: Original, sound: Sound) -> dict[str, Any]:
    """libsndfile takes only a quality, so each is tried for the bit rate that its header names."""
    wanted = original.nominal or _bit_rate(original, sound)

    def distance(settings: dict[str, Any]) -> float:
        with soundfile.SoundFile(buffer := io.BytesIO(), "w", channels=sound.channels, **settings) as file:
            file.write(np.zeros((1, sound.channels), np.float32))
        (nominal,) = struct.unpack_from("<i", buffer.getvalue(), buffer.getvalue().index(b"\1vorbis") + 20)
        return abs(nominal - wanted) if nominal > 0 else abs(settings["compression_level"] - 0.5)

    choices = ({"samplerate": sound.rate, "format": "OGG", "compression_level": step / 10} for step in range(11))
    return min(choices, key=distance)


def _mp3_settings(original: Original, sound: Sound) -> dict[str, Any]:
    """libsndfile's level runs in a line from the highest bit rate to the lowest."""
    rate = _nearest_rate(_MP3_RATES, sound.rate)
    most, least = (320, 32) if rate >= 32000 else (160, 8) if rate >= 16000 else (64, 8)
    level = float(np.clip((most - _bit_rate(original, sound) / 1000) / (most - least), 0, 0.99))
    mode = "CONSTANT" if original.steady or not original.bit_rate else "AVERAGE"
    return {"samplerate": rate, "format": "MP3", "compression_level": level, "bitrate_mode": mode}


def _add_from_libsndfile(output: Any, codec: str, original: Original, sound: Sound) -> tuple[Any, Iterator[Any]]:
    """Its packets are copied. PyAV's wheels lack libvorbis, and their MP3s come out late below 32 kHz."""
    settings = (_vorbis_settings if codec == "vorbis" else _mp3_settings)(original, sound)
    copy, count = tempfile.NamedTemporaryFile(), 0  # noqa: SIM115
    with soundfile.SoundFile(copy.name, "w", channels=sound.channels, **settings) as file:
        for block in resample_blocks(sound.blocks, sound.rate, file.samplerate, (sound.channels,)):
            count += len(block)
            for start in range(0, len(block), _VORBIS_BLOCK):
                file.write(block[start : start + _VORBIS_BLOCK])
    if not count:
        raise InputError(f"the input is empty, and a file of {codec} cannot be")
    encoded = av.open(copy.name)
    (source,) = encoded.streams.audio
    track = output.add_stream_from_template(source, opaque=True)
    track.metadata.clear()

    def packets() -> Iterator[Any]:
        shift = round(original.start / float(source.time_base)) - (source.start_time or 0)
        with copy, encoded:
            for packet in encoded.demux():
                if packet.size:
                    if codec == "vorbis":  # the last packet's duration is what trims the end
                        packet.duration = min(packet.duration, count - packet.pts)
                    packet.pts = packet.pts + shift
                    packet.dts = packet.dts + shift
                    packet.stream = track
                    yield packet

    return track, packets()


def write_sphere(path: Path, sound: Sound) -> None:
    sample_type = sound.sample_type if soundfile.check_format("NIST", sound.sample_type) else "PCM_16"
    bits = _BITS.get(sample_type, 16)
    with soundfile.SoundFile(path, "w", sound.rate, sound.channels, sample_type, format="NIST") as file:
        for block in sound.blocks:
            file.write(integers(block, bits))
