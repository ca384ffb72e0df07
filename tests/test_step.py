"""`step`, apart from any speech."""

import os

import pytest

from helpers import ROOT, run
from hushmm.workflow.code import reachable_code

COPY = "import sys\nfrom pathlib import Path\nPath(sys.argv[-1]).write_text(Path(sys.argv[1]).read_text())\n"


@pytest.fixture
def stage(tmp_path):
    """Runs calls, and returns the names of the scripts that it had to run."""
    (tmp_path / "copy.py").write_text(COPY)

    def run_stage(*calls, ok=True, options=(), **keywords):
        queue = "".join(f"{word}\0" for call in calls for word in (len(call), *call))
        done = run("utils/run_stage.py", *options, tmp_path / "exp", input=queue, ok=ok, **keywords)
        (tmp_path / "exp/jobs/outputs.json").unlink(missing_ok=True)
        return [os.path.basename(line) for line in done.stderr.splitlines()] if ok else done.stderr

    return run_stage


def test_calls_follow_their_inputs_and_an_unchanged_output_stops_the_redoing(stage, tmp_path):
    source, middle, last = (tmp_path / name for name in ("a.txt", "b.txt", "c.txt"))
    (tmp_path / "upper.sh").write_text('tr a-z A-Z < "$1" > "$2"\n')
    calls = [(tmp_path / "copy.py", middle, last), (tmp_path / "upper.sh", source, middle)]
    source.write_text("word")
    assert stage(*calls) == ["upper.sh", "copy.py"] and last.read_text() == "WORD"
    source.write_text("Word")
    assert "b.txt is out of date; start from --stage 4" in stage(*calls, options=["--check", "--stage=4"], ok=False)
    assert stage(*calls) == ["upper.sh"]
    last.unlink()
    assert stage(*calls) == ["copy.py"]


def test_a_failed_call_is_redone_and_one_without_an_output_is_stamped(stage, tmp_path):
    (tmp_path / "flaky.sh").write_text(f"test -e {tmp_path}/mended\n")
    assert "flaky.sh failed with status 1" in stage([tmp_path / "flaky.sh"], ok=False)
    (tmp_path / "mended").touch()
    assert stage([tmp_path / "flaky.sh"]) == ["flaky.sh"]
    assert stage([tmp_path / "flaky.sh"]) == []


def test_an_input_in_the_place_of_the_output_is_safe(stage, tmp_path):
    mine, made = tmp_path / "mine.txt", tmp_path / "made.txt"
    mine.write_text("mine")
    copy = (tmp_path / "copy.py", mine, made)
    assert "did not make" in stage((tmp_path / "copy.py", mine), ok=False)
    stage(copy)
    assert "last argument is its output" in stage(copy, ("wc", made), ok=False)
    assert mine.read_text() == made.read_text() == "mine"


def test_a_users_files_in_an_output_folder_stay_and_do_not_count(stage, tmp_path):
    source, folder = tmp_path / "a.txt", tmp_path / "model"
    source.write_text("old")
    calls = [("cp", source, folder), ("cp", "-r", folder, tmp_path / "copy")]
    stage(*calls)
    (folder / "decode_mine").mkdir()
    (folder / "decode_mine/hyp.txt").write_text("mine")
    assert stage(*calls) == []
    source.unlink()
    stage(*calls, ok=False)
    assert not (folder / "a.txt").exists()
    source.write_text("new")
    stage(*calls)
    assert [(folder / name).read_text() for name in ("a.txt", "decode_mine/hyp.txt")] == ["new", "mine"]


@pytest.mark.parametrize("pipe", ["cat $AUDIO/x.wav |", "cd $AUDIO && cat x.wav |", "bash $AUDIO/read.sh |"])
def test_audio_replaced_behind_a_pipe_is_noticed(stage, tmp_path, pipe):
    (tmp_path / "read.sh").write_text('cat "$AUDIO/x.wav"\n')
    (tmp_path / "wav.scp").write_text(f"x {pipe}\n")
    call, environment = (tmp_path / "copy.py", tmp_path / "wav.scp", tmp_path / "out.txt"), {"AUDIO": str(tmp_path)}
    for content, scripts in (("old", ["copy.py"]), ("old", []), ("new", ["copy.py"])):
        (tmp_path / "x.wav").write_text(content)
        os.utime(tmp_path / "x.wav", (0, 0))
        assert stage(call, env=os.environ | environment) == scripts


def test_only_the_code_that_a_script_reaches_counts(stage, tmp_path):
    (tmp_path / "copy.py").write_text(f"from helper import used\nused()\n{COPY}")
    (tmp_path / "helper.txt").touch()
    helper = "LIMIT = 1\ndef used(): return LIMIT\ndef unused(): return 2\n"
    call = (tmp_path / "copy.py", tmp_path / "helper.txt", tmp_path / "out.txt")
    for edit, scripts in ((("", ""), ["copy.py"]), (("2", "3  # new"), []), (("1", "4"), ["copy.py"])):
        (tmp_path / "helper.py").write_text(helper.replace(*edit))
        assert stage(call) == scripts


def test_the_decoder_is_code_of_decoding_and_not_of_training():
    decoding, training = (reachable_code(ROOT / f"steps/{name}.py")[1] for name in ("decode", "train_network"))
    rescoring = str(ROOT / "steps/libs/hushmm/search/rescoring.py")
    assert rescoring in decoding and rescoring not in training
