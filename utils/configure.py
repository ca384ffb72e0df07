#!/usr/bin/env python3
"""Check a recipe and its conf files, write each step's effective options, and print the variables of run.sh.

To try lines of run.sh in a terminal: eval "$(utils/configure.py --recipe=demo)"
Example: utils/configure.py --recipe=demo --systems=vts
"""

import fcntl

from hushmm.base import InputError
from hushmm.cli.command import run_step
from hushmm.io.streams import write_text
from hushmm.recipe.experiment import TABLES, Experiment, for_set
from hushmm.recipe.options import Request
from hushmm.recipe.step_confs import conf_files
from hushmm.recipe.variables import shell_variables


def main(request: Request) -> None:
    run = Experiment(request)
    variables = shell_variables(run)
    texts = conf_files(run)
    run.exp.mkdir(parents=True, exist_ok=True)
    with (run.exp / ".lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another run is using {run.exp}; wait for it, or give this one a --tag") from None
        for name, text in texts.items():
            path = for_set(run.exp / "conf", request.set) / name
            if not path.is_file() or path.read_text("utf-8") != text:
                write_text(path, text)
        tables = [for_set(run.exp / name, request.set) for name in TABLES]
        if not all(path.exists() for path in tables):  # RESULTS stands for them all
            tables[0].unlink(missing_ok=True)
    print(variables, end="")


if __name__ == "__main__":
    run_step(main)
