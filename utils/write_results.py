#!/usr/bin/env python3
"""Write an experiment's RESULTS and results.tsv, and print the tables. This is stage 9 of run.sh.

Example: utils/write_results.py --recipe=demo
"""

from hushmm.cli.command import run_step
from hushmm.recipe.experiment import Request
from hushmm.recipe.results import write_results
from hushmm.recipe.schedule import pending_tasks
from hushmm.recipe.systems import plan_experiment


def main(request: Request) -> None:
    run = plan_experiment(request)
    pending_tasks(run, stage=10, stop_stage=9, force=False)
    print(write_results(run), end="")


if __name__ == "__main__":
    run_step(main)
