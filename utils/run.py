#!/usr/bin/env python3
"""Run jobs on this machine, on all its cores, with one log each. It takes the place of Kaldi's run.pl.

Usage: utils/run.py [--max-jobs-run N] [--num-threads N] [JOB=1:N] <log> <command>...
Every JOB in the log name and the command becomes the job's number. Other scheduler options are ignored.
Example: utils/run.py JOB=1:4 exp/log/echo.JOB.log echo job JOB \\| cat
"""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait

from hushmm.parallel import core_count
from hushmm.workflow.jobs import JobArray, run_runner

PROGRESS_SECONDS = 10


def run_locally(jobs: JobArray) -> None:
    def run(number: int) -> None:
        # Open descriptors are passed on, so that jobs hold run.sh's lock for as long as they live.
        subprocess.run(["bash", "-c", jobs.script(number)], close_fds=False, check=False)

    fitting = max(core_count() // int(jobs.options.get("--num-threads", 1)), 1)
    pool = ThreadPoolExecutor(int(jobs.options.get("--max-jobs-run", fitting)))
    try:
        futures = {pool.submit(run, number): number for number in jobs.numbers}
        while wait(futures, PROGRESS_SECONDS).not_done:
            for future, number in futures.items():
                lines = [line for line in jobs.log_lines(number) if line and not line.startswith("#")]
                if future.running() and lines:
                    print(f"    job {number}: {lines[-1][:150]}", file=sys.stderr)
    finally:
        pool.shutdown(cancel_futures=True)


if __name__ == "__main__":
    run_runner(run_locally, sys.argv, __doc__)
