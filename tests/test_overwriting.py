import os
import shutil

import pytest
import soundfile

from helpers import hiss, hushmm, refusal, run
from hushmm.io import ownership


@pytest.fixture
def folder(tmp_path):
    """Two recordings, and a data directory of each."""
    for seed, name in enumerate("ab"):
        soundfile.write(tmp_path / f"{name}.wav", hiss(8000, -30, seed), 8000)
        (tmp_path / name).mkdir()
        (tmp_path / name / "wav.scp").write_text(f"{name} {tmp_path}/{name}.wav\n")
        (tmp_path / name / "text").write_text(f"{name} one\n")
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("arguments", [["a.wav", "b.wav"], ["a", "b"], ["--plot=a/text", "a.wav", "c.wav"]])
def test_what_the_command_did_not_write_needs_overwrite(folder, arguments):
    before = contents(folder)
    assert refusal("enhance", *arguments, cwd=folder).endswith("or pass --overwrite")
    assert contents(folder) == before


@pytest.mark.parametrize("arguments", [["a.wav", "b.wav"], ["a", "b"]])
def test_overwrite_replaces_and_then_a_plain_rerun_works(folder, arguments):
    before = contents(folder)
    hushmm("enhance", "--overwrite", *arguments, cwd=folder)
    assert contents(folder) != before
    hushmm("enhance", *arguments, cwd=folder)


@pytest.mark.parametrize("change", ["edit", "copy over", "rename"])
def test_an_output_that_the_user_changed_is_theirs(folder, change):
    hushmm("enhance", "a.wav", "out.wav", cwd=folder)
    if change == "rename":
        (folder / "out.wav").rename(folder / "keep.wav")
    elif change == "copy over":
        shutil.copyfile(folder / "b.wav", folder / "out.wav")
    else:
        with (folder / "out.wav").open("r+b") as file:
            file.write(b"RIFF")
    assert "--overwrite" in refusal("enhance", "a.wav", "keep.wav" if change == "rename" else "out.wav", cwd=folder)


def test_a_file_system_with_coarse_times_gets_a_note(folder, monkeypatch):
    os.utime(folder / "a.wav", (10**9, 10**9))
    monkeypatch.setattr(os, "utime", lambda *arguments, **keywords: None)
    ownership.sign(folder / "a.wav", "us")
    assert ownership.is_signed(folder / "a.wav", "us")
    assert not ownership.is_signed(folder / "a.wav", "them")


def test_an_input_is_never_replaced(folder):
    (folder / "link.wav").symlink_to("a.wav")
    before = contents(folder)
    for arguments in (
        ["a.wav", "a.wav"],
        ["a.wav", "link.wav"],
        ["a.wav", "."],
        ["a", "a"],
        ["--noise=b.wav", "a.wav", "b.wav"],
    ):
        assert "is an input" in refusal("enhance", "--overwrite", *arguments, cwd=folder)
    with (folder / "a.wav").open("rb") as file:
        assert "is an input" in refusal("enhance", "--overwrite", "-", "a.wav", cwd=folder, stdin=file)
    assert contents(folder) == before


@pytest.mark.parametrize(
    "command",
    [
        "cat 'o ut/wav/a.wav'",
        "cat <o\\ ut/wav/a.wav",
        'cat "$WHERE"/a.wav',
        "dd if=o*/wav/?.wav",
        "cd o*/wav; cat a.wav",
    ],
)
def test_a_recording_behind_a_pipe_is_an_input_too(folder, command):
    hushmm("enhance", "a", "o ut", cwd=folder)
    (folder / "a.wav").unlink()
    (folder / "a/wav.scp").write_text(f"a {command} |\n")
    assert "is an input" in refusal(
        "enhance", "--overwrite", "a", "o ut", cwd=folder, env=os.environ | {"WHERE": "o ut/wav"}
    )


def test_a_replaced_file_keeps_its_mode(folder):
    (folder / "b.wav").chmod(0o600)
    hushmm("enhance", "--overwrite", "a.wav", "b.wav", cwd=folder)
    assert (folder / "b.wav").stat().st_mode & 0o777 == 0o600


def test_a_ctm_replaces_only_an_earlier_ctm(tiny, folder):
    command = ("recognize", "--model", tiny / "exp/tiny/vts")
    assert "is an input" in refusal(*command, "--overwrite", "--ctm=a/text", "a", cwd=folder)
    assert "is an input" in refusal(*command, "--overwrite", "--ctm=a.wav", "a", cwd=folder)
    assert "--overwrite" in refusal(*command, "--ctm=b/text", "a", cwd=folder)
    hushmm("enhance", "a", "out", cwd=folder)
    assert "--overwrite" in refusal(*command, "--ctm=out/text", "a", cwd=folder)
    for _ in range(2):
        hushmm(*command, "--ctm=ctm", tiny / "data/tiny/test/wav/alto-test-000.wav", cwd=folder)


@pytest.mark.parametrize("script", ["steps/import_data.py", "utils/subset_data_dir.py"])
def test_scripts_spare_a_hand_made_data_directory(folder, script):
    assert "did not write it" in run(script, folder / "a", folder / "b", ok=False).stderr
    assert (folder / "b/text").read_text() == "b one\n"
    for _ in range(2):
        run(script, folder / "a", folder / "new")
