#!/usr/bin/env python3
"""Run one job of a stage: many calls of a script, in one process where that is possible. run.sh calls this.

Example: utils/run_calls.py exp/demo/jobs/stage3.compose_pmc.1.json
"""

import json
import os
from pathlib import Path
from typing import Annotated

from hushmm.cli.command import run_step
from hushmm.io.spreading import RUNNER_VARIABLE
from hushmm.workflow.calls import Call
from hushmm.workflow.execution import execute


def main(job: Annotated[Path, "job file from utils/run_stage.py"]) -> None:
    content = json.loads(job.read_bytes())
    os.environ[RUNNER_VARIABLE] = content["runner"]  # a scheduler may pass no environment on
    for number, entry in enumerate(content["calls"], 1):
        call = Call(tuple(entry["command"]))
        print(f"# {call}\n{entry['outputs'][0]} ({number} of {len(content['calls'])})", flush=True)
        execute(call, list(map(Path, entry["outputs"])), entry["key"])


if __name__ == "__main__":
    run_step(main)
