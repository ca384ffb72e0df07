#!/usr/bin/env python3
"""Check a data directory against Kaldi's rules, and show each offending line.

Example: utils/validate_data_dir.py data/demo/train
"""

from hushmm.cli.command import DataDir, run_step
from hushmm.io.validation import require_consistent


def main(folder: DataDir) -> None:
    require_consistent(folder, ordered=True)
    print(f"{folder} is valid")


if __name__ == "__main__":
    run_step(main)
