"""What each file suffix stands for."""

from typing import NamedTuple


class Format(NamedTuple):
    muxer: str  # FFmpeg's name
    codecs: tuple[str, ...]  # the input's codec is kept if it is among these; otherwise the first is taken
    video: bool = False
    cover: bool = False  # whether it takes a picture as a stream


_LOSSY = ("aac", "mp3", "opus", "ac3", "eac3")
_MP4 = Format("mp4", (*_LOSSY, "alac", "flac"), video=True, cover=True)
_M4A = Format("mp4", ("aac", "alac", "opus", "flac"), cover=True)
_MKV = Format("matroska", (*_LOSSY, "vorbis", "mp2", "flac", "alac", "pcm"), video=True)
_OGG = Format("ogg", ("vorbis", "opus", "flac"))
_AIFF = Format("aiff", ("pcm",), cover=True)
_TS = Format("mpegts", (*_LOSSY, "mp2"), video=True)

FORMATS = {
    ".wav": Format("wav", ("pcm",)),
    ".sph": Format("nistsphere", ("pcm",)),
    ".flac": Format("flac", ("flac",), cover=True),
    ".mp3": Format("mp3", ("mp3",), cover=True),
    ".ogg": _OGG,
    ".oga": _OGG,
    ".opus": Format("ogg", ("opus",)),
    ".m4a": _M4A,
    ".m4b": _M4A,
    ".aac": Format("adts", ("aac",)),
    ".aif": _AIFF,
    ".aiff": _AIFF,
    ".aifc": _AIFF,
    ".au": Format("au", ("pcm",)),
    ".caf": Format("caf", ("pcm", "alac")),
    ".w64": Format("w64", ("pcm",)),
    ".wv": Format("wv", ("wavpack",)),
    ".ac3": Format("ac3", ("ac3",)),
    ".mp2": Format("mp2", ("mp2",)),
    ".wma": Format("asf", ("wmav2",)),
    ".mka": _MKV._replace(video=False),
    ".mp4": _MP4,
    ".m4v": _MP4,
    ".mov": Format("mov", ("aac", "alac", "mp3", "ac3", "pcm"), video=True),
    ".3gp": Format("3gp", ("aac",), video=True),
    ".mkv": _MKV,
    ".webm": Format("webm", ("opus", "vorbis"), video=True),
    ".avi": Format("avi", ("mp3", "ac3", "aac", "mp2", "pcm"), video=True),
    ".wmv": Format("asf", ("wmav2",), video=True),
    ".flv": Format("flv", ("aac", "mp3"), video=True),
    ".mpg": Format("mpeg", ("mp2", "mp3", "ac3"), video=True),
    ".ts": _TS,
    ".mts": _TS,
}
VIDEO_SUFFIXES = {suffix for suffix, kind in FORMATS.items() if kind.video} - {".ts"}  # which is also TypeScript's
AUDIO_SUFFIXES = {suffix for suffix, kind in FORMATS.items() if not kind.video} | {".amr", ".ape"}
