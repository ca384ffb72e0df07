#!/usr/bin/env python3
"""Sort a data directory, and keep the utterances that every table has. The old tables go to .backup/.

Example: utils/fix_data_dir.py my_corpus/train
"""

from hushmm.cli.command import DataDir, run_step
from hushmm.io.data_tools import fix
from hushmm.io.validation import require_consistent


def main(folder: DataDir) -> None:
    backup, dropped = fix(folder)
    print("".join(f"dropped {key}\n" for key in dropped) + f"{len(dropped)} utterances dropped; backup in {backup}")
    require_consistent(folder, ordered=True)


if __name__ == "__main__":
    run_step(main)
