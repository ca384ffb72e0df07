#!/usr/bin/env python3
"""Join data directories into a new one, which comes first.

Example: utils/combine_data_dirs.py data/all data/demo/train data/demo/test
"""

from hushmm.base import InputError, log
from hushmm.cli.command import DataDir, run_step
from hushmm.io.data_tools import combine, write_new


def main(target: DataDir, *sources: DataDir) -> None:
    if not sources:
        raise InputError("expected at least one data directory to read")
    tables, left_out = combine(list(sources))
    if (target / "wav.scp").exists():  # a forgotten target would make the first source one
        raise InputError(f"{target} is already a data directory; the first argument is the new one")
    write_new(target, tables, sources)
    for name in left_out:
        log(f"WARNING: {name} is left out, because not every directory has it")


if __name__ == "__main__":
    run_step(main)
