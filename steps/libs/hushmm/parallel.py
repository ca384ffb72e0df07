"""Using the machine's cores."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from hushmm.base import InputError

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
UNFINISHED: set[Path] = set()  # the temporary files that this process is writing


class WorkerKilledError(InputError):
    pass


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_processes(function: Callable[[Job], Outcome], jobs: Sequence[Job], workers: int = 0) -> Iterator[Outcome]:
    """`map` on `workers` processes, or on one for each core."""
    workers = min(workers if workers > 0 else core_count(), len(jobs))
    if workers < 2:
        yield from map(function, jobs)
        return
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(workers, initializer=_end_cleanly) as pool:
        try:
            yield from pool.map(function, jobs, chunksize=len(jobs) // (50 * workers) + 1)
        except BrokenProcessPool:
            raise WorkerKilledError("a worker process was killed, perhaps for lack of memory") from None
        except BaseException:
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()
            raise


def _end_cleanly() -> None:
    """Leave Ctrl-C to the parent. A worker that is told to end, or loses its parent, removes its temporary files."""
    import multiprocessing
    import threading

    def outlive_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _end_now)
    threading.Thread(target=outlive_parent, daemon=True).start()


def _end_now(*_: object) -> None:
    """An exception would only end the job in hand: the executor would catch it, and start the next."""
    for path in list(UNFINISHED):
        path.unlink(missing_ok=True)
    os._exit(1)
