#!/usr/bin/env python3
"""Run jobs as one Slurm array and wait for them. It takes the place of Kaldi's slurm.pl.

Usage: utils/slurm.py [--mem 4G] [--num-threads N] [--max-jobs-run N] [OPTION]... [JOB=1:N] <log> <command>...
Other options go to sbatch. Of several --mem, the largest holds.
HUSHMM_LOG_WAIT is the most seconds to wait for a shared file system to show the logs.
Jobs start in this folder with this environment. Ctrl-C cancels them.
Example: ./run.sh --cmd "utils/slurm.py --partition short" --nj 20
"""

import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

from hushmm.base import InputError, log
from hushmm.io.streams import write_text
from hushmm.workflow.jobs import JobArray, run_runner

RENAMED = {"--num-threads": "--cpus-per-task", "--gpu": "--gpus"}
GRACE_SECONDS = 90  # NFS may hide the last lines of a log for 60


def slurm(*command: str, script: str = "") -> subprocess.CompletedProcess[str]:
    """SQUEUE_* and SCANCEL_* are filters that a user keeps for their own commands, and would hide our jobs."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("SQUEUE_", "SCANCEL_"))}
    return subprocess.run(
        command, input=script, capture_output=True, text=True, check=False, start_new_session=True, env=environment
    )


def spelled(name: str, value: str) -> list[str]:
    name = RENAMED.get(name, name)
    if not value:
        return [name]
    return [f"{name}={value}"] if name.startswith("--") else [name, value]


def messages_file(jobs: JobArray, number: object) -> Path:
    """Where Slurm itself says that a job ran out of time or memory."""
    first = jobs.log(jobs.numbers[0])
    return first.with_name(f".{first.stem}.slurm.{number}")


def submit(jobs: JobArray) -> tuple[str, list[str]]:
    """The array's id, and the option that names its cluster."""
    options = dict(jobs.options)
    limit = f"%{options.pop('--max-jobs-run')}" if "--max-jobs-run" in options else ""
    cases = "".join(f"{number}) exec bash -c {shlex.quote(jobs.script(number))} ;;\n" for number in jobs.numbers)
    flags = [word for name, value in options.items() for word in spelled(name, value)]
    array = f"--array={jobs.numbers[0]}-{jobs.numbers[-1]}{limit}"
    name = f"--job-name={jobs.log(jobs.numbers[0]).stem}"
    output = "--output=" + str(messages_file(jobs, "")).replace("%", "%%") + "%a"
    script = f"#!/usr/bin/env bash\ncase $SLURM_ARRAY_TASK_ID in\n{cases}esac\n"
    reply = slurm("sbatch", "--parsable", "--export=ALL", output, array, name, *flags, script=script)
    if reply.returncode:
        raise InputError(f"sbatch refused the jobs: {reply.stderr.strip()}")
    identifier, _, cluster = reply.stdout.strip().splitlines()[-1].partition(";")
    log(f"{reply.stderr}    Slurm job {identifier}" + (f" on {cluster}" if cluster else ""))
    return identifier, [f"--clusters={cluster}"] if cluster else []


def wait(identifier: str, cluster: list[str]) -> None:
    """Poll, ever more slowly. A controller that does not answer is not taken for an empty queue."""
    pause = 0.2
    while True:
        time.sleep(pause)
        reply = slurm("squeue", "--noheader", "--format=%i", f"--jobs={identifier}", *cluster)
        if "Invalid job id" in reply.stderr or not (reply.returncode or identifier in reply.stdout):
            return
        pause = min(1.2 * pause, 10)


def slurms_messages(jobs: JobArray, number: int) -> str:
    path = messages_file(jobs, number)
    return path.read_text("utf-8", "replace").strip() if path.exists() else ""


def collect_logs(jobs: JobArray) -> None:
    """Wait for each log to end, or for Slurm's word on why it did not, which goes into the log."""

    def is_settled(number: int) -> bool:
        os.listdir(jobs.log(number).parent)  # makes NFS look again
        return jobs.status(number) is not None or bool(slurms_messages(jobs, number))

    deadline = time.monotonic() + float(os.environ.get("HUSHMM_LOG_WAIT", GRACE_SECONDS))
    while not all(map(is_settled, jobs.numbers)) and time.monotonic() < deadline:
        time.sleep(0.5)
    for number in jobs.numbers:
        if (messages := slurms_messages(jobs, number)) and jobs.status(number) != 0:
            lines = jobs.log_lines(number)
            lines.insert(len(lines) - (jobs.status(number) is not None), messages)
            write_text(jobs.log(number), "\n".join(lines) + "\n")
        messages_file(jobs, number).unlink(missing_ok=True)


def run_array(jobs: JobArray) -> None:
    stopping = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
    signal.pthread_sigmask(signal.SIG_BLOCK, stopping)  # until there is an id to cancel
    identifier, cluster = submit(jobs)
    try:
        for number in stopping:
            signal.signal(number, signal.default_int_handler)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, stopping)
        wait(identifier, cluster)
    except KeyboardInterrupt:
        slurm("scancel", *cluster, identifier)
        raise
    collect_logs(jobs)


if __name__ == "__main__":
    run_runner(run_array, sys.argv, __doc__)
