#!/usr/bin/env python3
"""Write an experiment's RESULTS, and beside it results.tsv, settings.tsv and the report. This ends stage 9.

Example: utils/write_results.py --recipe=demo exp/demo/conf exp/demo/RESULTS
"""

from pathlib import Path
from typing import Annotated

from hushmm.cli.command import run_step
from hushmm.io.streams import write_text
from hushmm.recipe.experiment import Experiment
from hushmm.recipe.options import Request
from hushmm.recipe.results import write_results


def main(
    request: Request,
    confs: Annotated[Path, "the experiment's folder of effective options"],
    results: Annotated[Path, "file to write"],
) -> None:
    write_text(results, write_results(Experiment(request), confs))


if __name__ == "__main__":
    run_step(main)
