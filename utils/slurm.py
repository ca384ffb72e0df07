#!/usr/bin/env python3
"""Run jobs as one Slurm array and wait for them. It takes the place of Kaldi's slurm.pl.

Usage: utils/slurm.py [--mem 4G] [--num-threads N] [--max-jobs-run N] [--NAME VALUE]... [JOB=1:N] <log> <command>...
Any other --NAME VALUE goes to sbatch. Jobs start in this folder with this environment. Ctrl-C cancels them.
Example: ./run.sh --cmd "utils/slurm.py --partition short" --nj 20
"""

import shlex
import signal
import subprocess
import sys
import time

from hushmm.base import InputError
from hushmm.recipe.jobs import JobArray, run_runner

RENAMED = {"--num-threads": "--cpus-per-task", "--gpu": "--gpus"}
GRACE_SECONDS = 10  # for a shared file system to show the last lines of the logs


def slurm(*command: str, script: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, input=script, capture_output=True, text=True, check=False, start_new_session=True)


def submit(jobs: JobArray) -> str:
    options = dict(jobs.options)
    limit = f"%{options.pop('--max-jobs-run')}" if "--max-jobs-run" in options else ""
    cases = "".join(f"{number}) exec bash -c {shlex.quote(jobs.script(number))} ;;\n" for number in jobs.numbers)
    flags = [f"{RENAMED.get(name, name)}={value}" for name, value in options.items()]
    array = f"--array={jobs.numbers[0]}-{jobs.numbers[-1]}{limit}"
    name = f"--job-name={jobs.log(jobs.numbers[0]).stem}"
    script = f"#!/usr/bin/env bash\ncase $SLURM_ARRAY_TASK_ID in\n{cases}esac\n"
    reply = slurm("sbatch", "--parsable", "--export=ALL", "--output=/dev/null", array, name, *flags, script=script)
    if reply.returncode:
        raise InputError(f"sbatch refused the jobs: {reply.stderr.strip()}")
    return reply.stdout.strip().partition(";")[0]


def wait(identifier: str) -> None:
    """Poll, ever more slowly. A controller that does not answer is not taken for an empty queue."""
    pause = 0.2
    while True:
        time.sleep(pause)
        reply = slurm("squeue", "--noheader", "--format=%i", f"--jobs={identifier}")
        if "Invalid job id" in reply.stderr or not (reply.returncode or reply.stdout.strip()):
            return
        pause = min(1.2 * pause, 10)


def run_array(jobs: JobArray) -> None:
    stopping = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
    signal.pthread_sigmask(signal.SIG_BLOCK, stopping)  # until there is an id to cancel
    identifier = submit(jobs)
    try:
        for number in stopping:
            signal.signal(number, signal.default_int_handler)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, stopping)
        wait(identifier)
    except KeyboardInterrupt:
        slurm("scancel", identifier)
        raise
    deadline = time.monotonic() + GRACE_SECONDS
    while None in map(jobs.status, jobs.numbers) and time.monotonic() < deadline:
        time.sleep(0.5)


if __name__ == "__main__":
    run_runner(run_array, sys.argv, __doc__)
