import gzip
import pickle
import struct

import kaldiio
import numpy as np
import pytest
import soundfile

from helpers import hiss
from hushmm.base import InputError
from hushmm.io.audio import WAVE, Audio, read_audio, write_wav
from hushmm.io.objects import INT_VECTOR, MATRIX, POSTERIOR, VECTOR, WORDS, Posterior
from hushmm.io.tables import lookup, read_object, read_table, write_entries, write_table

MATRICES = {"é": np.arange(12, dtype="f").reshape(4, 3) / 7, "b": np.ones((1, 2), "f"), "c": np.zeros((0, 0), "f")}


@pytest.mark.parametrize("flags", ["ark,scp", "ark,scp,t"])
@pytest.mark.parametrize(
    ("codec", "entries"),
    [
        (MATRIX, MATRICES),
        (VECTOR, {"a": np.array([0, 0.5], "f"), "b": np.zeros(0, "f")}),
        (INT_VECTOR, {"a": np.array([4]), "b": np.zeros(0, int), "c": np.array([-1, 7])}),
        (WORDS, {"a": ["zwölf", "x"], "b": [], "c": ["y"]}),
    ],
)
def test_round_trip(tmp_path, flags, codec, entries):
    write_entries(f"{flags}:{tmp_path}/a b.ark,{tmp_path}/a.scp", codec, entries)
    for rspecifier in (f"ark,s,cs:{tmp_path}/a b.ark", f"scp:{tmp_path}/a.scp", f"ark:cat '{tmp_path}/a b.ark' |"):
        np.testing.assert_equal(dict(read_table(rspecifier, codec)), entries)


@pytest.mark.parametrize("flags", ["ark", "ark,t"])
def test_posteriors_round_trip(tmp_path, flags):
    dense = np.array([[0.75, 0, 0.25], [0, 0, 0], [0, 1, 0]], "f")
    write_entries(f"{flags}:{tmp_path}/p.gz", POSTERIOR, {"u": Posterior.from_dense(dense)})
    np.testing.assert_array_equal(dict(read_table(f"ark:{tmp_path}/p.gz", POSTERIOR))["u"].dense(3), dense)
    assert gzip.decompress((tmp_path / "p.gz").read_bytes()).startswith(b"u ")


@pytest.mark.parametrize("compression", [None, 2, 3, 5])
def test_what_kaldiio_writes_is_read_with_ranges(tmp_path, rng, compression):
    matrix = rng.normal(size=(20, 4)).astype("f")
    kaldiio.save_ark(f"{tmp_path}/a.ark", {"u": matrix}, compression_method=compression)
    (tmp_path / "a.scp").write_text(f"u {tmp_path}/a.ark:2[2:9,1:3]\n")
    np.testing.assert_allclose(dict(read_table(f"scp:{tmp_path}/a.scp", MATRIX))["u"], matrix[2:10, 1:], atol=0.03)
    (tmp_path / "a.scp").write_text(f"u {tmp_path}/a.ark:2[10:23]\n")
    with pytest.raises(InputError, match="does not fit"):
        list(read_table(f"scp:{tmp_path}/a.scp", MATRIX))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"u PKL" + pickle.dumps([1]), "not "),
        (b"u \0BFV \4" + struct.pack("<i", 3) + bytes(8), "truncated"),
        (b"u \0BFM " + struct.pack("<BiBi", 4, 2**30, 4, 2**30), "impossible size"),
        (b"u \0BCM " + struct.pack("<ffii", 0, 1, 2**31 - 1, 5), "impossible size"),
        (b"u [ 1 nan ]\n", "NaN"),
        (b"u [ 1 2\n", "truncated"),
        (b"u [ 1 ]\nu [ 2 ]\n", "twice"),
    ],
)
def test_a_bad_archive_is_named_with_its_key_and_cause(tmp_path, content, cause):
    (tmp_path / "bad.ark").write_bytes(content)
    with pytest.raises(InputError, match=f"bad.ark: u: .*{cause}"):
        list(read_table(f"ark:{tmp_path}/bad.ark", VECTOR))


def test_failed_pipes_are_errors(tmp_path):
    (tmp_path / "a.scp").write_text("u echo '[ 1 ]'; exit 3 |\n")
    for rspecifier in ("ark:false |", "ark:false | cat |", f"scp:{tmp_path}/a.scp"):
        with pytest.raises(InputError, match="failed with status"):
            list(read_table(rspecifier, VECTOR))
    with pytest.raises(InputError, match="status"), lookup("ark:echo 'u [ 1 ]'; exit 3 |", VECTOR) as take:
        take("u")
    with pytest.raises(InputError, match="status"):
        write_entries("ark:| false", MATRIX, MATRICES)


def test_a_failed_write_leaves_the_old_files(tmp_path):
    (tmp_path / "a.ark").write_text("old")
    with (
        pytest.raises(InputError, match="white space"),
        write_table(f"ark,scp:{tmp_path}/a.ark,{tmp_path}/a.scp", MATRIX) as write,
    ):
        write("a", np.eye(2))
        write("b c", np.eye(2))
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.ark": "old"}
    with pytest.raises((InputError, OSError), match="No space"):
        write_entries("ark:/dev/full", MATRIX, MATRICES)


@pytest.mark.parametrize(
    "kind", ["wav PCM_U8", "wav PCM_16", "wav PCM_24", "wav FLOAT", "wav ULAW", "flac PCM_16", "nist PCM_16"]
)
def test_audio_has_one_scale(tmp_path, kind):
    samples, path = hiss(500, -20), tmp_path / f"a.{kind.split()[0]}"
    soundfile.write(path, samples, 8000, kind.split()[1])
    for name in (path, f"cat {path} |"):
        np.testing.assert_allclose(read_audio(name).samples, samples, atol=0.012)


def test_streamed_truncated_loud_and_archived_audio(tmp_path):
    loud = Audio(np.array([0, 2, -1] * 50, "f"), 8000)
    write_wav(tmp_path / "a.wav", loud)
    np.testing.assert_allclose(read_audio(tmp_path / "a.wav").samples, loud.samples / 2, atol=1e-4)
    data = (tmp_path / "a.wav").read_bytes()
    for length in (bytes(4), b"\xff" * 4):
        (tmp_path / "b.wav").write_bytes(data[:4] + length + data[8:40] + length + data[44:])
        assert len(read_audio(tmp_path / "b.wav").samples) == 150
    (tmp_path / "b.wav").write_bytes(data[:-40])
    with pytest.raises(InputError, match="truncated"):
        read_audio(tmp_path / "b.wav")
    write_entries(f"ark:{tmp_path}/w.ark", WAVE, {"a": loud, "b": Audio(loud.samples[:0], 8000), "c": loud})
    assert [len(audio.samples) for _, audio in read_table(f"ark:{tmp_path}/w.ark", WAVE)] == [150, 0, 150]


def test_a_row_range_may_overshoot_by_three_as_in_kaldi(tmp_path):
    write_entries(f"ark:{tmp_path}/a.ark", MATRIX, {"u": MATRICES["é"]})
    np.testing.assert_array_equal(read_object(f"{tmp_path}/a.ark:2[2:6]", MATRIX), MATRICES["é"][2:])
    for ranges in ("2:7", "4:5", "0:1,0:3"):
        with pytest.raises(InputError, match="does not fit"):
            read_object(f"{tmp_path}/a.ark:2[{ranges}]", MATRIX)
