#!/usr/bin/env python3
"""Write an experiment's RESULTS, and beside it results.tsv, settings.tsv and the report. This ends stage 9.

Example: utils/write_results.py exp/demo/conf exp/demo/RESULTS
"""

from pathlib import Path
from typing import Annotated

from hushmm.cli.command import run_step
from hushmm.io.conf import apply_settings, read_conf
from hushmm.io.streams import write_text
from hushmm.recipe.experiment import Experiment
from hushmm.recipe.options import Request
from hushmm.recipe.results import write_results


def main(confs: Annotated[Path, "folder from configure.py"], results: Annotated[Path, "file to write"]) -> None:
    run = Experiment(apply_settings(Request(), read_conf(confs / "request")))
    write_text(results, write_results(run))


if __name__ == "__main__":
    run_step(main)
