import os
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest

from helpers import ROOT, TINY_RECIPE, need, run, run_recipe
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


def test_a_killed_job_is_reported(runner, tmp_path, monkeypatch):
    monkeypatch.setenv("HUSHMM_LOG_WAIT", "1")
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


@pytest.mark.parametrize("script", ["train_hmm", "train_gaussians"])
def test_training_spread_over_jobs_gives_the_same_model(tiny, tmp_path, script):
    exp, options = tiny / "exp/tiny", ["--sample-frequency=8000", "--num-gaussians=1"]
    inputs = {
        "train_hmm": ["--iterations=2", f"scp:{exp}/cepstra/train/feats.scp"],
        "train_gaussians": [
            "--config=conf/mfcc.conf",
            "--flat-start-passes=1",
            f"scp:{exp}/vts/features/feats.scp",
            tiny / "data/tiny/train/text",
        ],
    }
    for jobs in (1, 2):
        run(f"steps/{script}.py", f"--jobs={jobs}", *options, *inputs[script], tmp_path / str(jobs))
    alone, spread = (dict(read_table(f"ark:{tmp_path}/{jobs}/model.ark", MATRIX)) for jobs in (1, 2))
    for key, matrix in alone.items():
        np.testing.assert_allclose(spread[key], matrix, rtol=1e-6, atol=1e-9)
    assert not list((tmp_path / "2").glob("shares*"))


@pytest.fixture
def stand_ins(tmp_path, monkeypatch):
    """Puts scripts of the given names first on PATH."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")

    def install(**scripts):
        for name, text in scripts.items():
            (tmp_path / "bin" / name).write_text(f"#!/usr/bin/env bash\n{text}\n")
            (tmp_path / "bin" / name).chmod(0o755)

    return install


def test_slurm_options_reach_sbatch_and_the_right_queue_is_asked(stand_ins, tmp_path, monkeypatch):
    monkeypatch.setenv("SQUEUE_PARTITION", "other")
    stand_ins(
        # The log appears late, as it may over NFS.
        sbatch=f'echo "$@" >{tmp_path}/sbatch; s=$(cat); '
        '(sleep 1; SLURM_ARRAY_TASK_ID=1 bash -c "$s") &>/dev/null & echo "77;far"',
        squeue=f'echo "$@" "$SQUEUE_PARTITION" >{tmp_path}/squeue; echo "CLUSTER: far"',
    )
    options = ["-p", "short", "--qos=low", "--exclusive", "--mem", "16G", "-Mfar", "--mem", "4G"]
    assert "Slurm job 77 on far" in run("utils/slurm.py", *options, tmp_path / "log", "true").stderr
    assert (tmp_path / "sbatch").read_text().endswith(" -p short --qos=low --exclusive --mem=16G -M far\n")
    assert (tmp_path / "squeue").read_text().endswith("--jobs=77 --clusters=far \n")


def test_slurms_own_reason_for_ending_a_job_is_shown(slurm, tmp_path):
    message = run(slurm, "-p", "all", tmp_path / "log", "scancel", "$SLURM_JOB_ID", ";", "sleep", "60", ok=False).stderr
    assert "CANCELLED AT" in message
    assert [path.name for path in tmp_path.iterdir()] == ["log"]


def test_a_runner_like_queue_pl_gets_valid_names_and_nested_jobs(stand_ins, tiny, tmp_path):
    """Grid Engine names a job after its log, refuses a leading digit, and passes only PATH on."""
    stand_ins(
        queue=f"""for word; do [[ $word != *.log ]] || basename "$word" >>{tmp_path}/names; done
exec env -i PATH="$PATH" bash -c '. ./path.sh; exec utils/run.py "$@"' - "$@" """
    )
    shutil.copytree(tiny / "tiny", tmp_path / "tiny")
    (tmp_path / "tiny/recipe.yaml").write_text(TINY_RECIPE["recipe.yaml"] + "training_jobs: 2\n")
    (tmp_path / "tiny/conf/recogniser.conf").write_text("--num-gaussians=1\n--flat-start-passes=1\n")
    run_recipe(tmp_path, "--cmd", "queue", "--systems", "vts", "--stop-stage", "2")
    names = (tmp_path / "names").read_text().split()
    assert "accumulate.JOB.log" in names
    assert not any(name[0].isdigit() or name.startswith("JOB") for name in names)


def test_an_old_python_is_refused_before_pip_runs(stand_ins, tmp_path):
    stand_ins(python3='[[ $1 == --version ]] && echo "Python 3.10.12"')
    (tmp_path / "utils").mkdir()
    for name in ("utils/setup.sh", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path / name)
    message = run(tmp_path / "utils/setup.sh", ok=False, env={"PATH": os.environ["PATH"]}).stderr
    assert "Python 3.10.12" in message and "PYTHON=" in message
    assert not (tmp_path / ".venv").exists()
