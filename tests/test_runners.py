import os
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest

from helpers import ROOT, need, run, run_recipe
from hushmm.io.objects import MATRIX
from hushmm.io.tables import read_table


@pytest.fixture
def slurm():
    # Without SLURM_CONF, Slurm would look for a controller on the network.
    need(os.environ.get("SLURM_CONF") and shutil.which("sbatch"), "a Slurm cluster named by SLURM_CONF")
    return "utils/slurm.py"


@pytest.fixture(params=["local", "slurm"])
def runner(request):
    return "utils/run.py" if request.param == "local" else request.getfixturevalue("slurm")


def test_jobs_follow_kaldis_convention(runner, tmp_path):
    run(
        runner, "--mem", "100M", "JOB=2:3", tmp_path / "a b/x.JOB.log", "echo", "job JOB $HOME", "|", "tr", "a-z", "A-Z"
    )
    lines = (tmp_path / "a b/x.3.log").read_text().splitlines()
    assert lines[2:4] == ["#", "JOB 3 $HOME"]
    assert lines[-1].startswith("# Ended (code 0) at ")
    assert "needs JOB" in run(runner, "JOB=1:2", tmp_path / "log", "true", ok=False).stderr


def test_a_failure_shows_the_end_of_the_first_failing_log(runner, tmp_path):
    message = run(
        runner,
        "JOB=1:3",
        tmp_path / "JOB.log",
        "bash",
        "-c",
        "printf tail$((JOB * 11)); exit $((JOB - 1))",
        "|",
        "cat",
        ok=False,
    ).stderr
    assert f"2 / 3 failed, log is in {tmp_path}/*.log" in message
    assert "tail22" in message and "tail33" not in message and "killed" not in message


def test_a_killed_job_is_reported(runner, tmp_path):
    assert "killed" in run(runner, tmp_path / "log", "kill", "-9", "$PPID", ok=False).stderr


def test_slurm_gets_the_resources_and_cancels_on_ctrl_c(slurm, tmp_path):
    command = [slurm, "--mem", "123M", "--num-threads", "2", "JOB=1:2", tmp_path / "JOB.log"]
    process = subprocess.Popen(
        [*command, "echo", "$SLURM_MEM_PER_NODE/$SLURM_CPUS_PER_TASK", ";", "sleep", "100"], cwd=ROOT
    )
    for _ in range(300):
        if (tmp_path / "1.log").exists() and "123/2" in (tmp_path / "1.log").read_text():
            break
        time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    assert "123/2" in (tmp_path / "1.log").read_text()
    assert run("squeue", "--noheader", "--states=PENDING,RUNNING").stdout == ""


def test_slurm_gives_the_same_results(slurm, tiny, tmp_path):
    shutil.copytree(tiny / "tiny", tmp_path / "tiny")
    run_recipe(tmp_path, "--cmd", f"{slurm} --mem 1G")
    assert (tmp_path / "exp/tiny/results.tsv").read_bytes() == (tiny / "exp/tiny/results.tsv").read_bytes()


@pytest.mark.parametrize("script", ["train_hmm", "train_clean_model"])
def test_training_spread_over_jobs_gives_the_same_model(tiny, tmp_path, script):
    exp, options = tiny / "exp/tiny", ["--sample-frequency=8000", "--num-gaussians=1"]
    inputs = {
        "train_hmm": ["--iterations=2", f"scp:{exp}/cepstra/train/feats.scp"],
        "train_clean_model": [
            "--config=conf/mfcc.conf",
            "--flat-start-passes=1",
            f"scp:{exp}/mfcc/train/feats.scp",
            tiny / "data/tiny/train/text",
        ],
    }
    for jobs in (1, 2):
        run(f"steps/{script}.py", f"--jobs={jobs}", *options, *inputs[script], tmp_path / str(jobs))
    alone, spread = (dict(read_table(f"ark:{tmp_path}/{jobs}/model.ark", MATRIX)) for jobs in (1, 2))
    for key, matrix in alone.items():
        np.testing.assert_allclose(spread[key], matrix, rtol=1e-6, atol=1e-9)
    assert sorted(path.name for path in (tmp_path / "2").iterdir()) == ["model.ark", "model.yaml"]
