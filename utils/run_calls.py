#!/usr/bin/env python3
"""Run one job of a planned experiment: many step-script calls in one process. run.sh calls this.

Example: utils/run_calls.py exp/demo/jobs/stage3.compose_pmc.1.json
"""

from pathlib import Path
from typing import Annotated

from hushmm.cli.command import run_step
from hushmm.recipe.schedule import run_calls


def main(job: Annotated[Path, "job file from utils/plan.py"]) -> None:
    run_calls(job)


if __name__ == "__main__":
    run_step(main)
