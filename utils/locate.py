#!/usr/bin/env python3
"""Print the experiment folder that run.sh uses for these options.

Example: utils/locate.py --recipe=fsdd --tag=wide
"""

from hushmm.cli.command import run_step
from hushmm.recipe.experiment import Experiment, Request


def main(request: Request) -> None:
    print(Experiment(request).exp)


if __name__ == "__main__":
    run_step(main)
