import io

import av
import numpy as np
import pytest
import soundfile

from helpers import hiss, speech
from hushmm.base import InputError
from hushmm.cli import enhance
from hushmm.enhancement.options import EnhanceOptions
from hushmm.io.media import writer
from hushmm.io.media.formats import FORMATS
from hushmm.io.media.wav import chunk
from hushmm.signal.mixing import level_db
from media import encode, onset, packets_of, picture, samples_of

SPEECH = speech(48000)
NOISY = SPEECH + hiss(len(SPEECH), -45)
TAGS = {"title": "Zwölf <b>", "artist": "A & B"}


@pytest.fixture
def cleaned(tmp_path):
    """Writes the bytes, enhances them, and gives both paths."""

    def clean(data, suffix, new_suffix=None, **options):
        source, target = tmp_path / f"in{suffix}", tmp_path / f"out{new_suffix or suffix}"
        source.write_bytes(data)
        enhance.main(EnhanceOptions(**options), str(source), str(target))
        return source, target

    return clean


def wav_bytes(samples=NOISY, rate=48000, subtype="PCM_16", kind="WAV"):
    soundfile.write(file := io.BytesIO(), samples, rate, subtype, format=kind)
    return file.getvalue()


def tags_of(path):
    with av.open(str(path)) as container:
        return {name.lower(): text for name, text in (container.metadata | container.streams.audio[0].metadata).items()}


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_holds_the_whole_sound(cleaned, suffix):
    _, target = cleaned(wav_bytes(np.column_stack([NOISY, NOISY / 2])), ".wav", suffix, max_attenuation=0)
    found = samples_of(target)
    assert found.shape == (pytest.approx(len(NOISY), abs=2500), 2)
    assert level_db(found[:, 1]) == pytest.approx(level_db(NOISY / 2), abs=1)


@pytest.mark.parametrize("suffix", [".mp3", ".m4a", ".ogg", ".opus", ".flac", ".aiff"])
@pytest.mark.parametrize("rate", [16000, 48000])
def test_the_common_formats_keep_length_and_alignment(cleaned, suffix, rate):
    samples = speech(48000 if suffix == ".opus" else rate)
    _, target = cleaned(wav_bytes(samples, 48000 if suffix == ".opus" else rate), ".wav", suffix, max_attenuation=0)
    assert level_db(samples_of(target)[:, 0] - samples) < level_db(samples) - 10


@pytest.mark.parametrize(
    ("suffix", "muxer", "codec", "bit_rate"),
    [(".mp3", "mp3", "libmp3lame", rate) for rate in (48000, 320000)]
    + [(".m4a", "mp4", "aac", 96000), (".opus", "ogg", "libopus", 24000), (".webm", "webm", "libopus", 128000)],
)
def test_the_bit_rate_and_tags_are_kept(cleaned, suffix, muxer, codec, bit_rate):
    source, target = cleaned(encode(NOISY, 48000, muxer, codec, bit_rate=bit_rate, tags=TAGS), suffix)
    assert target.stat().st_size == pytest.approx(source.stat().st_size, rel=0.3)
    assert tags_of(target).items() >= TAGS.items()


@pytest.mark.parametrize("level", [0.1, 0.9])
def test_vorbis_keeps_its_quality(cleaned, level):
    with soundfile.SoundFile(file := io.BytesIO(), "w", 48000, 1, format="OGG", compression_level=level) as sound:
        sound.write(NOISY[:50000])
    source, target = cleaned(file.getvalue(), ".ogg", max_attenuation=0)
    assert target.stat().st_size == pytest.approx(source.stat().st_size, rel=0.1)


@pytest.mark.parametrize("suffix", [".mp3", ".m4a", ".flac", ".ogg", ".opus", ".mka"])
def test_the_cover_and_tags_go_into_any_format_that_has_them(cleaned, suffix):
    _, target = cleaned(encode(NOISY, 48000, "flac", "flac", cover=True, tags=TAGS), ".flac", suffix)
    assert [data for data, _ in packets_of(target, "video")] == [picture()]
    assert tags_of(target).items() >= TAGS.items()


def test_tags_cross_between_wav_and_other_formats(cleaned):
    assert tags_of(cleaned(encode(NOISY, 48000, "flac", "flac", tags=TAGS), ".flac", ".wav")[1]).items() >= TAGS.items()
    assert (
        tags_of(cleaned(encode(NOISY, 48000, "wav", "pcm_s16le", tags=TAGS), ".wav", ".mp3")[1]).items() >= TAGS.items()
    )


def test_a_broadcast_wav_keeps_its_time_code_and_notes(cleaned):
    bext, notes, data = (
        chunk(b"bext", bytes(338) + (172800000).to_bytes(8, "little") + bytes(256)),
        chunk(b"iXML", b"<a/>\n"),
        wav_bytes(),
    )
    _, target = cleaned(data[:36] + bext + data[36:] + notes, ".wav")
    assert tags_of(target)["time_reference"] == "172800000"
    assert target.read_bytes().endswith(notes)
    assert int.from_bytes(target.read_bytes()[4:8], "little") == target.stat().st_size - 8
    assert soundfile.info(target).frames == len(NOISY)


@pytest.mark.parametrize("delay", [0, 0.5])
@pytest.mark.parametrize(
    ("suffix", "muxer", "video", "codec"),
    [
        (".mp4", "mp4", "mpeg4", "aac"),
        (".mov", "mov", "mpeg4", "aac"),
        (".mkv", "matroska", "mpeg4", "aac"),
        (".mp4", "mp4", "mpeg4", "libmp3lame"),
        (".webm", "webm", "libvpx", "libopus"),
    ],
)
def test_video_keeps_its_picture_untouched_and_in_sync(cleaned, suffix, muxer, video, codec, delay):
    source, target = cleaned(encode(NOISY, 48000, muxer, codec, video=video, delay=delay), suffix, max_attenuation=0)
    assert packets_of(target, "video") == packets_of(source, "video")
    assert onset(target) == pytest.approx(onset(source), abs=0.003)


def test_a_picture_that_the_format_cannot_hold_is_not_dropped(cleaned):
    with pytest.raises(InputError, match="keep the input's suffix"):
        cleaned(encode(NOISY, 48000, "mp4", "aac", video="mpeg4"), ".mp4", ".webm")


def test_ogg_at_384_khz_keeps_its_rate(cleaned):
    _, target = cleaned(wav_bytes(NOISY, 384000), ".wav", ".ogg")
    assert len(samples_of(target)) == len(NOISY)


def test_a_wav_that_outgrows_its_size_fields_moves_up_whole(cleaned, monkeypatch):
    expected = samples_of(cleaned(wav_bytes(), ".wav")[1])
    monkeypatch.setattr(writer, "_RIFF_BYTES", 1000)
    _, target = cleaned(wav_bytes(), ".wav")
    assert target.read_bytes()[12:16] == b"JUNK"
    np.testing.assert_array_equal(soundfile.read(target, dtype="float32", always_2d=True)[0], expected)


def test_a_streamed_flac_becomes_a_wav_that_kaldi_reads(tmp_path):
    (tmp_path / "a.flac").write_bytes(encode(NOISY, 48000, "flac", "flac", piped=True, tags=TAGS))
    (tmp_path / "wav.scp").write_text(f"a cat {tmp_path}/a.flac |\n")
    enhance.main(EnhanceOptions(), str(tmp_path), str(tmp_path / "out"))
    assert (tmp_path / "out/wav/a.wav").read_bytes()[:44] == wav_bytes()[:44]
