"""Clocks for calls and for whole processes, and the rows that they fill."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from hushmm.base import InputError

WORK = Path("exp/benchmark")
DATA = Path("data/fsdd")
EXP = Path("exp/fsdd")
HEADER = ["task", "peer", "ours (s)", "peer (s)", "ratio", "ours (MB)", "peer (MB)"]

# A child's peak memory starts from its parent's, so a small process in between does the measuring.
_METER = """import os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - started, usage.ru_maxrss / 1024)
sys.exit(status != 0)"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0


def keep_to_cores(count: int) -> None:
    """For this process and its children."""
    os.sched_setaffinity(0, _CORES[:count])


_CORES = sorted(os.sched_getaffinity(0))


def of_call(function: Callable[[], object], repeats: int = 2) -> Cost:
    """The best of a few runs, so imports and compilation do not count."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        function()
        times.append(time.perf_counter() - started)
    return Cost(min(times))


def of_process(*command: object, repeats: int = 1) -> Cost:
    costs = []
    for _ in range(repeats):
        with tempfile.TemporaryFile("w+") as errors:
            done = subprocess.run(
                [sys.executable, "-c", _METER, *map(str, command)], stdout=subprocess.PIPE, stderr=errors
            )
            if done.returncode:
                errors.seek(0)
                raise InputError(f"{command} failed:\n{errors.read()[-2000:]}")
        costs.append(Cost(*map(float, done.stdout.split())))
    return min(costs)


def run_recipe(name: str, corpora: Path, *options: str) -> Cost:
    return of_process("./run.sh", f"--recipe={name}", f"--corpora={corpora}", *options)


def row(task: str, peer: str, ours: Cost, theirs: Cost) -> list[str]:
    """The ratio says how many times as fast we are."""
    memory = (f"{cost.megabytes:.0f}" if cost.megabytes else "-" for cost in (ours, theirs))
    return [task, peer, f"{ours.seconds:.3f}", f"{theirs.seconds:.3f}", f"{theirs.seconds / ours.seconds:.2f}", *memory]
