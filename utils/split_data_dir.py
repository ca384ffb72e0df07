#!/usr/bin/env python3
"""Split a data directory into split<N>/1 to N. Speakers stay whole, unless there are more parts than speakers.

Example: utils/split_data_dir.py data/demo/train 4
"""

import shutil
from typing import Annotated

from hushmm.cli.command import DataDir, run_step
from hushmm.io.data_tools import read_tables, split, write_new


def main(
    folder: DataDir, count: Annotated[int, "number of parts"], *, per_utt: Annotated[bool, "Ignore speakers."] = False
) -> None:
    parts = split(read_tables(folder), count, per_utt)
    root = folder / f"split{count}{'utt' if per_utt else ''}"
    shutil.rmtree(root, ignore_errors=True)
    for number, part in enumerate(parts, 1):
        write_new(root / str(number), part, [folder])


if __name__ == "__main__":
    run_step(main)
