#!/usr/bin/env python3
"""Work out which step-script calls an experiment still needs, and write them to exp/<recipe>/jobs/.

run.sh calls this once, and then runs the jobs stage by stage.
Example: utils/plan.py --recipe=demo --stage=3
"""

import fcntl
import subprocess
import sys
from typing import Annotated

from hushmm.base import InputError, log
from hushmm.cli.command import run_step
from hushmm.io.stamps import read_stamp
from hushmm.parallel import core_count
from hushmm.recipe.experiment import Request
from hushmm.recipe.results import remove_tables
from hushmm.recipe.schedule import pending_tasks, write_jobs
from hushmm.recipe.systems import plan_experiment


def main(
    request: Request,
    *,
    stage: Annotated[int, "First stage to run."] = 0,
    stop_stage: Annotated[int, "Last stage to run."] = 9,
    nj: Annotated[int, "Most jobs for one step; 0 is the number of cores."] = 0,
    force: Annotated[bool, "Treat everything from --stage on as out of date."] = False,
    cmd: Annotated[str, "Job runner, for trainers that spread their passes over jobs."] = "utils/run.py",
    lock: Annotated[int, "Open file descriptor to lock; it stays locked while any process shares it."] = 0,
) -> None:
    if not 0 <= stage <= stop_stage or stage > 9 or nj < 0:
        raise InputError("stages run from 0 to 9, --stop-stage cannot precede --stage, and --nj cannot be negative")
    run = plan_experiment(request)
    try:
        if lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"another run is using {run.exp}; wait for it, or give this one a --tag") from None
    unmade = (task for task in run.plan.tasks.values() if force or read_stamp(task.folder).get("digest") != task.digest)
    if stage == 0 and (names := sorted({name for task in unmade if task.missing for name in task.corpora})):
        if subprocess.run([sys.executable, "local/download.py", request.corpora, *names], check=False).returncode:
            sys.exit(1)
        run = plan_experiment(request)
    pending = pending_tasks(run, stage, stop_stage, force)
    if pending:
        remove_tables(run)
    write_jobs([task for task in pending if task.stage <= stop_stage], run.exp / "jobs", nj or core_count(), cmd)
    log(f"{run.exp}: {len(pending)} of {len(run.plan.tasks)} outputs are missing or out of date")


if __name__ == "__main__":
    run_step(main)
