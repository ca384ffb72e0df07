"""A copy of a container with new sound: the picture, the other tracks, the tags and the cover stay as they are."""

import base64
import heapq
import shutil
import struct
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import soundfile

from hushmm.base import InputError, log
from hushmm.io.media.containers import heard, main_track, open_container
from hushmm.io.media.encoding import add_track, choose_codec, describe, write_sphere
from hushmm.io.media.formats import Format
from hushmm.io.media.sound import Sound
from hushmm.io.media.wav import chunk

# These describe the old encoding, or its loudness.
_STALE_TAGS: tuple[str, ...] = (
    "encoder",
    "major_brand",
    "minor_version",
    "compatible_brands",
    "duration",
    "itunsmpb",
    "itunnorm",
)
_STALE_TAGS += ("replaygain_", "r128_", "bps", "number_of_", "_statistics", "vendor_id", "tlen")
_INFO_NAMES = {"title": b"INAM", "artist": b"IART", "album": b"IPRD", "comment": b"ICMT", "date": b"ICRD"}
_INFO_NAMES |= {"genre": b"IGNR", "copyright": b"ICOP", "track": b"IPRT", "language": b"ILNG"}
_MUXER_OPTIONS = {"aiff": {"write_id3v2": "1"}, "adts": {"write_id3v2": "1"}}
_FRONT_COVER = 3


@contextmanager
def _opened(source: Path) -> Iterator[Any]:
    with source.open("rb") as file, open_container(file) as container:
        yield container


def _fresh(tags: dict[str, str]) -> dict[str, str]:
    return {name: text for name, text in tags.items() if not name.lower().startswith(_STALE_TAGS)}


def _file_tags(container: Any) -> dict[str, str]:
    """Ogg keeps its tags with the track."""
    return _fresh(container.metadata | (main_track(container).metadata if container.format.name == "ogg" else {}))


def _is_cover(stream: Any) -> bool:
    return bool(stream.disposition & av.stream.Disposition.attached_pic)


def _report_left_out(streams: list[Any], target: Path) -> None:
    """A picture is expected to go when sound alone is asked for, and a muxer makes time codes and chapters anew."""
    for stream in streams:
        if stream.type in ("audio", "subtitle"):
            log(f"WARNING: {target} cannot hold the input's {stream.type} track {stream.index}, which is left out")


def tags_as_wav_chunks(source: Path, target: Path) -> list[bytes]:
    with heard(), _opened(source) as container:
        _report_left_out([stream for stream in container.streams.audio if stream is not main_track(container)], target)
        tags = {name.lower(): text for name, text in _file_tags(container).items()}
    entries = b"".join(chunk(code, tags[name].encode() + b"\0") for name, code in _INFO_NAMES.items() if name in tags)
    return [chunk(b"LIST", b"INFO" + entries)] if entries else []


def _picture(source: Path, index: int) -> tuple[bytes, str]:
    with _opened(source) as container:
        stream = container.streams[index]
        return bytes(next(container.demux(stream))), f"image/{stream.codec_context.name.replace('mjpeg', 'jpeg')}"


def _vorbis_picture(data: bytes, mime: str) -> str:
    """FLAC's picture block, which is how a Vorbis comment holds a cover."""
    block = struct.pack(f">II{len(mime)}s20xI", _FRONT_COVER, len(mime), mime.encode(), len(data)) + data
    return base64.b64encode(block).decode()


def _carry_over(output: Any, kind: Format, stream: Any, source: Path, track: Any) -> Any:
    """The stream's copy, if its packets are to be copied; True if it was kept otherwise; None if it cannot be kept."""
    if _is_cover(stream) and not kind.cover:
        data, mime = _picture(source, stream.index)
        if kind.muxer == "ogg":
            track.metadata["METADATA_BLOCK_PICTURE"] = _vorbis_picture(data, mime)
        elif kind.muxer == "matroska":
            output.add_attachment(f"cover.{mime.partition('/')[2]}", mime, data)
        return True
    many_tracks = kind.video or kind.muxer in ("mp4", "matroska")
    wanted = {"video": kind.video or _is_cover(stream), "audio": many_tracks, "subtitle": kind.video}
    if not wanted.get(stream.type, stream.type == "attachment" and kind.muxer == "matroska"):
        return None
    try:
        copy = output.add_stream_from_template(stream, opaque=True)
    except ValueError as error:
        if stream.type == "video" and not _is_cover(stream):
            raise InputError(f"{error}; keep the input's suffix, or choose one for sound alone") from None
        return None
    copy.disposition = stream.disposition
    copy.metadata.update(_fresh(stream.metadata))
    return copy


def _copied_packets(container: Any, copies: dict[int, Any]) -> Iterator[Any]:
    for packet in container.demux([container.streams[index] for index in copies]) if copies else ():
        if packet.size:
            packet.stream = copies[packet.stream.index]
            yield packet


def _due(packet: Any) -> float:
    return float((packet.dts if packet.dts is not None else packet.pts or 0) * packet.time_base)


def _mux(path: Path, target: Path, kind: Format, sound: Sound, source: Path) -> None:
    with _opened(source) as container:
        original = describe(container, main_track(container))
    with _opened(source) as container, av.open(str(path), "w", kind.muxer, _MUXER_OPTIONS.get(kind.muxer)) as output:
        old = main_track(container)
        others = [stream for stream in container.streams if stream is not old]
        if not (kind.video and any(not _is_cover(stream) for stream in others)) and len(container.streams.audio) == 1:
            original = original._replace(start=Fraction(0))
        ahead = [stream for stream in others if stream.index < old.index and not _is_cover(stream)]
        copies = {stream.index: _carry_over(output, kind, stream, source, None) for stream in ahead}
        track, packets = add_track(output, choose_codec(kind, original, sound), original, sound)
        copies |= {s.index: _carry_over(output, kind, s, source, track) for s in others if s.index not in copies}
        _report_left_out([stream for stream in others if copies[stream.index] is None], target)
        copies = {index: copy for index, copy in copies.items() if copy not in (None, True)}
        for index in copies:
            if container.streams[index].type == "audio":
                log(f"WARNING: {target}: sound track {index} is copied as it is; only the main one is cleaned")

        output.metadata.update(_file_tags(container))
        track.metadata.update(_file_tags(container) if kind.muxer == "ogg" else {})
        track.metadata.update(_fresh(old.metadata) if kind.video or kind.muxer in ("mp4", "matroska") else {})
        track.disposition = old.disposition
        output.set_chapters(container.chapters())
        output.start_encoding()
        for packet in heapq.merge(packets, _copied_packets(container, copies), key=_due):
            output.mux(packet)


def write_container(path: Path, target: Path, kind: Format, sound: Sound, source: Path) -> None:
    """Write to `path` what is to become `target`."""
    with heard() as messages:
        try:
            if kind.muxer == "nistsphere":
                return write_sphere(path, sound)
            _mux(path, target, kind, sound, source)
        except (av.FFmpegError, soundfile.LibsndfileError) as error:
            causes = [text.strip() for level, _, text in messages if level <= av.logging.ERROR]
            if not all(shutil.disk_usage(folder).free for folder in (path.parent, tempfile.gettempdir())):
                causes = ["No space left on device"]
            cause = causes[0] if causes else getattr(error, "strerror", error)
            raise InputError(f"cannot write {target}: {cause}") from None
