import numpy as np
import pytest
import soundfile

from helpers import hiss, run
from hushmm.base import InputError
from hushmm.io.objects import MATRIX
from hushmm.io.streams import read_mapping
from hushmm.io.tables import read_table
from hushmm.io.utterances import read_utterances

SAMPLES = hiss(16000, -20)


@pytest.fixture
def data(tmp_path):
    """Segments over a pipe and over a path with a space, unsorted, and saved on Windows."""
    folder = tmp_path / "data"
    folder.mkdir()
    soundfile.write(tmp_path / "one take.flac", SAMPLES, 8000)
    soundfile.write(tmp_path / "two.sph", SAMPLES, 8000, format="NIST")
    tables = {
        "wav.scp": f"r1 {tmp_path}/one take.flac\nr2\tcat {tmp_path}/two.sph |\n",
        "segments": "zoë-1 r2 1 -1\nal-1 r1 0.10007 0.5\nal-2 r2 0 2.3\n",
        "text": "al-1 zwölf\n\nal-2\nzoë-1 a  b",
        "utt2spk": "al-1 al\nal-2 al\nzoë-1 zoë\n",
    }
    for name, text in tables.items():
        (folder / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    return folder


def test_segments_are_cut_as_kaldi_cuts_them(data):
    found = {key: audio.samples for key, audio in read_utterances(data)}
    for key, piece in {"al-1": SAMPLES[801:4000], "al-2": SAMPLES, "zoë-1": SAMPLES[8000:]}.items():
        np.testing.assert_allclose(found[key], piece, atol=1e-4)
    for line, cause in (("u r1 1 0.5", "not in order"), ("u r1 0 3", "beyond"), ("u r9 0 1", "no recording")):
        (data / "segments").write_text(line)
        with pytest.raises(InputError, match=f"segments: u: .*{cause}"):
            list(read_utterances(data))


def test_validation_shows_the_lines_and_fixing_keeps_a_backup(data):
    (data / "utt2spk").write_text("al-1 al\nzoë-1 zoë\nzz zz\n")
    before, message = (data / "text").read_bytes(), run("utils/validate_data_dir.py", data, ok=False).stderr
    for part in (
        "segments:2: not in sorted order: al-1 r1",
        "byte order mark",
        "no line for the utterance 'al-2'",
        "utt2spk:3: zz zz",
    ):
        assert part in message
    assert "dropped al-2" in run("utils/fix_data_dir.py", data).stdout
    run("utils/validate_data_dir.py", data)
    assert (data / ".backup/1/text").read_bytes() == before
    assert (data / "spk2utt").read_text() == "al al-1\nzoë zoë-1\n"


def test_split_subset_and_combine(data, tmp_path):
    run("utils/split_data_dir.py", data, 2)
    assert list(read_mapping(data / "split2/1/text")) == ["al-1", "al-2"]
    run("utils/split_data_dir.py", data, 3)
    run("utils/combine_data_dirs.py", tmp_path / "all", *sorted((data / "split3").iterdir()))
    assert read_mapping(tmp_path / "all/segments") == read_mapping(data / "segments") | {"zoë-1": "r2 1 2"}
    run("utils/subset_data_dir.py", "--speakers=al", "--exclude", data, tmp_path / "rest")
    assert list(read_mapping(tmp_path / "rest/wav.scp")) == ["r2"]
    assert "is an input" in run("utils/subset_data_dir.py", "--count=1", data, data, ok=False).stderr
    assert "cannot be split" in run("utils/split_data_dir.py", data, 4, ok=False).stderr


def test_a_key_cannot_lead_out_of_the_output_folder(data, tmp_path):
    for name in ("text", "utt2spk"):
        (data / name).unlink()
    (data / "segments").write_text("../../x r1 0 1\n")
    run("steps/import_data.py", "--sample-frequency=16000", data, tmp_path / "out")
    assert [soundfile.info(path).frames for path in (tmp_path / "out/wav").iterdir()] == [16000]


def test_segments_come_sorted_when_speakers_share_recordings(data):
    (data / "segments").write_text("al-1 r2 1 2\nal-2 r1 0.5 1.5\nzoë-1 r1 0 1\nzoë-2 r2 0 -1\n")
    found = list(read_utterances(data))
    assert [key for key, _ in found] == ["al-1", "al-2", "zoë-1", "zoë-2"]
    for (_, audio), piece in zip(found, (SAMPLES[8000:], SAMPLES[4000:12000], SAMPLES[:8000], SAMPLES), strict=True):
        np.testing.assert_allclose(audio.samples, piece, atol=1e-4)


@pytest.fixture
def valid(data):
    run("utils/fix_data_dir.py", data)
    return data


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("segments", "al-1 r1 0 -1\nal-2 r2 0 1\nzoë-1 r2 0 1\n", "a real end"),
        ("segments", "al-1 r1 0 1 0\nal-2 r2 0 1\nzoë-1 r2 0 1\n", "a real end"),
        ("segments", "al-1 r1 0 1\nal-2 r1 0 1\nzoë-1 r1 0 1\n", "no utterance has this recording"),
        ("spk2gender", "al M\nzoë f\n", "expected m or f"),
        ("spk2gender", "al m\nbo m\nzoë f\n", "no utterance has this speaker"),
        ("utt2dur", "al-1 0\nal-2 1\nzoë-1 1\n", "seconds above 0"),
        ("utt2num_frames", "al-1 1.5\nal-2 1\nzoë-1 1\n", "whole number"),
        ("reco2file_and_channel", "r1 one A\nr2 two left\n", "A or B"),
        ("vad.scp", "al-1 vad.ark:1\n", "no line for the utterance 'al-2'"),
        ("text", "al-1 a\nal-2 b\nzoë-1 c", "last line has no end"),
    ],
)
def test_the_validator_refuses_what_kaldis_does(valid, name, text, cause):
    (valid / name).write_text(text)
    assert cause in run("utils/validate_data_dir.py", valid, ok=False).stderr


