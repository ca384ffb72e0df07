#!/usr/bin/env python3
"""Compare systems or experiment folders: WER side by side, a paired bootstrap test, and the options that differ.

Example: utils/compare.py exp/demo/vts exp/demo/robust
Example: utils/compare.py --format=latex exp/demo exp/demo-variant
"""

from pathlib import Path
from typing import Annotated

from hushmm.cli.command import run_step
from hushmm.io.conf import unknown_name
from hushmm.recipe.comparison import compare, read_entries
from hushmm.recipe.table import FORMATS


def main(
    *folders: Annotated[Path, "experiment folders, or systems in them"],
    format: Annotated[str, "text, markdown, csv or latex."] = "text",
    dev: Annotated[bool, "Compare the results of --set dev."] = False,
) -> None:
    if format.lower() not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    entries = [entry for folder in folders for entry in read_entries(folder, "dev" if dev else "test")]
    print("\n".join(table.render(format.lower()) for table in compare(entries)), end="")


if __name__ == "__main__":
    run_step(main)
