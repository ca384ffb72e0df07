import numpy as np
import pytest
import soundfile

from helpers import hiss, run
from hushmm.base import InputError
from hushmm.io.tables import read_mapping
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
    for part in ("segments:2: not in sorted order: al-1 r1", "no line for the utterance 'al-2'", "utt2spk:3: zz zz"):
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
    assert read_mapping(tmp_path / "all/segments") == read_mapping(data / "segments")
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
