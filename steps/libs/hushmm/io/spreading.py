"""Spreading a trainer's passes over jobs: each job accumulates its share, and the trainer sums and updates."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from hushmm.base import Array, InputError
from hushmm.hmm.estimation import Counts
from hushmm.io.models import load_model, save_model
from hushmm.io.objects import FEATURES, INT_VECTOR, WORDS
from hushmm.io.tables import read_table, write_table

RUNNER_VARIABLE = "HUSHMM_CMD"  # run.sh's jobs find its --cmd here


@dataclass(frozen=True)
class Jobs:
    folder: Path
    count: int

    def __call__(self, request: object) -> Counts:
        save_model(self.folder / "request", request)
        steps = Path(sys.argv[0]).parent
        runner = shlex.split(os.environ.get(RUNNER_VARIABLE, "")) or [str(steps / ".." / "utils" / "run.py")]
        job = [
            self.folder / "accumulate.JOB.log",
            steps / "accumulate.py",
            self.folder / "request",
            self.folder / "JOB",
        ]
        if subprocess.run([*runner, f"JOB=1:{self.count}", *map(str, job)], check=False).returncode:
            raise InputError("a job of the training failed")
        parts = (load_model(share, Counts) for share in self.shares)
        return sum(parts, next(parts))

    @property
    def shares(self) -> list[Path]:
        return [self.folder / str(number) for number in range(1, self.count + 1)]

    @property
    def alignments(self) -> dict[str, Array]:
        return dict(entry for share in self.shares for entry in read_table(f"ark:{share}/ali.ark", INT_VECTOR))


@contextmanager
def spread(
    count: int, beside: Path, features: Mapping[str, Array], transcripts: Mapping[str, Sequence[str]] | None = None
) -> Iterator[Jobs | None]:
    """Jobs whose files lie in the folder `beside`, where a cluster can see them. One job needs none."""
    count = min(count, len(features))
    if count < 2:
        yield None
        return
    beside.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="shares", dir=beside) as folder:
        jobs = Jobs(Path(folder), count)
        for number, share in enumerate(jobs.shares):
            with (
                write_table(f"ark:{share}/feats.ark", FEATURES) as write,
                write_table(f"ark,t:{share}/text", WORDS) as label,
            ):
                for key in sorted(features)[number::count]:
                    write(key, features[key])
                    label(key, list((transcripts or {}).get(key, ())))
        yield jobs
