"""Using the machine's cores."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_processes(function: Callable[[Job], Outcome], jobs: Sequence[Job], workers: int = 0) -> Iterator[Outcome]:
    """`map` on `workers` processes, or on one for each core."""
    workers = min(workers if workers > 0 else core_count(), len(jobs))
    if workers < 2:
        yield from map(function, jobs)
        return
    from multiprocessing import Pool

    with Pool(workers, _end_cleanly) as pool:
        yield from pool.imap(function, jobs, chunksize=len(jobs) // (50 * workers) + 1)


def _end_cleanly() -> None:
    """Leave Ctrl-C to the parent. When it ends a worker, the worker unwinds and removes its temporary files."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
