"""Deciding which planned calls must run, and handing them to jobs."""

import json
import os
import runpy
import shlex
import shutil
import sys
import time
from pathlib import Path

from hushmm.base import InputError
from hushmm.io.spreading import RUNNER_VARIABLE
from hushmm.io.stamps import clone, forget, locked, read_stamp, reset, settle, write_stamp
from hushmm.io.streams import write_text
from hushmm.recipe.experiment import Experiment
from hushmm.recipe.tasks import Task


def _is_current(run: Experiment, task: Task) -> bool:
    """Also adopts a moved folder, or under --tag the plain run's folder, if that is what the task would make."""
    stamp = read_stamp(task.folder)
    if stamp.get("digest") == task.digest:
        if stamp["location"] != str(task.folder.absolute()):
            settle(task.folder, stamp)
        return True
    root = run.exp if task.folder.is_relative_to(run.exp) else run.data
    plain = root.with_name(run.name) / task.folder.relative_to(root)
    if read_stamp(plain).get("digest") == task.digest:
        clone(plain, task.folder)
        return True
    return False


def pending_tasks(run: Experiment, stage: int, stop_stage: int, force: bool) -> list[Task]:
    """Everything that is missing or stale. It is an error if --stage would skip any of that."""
    tasks = list(run.plan.tasks.values())
    stale = [task for task in tasks if (force and task.stage >= stage) or not _is_current(run, task)]
    for task in stale:
        if task.missing and task.stage <= stop_stage:
            raise InputError(f"{task.missing[0]} does not exist; it is needed for {task.folder}")
    if skipped := [task for task in stale if task.stage < stage]:
        first = min(skipped, key=lambda task: task.stage)
        state = "out of date" if read_stamp(first.folder) else "missing"
        raise InputError(f"{first.folder} is {state}; start from --stage {first.stage}")
    for task in stale if force else []:
        forget(task.folder)
    return stale


def write_jobs(tasks: list[Task], folder: Path, num_jobs: int, runner: str) -> None:
    """Write stage<N>.<script>.<job>.json, sharing each script's calls among at most `num_jobs` jobs.

    They name the runner for trainers that start jobs of their own, since a scheduler may pass no environment on.
    """
    shutil.rmtree(folder, ignore_errors=True)
    batches: dict[str, list[Task]] = {}
    for task in tasks:
        batches.setdefault(f"stage{task.stage}.{Path(task.command[0]).stem}", []).append(task)
    for name, batch in batches.items():
        for job in range(min(num_jobs, len(batch))):
            calls = [
                {
                    "folder": str(task.folder),
                    "needs": {str(need.folder): need.digest for need in task.needs},
                    "stamp": {
                        "digest": task.digest,
                        "command": task.command,
                        "options": task.options,
                        "corpora": task.corpora,
                    },
                }
                for task in batch[job::num_jobs]
            ]
            write_text(folder / f"{name}.{job + 1}.json", json.dumps({"runner": runner, "calls": calls}))


def run_calls(job_file: Path) -> None:
    """Run a job's calls in this one process, which saves starting Python for each condition."""
    job = json.loads(job_file.read_bytes())
    calls, os.environ[RUNNER_VARIABLE] = job["calls"], job["runner"]
    for number, call in enumerate(calls, 1):
        folder, stamp, started = Path(call["folder"]), call["stamp"], time.monotonic()
        print(f"# {shlex.join(stamp['command'])}\n{folder} ({number} of {len(calls)})", flush=True)
        for need, digest in call["needs"].items():
            if read_stamp(Path(need)).get("digest") != digest:
                raise InputError(f"{need} is not ready; run the same command again")
        with locked(folder):  # a cluster job of a killed run may still be writing here
            reset(folder)
            sys.argv = stamp["command"]
            sys.path[0] = str(Path(sys.argv[0]).parent.absolute())  # as Python sets it for a script
            runpy.run_path(sys.argv[0], run_name="__main__")
            write_stamp(folder, stamp | {"seconds": round(time.monotonic() - started, 2)})