def test_fixing_filters_vad_and_combining_writes_real_ends(valid, tmp_path):
    (valid / "vad.scp").write_text("al-1 vad.ark:1\nal-2 vad.ark:2\nold vad.ark:3\nzoë-1 vad.ark:4\n")
    run("utils/fix_data_dir.py", valid)
    assert list(read_mapping(valid / "vad.scp")) == ["al-1", "al-2", "zoë-1"]
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain/wav.scp").write_text(f"zz {tmp_path}/two.sph\n")
    run("utils/combine_data_dirs.py", tmp_path / "all", valid, tmp_path / "plain")
    assert read_mapping(tmp_path / "all/segments")["zz"] == "zz 0 2"
    run("utils/validate_data_dir.py", tmp_path / "all")


def test_ids_of_unequal_width_get_the_advice_to_pad_them(tmp_path):
    for name, text in {
        "wav.scp": "13_1 a\n1_2 b\n",
        "utt2spk": "13_1 13\n1_2 1\n",
        "spk2utt": "1 1_2\n13 13_1\n",
    }.items():
        (tmp_path / name).write_text(text)
    assert "pad the speaker ids" in run("utils/validate_data_dir.py", tmp_path, ok=False).stderr


def test_mfcc_conf_may_downsample_but_not_ask_for_what_is_not_implemented(data, tmp_path):
    command = ("steps/make_features.py", f"--config={tmp_path}/conf", data, f"ark:{tmp_path}/mfcc")
    (tmp_path / "conf").write_text("--sample-frequency=4000.0\n--allow-downsample=true\n")
    run(*command)
    assert dict(read_table(f"ark:{tmp_path}/mfcc", MATRIX))["al-2"].shape == (198, 13)
    (tmp_path / "conf").write_text("--window-type=hamming\n")
    assert "conf:1: --window-type: only Kaldi's default, 'povey'," in run(*command, ok=False).stderr
