import io
import struct

import numpy as np
import pytest
import soundfile

from helpers import hiss, speech
from hushmm.base import InputError
from hushmm.io.audio import read_audio
from hushmm.io.media import wav
from hushmm.io.media.sound import Sound
from media import encode, picture, samples_of

SPEECH = speech(16000) + hiss(len(speech(16000)), -40)
CODECS = {
    "mp3": ("mp3", "libmp3lame"),
    "m4a": ("mp4", "aac"),
    "aac": ("adts", "aac"),
    "webm": ("webm", "libopus"),
    "opus": ("ogg", "libopus"),
    "flac": ("flac", "flac"),
}


def written(kind, subtype=None, samples=SPEECH):
    soundfile.write(file := io.BytesIO(), samples, 16000, subtype, format=kind)
    return file.getvalue()


def with_size(data, size):
    return data[:4] + struct.pack("<I", min(size + 36, 0xFFFFFFFF)) + data[8:40] + struct.pack("<I", size) + data[44:]


@pytest.fixture(params=["file", "pipe"])
def read(request, tmp_path):
    def from_bytes(data):
        (tmp_path / "audio").write_bytes(data)
        return read_audio(tmp_path / "audio" if request.param == "file" else f"cat {tmp_path}/audio |")

    return from_bytes


def seconds(audio):
    return pytest.approx(len(audio.samples) / audio.rate, abs=0.15)


@pytest.mark.parametrize("size", [0, 1000, 0x7FFFF000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF])
def test_a_wavs_bytes_count_for_more_than_its_size_field(read, size):
    np.testing.assert_allclose(read(with_size(written("WAV"), size)).samples, SPEECH, atol=1e-4)


@pytest.mark.parametrize("ending", [b"", wav.chunk(b"LIST", b"INFO" + bytes(301)), b"TAG" + bytes(125), bytes(6)])
def test_a_size_field_may_wrap_and_tags_may_follow(read, monkeypatch, ending):
    assert len(read(written("WAV") + ending).samples) == len(SPEECH)
    monkeypatch.setattr(wav, "_WRAP", 1 << 14)
    assert len(read(with_size(written("WAV"), 2 * len(SPEECH) % (1 << 14)) + ending).samples) == len(SPEECH)


def test_a_header_for_more_than_4_gb_is_rf64_unless_kaldi_must_read_it():
    sound = Sound(48000, 2, iter(()))
    long, for_kaldi = (wav.make_header(sound, 5 << 30, roomy=roomy) for roomy in (True, False))
    assert long.startswith(b"RF64") and struct.unpack_from("<Q", long, 28) == (5 << 30,)
    assert for_kaldi.startswith(b"RIFF\xff\xff\xff\xff") and for_kaldi.endswith(b"data\xff\xff\xff\xff")


@pytest.mark.parametrize(
    ("kind", "subtype"),
    [("WAV", name) for name in (*wav.SAMPLE_TYPES, "IMA_ADPCM")]
    + [("WAVEX", "PCM_24"), ("RF64", "PCM_16"), ("W64", "FLOAT"), ("AIFF", "PCM_24"), ("AIFF", "PCM_S8")]
    + [("AU", "ULAW"), ("NIST", "PCM_16"), ("CAF", "PCM_32"), ("FLAC", "PCM_24"), ("OGG", "VORBIS")],
)
def test_samples_are_those_that_libsndfile_finds(read, kind, subtype):
    expected = soundfile.read(io.BytesIO(data := written(kind, subtype)))[0]
    np.testing.assert_allclose(read(data).samples, expected, atol=1e-6 if subtype != "IMA_ADPCM" else 0.02)


@pytest.mark.parametrize("name", CODECS)
def test_compressed_audio_is_read_whole_even_with_no_length_in_its_header(read, name):
    assert seconds(read(encode(SPEECH, 16000, *CODECS[name], piped=name != "m4a"))) == len(SPEECH) / 16000


def test_a_variable_bit_rate_does_not_shorten_an_mp3(read):
    loud, quiet = (encode(SPEECH, 44100, *CODECS["mp3"], piped=True, bit_rate=rate) for rate in (320000, 32000))
    assert seconds(read(loud + quiet[quiet.index(b"\xff\xfb") :])) == 2 * len(SPEECH) / 44100


@pytest.mark.parametrize("name", ["mp3", "mp3 with a cover", "aac", "opus", "flac", "wav", "vorbis"])
def test_joined_files_are_read_to_the_end(read, name):
    def one():
        if name in ("wav", "vorbis"):
            return written("WAV" if name == "wav" else "OGG")
        return encode(SPEECH, 16000, *CODECS[name.split()[0]], cover="cover" in name)

    audio = read(one() + one())
    assert len(audio.samples) / audio.rate == pytest.approx(2 * len(SPEECH) / 16000, abs=0.3)


def test_joined_mp3s_may_differ_in_rate(read):
    joined = encode(SPEECH, 16000, *CODECS["mp3"]) + encode(SPEECH, 32000, *CODECS["mp3"])
    assert len(read(joined).samples) == pytest.approx(1.5 * len(SPEECH), abs=4000)


@pytest.mark.parametrize("name", [*CODECS, "piped mp3", "piped webm", "piped flac", "WAV", "OGG", "NIST", "AIFF", "AU"])
def test_a_cut_off_file_is_refused(read, name):
    data = written(name) if name.isupper() else encode(SPEECH, 16000, *CODECS[name.split()[-1]], piped="piped" in name)
    with pytest.raises(InputError, match=r"audio.*: (truncated|.*cut off|not readable)"):
        read(data[: len(data) * 2 // 3 + 1])


def test_a_gap_in_a_videos_sound_stays_a_gap(read):
    audio = read(encode(SPEECH, 16000, "matroska", "aac", video="mpeg4", gap=2))
    assert seconds(audio) == len(SPEECH) / 16000 + 2


def test_what_is_not_audio_is_called_that(read):
    for data in (b"", b"some words\n" * 100, picture()):
        with pytest.raises(InputError, match="not readable as audio"):
            read(data)


def test_a_failed_command_is_named_before_its_output_is(tmp_path):
    (tmp_path / "a.wav").write_bytes(written("WAV"))
    for command in ("false", f"cat {tmp_path}/a.wav; false"):
        with pytest.raises(InputError, match="failed with status 1"):
            samples_of(f"{command} |")


def test_a_silent_first_channel_is_not_taken_for_the_speech(read):
    with pytest.raises(InputError, match="the first channel is silent; choose channel 1"):
        read(written("WAV", samples=np.column_stack([0 * SPEECH, SPEECH])))
